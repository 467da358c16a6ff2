package dev.txgate.internal.acquittal;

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

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Transactions that a short cut could misjudge. */
class ShortCutTrapsTest {
    private static final String ITEM = "CREATE TABLE item (id INT PRIMARY KEY, a INT, b INT)";
    private static final String ENTRY = "INSERT INTO entry (account_id, amount) VALUES (1, 5)";
    private static final String BALANCE = "UPDATE account SET balance = balance + 5 WHERE id = 1";
    private static final String WITHDRAWAL = "INSERT INTO entry (account_id, amount) VALUES (1, -1)";
    private static final String OVERDRAWN = "SELECT account_id FROM entry GROUP BY account_id HAVING SUM(amount) < 0";
    private static final String UNBALANCED =
            "SELECT id FROM account a WHERE balance <> (SELECT COALESCE(SUM(amount), 0) FROM entry WHERE account_id = a.id)";
    private static final String OVER_CAP =
            "SELECT p.total FROM purchase p JOIN buyer b ON b.code = p.buyer_code WHERE p.total > b.cap";

    private static String check(String query) {
        return check(query, "");
    }

    private static String check(String query, String more) {
        return "- {name: c, returns: rows, query: \"" + query + "\"" + more + "}\n";
    }

    private static void commit(Connection connection, String... statements) throws SQLException {
        run(connection, statements);
        connection.commit();
    }

