package dev.txgate.internal.lock;

import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;
import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.number;
import static dev.txgate.testing.TestDatabase.run;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txgate.TxGate;
import dev.txgate.api.Check;
import dev.txgate.testing.Logs;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Relay;
import dev.txgate.testing.Shop;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.PGConnection;

/** Where the assumptions of a protocol against races do not hold, txgate is safe in another way, or refuses. */
class ProtocolAssumptionsTest {
    private static final String LOCK_TABLE = "concurrency: {lockTable: txgate_lock}\n";
    private static final String ON_CALL =
            "checks: [{name: c, watch: [doctor], query: SELECT on_call(), mustBeGreaterThan: 0}]";
    private static final String ONCE =
            "checks: [{name: c, query: SELECT room FROM booking GROUP BY room HAVING COUNT(*) > 1}]";
    private static final String COUNT = "SELECT COUNT(*) FROM doctor WHERE working = 1";

    /** Two sessions read, and then one after the other takes its doctor off call. Returns how each commit ended. */
    private static List<String> bothGoOffCall(TestDatabase db, String yaml, int level, String body)
            throws SQLException {
        db.execute(
                "DROP TABLE IF EXISTS doctor",
                "CREATE TABLE doctor (id INT PRIMARY KEY, working INT)",
                "INSERT INTO doctor VALUES (1, 1), (2, 1)",
                "DROP FUNCTION IF EXISTS on_call",
                "CREATE FUNCTION on_call() RETURNS INT READS SQL DATA BEGIN DECLARE k INT; " + body + " END");
        List<Connection> sessions = List.of(db.guarded(yaml), db.guarded(yaml));
        for (Connection session : sessions) {
            session.setTransactionIsolation(level);
            number(session, COUNT);
        }
        List<String> outcomes = new ArrayList<>();
        for (Connection session : sessions) {
            run(session, "UPDATE doctor SET working = 0 WHERE id = " + (outcomes.size() + 1));
            outcomes.add(catchThrowable(session::commit) instanceof SQLException e ? e.getSQLState() : "committed");
        }
        assertThat(db.number(COUNT)).as(body).isPositive();
        return outcomes;
    }

    @OnEngines({MARIADB, MYSQL})
    void aFunctionThatReadsTheSnapshotIsRefusedOrNeedsALockTable(TestDatabase db) throws SQLException {
        db.execute("CREATE FUNCTION inner_count() RETURNS INT READS SQL DATA BEGIN DECLARE k INT; "
                + COUNT.replace("FROM", "INTO k FROM") + "; RETURN k; END");
        for (String body : List.of(
                COUNT.replace("FROM", "INTO k FROM") + "; RETURN k;",
                "DECLARE c CURSOR FOR " + COUNT + "; OPEN c; FETCH c INTO k; RETURN k;",
                "RETURN inner_count();")) {
            assertThat(bothGoOffCall(db, ON_CALL, TRANSACTION_REPEATABLE_READ, body))
                    .containsExactly("TG002", "TG002");
            assertThat(bothGoOffCall(db, LOCK_TABLE + ON_CALL, TRANSACTION_REPEATABLE_READ, body))
                    .containsExactly("committed", "40001");
            assertThat(bothGoOffCall(db, ON_CALL, TRANSACTION_READ_COMMITTED, body))
                    .containsExactly("committed", "23514");
        }

        db.execute("CREATE VIEW staffing AS SELECT on_call() AS n FROM doctor");
        Connection blind =
                db.open(db.guardedUrl(db.restrictedUrl(), "- {name: c, query: SELECT * FROM staffing WHERE n = 0}"));
        assertThat((Throwable) refusal("TG002", () -> run(blind, "UPDATE doctor SET working = 1")))
                .hasMessageContainingAll("stored function", "READ COMMITTED", "concurrency.lockTable");
    }

