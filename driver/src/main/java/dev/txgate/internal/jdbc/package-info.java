/** The JDBC wrappers. They report what ran, and ask the gate before anything commits. */
@NullMarked
package dev.txgate.internal.jdbc;

import org.jspecify.annotations.NullMarked;
