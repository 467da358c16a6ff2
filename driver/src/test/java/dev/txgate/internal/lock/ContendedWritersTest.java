package dev.txgate.internal.lock;

import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.TestDatabase.number;
import static dev.txgate.testing.TestDatabase.run;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.TxGate;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Six writers at REPEATABLE READ on MySQL and MariaDB, where checks lock what they read. Without the queue most of these
 * transactions deadlock. They are withdrawals, so that each commit has to run its check.
 */
class ContendedWritersTest {
    private static final int WRITERS = 6;
    private static final int EACH = 400;
    private static final String BY_ACCOUNT =
            "checks: [{name: c, query: SELECT account FROM entry GROUP BY account HAVING SUM(amount) < 0}]";
    private static final String WHOLE =
            "checks: [{name: c, query: SELECT SUM(amount) FROM entry, mustBeGreaterOrEqualTo: 0}]";
    private static final String WITHIN_CREDIT = """
            checks:
              - name: c
                query: >
                  SELECT a.id FROM account a
                  WHERE a.credit + (SELECT SUM(e.amount) FROM entry e WHERE e.account = a.id) < 0
            """;

    @FunctionalInterface
    private interface Work {
        void run(Connection connection, int writer, int round) throws SQLException;
    }

    private record Tally(int committed, int lost, int refused) {}

    private static void create(TestDatabase db, boolean indexed, int funds) throws SQLException {
        db.execute(
                "CREATE TABLE account (id INT PRIMARY KEY, credit INT, visits INT)",
                "CREATE TABLE entry (id INT PRIMARY KEY, account INT NOT NULL, amount INT NOT NULL"
                        + (indexed ? ", KEY (account))" : ")"));
        for (int account = 0; account < WRITERS; account++) {
            db.execute(
                    "INSERT INTO account VALUES (" + account + ", 0, 0)",
                    "INSERT INTO entry VALUES (" + account + ", " + account + ", " + funds + ")");
        }
    }

    /** A writer keeps one entry in each account, so that the checks stay quick. */
    private static String withdrawal(int account, int writer) {
        return "INSERT INTO entry VALUES (" + (100 + 10 * writer + account) + ", " + account
                + ", -1) ON DUPLICATE KEY UPDATE account = " + account + ", amount = amount - 1";
    }

    /** Every other transaction takes its snapshot before it writes. */
    private static void withdraw(Connection connection, int account, int writer, int round) throws SQLException {
        if (round % 2 == 0) {
            number(connection, "SELECT credit FROM account WHERE id = " + account);
        }
        run(connection, withdrawal(account, writer));
    }

    /** Gates share nothing but the database, as processes do. */
    private static List<Connection> writers(TestDatabase db, String yaml, int gates) throws SQLException {
        List<Connection> writers = new ArrayList<>();
        for (int i = 0; i < gates; i++) {
            TxGate gate = TxGate.builder().config(db.file(yaml).toString()).build();
            for (int j = 0; j < WRITERS / gates; j++) {
                Connection connection = gate.wrap(db.bare());
                connection.setAutoCommit(false);
                assertThat(connection.getTransactionIsolation()).isEqualTo(TRANSACTION_REPEATABLE_READ);
                writers.add(connection);
            }
        }
        return writers;
    }

    private static Tally race(List<Connection> writers, int rounds, Work work) throws Exception {
        AtomicInteger lost = new AtomicInteger();
        AtomicInteger refused = new AtomicInteger();
        List<Callable<Boolean>> tasks = new ArrayList<>();
        for (Connection connection : writers) {
            int writer = tasks.size();
            tasks.add(() -> {
                for (int round = 0; round < rounds; round++) {
                    try {
                        work.run(connection, writer, round);
                        if (!connection.getAutoCommit()) {
                            connection.commit();
                        }
                    } catch (SQLException e) {
                        assertThat(e.getSQLState()).as("%s", e).isIn("40001", "23514");
                        (e.getSQLState().equals("40001") ? lost : refused).incrementAndGet();
                        if (!connection.getAutoCommit()) {
                            connection.rollback();
                        }
                    }
                }
                return true;
            });
        }
        ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
        try {
            for (Future<Boolean> task : threads.invokeAll(tasks)) {
                task.get();
            }
        } finally {
            threads.shutdown();
        }
        return new Tally(WRITERS * rounds - lost.get() - refused.get(), lost.get(), refused.get());
    }

