/**
 * Classifies the application's SQL: what it may write, and whether it commits. Safety rests on this, so it uses no SQL
 * parser, and takes what it cannot read to write anything.
 */
@NullMarked
package dev.txgate.internal.sql.statement;

import org.jspecify.annotations.NullMarked;
