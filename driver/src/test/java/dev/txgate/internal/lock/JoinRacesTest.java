package dev.txgate.internal.lock;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** A line's key is its region, two composite joins away, and other transactions move the rows in between. */
class JoinRacesTest {
    private static final String OVER = "SELECT c.region FROM cust c JOIN ord o ON o.shop = c.shop AND o.cust = c.id"
            + " JOIN line l ON l.shop = o.shop AND l.ord = o.id GROUP BY c.region HAVING SUM(l.amount) > 10";
    private static final String CHECK = "checks: [{name: capped, query: '" + OVER + "'}]";
    private static final String NEW_LINE = "INSERT INTO line VALUES (9, 1, 1, 6)";

    private static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE cust (shop INT, id INT, region INT, PRIMARY KEY (shop, id))",
                "CREATE TABLE ord (shop INT, id INT, cust INT, PRIMARY KEY (shop, id))",
                "CREATE TABLE line (id INT PRIMARY KEY, shop INT, ord INT, amount INT)",
                "CREATE INDEX cust_region ON cust (region)",
                "CREATE INDEX ord_cust ON ord (shop, cust)",
                "CREATE INDEX line_ord ON line (shop, ord)",
                "CREATE TABLE notes (n INT)");
        reset(db);
    }

    /** Region 2 has no room for a line of 6. Order 1 is in region 1. */
    private static void reset(TestDatabase db) throws SQLException {
        db.execute(
                "DELETE FROM line",
                "DELETE FROM ord",
                "DELETE FROM cust",
                "INSERT INTO cust VALUES (1, 1, 1), (1, 2, 2), (1, 3, 3)",
                "INSERT INTO ord VALUES (1, 1, 1), (1, 2, 2)",
                "INSERT INTO line VALUES (1, 1, 2, 6)");
    }

    private static RacingSession writing(TestDatabase db, int level, String write) throws SQLException {
        RacingSession session = new RacingSession(db, CHECK, level, false);
        run(session.connection, write);
        return session;
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aNewLineAndAMoveAtEitherJoinExcludeEachOther(TestDatabase db) throws Exception {
        create(db);
        List<Integer> levels = db.engine().isMySqlFamily()
                ? List.of(TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ)
                : List.of(TRANSACTION_READ_COMMITTED);
        for (int level : levels) {
            for (String move : List.of(
                    "UPDATE ord SET cust = 2 WHERE shop = 1 AND id = 1",
                    "UPDATE cust SET region = 2 WHERE shop = 1 AND id = 1")) {
                for (List<String> writes : List.of(List.of(NEW_LINE, move), List.of(move, NEW_LINE))) {
                    reset(db);
                    RacingSession first = writing(db, level, writes.get(0));
                    RacingSession second = writing(db, level, writes.get(1));
                    Future<String> one = first.commitUpToTheLastStep();
                    Future<String> other = second.commitUpToTheLastStep();
                    first.release();
                    second.release();
                    assertThat(List.of(one.get(), other.get()))
                            .as("%s", writes)
                            .containsOnlyOnce("committed")
                            .isSubsetOf("committed", "23514", "40001");
                    first.connection.close();
                    second.connection.close();
                }
            }
        }
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void twoValuesFromWhichOneKeyIsComputedTakeOneLock(TestDatabase db) throws Exception {
        db.execute(
                "CREATE TABLE person (email VARCHAR(9)" + (db.engine().isMySqlFamily() ? " COLLATE utf8mb4_bin)" : ")"),
                "CREATE TABLE notes (n INT)");
        String check =
                "checks: [{name: once, query: 'SELECT LOWER(email) FROM person GROUP BY LOWER(email) HAVING COUNT(*) > 1'}]";
        RacingSession first = new RacingSession(db, check, TRANSACTION_READ_COMMITTED, false);
        RacingSession second = new RacingSession(db, check, TRANSACTION_READ_COMMITTED, false);
        run(first.connection, "INSERT INTO person VALUES ('Ann')");
        run(second.connection, "INSERT INTO person VALUES ('aNN')");
        Future<String> one = first.commitUpToTheLastStep();
        Future<String> other = second.commitUpToTheLastStep();
        first.release();
        second.release();
        assertThat(List.of(one.get(), other.get())).containsExactly("committed", "23514");
    }

    /**
     * After the line's first look at its joins, its order goes to a customer whose lock it has not asked for. That
     * customer is on the way to the full region, and commits only when the line asks for more locks.
     */
    @OnEngines(POSTGRESQL)
    void aJoinThatLeadsElsewhereUnderItsLockIsFollowedAndLockedAgain(TestDatabase db) throws Exception {
        create(db);
        RacingSession customer =
                writing(db, TRANSACTION_READ_COMMITTED, "UPDATE cust SET region = 2 WHERE shop = 1 AND id = 3");
        Spy spy = new Spy();
        Connection line = db.guarded(CHECK, spy);
        line.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
        run(line, NEW_LINE);
        List<Future<String>> moved = new ArrayList<>();
        AtomicInteger lockings = new AtomicInteger();
        spy.before(sql -> {
            if (sql.contains("advisory_xact_lock") && !sql.contains("SUM(")) {
                if (lockings.incrementAndGet() == 1) {
                    db.execute("UPDATE ord SET cust = 3 WHERE shop = 1 AND id = 1");
                    moved.add(customer.commitUpToTheLastStep());
                } else if (lockings.get() == 2) {
                    customer.release();
                }
            }
        });
        violation(line::commit);
        assertThat(moved.get(0).get()).isEqualTo("committed");
    }
}
