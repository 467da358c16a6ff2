/** Reads other datastores, and fills a join engine with a join's sources. */
@NullMarked
package dev.txgate.internal.join;

import org.jspecify.annotations.NullMarked;
