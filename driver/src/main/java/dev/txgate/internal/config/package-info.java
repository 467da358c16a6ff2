/** The configuration as values, and the settings of a connection's URL. */
@NullMarked
package dev.txgate.internal.config;

import org.jspecify.annotations.NullMarked;
