/** The entry points: the driver, the data source, and the gate that they share. */
@NullMarked
package dev.txgate;

import org.jspecify.annotations.NullMarked;
