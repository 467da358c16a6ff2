package dev.txgate.differential;

import static dev.txgate.differential.Client.Keys.NOT_REQUESTED;
import static dev.txgate.differential.Client.Keys.REQUESTED;
import static dev.txgate.differential.Client.row;
import static dev.txgate.differential.CommitMode.MANUAL;
import static dev.txgate.differential.Work.sql;
import static dev.txgate.differential.Work.work;
import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;

import dev.txgate.differential.Client.Keys;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Work that varies the SQL, and the way in which it is sent. */
final class StatementWork {
    static final String NEW_ORDER = "INSERT INTO orders (customer, total) VALUES ('ann', 5)";
    static final String NEW_BOUND = "INSERT INTO orders (customer, total) VALUES (?, ?)";
    private static final String GIVEN = "INSERT INTO orders (id, customer, total) VALUES ";
    private static final String GIVEN_BOUND = GIVEN + "(?, ?, ?)";
    private static final String DUPLICATE = GIVEN + "(1, 'bob', 5)";
    private static final String MOVE_LINE = "UPDATE order_lines SET order_id = ?, amount = ? WHERE id = ?";

    /** MariaDB's driver sends this in bulk, unless it is asked for the generated keys. */
    static final Work BULK_INSERT = work(
            "batched inserts with generated ids",
            client -> client.preparedBatch(NEW_BOUND, NOT_REQUESTED, often(i -> row("cy", i))));

    private static final List<Work> INSERTS = List.of(
            sql("inserts with given and generated ids", GIVEN + "(10, 'Łódź', 5)", NEW_ORDER),
            sql("multi-row inserts", GIVEN + "(10, 'ann', 5), (11, 'cy', 6)", NEW_ORDER + ", ('bob', 6), ('cy', 7)"),
            sql("an insert from a query", "INSERT INTO order_lines SELECT id + 10, id, 1 FROM orders WHERE id < 3"),
            work("each way to ask for keys", client -> {
                        for (Keys keys : Keys.values()) {
                            client.update(NEW_ORDER, keys);
                            client.prepared(NEW_BOUND, keys, row("bob", 5));
                        }
                    })
                    .failing(), // SQLite's plain statements take no column names
            work("the keys of several rows", client -> client.update(NEW_ORDER + ", ('bob', 6)", REQUESTED)),
            work(
                    "a prepared insert, often",
                    client -> client.prepared(NEW_BOUND, NOT_REQUESTED, often(i -> row("cy", i)))),
            work(
                    "a prepared insert with given ids, often",
                    client -> client.prepared(GIVEN_BOUND, REQUESTED, often(i -> row(10 + i, "cy", i)))),
            BULK_INSERT,
            work(
                    "batched inserts that ask for their ids",
                    client -> client.preparedBatch(NEW_BOUND, REQUESTED, row("ann", 1), row("bob", 2), row("Łódź", 3))),
            work(
                    "batched inserts with given ids",
                    client -> client.preparedBatch(GIVEN_BOUND, NOT_REQUESTED, often(i -> row(10 + i, "cy", i)))),
            work(
                    "a batch of texts",
                    client -> client.batch(
                            NEW_ORDER,
                            "UPDATE orders SET customer = 'cy' WHERE id = 2",
                            "DELETE FROM orders WHERE id = 3")),
            work("empty batches", client -> {
                client.batch();
                client.preparedBatch(NEW_BOUND, NOT_REQUESTED);
            }),
            ending(";"),
            ending("; -- comment"),
            ending(" -- comment"),
            ending(" /* comment */ ; "));

