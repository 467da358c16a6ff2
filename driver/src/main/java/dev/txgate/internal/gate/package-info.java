/** From a transaction's changes to a verdict: choose checks, narrow, lock, run, fetch rows. */
@NullMarked
package dev.txgate.internal.gate;

import org.jspecify.annotations.NullMarked;
