/** Proposes checks for a schema. */
@NullMarked
package dev.txgate.cli.starter;

import org.jspecify.annotations.NullMarked;
