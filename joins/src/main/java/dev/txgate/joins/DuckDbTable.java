package dev.txgate.joins;

import static dev.txgate.internal.query.JoinEngineSql.quote;
import static java.util.stream.Collectors.joining;

import dev.txgate.api.JoinEngine.Cursor;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Streams rows into a table, and gives them their name with a view. */
record DuckDbTable(Connection connection, String name, Cursor rows, BooleanSupplier cancelled) {

    void fill() throws SQLException {
        List<DuckDbColumn> columns =
                rows.fields().stream().map(DuckDbColumn::new).toList();
        DuckDbBatch batch =
                new DuckDbBatch(columns.stream().map(DuckDbColumn::inBatch).toList());
        String raw = quote("txgate_raw_" + name);
        String select = IntStream.range(0, columns.size())
                .mapToObj(i -> columns.get(i).inTable("c" + i))
                .collect(joining(", ", "SELECT ", " FROM " + quote(batch.register(connection, name)) + "()"));
        String insert = "INSERT INTO " + raw + " " + select;
        try (Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE " + raw + " AS " + select);
            while (rows.next()) {
                if (cancelled.getAsBoolean()) {
                    throw new SQLException("the run has ended", "57014");
                }
                if (batch.add(row(columns))) {
                    store(batch, statement, insert);
                }
            }
            store(batch, statement, insert);
            statement.execute(columns.stream()
                    .map(DuckDbColumn::inView)
                    .collect(joining(", ", "CREATE VIEW " + quote(name) + " AS SELECT ", " FROM " + raw)));
        }
    }

    private @Nullable Object[] row(List<DuckDbColumn> columns) throws SQLException {
        @Nullable Object[] row = new Object[columns.size()];
        for (int i = 0; i < row.length; i++) {
            Object value = rows.get(i);
            row[i] = value == null ? null : columns.get(i).inBatch(value);
        }
        return row;
    }

    private static void store(DuckDbBatch batch, Statement statement, String insert) throws SQLException {
        int stored;
        try {
            stored = statement.executeUpdate(insert);
        } catch (SQLException e) {
            throw DuckDbWorkspace.classified(e);
        }
        if (stored != batch.clear()) {
            throw new SQLException("the engine did not take all of its rows", "42000");
        }
    }
}
