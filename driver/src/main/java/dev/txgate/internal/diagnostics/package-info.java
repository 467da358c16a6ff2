/** Answers {@code explain}, {@code validate} and {@code profile}. */
@NullMarked
package dev.txgate.internal.diagnostics;

import org.jspecify.annotations.NullMarked;
