/** The dialect of MySQL and MariaDB. */
@NullMarked
package dev.txgate.internal.dialect.mysql;

import org.jspecify.annotations.NullMarked;
