/** Wires the packages below together, and gives the JDBC wrappers one guard for each connection. */
@NullMarked
package dev.txgate.internal.gate;

import org.jspecify.annotations.NullMarked;
