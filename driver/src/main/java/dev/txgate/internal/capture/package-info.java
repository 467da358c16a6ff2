/** Learns, while a statement runs, which rows it writes. */
@NullMarked
package dev.txgate.internal.capture;

import org.jspecify.annotations.NullMarked;
