package dev.txgate.internal.sql.statement;

import dev.txgate.internal.sql.lexer.TableName;
import java.util.Set;

/**
 * One table that a statement changes.
 *
 * @param columns for {@link WriteKind#DDL_CONVERTS_VALUES}, the words among which the converted columns' names are; for
 * {@link WriteKind#DDL_CHANGES_COLUMNS}, the same for the dropped ones; else empty
 */
public record TableWrite(TableName table, WriteKind kind, Set<String> columns) {

    /** What happens to the table. */
    public enum WriteKind {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE,
        /** Rows may be added, changed and removed. */
        ANY,
        /** DDL gives the name other rows, as a rename or an exchanged partition does. */
        DDL_REPLACES_ROWS,
        /** DDL converts the values of some columns. */
        DDL_CONVERTS_VALUES,
        /** The table or its columns come or go, which writes no rows. */
        DDL_CHANGES_COLUMNS,
        /** A temporary table takes its name, so that no query of the session can reach it. */
        SHADOWED_BY_TEMP_TABLE
    }

    public TableWrite(TableName table, WriteKind kind) {
        this(table, kind, Set.of());
    }
}
