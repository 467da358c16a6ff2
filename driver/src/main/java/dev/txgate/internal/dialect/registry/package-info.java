/** Lists the databases, and picks the dialect for a connection. No other package knows them all. */
@NullMarked
package dev.txgate.internal.dialect.registry;

import org.jspecify.annotations.NullMarked;
