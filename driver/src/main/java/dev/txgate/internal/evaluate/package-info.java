/** Runs one check on the guarded database, and gives its result with masked rows. */
@NullMarked
package dev.txgate.internal.evaluate;

import org.jspecify.annotations.NullMarked;
