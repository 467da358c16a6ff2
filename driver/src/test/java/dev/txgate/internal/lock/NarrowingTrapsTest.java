package dev.txgate.internal.lock;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txgate.TxGate;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Transactions that narrowing, the queue, or the checks' single round trip could get wrong. */
class NarrowingTrapsTest {
    private static final String ENTRY = "CREATE TABLE entry (id {id}, account INT NOT NULL, amount INT NOT NULL)";
    private static final String OVER =
            " VIEW over_cap AS SELECT account FROM entry GROUP BY account HAVING SUM(amount) > ";
    private static final String DEPOSIT = "INSERT INTO entry (account, amount) VALUES (1, 50)";

    private static String check(String query) {
        return "checks: [{name: c, returns: rows, query: \"" + query + "\"}]";
    }

    private static void commit(Connection connection, String... statements) throws SQLException {
        run(connection, statements);
        connection.commit();
    }

    private static TxGate gate(TestDatabase db, String query) throws SQLException {
        return TxGate.builder().config(db.file(check(query)).toString()).build();
    }

    private static Connection manual(TxGate gate, Connection real) throws SQLException {
        Connection connection = gate.wrap(real);
        connection.setAutoCommit(false);
        return connection;
    }

    private static void createItems(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE item (id INT PRIMARY KEY, ord INT NOT NULL, qty INT NOT NULL)",
                "CREATE FUNCTION total(i item) RETURNS int LANGUAGE sql AS 'SELECT i.qty * 5'",
                "INSERT INTO item VALUES (1, 1, 1)");
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void anOpenTransactionIsJudgedByAViewThatAnotherConnectionHasReplaced(TestDatabase db) throws SQLException {
        db.execute(ENTRY, "CREATE" + OVER + 100);
        TxGate gate = gate(db, "SELECT account FROM over_cap");
        Connection writer = manual(gate, db.bare());
        run(writer, DEPOSIT);

        commit(manual(gate, db.bare()), "CREATE OR REPLACE" + OVER + 10);

        violation(writer::commit);
    }

    @OnEngines(MARIADB)
    void aCheckThatUsesACteTwiceRunsInAStatementThatTheServerPrepares(TestDatabase db) throws SQLException {
        db.execute(ENTRY);
        Connection connection = db.guarded(
                check("WITH s AS (SELECT account, MAX(amount) AS most FROM entry GROUP BY account)"
                        + " SELECT a.account FROM s a JOIN s b ON b.account = a.account WHERE a.most > 100"),
                db.open(db.url("useServerPrepStmts=true")));

        commit(connection, DEPOSIT);

        assertThat(db.number("SELECT COUNT(*) FROM entry")).isOne();
    }

    @OnEngines(POSTGRESQL)
    void aFunctionThatCallsAnotherLikeAFieldMayReadThatOnesTables(TestDatabase db) throws SQLException {
        db.execute(
                ENTRY,
                DEPOSIT,
                "CREATE TABLE setting (most INT)",
                "INSERT INTO setting VALUES (100)",
                "CREATE FUNCTION cap(n int) RETURNS int LANGUAGE sql AS 'SELECT most FROM setting'",
                "CREATE FUNCTION too_big(n int) RETURNS boolean LANGUAGE sql AS 'SELECT n > (n).cap'");
        Connection connection = db.guarded(check("SELECT id FROM entry WHERE too_big(amount)"));

        violation(() -> commit(connection, "UPDATE setting SET most = 10"));
    }

    @OnEngines(POSTGRESQL)
    void aFunctionOfAWholeRowReadsAllColumnsThoughAnAliasHasTheRowsName(TestDatabase db) throws SQLException {
        createItems(db);
        Connection connection = db.guarded(check("SELECT id AS item FROM item WHERE total(item) > 10"));

        violation(() -> commit(connection, "UPDATE item SET qty = 3 WHERE id = 1"));
    }

    @OnEngines(POSTGRESQL)
    void aFunctionOfAWholeRowReadsAllColumnsThoughAnotherTableHasAColumnOfItsName(TestDatabase db) throws SQLException {
        createItems(db);
        db.execute("CREATE TABLE ord (id INT PRIMARY KEY, total INT NOT NULL)", "INSERT INTO ord VALUES (1, 10)");
        Connection connection =
                db.guarded(check("SELECT i.id FROM ord o JOIN item i ON i.ord = o.id WHERE i.total > o.total"));

        violation(() -> commit(connection, "UPDATE item SET qty = 3 WHERE id = 1"));
    }

    @OnEngines({MARIADB, MYSQL})
    void aProcedureThatEndsTheTransactionLeavesNoLockOfTheQueue(TestDatabase db) throws SQLException {
        db.execute(ENTRY, "CREATE PROCEDURE pay() BEGIN " + DEPOSIT + "; COMMIT; END");
        TxGate gate = gate(db, "SELECT account FROM entry GROUP BY account HAVING SUM(amount) > 1000");
        Spy spy = new Spy();
        Connection connection = manual(gate, spy.on(db.bare()));
        Connection rival = manual(gate, db.bare());
        run(connection, DEPOSIT);
        run(rival, DEPOSIT);
        CompletableFuture<Boolean> rivalCommits =
                CompletableFuture.supplyAsync(() -> catchThrowable(rival::commit) == null);
        assertThat(catchThrowable(connection::commit) == null).isNotEqualTo(rivalCommits.join());
        connection.setAutoCommit(true);

        run(connection, "BEGIN", DEPOSIT, "CALL pay()");

        Matcher lock = Pattern.compile("'txgate:queue:[^']*'").matcher(String.join("\n", spy.take()));
        assertThat(lock.find()).isTrue();
        assertThat(db.number("SELECT IS_FREE_LOCK(" + lock.group() + ")")).isOne();
    }
}
