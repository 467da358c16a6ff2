/** Runs txgate's timeouts. */
@NullMarked
package dev.txgate.internal.timer;

import org.jspecify.annotations.NullMarked;
