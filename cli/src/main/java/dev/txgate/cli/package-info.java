/** The txgate command: its options, messages and exit statuses. */
@NullMarked
package dev.txgate.cli;

import org.jspecify.annotations.NullMarked;
