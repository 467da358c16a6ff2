/** Makes values safe to print, and words refusals and suggestions. */
@NullMarked
package dev.txgate.internal.message;

import org.jspecify.annotations.NullMarked;
