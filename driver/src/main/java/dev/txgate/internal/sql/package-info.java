/** Pure functions on SQL text: classify a statement, derive and narrow a check's queries. */
@NullMarked
package dev.txgate.internal.sql;

import org.jspecify.annotations.NullMarked;
