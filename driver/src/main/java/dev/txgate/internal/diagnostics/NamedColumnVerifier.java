package dev.txgate.internal.diagnostics;

import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.evaluate.ColumnMasker;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.NamedColumns;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks the database for the columns of a check's violating rows, and finds the {@link NamedColumns} that they lack. */
record NamedColumnVerifier(SqlRunner runner, CheckPlan plan) {
    /** Adds to the check's problems, unless it has some: its row query may then not compile. */
    void verify(CompiledCheck check, List<String> found) throws SQLException {
        NamedColumns named = new NamedColumns(check.parsed().check());
        if (named.isEmpty() || !found.isEmpty()) {
            return;
        }
        BoundQuery rows = check.rows();
        try {
            found.addAll(named.problems(rows == null ? List.of() : columns(rows)));
        } catch (SQLException e) {
            throwIfFatal(e);
            found.add("the columns of its rows cannot be read: "
                    + dialect().errors().describe(e, true));
        }
    }

    /** Describing a statement comes second, because Connector/J runs the query to do it. */
    private List<String> columns(BoundQuery rows) throws SQLException {
        List<String> columns = columnsOfDerivedTable(rows);
        return columns != null
                ? columns
                : runner.run(rows, deadline(), statement -> {
                    ResultSetMetaData described = statement.getMetaData();
                    if (described == null) {
                        throw new SQLException("the driver does not describe the row query", "0A000");
                    }
                    return ColumnMasker.names(described);
                });
    }

    /** Returns null if two columns have one label. Most databases refuse that here, and SQLite numbers them, as in id:1. */
    private @Nullable List<String> columnsOfDerivedTable(BoundQuery rows) throws SQLException {
        BoundQuery none = new BoundQuery.QueryBuilder()
                .add("SELECT * FROM (")
                .add(rows)
                .add(") txgate_none WHERE 1 = 0")
                .build();
        try {
            List<String> columns = dialect()
                    .protocol()
                    .read(runner, none, 1, deadline(), result -> ColumnMasker.names(result.getMetaData()));
            return columns.stream().anyMatch(name -> name.matches(".*:\\d+")) ? null : columns;
        } catch (SQLException e) {
            throwIfFatal(e);
            return null;
        }
    }

    private void throwIfFatal(SQLException e) throws SQLException {
        if (dialect().errors().endsTransaction(runner, e)) {
            throw e;
        }
    }

    private Dialect dialect() {
        return plan.context().dialect();
    }

    private Deadline deadline() {
        return Deadline.after(plan.context().configuration().timeout());
    }
}
