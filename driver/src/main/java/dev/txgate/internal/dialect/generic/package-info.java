/** Any database without a dialect of its own, through JDBC metadata. */
@NullMarked
package dev.txgate.internal.dialect.generic;

import org.jspecify.annotations.NullMarked;