    private static final List<Work> CHANGES = List.of(
            sql(
                    "updates that move a key",
                    "UPDATE orders SET customer = 'bob' WHERE id = 1",
                    "UPDATE orders SET id = 30 WHERE id = 3",
                    "UPDATE order_lines SET order_id = 2 WHERE amount < 100"),
            sql(
                    "updates that match or change nothing",
                    "UPDATE orders SET customer = 'cy' WHERE id = 99",
                    "UPDATE orders SET customer = 'ann', total = 10 WHERE id = 1",
                    "UPDATE orders SET customer = 'ann' WHERE total < 100"),
            sql(
                    "deletes",
                    "DELETE FROM order_lines WHERE order_id = 1",
                    "DELETE FROM orders WHERE total = 10",
                    "DELETE FROM orders WHERE id = 99"),
            work(
                    "a prepared update, often",
                    client -> client.prepared(MOVE_LINE, NOT_REQUESTED, often(i -> row(1 + i % 2, 5, 1 + i % 4)))),
            work("batched updates and deletes", client -> {
                client.preparedBatch(MOVE_LINE, NOT_REQUESTED, often(i -> row(1, 5, 1 + i % 4)));
                client.preparedBatch("DELETE FROM orders WHERE id = ?", NOT_REQUESTED, row(2), row(99), row(3));
            }),
            sql(
                    "writes that a subquery picks the rows of",
                    "UPDATE order_lines SET order_id = 2 WHERE order_id IN (SELECT id FROM orders WHERE total = 10)",
                    "DELETE FROM orders WHERE id NOT IN (SELECT order_id FROM order_lines) AND total < 100"),
            sql(
                            "joined writes",
                            "UPDATE orders AS o SET customer = 'cy' FROM order_lines l WHERE l.order_id = o.id AND l.id = 3")
                    .on(POSTGRESQL, SQLITE),
            sql(
                            "joined writes",
                            "UPDATE orders o JOIN order_lines l ON l.order_id = o.id SET o.customer = 'cy', l.amount = 1 WHERE l.id = 3",
                            "DELETE o, l FROM orders o JOIN order_lines l ON l.order_id = o.id WHERE o.id = 1")
                    .on(MARIADB, MYSQL),
            sql(
                            "a merge",
                            "MERGE INTO orders o USING (VALUES (1, 5), (10, 6)) s (id, total) ON o.id = s.id WHEN MATCHED THEN UPDATE SET total = s.total"
                                    + " WHEN NOT MATCHED THEN INSERT (id, customer, total) VALUES (s.id, 'cy', s.total)")
                    .on(POSTGRESQL, H2)
                    .failing(), // before PostgreSQL 15
            work("writes of more rows than are fetched at once", client -> {
                        String copy = "INSERT INTO order_lines SELECT n, 1 + n % 2, 1 FROM generate_series(10, 1009) n";
                        client.execute(copy);
                        client.prepared(
                                "UPDATE order_lines SET order_id = ? + 0 WHERE amount < ?", NOT_REQUESTED, row(1, 9));
                        client.execute("DELETE FROM order_lines WHERE id > 9");
                    })
                    .on(POSTGRESQL),
            work(
                    "the keys of an update",
                    client -> client.update("UPDATE orders SET customer = 'cy' WHERE id = 2", REQUESTED)),
            upsert(GIVEN_BOUND + " ON CONFLICT (id) DO UPDATE SET customer = excluded.customer")
                    .on(POSTGRESQL, SQLITE),
            upsert(GIVEN_BOUND + " ON CONFLICT DO NOTHING").on(POSTGRESQL, SQLITE),
            upsert(GIVEN_BOUND + " ON DUPLICATE KEY UPDATE customer = 'cy'").on(MARIADB, MYSQL),
            upsert(GIVEN_BOUND.replace("INSERT", "REPLACE")).on(MARIADB, MYSQL, SQLITE),
            upsert("MERGE INTO orders (id, customer, total) KEY (id) VALUES (?, ?, ?)")
                    .on(H2),
            work("RETURNING", client -> {
                        client.execute(
                                NEW_ORDER + " RETURNING total, id", "DELETE FROM orders WHERE id = 3 RETURNING *");
                        client.prepared(NEW_BOUND + " RETURNING total", NOT_REQUESTED, row("cy", 4));
                    })
                    .on(POSTGRESQL, SQLITE, MARIADB),
            sql("an update with RETURNING", "UPDATE orders SET customer = 'cy' WHERE id = 1 RETURNING total")
                    .on(POSTGRESQL, SQLITE),
            sql("a write in a query", "WITH o AS (" + NEW_ORDER + " RETURNING id) SELECT * FROM o")
                    .on(POSTGRESQL),
            sql("a write in FINAL TABLE", "SELECT id FROM FINAL TABLE (" + NEW_ORDER + ")")
                    .on(H2),
            // The MySQL family refuses this without allowMultiQueries.
            sql(
                            "several statements in a string",
                            NEW_ORDER + "; SELECT total FROM orders WHERE id = 1; DELETE FROM orders WHERE id = 3")
                    .failing());

