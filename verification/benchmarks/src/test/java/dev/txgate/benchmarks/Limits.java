package dev.txgate.benchmarks;

import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;

/** Sends very large inputs to a watched table, at a tenth of their size and in full. Run with a small heap. */
public final class Limits {
    private interface Load {
        void send(Connection connection, int size) throws SQLException;
    }

    private Limits() {}

    public static void main(String[] args) throws Exception {
        System.out.println("Large inputs in a heap of " + Runtime.getRuntime().maxMemory() / (1 << 20)
                + " MB, at a tenth and in full");
        measure(
                "a 50 MB statement",
                Engine.SQLITE,
                50_000_000,
                (connection, size) -> TestDatabase.run(
                        connection,
                        "INSERT INTO t VALUES (0, 1)"
                                + (", (1, length('" + "x".repeat(83) + "'))").repeat(size / 100)));
        measure(
                "10,000 rows in VALUES",
                Engine.SQLITE,
                10_000,
                (connection, size) ->
                        TestDatabase.run(connection, "INSERT INTO t VALUES (0, 1)" + ", (1, 1)".repeat(size - 1)));
        measure("1,000,000 distinct statements", Engine.SQLITE, 1_000_000, (connection, size) -> {
            try (Statement statement = connection.createStatement()) {
                for (int i = 0; i < size; i++) {
                    statement.execute("INSERT INTO t VALUES (" + i + ", 1)");
                }
            }
        });
        measure("1,000,000 rows in batches", Engine.SQLITE, 1_000_000, (connection, size) -> {
            try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?, 1)")) {
                for (int i = 1; i <= size; i++) {
                    insert.setInt(1, i);
                    insert.addBatch();
                    if (i % 1000 == 0) {
                        insert.executeBatch();
                    }
                }
            }
        });
    }

    private static void measure(String name, Engine engine, int size, Load load) throws Exception {
        long[] millis = new long[3];
        for (int run = 0; run < millis.length; run++) { // the first warms up
            try (TestDatabase db = new TestDatabase(engine)) {
                db.execute("CREATE TABLE t (k INT, v INT)");
                Connection connection = db.open(db.guardedUrl(
                        db.url("limit_sql_length=100000000"),
                        "- {name: c, query: SELECT k FROM t GROUP BY k HAVING SUM(v) < 0}"));
                connection.setAutoCommit(false);
                long start = System.nanoTime();
                load.send(connection, run < 2 ? size / 10 : size);
                connection.commit();
                millis[run] = (System.nanoTime() - start) / 1_000_000;
            }
        }
        System.out.printf("  %-30s %-7s %6d ms %6d ms%n", name, engine, millis[1], millis[2]);
    }
}
