package dev.txgate.internal.lock;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.TestDatabase.number;
import static dev.txgate.testing.TestDatabase.run;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.TxGate;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;

/**
 * Pins the locks that a commit takes, as another connection sees them. Processes with different versions of txgate
 * share a database, and exclude each other only if they take the same locks. The expected values were recorded from
 * version 0.1.0, so a failure here means that the code must change and not the values.
 */
class LockNamesTest {
    private static final String CHECK = "- {name: pinned, query: '%s'}\n";
    private static final String LOCK_TABLE = "concurrency: {lockTable: txgate_lock}\nchecks:\n";

    /** A row of {@code item} to insert, by its columns. The check groups by the same columns. */
    private record Key(String label, String columns, List<Object> values) {
        static Key of(String label, String columns, Object... values) {
            return new Key(label, columns, Arrays.asList(values));
        }
    }

    private static final List<Key> KEYS = List.of(
            Key.of("integer", "n", 42L),
            Key.of("negative integer", "n", -9_000_000_000L),
            Key.of("text", "exact", "Zo\u00eb \u20ac"),
            Key.of("lower case", "folded", "blue"),
            Key.of("upper case", "folded", "BLUE"),
            Key.of("uuid", "token", UUID.fromString("123e4567-e89b-12d3-a456-426614174000")),
            Key.of("date", "due", LocalDate.of(2024, 2, 29)),
            Key.of("bytes", "digest", (Object) new byte[] {0, 65, (byte) 0xe9, 32}),
            Key.of("null", "n", (Object) null),
            Key.of("composite", "n, exact", 7L, "red"));

    @OnEngines(POSTGRESQL)
    void advisoryLocksKeepTheirIds(TestDatabase db) throws Exception {
        String held = """
                SELECT CASE mode WHEN 'ShareLock' THEN 'shared:' ELSE '' END
                    || to_hex(classid::bigint << 32 | objid::bigint)
                FROM pg_locks
                WHERE locktype = 'advisory' AND objsubid = 1
                    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                ORDER BY mode DESC, classid, objid
                """;
        Connection observer = db.bare();
        assertThat(locksOfEachCommit(db, observer, () -> column(observer, held)))
                .isEqualTo("""
                whole: cb65dcff605a1c77
                integer: shared:cb65dcff605a1c77 457e6912dd3e0d63
                negative integer: shared:cb65dcff605a1c77 dcd5f12b2a42468c
                text: shared:cb65dcff605a1c77 a181040472bfe056
                lower case: shared:cb65dcff605a1c77 10db860ebb55a8a6
                upper case: shared:cb65dcff605a1c77 10db860ebb55a8a6
                uuid: shared:cb65dcff605a1c77 c66b74f035f60380
                date: shared:cb65dcff605a1c77 2ca97e62876d0360
                bytes: shared:cb65dcff605a1c77 ca448ebcce758658
                null: shared:cb65dcff605a1c77 511f0614f55e8578
                composite: shared:cb65dcff605a1c77 4b2c1ff8a9aee65f
                one join away: shared:cb65dcff605a1c77 767516a9959527fa eba652d7685ff479
                """);
    }

    @OnEngines({MARIADB, MYSQL})
    void namedLocksKeepTheirNames(TestDatabase db) throws Exception {
        // A lock's name depends on the database's, so that is fixed, and test runs that share a server take turns.
        Connection observer = db.bare();
        assertThat(number(observer, "SELECT GET_LOCK('txgate_lock_names', 100)"))
                .isOne();
        run(observer, "DROP DATABASE IF EXISTS txgate_lock_names", "CREATE DATABASE txgate_lock_names");
        try {
            observer.setCatalog("txgate_lock_names");
            assertThat(locksOfEachCommit(db, observer, () -> heldStripes(observer, "txgate:eeeddee8288e41ae:")))
                    .isEqualTo("""
                            whole: 64 stripes, 0 to 63
                            integer: 51
                            negative integer: 51
                            text: 60
                            lower case: 24
                            upper case: 24
                            uuid: %d
                            date: 5
                            bytes: 45
                            null: 57
                            composite: 27
                            one join away: 54 56
                            """.formatted(db.engine() == MARIADB ? 12 : 1)); // MySQL's UUID is text
        } finally {
            run(observer, "DROP DATABASE txgate_lock_names");
        }
    }

    @OnEngines(POSTGRESQL)
    void theLockTableKeepsItsStripesOnPostgreSql(TestDatabase db) throws Exception {
        assertThat(updatedStripesOfEachCommit(db)).isEqualTo("""
                whole: 256 stripes, 0 to 255
                integer: 99
                negative integer: 140
                text: 86
                lower case: 166
                upper case: 166
                uuid: 128
                date: 96
                bytes: 88
                null: 120
                composite: 95
                one join away: 121 250
                """);
    }

    @OnEngines(H2)
    void theLockTableKeepsItsStripesOnH2(TestDatabase db) throws Exception {
        assertThat(updatedStripesOfEachCommit(db)).isEqualTo("""
                whole: 256 stripes, 0 to 255
                integer: 33
                negative integer: 63
                text: 160
                lower case: 172
                upper case: 172
                uuid: 184
                date: 242
                bytes: 256 stripes, 0 to 255
                null: 137
                composite: 123
                one join away: 4 137
                """);
    }

