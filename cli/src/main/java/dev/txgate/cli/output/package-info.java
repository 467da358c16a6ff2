/** Files that appear whole or not at all. */
@NullMarked
package dev.txgate.cli.output;

import org.jspecify.annotations.NullMarked;
