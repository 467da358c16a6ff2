/** A small shop that knows txgate only by its URL. */
@NullMarked
package dev.txgate.sample;

import org.jspecify.annotations.NullMarked;
