/** An immutable picture of a schema. Does no I/O. */
@NullMarked
package dev.txgate.internal.catalog;

import org.jspecify.annotations.NullMarked;
