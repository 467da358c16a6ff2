/** Runs one check on a join, or across datastores. */
@NullMarked
package dev.txgate.internal.evaluate.external;

import org.jspecify.annotations.NullMarked;
