/** Works out from a statement's text and a plan which checks the statement can break. Needs no connection. */
@NullMarked
package dev.txgate.internal.impact;

import org.jspecify.annotations.NullMarked;
