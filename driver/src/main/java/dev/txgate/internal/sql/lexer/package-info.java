/** Splits SQL text into tokens and names, by one database's lexical rules. */
@NullMarked
package dev.txgate.internal.sql.lexer;

import org.jspecify.annotations.NullMarked;
