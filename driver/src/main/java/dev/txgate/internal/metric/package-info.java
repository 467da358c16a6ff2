/** Writes a metric's query for one database and one catalog. From there on it runs as a written query does. Only freshness and volume have more to them, in {@code evaluate}. */
@NullMarked
package dev.txgate.internal.metric;

import org.jspecify.annotations.NullMarked;
