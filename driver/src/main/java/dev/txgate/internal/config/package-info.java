/** From settings and YAML files to a configuration. */
@NullMarked
package dev.txgate.internal.config;

import org.jspecify.annotations.NullMarked;
