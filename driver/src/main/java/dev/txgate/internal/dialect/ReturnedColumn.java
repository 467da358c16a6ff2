package dev.txgate.internal.dialect;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.sql.lexer.Identifier;

/**
 * A column that a write is to return for each of its rows.
 *
 * @param name the column's name in the table or view that the statement writes
 * @param old whether it is to have the value from before an update
 */
public record ReturnedColumn(String name, Column column, boolean old) {
    /** Returns its label in the result, in lower case. */
    public String label() {
        return (old ? "txgate_old_" : "") + Identifier.key(name);
    }
}
