package dev.txgate.internal.session;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;
import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.txgate.TxGate;
import dev.txgate.TxGateDataSource;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.assertj.core.api.SoftAssertions;

/** Every way in which a write becomes durable, with a bad and a good value, judged from a bare connection. */
class RoutesTest {
    private static final Set<Engine> ALL = EnumSet.allOf(Engine.class);
    private static final Set<Engine> MY = EnumSet.of(MARIADB, MYSQL);
    private static final Set<Engine> MY_H2 = EnumSet.of(MARIADB, MYSQL, H2);
    private static final Set<Engine> PG_LITE = EnumSet.of(POSTGRESQL, SQLITE);
    private static final Set<Engine> NOT_LITE = EnumSet.complementOf(EnumSet.of(SQLITE));
    private static final Set<Engine> RETURNING = EnumSet.of(POSTGRESQL, SQLITE, MARIADB);

    /** Stands for the write in a route's statements. */
    private static final String W = "<write>";

    interface Steps {
        void run(Connection connection, String write, int total) throws SQLException;
    }

    private record Route(String name, Set<Engine> engines, boolean autoCommit, Steps steps) {}

    private static Route sql(Set<Engine> engines, boolean autoCommit, String... statements) {
        return new Route(String.join(" / ", statements), engines, autoCommit, (connection, write, total) -> {
            for (String statement : statements) {
                run(connection, statement.replace(W, write));
            }
        });
    }

    private static Route call(String name, Set<Engine> engines, Steps ending) {
        return new Route(name, engines, false, (connection, write, total) -> {
            run(connection, write);
            ending.run(connection, write, total);
        });
    }

    private static Route batch(boolean autoCommit, String... statements) {
        return new Route("a batch of " + List.of(statements), ALL, autoCommit, (connection, write, total) -> {
            try (Statement statement = connection.createStatement()) {
                for (String sql : statements) {
                    statement.addBatch(sql.replace(W, write));
                }
                assertThat(statement.executeBatch()).hasSize(statements.length).contains(1);
            }
        });
    }

    private static void failing(Connection connection, String sql) {
        assertThatThrownBy(() -> run(connection, sql)).isInstanceOf(SQLException.class);
    }

