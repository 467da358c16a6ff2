/** Stores results in a table, and reads them back. */
@NullMarked
package dev.txgate.internal.audit;

import org.jspecify.annotations.NullMarked;
