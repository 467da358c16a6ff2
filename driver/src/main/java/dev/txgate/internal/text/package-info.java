/** Fills a check's message and escapes its values. It lies below the public API, whose results word their own messages. */
@NullMarked
package dev.txgate.internal.text;

import org.jspecify.annotations.NullMarked;