    private static final List<Route> ROUTES = List.of(
            call("commit()", ALL, (c, w, t) -> c.commit()),
            call("setAutoCommit(true)", ALL, (c, w, t) -> c.setAutoCommit(true)),
            call(
                    "setTransactionIsolation",
                    Set.of(H2),
                    (c, w, t) -> c.setTransactionIsolation(c.getTransactionIsolation())),
            call(
                    "a statement's connection",
                    ALL,
                    (c, w, t) -> c.createStatement().getConnection().commit()),
            call(
                    "the metadata's connection",
                    ALL,
                    (c, w, t) -> c.getMetaData().getConnection().commit()),
            call("unwrap", ALL, (c, w, t) -> c.unwrap(Connection.class).commit()),
            call(
                    "a result's connection",
                    ALL,
                    (c, w, t) -> c.createStatement()
                            .executeQuery("SELECT 1")
                            .getStatement()
                            .getConnection()
                            .commit()),
            call(
                    "a metadata result's connection",
                    Set.of(POSTGRESQL, SQLITE),
                    (c, w, t) -> c.getMetaData()
                            .getTableTypes()
                            .getStatement()
                            .getConnection()
                            .commit()),
            call(
                    "an array's connection",
                    Set.of(POSTGRESQL),
                    (c, w, t) -> c.createArrayOf("int4", new Integer[] {1})
                            .getResultSet()
                            .getStatement()
                            .getConnection()
                            .commit()),
            call(
                    "a prepared COMMIT",
                    ALL,
                    (c, w, t) -> c.prepareStatement("COMMIT").execute()),
            sql(ALL, true, W),
            sql(ALL, true, "/* first */ " + W + " -- last"),
            sql(ALL, false, W, "COMMIT"),
            sql(ALL, false, W, " /* now */ commit ;"),
            sql(ALL, true, "BEGIN", W, "COMMIT"),
            sql(ALL, true, "BEGIN", "ROLLBACK", W),
            sql(ALL, true, "BEGIN", "COMMIT", W),
            sql(ALL, false, "INSERT INTO notes VALUES (1, 1)", "ROLLBACK", W, "COMMIT"),
            sql(NOT_LITE, true, "SELECT 1; " + W),
            sql(NOT_LITE, true, W + "; SELECT 1"),
            sql(PG_LITE, false, W, "END"),
            sql(EnumSet.of(POSTGRESQL, MARIADB, MYSQL), true, "START TRANSACTION", "COMMIT AND CHAIN", W, "COMMIT"),
            sql(Set.of(SQLITE), true, "SAVEPOINT a", "SAVEPOINT b", W, "RELEASE b", "RELEASE a"),
            sql(MY_H2, false, W, "CREATE TABLE IF NOT EXISTS notes (id INT)"),
            sql(MY_H2, false, W, "TRUNCATE TABLE notes"),
            sql(MY_H2, false, W, "ANALYZE TABLE notes"),
            sql(MY_H2, false, W, "SET autocommit = 1"),
            sql(MY_H2, false, "SET autocommit = TRUE", W),
            sql(MY_H2, true, "SET autocommit = 0", W, "COMMIT"),
            sql(MY, false, W, "SET @a = 1, @@session.autocommit = ON"),
            sql(MY, false, W, "BEGIN"),
            sql(MY, false, W, "START TRANSACTION"),
            sql(MY, false, W, "LOCK TABLES notes WRITE", "UNLOCK TABLES"),
            sql(MY, false, "LOCK TABLES orders WRITE", W, "UNLOCK TABLES"),
            sql(MY, false, W, "CHECK TABLE notes"),
            sql(MY, false, W, "FLUSH TABLES notes"),
            sql(MY, false, W, "RENAME TABLE notes TO memos, memos TO notes"),
            sql(MY, false, "PREPARE s FROM 'COMMIT'", W, "EXECUTE s"),
            sql(MY, true, "SET @text = '" + W + "'", "PREPARE s FROM @text", "EXECUTE s"),
            sql(MY, true, "/*!40000 " + W + " */"),
            sql(Set.of(MARIADB), true, "/*M!100100 " + W + " */"),
            sql(Set.of(MARIADB), true, "BEGIN NOT ATOMIC " + W + "; END"),
            sql(Set.of(MARIADB), true, "IF 1 THEN " + W + "; END IF"),
            sql(Set.of(MARIADB), true, "SET STATEMENT max_statement_time = 5 FOR " + W),
            sql(Set.of(MARIADB), false, W, "SET STATEMENT max_statement_time = 5 FOR COMMIT"),
            sql(Set.of(MARIADB, H2), true, "EXECUTE IMMEDIATE '" + W + "'"),
            sql(Set.of(MARIADB, H2), false, W, "EXECUTE IMMEDIATE CONCAT('COM', 'MIT')"),
            sql(Set.of(H2), false, W, "SET MODE Regular"),
            sql(Set.of(H2), false, W, "COMMENT ON TABLE notes IS 'x'"),
            sql(Set.of(H2), false, W, "SCRIPT NODATA"),
            sql(Set.of(H2), false, W, "CREATE LOCAL TEMPORARY TABLE IF NOT EXISTS scratch (a INT)"),
            sql(Set.of(H2), true, "SELECT * FROM FINAL TABLE (" + W + ")"),
            sql(Set.of(H2, POSTGRESQL), true, "EXPLAIN ANALYZE " + W),
            sql(Set.of(POSTGRESQL), true, "WITH w AS (" + W + " RETURNING id) SELECT * FROM w"),
            sql(Set.of(POSTGRESQL), true, "DO $$ BEGIN " + W + "; END $$"),
            sql(Set.of(POSTGRESQL), true, "PREPARE s AS " + W, "EXECUTE s"),
            sql(RETURNING, true, W + " RETURNING id"),
            batch(true, "INSERT INTO notes VALUES (1, 1)", W),
            batch(false, W, "COMMIT"),
            batch(true, "BEGIN", W, "COMMIT"),
            new Route("a prepared batch", ALL, true, (c, w, total) -> {
                try (PreparedStatement insert = c.prepareStatement("INSERT INTO orders (total) VALUES (?)")) {
                    insert.setInt(1, total);
                    insert.addBatch();
                    insert.executeLargeBatch();
                }
            }),
            new Route(
                    "a callable statement",
                    NOT_LITE,
                    true,
                    (c, write, t) -> c.prepareCall(
                                    c.getMetaData().getURL().matches(".*(mysql|mariadb).*")
                                            ? "{call put(" + t + ")}"
                                            : write)
                            .execute()),
            new Route("an updatable result", NOT_LITE, true, (c, w, total) -> {
                try (Statement statement =
                                c.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_UPDATABLE);
                        ResultSet rows = statement.executeQuery("SELECT id, total FROM orders")) {
                    rows.moveToInsertRow();
                    rows.updateLong(1, 1);
                    rows.updateInt(2, total);
                    rows.insertRow();
                }
            }),
            new Route("a savepoint under auto-commit", Set.of(SQLITE), true, (c, write, t) -> {
                Savepoint opening = c.setSavepoint();
                run(c, write);
                c.releaseSavepoint(opening);
            }),
            new Route("after a conflict rolled back", Set.of(SQLITE), false, (c, write, t) -> {
                failing(c, "INSERT OR ROLLBACK INTO notes VALUES (1, 1), (1, 1)");
                run(c, write);
                c.commit();
            }),
            new Route("after a conflict ended SQL's transaction", Set.of(SQLITE), true, (c, write, t) -> {
                run(c, "BEGIN");
                failing(c, "INSERT OR ROLLBACK INTO notes VALUES (1, 1), (1, 1)");
                run(c, write);
            }),
            new Route(
                    "after a procedure ended SQL's transaction",
                    MY,
                    true,
                    (c, write, t) -> run(c, "BEGIN", "CALL undo_all()", write)));

    @OnEngines
    void everyRouteRefusesABadValueAndStoresAGoodOne(TestDatabase db) throws SQLException {
        Shop.create(db);
        if (db.engine().isMySqlFamily()) {
            db.execute(
                    "CREATE PROCEDURE put(t INT) INSERT INTO orders (total) VALUES (t)",
                    "CREATE PROCEDURE undo_all() ROLLBACK");
        }
        String url =
                db.guardedUrl(db.engine().isMySqlFamily() ? db.url("allowMultiQueries=true") : db.url(), Shop.POSITIVE);
        Connection keepsTheCatalog = db.open(url);
        SoftAssertions softly = new SoftAssertions();
        for (Route route : ROUTES.stream()
                .filter(route -> route.engines().contains(db.engine()))
                .toList()) {
            for (int total : new int[] {-5, 5}) {
                try (Connection connection = db.open(url)) {
                    connection.setAutoCommit(route.autoCommit());
                    Throwable thrown = catchThrowable(() -> route.steps()
                            .run(connection, "INSERT INTO orders (id, total) VALUES (1, " + total + ")", total));
                    String state = thrown instanceof SQLException e ? e.getSQLState() : String.valueOf(thrown);
                    softly.assertThat(state)
                            .as("%s with %d: %s", route.name(), total, thrown)
                            .isEqualTo(total < 0 ? "23514" : "null");
                }
                softly.assertThat(db.number("SELECT COUNT(*) FROM orders"))
                        .as("%s with %d", route.name(), total)
                        .isEqualTo(total < 0 ? 0 : 1);
                db.execute("DELETE FROM orders", "DELETE FROM notes");
            }
        }
        keepsTheCatalog.close();
        softly.assertAll();
    }

    @OnEngines(POSTGRESQL)
    void aTransactionIsCheckedBeforeItIsPrepared(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE);
        String prepare = "PREPARE TRANSACTION '" + db.name() + "'";
        violation(() -> run(connection, "INSERT INTO orders (total) VALUES (-1)", prepare));
        run(connection, "INSERT INTO orders (total) VALUES (1)", prepare);
        db.execute("COMMIT PREPARED '" + db.name() + "'");
        assertThat(db.number("SELECT SUM(total) FROM orders")).isOne();
    }

    @OnEngines
    void whatCannotBeGuardedIsRefusedAndLeavesTheTransactionAsItWas(TestDatabase db) throws SQLException {
        Shop.create(db);
        String bad = "INSERT INTO orders (id, total) VALUES (9, -5)";
        List<String> refused = new ArrayList<>(
                List.of(bad + "; COMMIT", "SELECT 1; COMMIT", "ROLLBACK; " + bad, "BEGIN; " + bad + "; COMMIT"));
        if (MY_H2.contains(db.engine())) {
            refused.addAll(List.of(
                    "TRUNCATE TABLE order_lines",
                    bad + "; CREATE TABLE later (a INT)",
                    "SET autocommit = 1; " + bad,
                    "ALTER TABLE orders " + (db.engine() == H2 ? "ALTER COLUMN" : "MODIFY") + " total TINYINT",
                    "ALTER TABLE notes RENAME TO orders",
                    "EXECUTE unknown"));
        }
        if (db.engine().isMySqlFamily()) {
            refused.addAll(List.of("/*! COMMIT */", "CREATE TEMPORARY TABLE orders (total INT)", "XA START 'x'"));
        }
        if (db.engine() == MARIADB) {
            refused.addAll(List.of(
                    "BEGIN NOT ATOMIC " + bad + "; COMMIT; END",
                    "CREATE OR REPLACE TABLE orders AS SELECT -1 AS total"));
        }
        Connection connection = db.guarded(Shop.ALL);
        run(connection, "INSERT INTO orders (id, total) VALUES (1, 5)");
        for (String sql : refused) {
            Throwable refusal = refusal("TG002", () -> run(connection, sql));
            assertThat(refusal).as(sql).hasMessageStartingWith("Statement refused before it ran");
        }
        run(connection, "INSERT INTO order_lines (order_id, amount) VALUES (1, 5)");
        connection.commit();
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(5);
    }

    @OnEngines
    void definitionsAndTruncationsThatCanBreakNothingRun(TestDatabase db) throws SQLException {
        Shop.create(db);
        db.execute("INSERT INTO orders (total) VALUES (1)");
        Connection connection = db.open(db.guardedUrl(Shop.POSITIVE + Shop.NO_ORPHANS));
        run(
                connection,
                "ALTER TABLE orders ADD COLUMN extra INT",
                "CREATE INDEX by_total ON orders (total)",
                "CREATE TABLE copy AS SELECT * FROM orders");
        run(connection, db.engine() == SQLITE ? "DELETE FROM order_lines" : "TRUNCATE TABLE order_lines");
        run(
                connection,
                switch (db.engine()) {
                    case POSTGRESQL ->
                        new String[] {
                            "VACUUM orders",
                            "CREATE INDEX CONCURRENTLY by_note ON orders (note)",
                            "DISCARD ALL",
                            "BEGIN; INSERT INTO notes VALUES (1, 1); COMMIT"
                        };
                    case SQLITE -> new String[] {"VACUUM", "PRAGMA foreign_keys = OFF"};
                    case H2 -> new String[] {"ALTER TABLE orders ALTER COLUMN note VARCHAR(300)"};
                    default ->
                        new String[] {
                            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED", "ALTER TABLE orders MODIFY extra BIGINT"
                        };
                });
        violation(() -> run(connection, "UPDATE orders SET total = 0, extra = 1"));
        assertThat(db.number("SELECT COUNT(*) FROM copy")).isOne();
    }

    @OnEngines({POSTGRESQL, SQLITE})
    void aDefinitionThatCanBeRolledBackIsCheckedLikeAWrite(TestDatabase db) throws SQLException {
        Shop.create(db);
        db.execute(
                "INSERT INTO orders (id, total) VALUES (1, 5)",
                "INSERT INTO order_lines VALUES (1, 1, 5)",
                "CREATE TABLE staged (id INT, total INT)",
                "INSERT INTO staged VALUES (1, -1)");
        Connection connection = db.guarded(Shop.ALL);
        run(connection, "DROP TABLE orders", "ALTER TABLE staged RENAME TO orders");
        violation(connection::commit);
        run(connection, "DROP TABLE order_lines", "CREATE TABLE order_lines (order_id INT, amount INT)");
        violation(connection::commit);
        if (db.engine() == POSTGRESQL) {
            connection.setAutoCommit(true);
            violation(() -> run(connection, "TRUNCATE order_lines"));
            violation(() -> run(connection, "ALTER TABLE orders ALTER total TYPE bigint USING -total"));
        }
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(5);
    }

    @OnEngines({MARIADB, MYSQL})
    void aWriteToAWatchedTableThatCannotRollBackIsRefused(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE orders (total INT) ENGINE = MyISAM");
        Throwable refusal = refusal("TG002", () -> run(db.guarded(Shop.POSITIVE), "INSERT INTO orders VALUES (1)"));
        assertThat(refusal).hasMessageContaining("transactional engine");
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
    }

    @OnEngines({POSTGRESQL, SQLITE, MARIADB})
    void anAutoCommitWriteKeepsItsReturnedRows(TestDatabase db) throws SQLException {
        Shop.create(db);
        Statement statement = db.open(db.guardedUrl(Shop.POSITIVE)).createStatement();
        statement.setFetchSize(1);
        String insert =
                "INSERT INTO orders (total, note) VALUES (1, 'a\"b'), (2, NULL), (3, 'é') RETURNING id, note, total * 0.5 AS half";
        for (int offset : new int[] {0, 3}) {
            ResultSet rows = offset == 0
                    ? statement.executeQuery(insert)
                    : statement.execute(insert) ? statement.getResultSet() : null;
            assertThat(db.number("SELECT COUNT(*) FROM orders")).isEqualTo(offset + 3);
            List<String> seen = new ArrayList<>();
            while (rows.next()) {
                seen.add((rows.getLong("id") - offset) + " " + rows.getString("note") + " " + rows.getDouble("half"));
            }
            assertThat(seen).containsExactly("1 a\"b 0.5", "2 null 1.0", "3 é 1.5");
            assertThat(rows.getStatement()).isSameAs(statement);
        }
        assertThat(statement.getMoreResults()).isFalse();
        assertThat(statement.getFetchSize()).isEqualTo(db.engine() == SQLITE ? 0 : 1); // SQLite's driver forgets it
    }

    @OnEngines
    void anAutoCommitWriteKeepsItsCountItsKeysAndItsWarnings(TestDatabase db) throws SQLException {
        Shop.create(db);
        Statement statement = db.open(db.guardedUrl(Shop.POSITIVE)).createStatement();
        assertThat(statement.execute("INSERT INTO orders (total) VALUES (5)", Statement.RETURN_GENERATED_KEYS))
                .isFalse();
        assertThat(statement.getUpdateCount()).isOne();
        ResultSet keys = statement.getGeneratedKeys();
        assertThat(keys.next()).isTrue();
        assertThat(keys.getLong(1)).isOne();
        assertThat(keys.next()).isFalse();
        if (db.engine().isMySqlFamily()) {
            statement.execute("INSERT IGNORE INTO orders (id, total) VALUES (1, 5)");
            assertThat(statement.getWarnings().getMessage()).contains("Duplicate");
        }
    }

    @OnEngines
    void anAutoCommitBatchIsAllOrNothingAndTheDriversErrorArrivesUnchanged(TestDatabase db) throws SQLException {
        Shop.create(db);
        List<Throwable> errors = new ArrayList<>();
        for (Connection connection : List.of(db.bare(), db.open(db.guardedUrl(Shop.POSITIVE)))) {
            db.execute("DELETE FROM orders");
            PreparedStatement insert = connection.prepareStatement("INSERT INTO orders (id, total) VALUES (?, 1)");
            for (int id : new int[] {1, 2, 1}) {
                insert.setInt(1, id);
                insert.addBatch();
            }
            errors.add(catchThrowable(insert::executeBatch));
            assertThat(connection.getAutoCommit()).isTrue();
        }
        assertThat(errors.get(1)).isExactlyInstanceOf(errors.get(0).getClass());
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
    }

    @OnEngines
    void aTransactionThatSqlOpenedIsNotEndedEarly(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.open(db.guardedUrl(Shop.ALL));
        run(connection, "BEGIN", "INSERT INTO orders (id, total) VALUES (1, 5)");
        if (db.engine() != POSTGRESQL) {
            failing(connection, "INSERT INTO orders (id, total) VALUES (1, 5)");
        }
        run(connection, "INSERT INTO order_lines (order_id, amount) VALUES (1, 5)");
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
        run(connection, "COMMIT");
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
    }

    @OnEngines
    void closingCommitsNothing(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE);
        run(connection, "INSERT INTO orders (total) VALUES (-5)");
        connection.close();
        assertThat(connection.isClosed()).isTrue();
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
    }

    @OnEngines(POSTGRESQL)
    void aFailedTransactionAndAFailedCommitEndAsOnTheBareDriver(TestDatabase db) throws SQLException {
        Shop.create(db);
        db.execute("ALTER TABLE orders ADD UNIQUE (note) DEFERRABLE INITIALLY DEFERRED");
        Connection connection = db.guarded(Shop.POSITIVE);
        run(connection, "INSERT INTO orders (total) VALUES (5)");
        failing(connection, "SELECT 1 / 0");
        connection.commit();
        run(connection, "INSERT INTO orders (total, note) VALUES (5, 'same'), (6, 'same')");
        refusal("23505", connection::commit);
        run(connection, "INSERT INTO orders (total) VALUES (7)");
        connection.commit();
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(7);
    }

    @OnEngines
    void theKeysThatTheGateReadsDoNotCompleteAStatement(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.open(db.guardedUrl(Shop.POSITIVE));
        String insert = "INSERT INTO orders (total) VALUES (5)";
        PreparedStatement asking = connection.prepareStatement(insert, Statement.RETURN_GENERATED_KEYS);
        PreparedStatement prepared = connection.prepareStatement(insert);
        Statement plain = connection.createStatement();
        for (Statement statement : List.of(asking, prepared, plain)) {
            statement.closeOnCompletion();
        }
        asking.execute();
        assertThat(asking.getGeneratedKeys().next()).isTrue();
        for (int i = 0; i < 2; i++) {
            prepared.execute();
            plain.execute(insert);
        }
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isEqualTo(5);
    }

    @OnEngines(H2)
    void aModeInWhichAnEmptyStringIsNullIsGuarded(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.open(db.guardedUrl(db.url("MODE=Oracle"), Shop.POSITIVE));
        violation(() -> run(connection, "INSERT INTO orders (total) VALUES (-5)"));
        run(connection, "INSERT INTO orders (total) VALUES (5)");
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(5);
    }

    @OnEngines({H2, POSTGRESQL, MARIADB})
    void aStatementThatCommitsWithoutSayingSoIsChecked(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE);
        List<String> statements = switch (db.engine()) {
            case H2 -> List.of("PREPARE q AS SELECT 1", "DEALLOCATE q");
            case MARIADB -> List.of("CREATE TEMPORARY SEQUENCE s");
            default -> List.of("{oj COMMIT}");
        };
        for (String statement : statements) {
            violation(() -> run(connection, "INSERT INTO orders (total) VALUES (-5)", statement));
        }
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
    }

    @OnEngines({MARIADB, MYSQL})
    void aStatementThatOnlyLooksLikeADefinitionLeavesTheTransactionOpen(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE);
        run(connection, "INSERT INTO orders (total) VALUES (-5)", "PREPARE q FROM 'SELECT 1'", "DROP PREPARE q");
        run(connection, "CHECKSUM TABLE notes", "UPDATE orders SET total = 5", "COMMIT");
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(5);
    }

    @OnEngines(SQLITE)
    void aStatementCannotWriteOnceThePoolHasItsConnectionBack(TestDatabase db) throws SQLException {
        Shop.create(db);
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(db.url());
            TxGate gate =
                    TxGate.builder().config(db.file(Shop.POSITIVE).toString()).build();
            Connection connection = new TxGateDataSource(pool, gate).getConnection();
            connection.setAutoCommit(false);
            Statement statement = connection.createStatement();
            connection.close();
            refusal("08003", () -> statement.execute("INSERT INTO orders (total) VALUES (-5)"));
        }
    }
}
