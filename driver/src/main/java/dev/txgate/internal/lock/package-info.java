/** The identities of locks, and the lock protocols that need no particular database. */
@NullMarked
package dev.txgate.internal.lock;

import org.jspecify.annotations.NullMarked;
