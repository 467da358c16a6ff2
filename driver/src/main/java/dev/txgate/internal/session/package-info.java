/** Holds one connection's state, and the one path by which it commits. */
@NullMarked
package dev.txgate.internal.session;

import org.jspecify.annotations.NullMarked;
