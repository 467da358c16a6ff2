package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.connection.SqlRunner.SqlFunction;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A query's rows in a temporary table of MySQL or MariaDB, where a statement that writes reads past the snapshot. */
record LockingReadTempTable(SqlRunner runner) {
    private static final int DIVISION_BY_ZERO = 1365;

    /** Copies at most {@code maxRows} rows of {@code width} columns; 0 stands for all rows. */
    void copy(BoundQuery query, int width, int maxRows, Deadline deadline) throws SQLException {
        String columns = IntStream.range(0, width).mapToObj(i -> "c" + i).collect(Collectors.joining(", "));
        // Under sql_require_primary_key even a temporary table needs one.
        BoundQuery copy = new BoundQuery.QueryBuilder()
                .add("CREATE TEMPORARY TABLE txgate_rows (PRIMARY KEY (txgate_row)) AS WITH txgate_latest (" + columns
                        + ") AS (")
                .add(query)
                .add(") SELECT l.*, ROW_NUMBER() OVER () AS txgate_row FROM txgate_latest l"
                        + (maxRows == 0 ? "" : " LIMIT " + maxRows))
                .build();
        try {
            runner.run(copy, deadline, PreparedStatement::execute);
        } catch (SQLException e) {
            if (e.getErrorCode() != DIVISION_BY_ZERO) {
                throw e;
            }
            runLeniently(copy, deadline);
        }
    }

    /** A division by zero is NULL in a query, and an error in a statement that writes, unless the mode says otherwise. */
    private void runLeniently(BoundQuery copy, Deadline deadline) throws SQLException {
        String mode = runner.first("SELECT @@sql_mode LIMIT 1", row -> row.getString(1));
        setMode(mode.replaceAll("(^|,)(ERROR_FOR_DIVISION_BY_ZERO|TRADITIONAL)", "")
                .replaceFirst("^,", ""));
        try {
            runner.run(copy, deadline, PreparedStatement::execute);
        } finally {
            setMode(mode);
        }
    }

    private void setMode(String mode) throws SQLException {
        runner.run(BoundQuery.of("SET SESSION sql_mode = ?", mode), null, PreparedStatement::execute);
    }

    <T> T readAndDrop(SqlFunction<ResultSet, T> reader) throws SQLException {
        try (Statement statement = runner.connection().createStatement();
                ResultSet rows = statement.executeQuery("SELECT * FROM txgate_rows" + MySqlWriter.UNLIMITED)) {
            return reader.read(rows);
        } finally {
            runner.execute("DROP TEMPORARY TABLE txgate_rows");
        }
    }
}
