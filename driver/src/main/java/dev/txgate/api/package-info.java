/** Checks, their results, and the exceptions that refuse a commit. */
@NullMarked
package dev.txgate.api;

import org.jspecify.annotations.NullMarked;
