/** Turns a data contract (Open Data Contract Standard) into checks. */
@NullMarked
package dev.txgate.internal.config.odcs;

import org.jspecify.annotations.NullMarked;
