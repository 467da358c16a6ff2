/** The dialect of SQLite. */
@NullMarked
package dev.txgate.internal.dialect.sqlite;

import org.jspecify.annotations.NullMarked;
