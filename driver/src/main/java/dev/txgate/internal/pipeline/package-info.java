/** Runs checks over whole tables, exports the rows that fail, and publishes data that passes. */
@NullMarked
package dev.txgate.internal.pipeline;

import org.jspecify.annotations.NullMarked;