    private static void losesAtMostOneInAHundred(List<Connection> writers, Work work) throws Exception {
        Tally tally = race(writers, EACH, work);
        assertThat(tally.refused()).isZero();
        assertThat(tally.lost()).isLessThanOrEqualTo(WRITERS * EACH / 100);
    }

    @OnEngines({MARIADB, MYSQL})
    void onOneHotKey(TestDatabase db) throws Exception {
        create(db, true, 1_000_000);
        losesAtMostOneInAHundred(writers(db, BY_ACCOUNT, 1), (c, writer, round) -> withdraw(c, 0, writer, round));
    }

    @OnEngines({MARIADB, MYSQL})
    void onTheirOwnKeysWithNoIndex(TestDatabase db) throws Exception {
        create(db, false, 1_000_000);
        losesAtMostOneInAHundred(writers(db, BY_ACCOUNT, 1), (c, writer, round) -> withdraw(c, writer, writer, round));
    }

    @OnEngines({MARIADB, MYSQL})
    void underACheckThatRunsWhole(TestDatabase db) throws Exception {
        create(db, true, 1_000_000);
        losesAtMostOneInAHundred(writers(db, WHOLE, 1), (c, writer, round) -> withdraw(c, writer, writer, round));
    }

    @OnEngines({MARIADB, MYSQL})
    void onNeighbouringKeysInEitherOrder(TestDatabase db) throws Exception {
        create(db, true, 1_000_000);
        losesAtMostOneInAHundred(writers(db, BY_ACCOUNT, 1), (c, writer, round) -> {
            withdraw(c, writer, writer, round);
            run(c, withdrawal((writer + (round % 2 == 0 ? 1 : WRITERS - 1)) % WRITERS, writer));
        });
    }

    @OnEngines({MARIADB, MYSQL})
    void whereSomeStatementsDoNotShowTheirKey(TestDatabase db) throws Exception {
        create(db, true, 1_000_000);
        db.execute("UPDATE entry SET account = 0");
        losesAtMostOneInAHundred(
                writers(db, BY_ACCOUNT, 1),
                (c, writer, round) -> run(
                        c,
                        writer < 2
                                ? withdrawal(0, writer)
                                : "UPDATE entry SET amount = amount - 1 WHERE id = " + writer));
    }

    @OnEngines({MARIADB, MYSQL})
    void whereSomeLockARowBeforeTheyWrite(TestDatabase db) throws Exception {
        create(db, true, 1_000_000);
        losesAtMostOneInAHundred(writers(db, WITHIN_CREDIT, 1), (c, writer, round) -> {
            if (writer % 2 == 0) {
                number(c, "SELECT credit FROM account WHERE id = 0 FOR UPDATE");
            }
            run(c, withdrawal(0, writer));
        });
    }

    @OnEngines({MARIADB, MYSQL})
    void whereTheDeadlockStrikesAStatementAndNotACommit(TestDatabase db) throws Exception {
        create(db, true, 1_000_000);
        losesAtMostOneInAHundred(
                writers(db, WITHIN_CREDIT, 1),
                (c, writer, round) ->
                        run(c, withdrawal(0, writer), "UPDATE account SET visits = visits + 1 WHERE id = 0"));
    }

    @OnEngines({MARIADB, MYSQL})
    void inAutoCommitModeAndInTwoProcesses(TestDatabase db) throws Exception {
        create(db, true, 1_000_000);
        List<Connection> writers = writers(db, BY_ACCOUNT, 2);
        for (Connection writer : writers) {
            writer.setAutoCommit(true);
        }
        losesAtMostOneInAHundred(writers, (c, writer, round) -> run(c, withdrawal(0, writer)));
    }

    @OnEngines({MARIADB, MYSQL})
    void noAccountIsOverdrawnBesideOtherLevelsAndProcesses(TestDatabase db) throws Exception {
        create(db, true, 40);
        List<Connection> writers = writers(db, BY_ACCOUNT, 2);
        writers.get(0).setTransactionIsolation(TRANSACTION_READ_COMMITTED);
        writers.get(3).setTransactionIsolation(TRANSACTION_READ_COMMITTED);
        Tally tally = race(writers, 120, (c, writer, round) -> withdraw(c, round / 20, writer, round));
        assertThat(tally.refused()).isPositive();
        assertThat(db.number("SELECT MIN(s) FROM (SELECT SUM(amount) s FROM entry GROUP BY account) t"))
                .isZero();
        assertThat(db.number("SELECT -SUM(amount) FROM entry WHERE amount < 0")).isEqualTo(tally.committed());
    }
}