    private static List<String> heldStripes(Connection observer, String prefix) throws SQLException {
        List<String> held = new ArrayList<>();
        for (int stripe = 0; stripe < 256; stripe++) {
            if (number(observer, "SELECT IS_FREE_LOCK('" + prefix + stripe + "')") == 0) {
                held.add(Integer.toString(stripe));
            }
        }
        return held;
    }

    private static String updatedStripesOfEachCommit(TestDatabase db) throws Exception {
        Connection observer = db.bare();
        StringBuilder lines = new StringBuilder();
        for (Commit commit : prepareCommits(db.engine(), observer)) {
            try (Connection connection = db.guarded(LOCK_TABLE + commit.yaml())) {
                commit.write().on(connection);
                connection.commit();
            }
            lines.append(line(commit, column(observer, "SELECT stripe FROM txgate_lock WHERE turn > 0 ORDER BY 1")));
            run(observer, "UPDATE txgate_lock SET turn = 0", "DELETE FROM item");
        }
        return lines.toString();
    }

    /** Runs each commit in the observer's database, and lists the locks that it holds just before its last step. */
    private static String locksOfEachCommit(TestDatabase db, Connection observer, Callable<List<String>> held)
            throws Exception {
        StringBuilder lines = new StringBuilder();
        for (Commit commit : prepareCommits(db.engine(), observer)) {
            Spy spy = new Spy();
            Connection real = db.open(db.url().replace(db.name(), observer.getCatalog()));
            real.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
            TxGate gate =
                    TxGate.builder().config(db.file(commit.yaml()).toString()).build();
            try (Connection connection = gate.wrap(spy.on(real))) {
                connection.setAutoCommit(false);
                spy.before(sql -> {
                    if (sql.equals("COMMIT")) {
                        lines.append(line(commit, held.call()));
                    }
                });
                commit.write().on(connection);
                run(connection, "COMMIT");
            }
            run(observer, "DELETE FROM item");
        }
        return lines.toString();
    }

    private interface Write {
        void on(Connection connection) throws SQLException;
    }

    private record Commit(String label, String yaml, Write write) {}

    /** Creates the tables, and returns the commits whose locks are pinned. */
    private static List<Commit> prepareCommits(Engine engine, Connection observer) throws SQLException {
        if (engine == POSTGRESQL) {
            run(observer, "CREATE EXTENSION citext");
        }
        run(
                observer,
                "CREATE TABLE item (n BIGINT, due DATE, order_id INT, " + vendorColumns(engine) + ")",
                "CREATE TABLE customer (id INT PRIMARY KEY, credit INT)",
                "CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT)",
                "INSERT INTO customer VALUES (3, 100)",
                "INSERT INTO orders VALUES (5, 3)");
        List<Commit> commits = new ArrayList<>();
        commits.add(new Commit(
                "whole",
                "- {name: pinned, scope: all, query: 'SELECT n FROM item GROUP BY n HAVING COUNT(*) > 1'}\n",
                connection -> run(connection, "INSERT INTO item (n) VALUES (1)")));
        for (Key key : KEYS) {
            String query = "SELECT %1$s FROM item GROUP BY %1$s HAVING COUNT(*) > 1".formatted(key.columns());
            commits.add(new Commit(key.label(), CHECK.formatted(query), connection -> insert(engine, connection, key)));
        }
        commits.add(new Commit(
                "one join away",
                CHECK.formatted("SELECT c.id FROM customer c JOIN orders o ON o.customer_id = c.id"
                        + " JOIN item i ON i.order_id = o.id GROUP BY c.id, c.credit HAVING SUM(i.n) > c.credit"),
                connection -> run(connection, "INSERT INTO item (order_id, n) VALUES (5, 1)")));
        return commits;
    }

    private static String vendorColumns(Engine engine) {
        return switch (engine) {
            case POSTGRESQL -> "exact VARCHAR(20), folded CITEXT, token UUID, digest BYTEA";
            case H2 -> "exact VARCHAR(20), folded VARCHAR_IGNORECASE(20), token UUID, digest VARBINARY(20)";
            default ->
                "exact VARCHAR(20) COLLATE utf8mb4_bin, folded VARCHAR(20) COLLATE utf8mb4_general_ci,"
                        + " digest VARBINARY(20), token "
                        + (engine == MARIADB ? "UUID" : "CHAR(36) COLLATE utf8mb4_general_ci");
        };
    }

    private static void insert(Engine engine, Connection connection, Key key) throws SQLException {
        String parameters = key.columns().replaceAll("\\w+", "?");
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO item (" + key.columns() + ") VALUES (" + parameters + ")")) {
            for (int i = 0; i < key.values().size(); i++) {
                Object value = key.values().get(i);
                // MySQL has no UUID type, and its driver would serialise the object.
                insert.setObject(i + 1, engine == MYSQL && value instanceof UUID ? value.toString() : value);
            }
            insert.executeUpdate();
        }
    }

    private static String line(Commit commit, List<String> locks) {
        String listed = locks.size() < 64
                ? String.join(" ", locks)
                : locks.size() + " stripes, " + locks.get(0) + " to " + locks.get(locks.size() - 1);
        return commit.label() + ": " + listed + "\n";
    }

    private static List<String> column(Connection connection, String query) throws SQLException {
        List<String> values = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                values.add(rows.getString(1));
            }
        }
        return values;
    }
}
