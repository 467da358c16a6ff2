/** The dialect of PostgreSQL. */
@NullMarked
package dev.txgate.internal.dialect.postgresql;

import org.jspecify.annotations.NullMarked;
