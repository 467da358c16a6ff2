/** Turns {@code txgate.yaml} into a configuration. */
@NullMarked
package dev.txgate.internal.config.reader;

import org.jspecify.annotations.NullMarked;
