/** Walks the configuration files and their includes, and picks a reader for each. */
@NullMarked
package dev.txgate.internal.config.loader;

import org.jspecify.annotations.NullMarked;
