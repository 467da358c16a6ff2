package dev.txgate.internal.dialect.h2;

import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.KeyCapture;
import dev.txgate.internal.dialect.RowTransfer;
import dev.txgate.internal.sql.dml.DmlStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How written rows are found on H2. */
final class H2KeyCapture implements KeyCapture {
    @Override
    public @Nullable Map<TableId, Boolean> written(SqlRunner runner) throws SQLException {
        if (runner.first("SELECT LOCK_MODE()", row -> row.getInt(1) == 0)) {
            return null;
        }
        Map<TableId, Boolean> tables = new HashMap<>();
        runner.each(
                "SELECT TABLE_SCHEMA, TABLE_NAME FROM INFORMATION_SCHEMA.LOCKS WHERE SESSION_ID = SESSION_ID()",
                row -> tables.put(new TableId(row.getString(1), row.getString(2)), true));
        return tables;
    }

    @Override
    public boolean returnsRows(DmlStatement.Verb verb) {
        return verb != DmlStatement.Verb.DELETE;
    }

    @Override
    public boolean lockKeepsChildrenOut() {
        return false;
    }

    @Override
    public boolean tellsWrittenTables() {
        return true;
    }

    @Override
    public RowTransfer rowTransfer() {
        return new H2RowTransfer();
    }
}
