package dev.txgate.internal.dialect.sqlite;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.CounterValues;
import dev.txgate.internal.dialect.KeyCapture;
import dev.txgate.internal.dialect.ReturnedColumn;
import dev.txgate.internal.dialect.RowTransfer;
import dev.txgate.internal.dialect.SqlWriter;
import dev.txgate.internal.sql.dml.DmlStatement;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How written rows are found on SQLite. */
final class SqliteKeyCapture implements KeyCapture {
    private final SqlWriter writer = new SqliteWriter();

    /** A transaction that reads first cannot wait for the write lock, so take that first, as the write would have. */
    @Override
    public void beforeReadingToWrite(SqlRunner runner, TableId table) throws SQLException {
        runner.run(
                BoundQuery.of("DELETE FROM " + writer.quote(table) + " WHERE 0"),
                null,
                PreparedStatement::executeUpdate);
    }

    /** They are read from the table, and the driver's plain statements refuse a list of columns. */
    @Override
    public @Nullable String askForKeys(
            SqlRunner runner, String sql, DmlStatement statement, List<ReturnedColumn> columns, boolean prepared) {
        return null;
    }

    @Override
    public boolean reportsOnlyCounters() {
        return true;
    }

    @Override
    public boolean findsCounterValuesUnasked() {
        return true;
    }

    /** New rows get the next row ids after the greatest, unless that is the greatest possible. */
    @Override
    public @Nullable CounterValues counterValues(
            SqlRunner runner, Statement statement, Table table, Column counter, int rows, boolean rowEach)
            throws SQLException {
        String name = writer.quote(counter.name());
        BoundQuery last = BoundQuery.of(
                "SELECT " + name + " FROM " + writer.quote(table.id()) + " ORDER BY 1 DESC LIMIT ?", (long) rows);
        List<Long> values = new ArrayList<>();
        runner.each(last, row -> values.add(row.getLong(1)));
        return values.contains(Long.MAX_VALUE) ? null : new CounterValues.Exactly(values);
    }

    @Override
    public RowTransfer rowTransfer() {
        return new SqliteRowTransfer();
    }
}
