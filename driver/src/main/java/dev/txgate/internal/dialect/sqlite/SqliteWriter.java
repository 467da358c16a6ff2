package dev.txgate.internal.dialect.sqlite;

import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.dialect.SqlWriter;
import org.jspecify.annotations.Nullable;

/** The spelling of txgate's SQL on SQLite. */
final class SqliteWriter implements SqlWriter {
    @Override
    public String createIndex(String name, TableId table, String columns) {
        return "CREATE INDEX " + quote(new TableId(table.schema(), name)) + " ON " + quote(table.name()) + " ("
                + columns + ")";
    }

    @Override
    public String timestampType() {
        return "TEXT";
    }

    @Override
    public String lockingClause(boolean deletes, @Nullable String qualifier) {
        return "";
    }

    @Override
    public boolean indexesExpressions() {
        return true;
    }
}
