/**
 * Reads which rows a write touches, from its text or from the body of a trigger or a routine. It knows a few shapes,
 * and gives nothing for any other, so that the checks then run whole.
 */
@NullMarked
package dev.txgate.internal.sql.dml;

import org.jspecify.annotations.NullMarked;
