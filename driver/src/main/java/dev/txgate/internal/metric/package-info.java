/** Writes a metric's query for one database and one catalog. From there on it is a check like any other. */
@NullMarked
package dev.txgate.internal.metric;

import org.jspecify.annotations.NullMarked;
