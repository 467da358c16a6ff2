/** Opens connections, and runs txgate's own SQL under a deadline. */
@NullMarked
package dev.txgate.internal.connection;

import org.jspecify.annotations.NullMarked;
