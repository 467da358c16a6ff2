/** What the rows of a transaction were before it, for the rules about change. It needs no connection. */
@NullMarked
package dev.txgate.internal.oldrows;

import org.jspecify.annotations.NullMarked;