    private static final List<Work> ERRORS = List.of(
            sql("a duplicate key between good writes", NEW_ORDER, DUPLICATE, NEW_ORDER)
                    .failing(),
            sql("a NULL in a required column", "UPDATE orders SET customer = NULL WHERE id = 1")
                    .failing(),
            sql("a value that is too long", "UPDATE orders SET customer = 'far too long a name' WHERE id = 1")
                    .failing(),
            sql("an unknown column in a filter", "DELETE FROM orders WHERE missing = 1")
                    .failing(),
            sql("a syntax error", NEW_ORDER + " oops oops").failing(),
            work("an unbound parameter", client -> client.prepared(MOVE_LINE, NOT_REQUESTED, row(1, 5)))
                    .failing(),
            work(
                            "a batch in which every row fails",
                            client ->
                                    client.preparedBatch(GIVEN_BOUND, NOT_REQUESTED, row(1, "cy", 1), row(2, "cy", 1)))
                    .failing(),
            // Under auto-commit a guarded batch is all or nothing.
            work("batches in which one row fails", client -> {
                        client.preparedBatch(
                                GIVEN_BOUND, NOT_REQUESTED, row(10, "cy", 1), row(1, "cy", 1), row(11, "cy", 1));
                        client.batch(NEW_ORDER, DUPLICATE, NEW_ORDER);
                    })
                    .in(MANUAL)
                    .failing(),
            sql("a deferred constraint fails", "INSERT INTO payments VALUES (1, 7, 5), (2, 7, 5)")
                    .on(POSTGRESQL)
                    .failing(),
            work("a deferred constraint fails for every row of a batch", client -> {
                        client.execute("INSERT INTO payments VALUES (1, 7, 5)");
                        client.preparedBatch("INSERT INTO payments VALUES (?, 7, 5)", NOT_REQUESTED, row(2), row(3));
                    })
                    .on(POSTGRESQL)
                    .failing());

    private static final List<Work> DIAGNOSTICS = List.of(
            sql("a deferred trigger warns", "INSERT INTO payments VALUES (1, 7, 500)")
                    .on(POSTGRESQL),
            sql("a write warns", "INSERT IGNORE INTO orders (customer, total) VALUES ('far too long a name', 5)")
                    .on(MARIADB, MYSQL),
            sql("LAST_INSERT_ID()", NEW_ORDER + ", ('bob', 6)", "SELECT LAST_INSERT_ID()")
                    .on(MARIADB, MYSQL),
            sql("last_insert_rowid()", NEW_ORDER, "SELECT last_insert_rowid(), changes()")
                    .on(SQLITE),
            sql("lastval()", NEW_ORDER, "SELECT lastval()").on(POSTGRESQL),
            // Under auto-commit the last statement is txgate's commit.
            followedBy(NEW_ORDER + ", ('bob', 6)", "SELECT ROW_COUNT()"),
            followedBy("UPDATE orders SET customer = 'cy' WHERE total < 25", "SELECT ROW_COUNT()"),
            followedBy(
                    "INSERT IGNORE INTO orders (customer, total) VALUES ('far too long a name', 5), ('cy', 1)",
                    "SHOW WARNINGS"));

    static final List<Work> ALL = List.of(INSERTS, CHANGES, ERRORS, DIAGNOSTICS).stream()
            .flatMap(List::stream)
            .toList();

    private StatementWork() {}

    /** Returns enough rows for a driver to start preparing on the server. */
    private static List<?>[] often(IntFunction<List<?>> row) {
        return IntStream.rangeClosed(1, 8).mapToObj(row).toArray(List<?>[]::new);
    }

    private static Work ending(String ending) {
        return work("writes that end in '" + ending.strip() + "'", client -> {
            client.execute(NEW_ORDER + ending, "DELETE FROM orders WHERE total = 30" + ending);
            client.prepared(NEW_BOUND + ending, NOT_REQUESTED, row("cy", 1));
            client.prepared(MOVE_LINE + ending, NOT_REQUESTED, row(2, 5, 1));
        });
    }

    private static Work upsert(String sql) {
        return work("an upsert", client -> {
            client.prepared(sql, NOT_REQUESTED, row(1, "cy", 5), row(10, "cy", 5));
            client.preparedBatch(sql, NOT_REQUESTED, row(2, "cy", 5), row(11, "cy", 5));
        });
    }

    private static Work followedBy(String write, String query) {
        return work(query + " after " + write, client -> {
                    try (var statement = client.connection().createStatement()) {
                        client.step(write, () -> statement.executeUpdate(write));
                        client.step(query, () -> statement.executeQuery(query));
                    }
                })
                .on(MARIADB, MYSQL)
                .in(MANUAL);
    }
}
