/**
 * Finds files, and parses them into YAML nodes of bounded size that know their place. Knows no key of {@code
 * txgate.yaml}.
 */
@NullMarked
package dev.txgate.internal.config.yaml;

import org.jspecify.annotations.NullMarked;