    @OnEngines({MARIADB, MYSQL})
    void aFunctionsSubqueriesReadTheLatestRows(TestDatabase db) throws SQLException {
        for (String body : List.of(
                "RETURN (" + COUNT + ");",
                "SET k = (" + COUNT + "); RETURN k;",
                "IF (" + COUNT + ") > 0 THEN RETURN 1; END IF; RETURN 0;",
                "CASE WHEN (" + COUNT + ") > 0 THEN RETURN 1; ELSE RETURN 0; END CASE;",
                "DECLARE n INT DEFAULT (" + COUNT + "); RETURN n;")) {
            assertThat(bothGoOffCall(db, ON_CALL, TRANSACTION_REPEATABLE_READ, body))
                    .containsExactly("committed", "23514");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aCountOfChangedRowsDoesNotConfirmTheRowsThatWereRead(TestDatabase db) throws Exception {
        db.execute("CREATE TABLE item (id INT PRIMARY KEY, tag INT, amount INT)");
        Properties properties = new Properties();
        properties.setProperty("useAffectedRows", "true");
        TxGate gate = TxGate.builder()
                .check(Check.builder("c", "SELECT * FROM item WHERE amount = 9 AND id = 2")
                        .build())
                .build();
        db.execute("INSERT INTO item VALUES (1, 5, 9), (2, 0, 0)");
        Spy spy = new Spy();
        try (Connection connection = gate.wrap(spy.on(DriverManager.getConnection(db.url(), properties)))) {
            connection.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
            spy.before(sql -> {
                if (sql.startsWith("UPDATE item")) {
                    db.execute("UPDATE item SET tag = 5 WHERE id = 2");
                }
            });

            violation(() -> run(connection, "UPDATE item SET amount = 9 WHERE tag = 5"));
        }
    }

    @OnEngines(POSTGRESQL)
    void aForeignTableMayBeReadButNotWrittenUnderARuleThatSpansRows(TestDatabase db) throws SQLException {
        Matcher url =
                Pattern.compile(".*:(\\d+)/.*user=([^&]*)&password=([^&]*).*").matcher(db.url());
        assertThat(url.matches()).isTrue();
        db.execute(
                "CREATE EXTENSION postgres_fdw",
                "CREATE TABLE far (id INT, room INT)",
                "CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '"
                        + db.number("SELECT inet_server_port()") + "', dbname '" + db.name() + "')",
                "CREATE USER MAPPING FOR CURRENT_USER SERVER self OPTIONS (user '" + url.group(2) + "', password '"
                        + url.group(3) + "')",
                "CREATE TABLE booking (id INT, room INT) PARTITION BY LIST (id)",
                "CREATE TABLE near PARTITION OF booking FOR VALUES IN (1, 2)",
                "CREATE FOREIGN TABLE remote PARTITION OF booking DEFAULT SERVER self OPTIONS (table_name 'far')");
        Connection connection = db.open(db.guardedUrl(ONCE));

        assertThat((Throwable) refusal("TG002", () -> run(connection, "INSERT INTO booking VALUES (3, 7)")))
                .hasMessageContainingAll("remote", "concurrency.bestEffort");
        refusal(
                "TG002",
                () -> run(
                        db.open(db.guardedUrl(ONCE.replace("booking", "remote"))), "INSERT INTO remote VALUES (3, 7)"));
        run(connection, "INSERT INTO booking VALUES (1, 7)");
        violation(() -> run(
                db.open(db.guardedUrl("concurrency: {bestEffort: true}\n" + ONCE)),
                "INSERT INTO booking VALUES (3, 7)"));
        Connection singleRows = db.open(db.guardedUrl("- {name: c, query: SELECT * FROM remote WHERE room < 0}"));
        run(singleRows, "INSERT INTO remote VALUES (3, 8)");
        violation(() -> run(singleRows, "INSERT INTO remote VALUES (4, -1)"));
        assertThat(db.number("SELECT SUM(room) FROM booking")).isEqualTo(15);
    }

    @OnEngines(POSTGRESQL)
    void sessionsInDifferentSchemasShareOneLockTableOrAreRefused(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE booking (id INT, room INT)", "CREATE SCHEMA a", "CREATE SCHEMA b");
        Connection first = db.open(db.guardedUrl(db.url("currentSchema=a,public"), LOCK_TABLE + ONCE));
        first.setSchema("public");
        run(first, "INSERT INTO booking VALUES (1, 1)");
        assertThat(db.number("SELECT SUM(turn) FROM a.txgate_lock")).isOne();

        Connection second =
                db.open(db.guardedUrl(db.url("currentSchema=b,public"), "catalogRefresh: 0s\n" + LOCK_TABLE + ONCE));
        assertThat((Throwable) refusal("TG002", () -> run(second, "INSERT INTO booking VALUES (2, 2)")))
                .hasMessageContaining("with its schema");

        db.guarded(LOCK_TABLE + ONCE).close();
        run(second, "INSERT INTO booking VALUES (2, 2)");
        assertThat(db.number("SELECT SUM(turn) FROM public.txgate_lock")).isOne();
    }

    @OnEngines(MYSQL)
    void aDriverThatBalancesTheLoadNeedsALockTable(TestDatabase db) throws Exception {
        db.execute("CREATE TABLE booking (id INT, room INT)");
        try (Relay relay = new Relay(db)) {
            String other = URI.create(db.url().substring("jdbc:".length())).getAuthority();
            String url = relay.url().replace("://", ":loadbalance://" + other + ",");
            Connection unsafe = db.open(db.guardedUrl(url, ONCE));
            unsafe.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
            refusal("TG002", () -> run(unsafe, "INSERT INTO booking VALUES (1, 7)"));

            Connection connection = db.open(db.guardedUrl(url, "timeout: 5s\n" + LOCK_TABLE + ONCE));
            connection.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
            connection.setAutoCommit(false);
            for (int i = 0; i < 12; i++) {
                run(connection, "DELETE FROM booking", "INSERT INTO booking VALUES (" + i + ", 7)");
                connection.commit();
            }
        }
        assertThat(db.number("SELECT id FROM booking")).isEqualTo(11);
    }

    @OnEngines(SQLITE)
    void withoutAJournalAWatchedTableIsNotWritten(TestDatabase db) throws SQLException {
        db.execute("PRAGMA journal_mode = DELETE");
        Shop.create(db);
        String good = "INSERT INTO orders (total) VALUES (1)";
        Connection byUrl = db.open(db.guardedUrl(db.url().replace("WAL", "OFF"), Shop.POSITIVE));
        assertThat((Throwable) refusal("TG002", () -> run(byUrl, good))).hasMessageContaining("journal_mode is OFF");
        run(
                byUrl,
                "INSERT INTO notes VALUES (1, 1)",
                "PRAGMA journal_mode = MEMORY",
                good,
                "PRAGMA main.journal_mode(off)");

        refusal("TG002", () -> run(byUrl, good));
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
    }

    @OnEngines({POSTGRESQL, MYSQL})
    void aServerThatOnlyLooksAlikeGetsTheCautiousDialect(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE booking (id INT PRIMARY KEY, room INT)");
        PGConnection cockroach = (PGConnection) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {PGConnection.class},
                (proxy, method, arguments) -> "crdb_version".equals(arguments[0]) ? "CockroachDB CCL v24.1.0" : null);
        List<Supplier<Spy>> servers = db.engine() == MYSQL
                ? List.of(() -> new Spy().answering("getDatabaseProductVersion", "8.0.11-TiDB-v8.1.0"))
                : List.of(
                        () -> new Spy().answering("getDatabaseProductVersion", "11.2-YB-2.20.0.0-b0"),
                        () -> new Spy().unwrappingTo(PGConnection.class, cockroach));
        for (Supplier<Spy> server : servers) {
            db.execute("DELETE FROM booking");
            Connection unsafe = db.guarded(ONCE, server.get());
            assertThat((Throwable) refusal("TG002", () -> run(unsafe, "INSERT INTO booking VALUES (1, 7)", "COMMIT")))
                    .hasMessageContaining("concurrency.lockTable");

            Connection safe = db.guarded(LOCK_TABLE + ONCE, server.get());
            safe.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
            run(safe, "INSERT INTO booking VALUES (1, 7)", "COMMIT");
            violation(() -> run(safe, "INSERT INTO booking VALUES (2, 7)", "COMMIT"));
        }
    }

    @OnEngines(MYSQL)
    void groupReplicationNeedsALockTableOnlyWithSeveralPrimaries(TestDatabase db) throws Exception {
        db.execute("CREATE TABLE booking (id INT PRIMARY KEY, room INT)");
        try (Relay relay = new Relay(db)) {
            for (String single : List.of("OFF", "ON")) {
                relay.onStatement(sql -> sql.startsWith("SHOW GLOBAL VARIABLES")
                        ? "SELECT 'group_replication_group_name', 'g' UNION SELECT 'group_replication_single_primary_mode', '"
                                + single + "'"
                        : sql);
                Throwable thrown = catchThrowable(
                        () -> run(db.open(db.guardedUrl(relay.url(), ONCE)), "INSERT INTO booking VALUES (1, 7)"));

                assertThat(String.valueOf(thrown))
                        .contains(single.equals("ON") ? "null" : "multi-primary Group Replication");
            }
        }
        assertThat(db.number("SELECT COUNT(*) FROM booking")).isOne();
    }

    @OnEngines(SQLITE)
    void aSettingThatHasNoEffectIsNamedInTheLog(TestDatabase db) throws SQLException {
        try (Logs logs = new Logs()) {
            db.guarded(LOCK_TABLE + "trust: {rowSecurity: booking}\n" + ONCE).close();

            assertThat(logs.lines())
                    .anyMatch(line -> line.startsWith("concurrency.lockTable has no effect"))
                    .anyMatch(line -> line.startsWith("trust.rowSecurity has no effect"));
        }
    }
}
