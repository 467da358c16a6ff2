package dev.txgate.internal.commit;

import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.zaxxer.hikari.HikariDataSource;
import dev.txgate.TxGate;
import dev.txgate.TxGateDataSource;
import dev.txgate.api.Check;
import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.CheckViolationException;
import dev.txgate.api.GateException;
import dev.txgate.api.TxGateConnection;
import dev.txgate.api.Verdict;
import dev.txgate.api.Verdict.Outcome;
import dev.txgate.testing.Engine;
import dev.txgate.testing.Logs;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;

class CommitTest {
    private static final String BAD = "INSERT INTO orders (id, total) VALUES (1, -5)";
    private static final String GOOD = "INSERT INTO orders (id, total) VALUES (2, 5)";

    @OnEngines
    void aBadOrderIsRolledBackAndListedAndThePoolKeepsTheConnection(TestDatabase db) throws Exception {
        Shop.create(db);
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setMaximumPoolSize(1);
            pool.setJdbcUrl(db.guardedUrl("""
                    maxFailedRows: 1
                    mask: [note]
                    checks:
                      - name: order_total_positive
                        id: DQ04
                        description: An order must have a positive total.
                        query: SELECT * FROM orders WHERE total <= 0 ORDER BY id
                    """ + Shop.ADDS_UP));
            TxGateConnection first;
            try (Connection connection = pool.getConnection()) {
                first = connection.unwrap(TxGateConnection.class);
                connection.setAutoCommit(false);
                run(connection, "INSERT INTO orders VALUES (1042, -19, 'secret'), (1043, 0, 'secret')");
                CheckViolationException refusal = violation(connection::commit);
                assertThat(refusal.getSQLState()).isEqualTo("23514");
                assertThat((Throwable) refusal).hasMessage("""
                        Commit refused and rolled back: DQ04 order_total_positive (2); adds_up (1)

                        DQ04 order_total_positive: 2, must be 0. An order must have a positive total.
                          id   | total | note
                          1042 | -19   | ***
                          … and 1 more

                        adds_up: 1, must be 0.
                          id   | total | note
                          1042 | -19   | ***""");
                assertThat(serialized(refusal).failures().get(0).rows())
                        .isEqualTo(refusal.failures().get(0).rows());
            }
            assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
            try (Connection connection = pool.getConnection()) {
                assertThat(connection.unwrap(TxGateConnection.class)).isSameAs(first);
                connection.setAutoCommit(false);
                run(connection, GOOD, "INSERT INTO order_lines (order_id, amount) VALUES (2, 5)");
                connection.commit();
            }
            assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
        }
    }

    private static CheckViolationException serialized(CheckViolationException exception) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(exception);
        }
        return (CheckViolationException)
                new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    @OnEngines
    void aRefusedSwitchToAutoCommitStillSwitches(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE);
        run(connection, BAD);
        violation(() -> connection.setAutoCommit(true));
        assertThat(connection.getAutoCommit()).isTrue();
        run(connection, GOOD);
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(5);
    }

    @OnEngines
    void onlyTheStateAtCommitCountsAndSavepointsWork(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE);
        run(connection, GOOD);
        Savepoint before = connection.setSavepoint();
        run(connection, BAD);
        connection.rollback(before);
        connection.commit();

        run(connection, BAD);
        Savepoint broken = connection.setSavepoint("broken");
        run(connection, "UPDATE orders SET total = 1 WHERE id = 1");
        connection.rollback(broken);
        violation(connection::commit);
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(5);
    }

    @OnEngines
    void aWarningIsLoggedAndAddedAndRefusesNothing(TestDatabase db) throws SQLException {
        Shop.create(db);
        try (Logs logs = new Logs()) {
            Connection connection = db.guarded(Shop.POSITIVE + """
                      - {name: small, severity: warning, query: "SELECT * FROM orders WHERE total < 10"}
                      - {name: broken, severity: warning, query: "SELECT * FROM orders WHERE nope < 10"}
                    """);
            Verdicts verdicts = Verdicts.of(connection);
            run(connection, "INSERT INTO orders VALUES (2, 5, 'private')");
            connection.commit();
            assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
            assertThat(verdicts.takeResults())
                    .extracting(CheckResult::status)
                    .containsExactly(Status.PASS, Status.WARN, Status.ERROR);
            assertThat(connection.getWarnings().getMessage()).isEqualTo("Warning: small: 1, must be 0. [id: 2]");
            assertThat(logs.lines())
                    .contains("Warning: small: 1, must be 0. [id: 2]")
                    .noneMatch(line -> line.contains("private"));
            connection.clearWarnings();
            assertThat((Throwable) connection.getWarnings()).isNull();
        }
    }

    @OnEngines
    void anErrorCheckThatCannotRunRefusesAndTheOthersStillRun(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE + "  - {name: broken, query: 'SELECT nope FROM orders'}\n");
        run(connection, GOOD);
        GateException refusal = (GateException) refusal("TG001", connection::commit);
        assertThat((Throwable) refusal)
                .hasMessageStartingWith("Commit refused and rolled back: broken (could not run)\n");
        assertThat(refusal.results()).extracting(CheckResult::status).containsExactly(Status.PASS, Status.ERROR);
        run(connection, BAD);
        assertThat(violation(connection::commit).failures())
                .extracting(CheckResult::status)
                .containsExactly(Status.FAIL, Status.ERROR);
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
    }

    @OnEngines
    void aCheckThatTimesOutRefusesUnlessItIsAWarning(TestDatabase db) throws SQLException {
        Shop.create(db);
        String slow = "  - {name: slow, watch: [orders], query: '" + Shop.endless(db) + "'";
        Connection strict = db.guarded("timeout: 300ms\nchecks:\n" + slow + "}");
        run(strict, GOOD);
        Throwable refusal = refusal("TG001", strict::commit);
        assertThat(refusal).hasMessageContaining("timeout of 300 ms");
        assertThat(TestDatabase.number(strict, "SELECT COUNT(*) FROM orders")).isZero();
        strict.rollback();

        Connection lenient = db.guarded("timeout: 700ms\n" + Shop.POSITIVE + slow + ", severity: warning}");
        run(lenient, GOOD);
        lenient.commit();
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
    }

    @OnEngines
    void aFailingRowQueryDoesNotHideTheVerdict(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE + "    rowsQuery: SELECT nope FROM orders\n");
        run(connection, BAD);
        assertThat((Throwable) violation(connection::commit))
                .hasMessageContaining("positive: 1, must be 0. The row query failed");
    }

    @OnEngines
    void checkGivesTheVerdictAndLeavesTheTransactionOpen(TestDatabase db) throws SQLException {
        Shop.create(db);
        TxGateConnection connection = db.guarded(Shop.POSITIVE).unwrap(TxGateConnection.class);
        run(connection, BAD);
        Verdict verdict = connection.check();
        assertThat(verdict.passed()).isFalse();
        assertThat(verdict.outcome()).isEqualTo(Outcome.OPEN);
        run(connection, "UPDATE orders SET total = 3 WHERE id = 1");
        assertThat(connection.check().passed()).isTrue();
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
        connection.commit();
        assertThat(db.number("SELECT total FROM orders")).isEqualTo(3);

        db.execute("UPDATE orders SET total = 0");
        connection.setAutoCommit(true);
        assertThat(connection.checkAll().failures()).hasSize(1);
        assertThat(connection.getAutoCommit()).isTrue();
    }

    @OnEngines
    void listenersHearEveryResultAndCannotChangeTheOutcome(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE);
        connection.unwrap(TxGateConnection.class).addListener(verdict -> {
            throw new AssertionError("a listener's own fault");
        });
        Verdicts verdicts = Verdicts.of(connection);
        run(connection, GOOD);
        connection.commit();
        run(connection, BAD);
        violation(connection::commit);
        assertThat(verdicts.take())
                .extracting(Verdict::outcome, Verdict::passed)
                .containsExactly(tuple(Outcome.COMMITTED, true), tuple(Outcome.ROLLED_BACK, false));
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(5);
    }

    @OnEngines
    void aDataSourceIsGuardedByChecksInCodeAndTwoGatesDoNotInterfere(TestDatabase db) throws SQLException {
        Shop.create(db);
        TxGate positive = TxGate.builder()
                .check(Check.builder("c", "SELECT * FROM orders WHERE total <= 0")
                        .build())
                .build();
        TxGate negative = TxGate.builder()
                .check(Check.builder("c", "SELECT * FROM orders WHERE total > 0")
                        .build())
                .build();
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(db.url());
        pool.setMaximumPoolSize(2);
        pool.setAutoCommit(false);
        try (TxGateDataSource one = positive.wrap(pool);
                Connection first = one.getConnection();
                Connection second = negative.wrap(pool).getConnection()) {
            run(first, BAD);
            violation(first::commit);
            run(second, GOOD);
            violation(second::commit);
            run(second, BAD);
            second.commit();
        }
        assertThat(pool.isClosed()).isTrue();
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(-5);
    }

    @OnEngines(Engine.H2)
    void observingReportsAndTurningOffRunsNothing(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection observed = db.open(db.guardedUrl(Shop.POSITIVE) + ";txgate.mode=observe");
        Verdicts verdicts = Verdicts.of(observed);
        run(observed, BAD);
        assertThat(verdicts.takeResults())
                .extracting(CheckResult::status, CheckResult::refuses)
                .containsExactly(tuple(Status.FAIL, false));

        Connection off = db.open(db.url("txgate.mode=off").replace("jdbc:", "jdbc:txgate:"));
        run(off, "INSERT INTO orders (id, total) VALUES (3, -1)");
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(-6);
    }

    @OnEngines
    void aCheckIsNotAnsweredFromItsLastRun(TestDatabase db) throws SQLException {
        String childless = "SELECT id FROM p WHERE NOT EXISTS (SELECT 1 FROM c WHERE c.p = p.id)";
        db.execute(
                "CREATE TABLE p (id INT PRIMARY KEY)",
                "CREATE TABLE c (id INT PRIMARY KEY, p INT)",
                "INSERT INTO p VALUES (1)",
                "INSERT INTO c VALUES (1, 1)",
                "CREATE VIEW v AS SELECT * FROM (" + childless + ") t");
        for (String query : new String[] {childless, "SELECT * FROM v"}) {
            Connection connection = db.guarded("checks: [{name: c, returns: rows, query: " + query + "}]");
            TestDatabase.run(connection, "DELETE FROM c WHERE p = 1 AND id = 9");
            connection.commit();

            TestDatabase.run(connection, "DELETE FROM c WHERE p = 1");
            Shop.violation(connection::commit);
            assertThat(db.number("SELECT COUNT(*) FROM c")).isOne();
        }
    }
}