    private static void createBank(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE account (id INT PRIMARY KEY, balance INT NOT NULL)",
                "CREATE TABLE entry (id {id}, account_id INT NOT NULL, amount INT)",
                "INSERT INTO account VALUES (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0), (8, 0)");
    }

    private static void createPurchases(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE buyer (code INT PRIMARY KEY, cap INT NOT NULL)",
                "CREATE TABLE purchase (id INT PRIMARY KEY, buyer_code INT NOT NULL, total INT NOT NULL)",
                "INSERT INTO buyer VALUES (1, 10)");
    }

    @OnEngines
    void aProbeFindsARowWhosePrimaryKeyHasChanged(TestDatabase db) throws SQLException {
        createPurchases(db);
        Connection connection = db.guarded(check(OVER_CAP));

        violation(() -> commit(
                connection, "INSERT INTO purchase VALUES (1, 1, 50)", "UPDATE purchase SET id = 2 WHERE id = 1"));
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aProbeTellsTwoUsesOfOneTableApartWithoutAliases(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE node (id INT PRIMARY KEY, parent_id INT, active INT NOT NULL)",
                "INSERT INTO node VALUES (1, NULL, 0)");
        Connection connection = db.guarded(
                check("SELECT id FROM node WHERE active = 0 AND id IN (SELECT parent_id FROM node WHERE active = 1)"));

        violation(() -> commit(connection, "INSERT INTO node VALUES (2, 1, 1)"));
    }

    @OnEngines({H2, POSTGRESQL})
    void aProbeCoversAllRowsHoweverLowMaxKeysIs(TestDatabase db) throws SQLException {
        createPurchases(db);
        Connection connection = db.guarded("maxKeys: 0\nchecks:\n" + check(OVER_CAP));

        violation(() -> commit(connection, "INSERT INTO purchase VALUES (1, 1, 1), (2, 1, 50)"));
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aNewGroupWhoseSumIsNullIsNotTakenForZero(TestDatabase db) throws SQLException {
        createBank(db);
        Connection connection =
                db.guarded(check("SELECT account_id FROM entry GROUP BY account_id HAVING SUM(amount) IS NULL"));

        violation(() -> commit(connection, "INSERT INTO entry (account_id, amount) VALUES (1, NULL)"));
    }

    @OnEngines(POSTGRESQL)
    void aTruncateAtRepeatableReadMeetsACommitThatWasAcquitted(TestDatabase db) throws SQLException {
        truncateAfterAnotherCommit(
                db, "concurrency: {lockTable: locks}\nchecks:\n", Connection.TRANSACTION_REPEATABLE_READ);
    }

    @OnEngines(POSTGRESQL)
    void aTruncateAtSerializableMeetsACommitThatWasAcquitted(TestDatabase db) throws SQLException {
        truncateAfterAnotherCommit(db, "", Connection.TRANSACTION_SERIALIZABLE);
    }

    private static void truncateAfterAnotherCommit(TestDatabase db, String settings, int level) throws SQLException {
        createBank(db);
        Connection truncating = db.guarded(settings + check(UNBALANCED));
        Connection other = db.guarded(settings + check(UNBALANCED));
        commit(other, "INSERT INTO entry (account_id, amount) VALUES (1, 0)"); // the first commit takes its locks
        truncating.setTransactionIsolation(level);
        run(truncating, "SELECT COUNT(*) FROM account"); // takes a snapshot
        commit(other, ENTRY, BALANCE);

        refusal("40001", () -> commit(truncating, "TRUNCATE entry"));
    }

    @OnEngines({MARIADB, MYSQL})
    void anOrAfterAnIntervalOfAColumnKeepsItsPrecedence(TestDatabase db) throws SQLException {
        db.execute(ITEM);
        Connection connection =
                db.guarded(check("SELECT id FROM item WHERE a = 1 AND NOW() > NOW() + INTERVAL b DAY OR a = 7"));

        violation(() -> commit(connection, "INSERT INTO item VALUES (1, 7, 7)"));
    }

    @OnEngines(MYSQL)
    void anOrAfterMemberOfKeepsItsPrecedence(TestDatabase db) throws SQLException {
        db.execute(ITEM);
        Connection connection = db.guarded(check("SELECT id FROM item WHERE a = 1 AND b MEMBER OF ('[1]') OR a = 7"));

        violation(() -> commit(connection, "INSERT INTO item VALUES (1, 7, 7)"));
    }

    @OnEngines({MARIADB, MYSQL})
    void aNegativeValueForAnUnsignedDecimalIsNotTakenAsStored(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE item (id INT PRIMARY KEY, price DECIMAL(6, 2) UNSIGNED NOT NULL)");
        Connection connection = db.guarded(check("SELECT id FROM item WHERE price = 0"));

        violation(() -> commit(connection, "INSERT IGNORE INTO item VALUES (1, -5)"));
    }

    @OnEngines({MARIADB, MYSQL})
    void aBudgetKnowsTheOtherWordsForDistinct(TestDatabase db) throws SQLException {
        createBank(db);
        db.execute("INSERT INTO entry (account_id, amount) VALUES (1, -9), (2, -9)");
        Connection connection = db.guarded(check(
                "SELECT " + (db.engine() == MYSQL ? "DISTINCTROW" : "UNIQUE")
                        + " SUM(amount) AS s FROM entry GROUP BY account_id HAVING SUM(amount) < 0",
                ", mustBeLessThan: 2"));

        violation(() -> commit(connection, ENTRY));
    }

    @OnEngines(SQLITE)
    void aParentThatItsTableIgnoredIsNoPartner(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE parent (id INT PRIMARY KEY, name TEXT UNIQUE ON CONFLICT IGNORE)",
                "INSERT INTO parent VALUES (1, 'a')");
        refusesTheChildOfASkippedParent(db);
    }

    @OnEngines(SQLITE)
    void aParentThatATriggerIgnoredIsNoPartner(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE parent (id INT PRIMARY KEY, name TEXT)",
                "CREATE TRIGGER skipping BEFORE INSERT ON parent BEGIN SELECT RAISE(IGNORE); END");
        refusesTheChildOfASkippedParent(db);
    }

    private static void refusesTheChildOfASkippedParent(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE child (id INT PRIMARY KEY, parent_id INT)");
        // The second check gets the parent's insert into the log.
        Connection connection = db.guarded(
                check("SELECT id FROM child c WHERE NOT EXISTS (SELECT 1 FROM parent p WHERE p.id = c.parent_id)")
                        + "- {name: d, query: SELECT * FROM parent WHERE length(name) > 5}");

        violation(() -> commit(
                connection, "INSERT INTO parent VALUES (2, 'a') RETURNING id", "INSERT INTO child VALUES (1, 2)"));
    }

    @OnEngines({MARIADB, MYSQL})
    void aDeadlockInAStreamedResultPutsTheDepositInDoubt(TestDatabase db) throws Exception {
        createBank(db);
        Connection connection = db.guarded(check(OVERDRAWN));
        Connection other = db.bare();
        other.setAutoCommit(false);
        run(other, "UPDATE account SET balance = 1 WHERE id >= 3");
        run(connection, ENTRY, BALANCE);
        FutureTask<Boolean> heavier = new FutureTask<>(() -> {
            run(other, BALANCE, "ROLLBACK");
            return true;
        });
        new Thread(heavier).start();
        // Connector/J swallows the error when the statement is closed.
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(db.engine() == MYSQL ? Integer.MIN_VALUE : 1);
            ResultSet rows = statement.executeQuery("SELECT id FROM account ORDER BY id FOR UPDATE");
            assertThat(rows.next()).isTrue();
            if (db.engine() == MARIADB) {
                assertThat(rows.next()).isTrue();
                refusal("40001", rows::isLast);
            }
        }
        heavier.get();

        violation(() -> commit(connection, WITHDRAWAL));
    }

    @OnEngines(POSTGRESQL)
    void aRowOnWhichTheCheckOverflowsIsNotAcquitted(TestDatabase db) throws SQLException {
        db.execute(ITEM);
        Connection connection = db.guarded(check("SELECT id FROM item WHERE a * b < 0"));

        assertThatThrownBy(() -> commit(connection, "INSERT INTO item VALUES (1, 100000, 100000)"))
                .hasMessageContaining("could not");
    }

    @OnEngines(H2)
    void cyclesThatTheCheckLeavesOutDoNotHoldUpAGoodCommit(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE edge (id INT PRIMARY KEY, src INT, dst INT, hard INT)",
                "CREATE INDEX edge_src ON edge (src)",
                "INSERT INTO edge VALUES (1, 1, 2, 0), (2, 2, 1, 0), (3, 1, 3, 0), (4, 3, 1, 0), (5, 2, 3, 0), (6, 3, 2, 0)");
        Connection connection = db.guarded("timeout: 2s\nchecks:\n"
                + check("WITH RECURSIVE walk (origin, reached) AS (SELECT src, dst FROM edge WHERE hard = 1"
                        + " UNION SELECT w.origin, e.dst FROM walk w JOIN edge e ON e.src = w.reached WHERE e.hard = 1)"
                        + " SELECT origin FROM walk WHERE origin = reached"));

        commit(connection, "INSERT INTO edge VALUES (7, 9, 1, 1)");

        assertThat(db.number("SELECT COUNT(*) FROM edge")).isEqualTo(7);
    }

    @OnEngines(H2)
    void aVeryLongChainOfOrsDoesNotOverflowTheStack(TestDatabase db) throws SQLException {
        db.execute(ITEM);
        Connection connection = db.guarded(check(IntStream.range(10, 4000)
                .mapToObj(value -> "a = " + value)
                .collect(Collectors.joining(" OR ", "SELECT id FROM item WHERE ", ""))));

        commit(connection, "INSERT INTO item VALUES (1, 7, 7)");

        assertThat(db.number("SELECT COUNT(*) FROM item")).isOne();
    }
}
