package dev.txgate.internal.commit;

import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.Engine;
import dev.txgate.testing.Logs;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.sql.Connection;

class ObserveTest {
    private static final String OBSERVE = "mode: observe\n";
    private static final String BAD = "INSERT INTO orders (id, total) VALUES (1, -5)";

    @OnEngines
    void aBadCommitIsReportedAndKeptByEveryRoute(TestDatabase db) throws Exception {
        Shop.create(db);
        Connection connection = db.guarded(OBSERVE + Shop.ALL);
        try (Logs logs = new Logs()) {
            run(connection, BAD);
            connection.commit();
            run(connection, "INSERT INTO orders (id, total) VALUES (2, -5)");
            connection.setAutoCommit(true);
            run(connection, "INSERT INTO orders (id, total) VALUES (3, -5)");

            assertThat(logs.lines())
                    .filteredOn(line -> line.startsWith("Observed, and would be refused: positive"))
                    .hasSize(3);
        }
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isEqualTo(3);
    }

    @OnEngines
    void aCheckThatErrsFailsNoCommit(TestDatabase db) throws Exception {
        Shop.create(db);
        Connection connection = db.guarded(OBSERVE + Shop.POSITIVE + """
                  - name: misspelled
                    query: SELECT COUNT(*) FROM orders WHERE totl <= 0
                  - name: no_table
                    query: SELECT COUNT(*) FROM orders o JOIN missing m ON m.id = o.id
                  - name: no_number
                    query: SELECT MAX(note) FROM orders
                """);
        Verdicts verdicts = Verdicts.of(connection);
        run(connection, "INSERT INTO orders VALUES (1, -5, 'text')");
        connection.commit();

        assertThat(verdicts.takeResults())
                .extracting(CheckResult::status)
                .containsExactly(Status.FAIL, Status.ERROR, Status.ERROR, Status.ERROR);
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
    }

    @OnEngines
    void aCheckThatTimesOutFailsNoCommit(TestDatabase db) throws Exception {
        Shop.create(db);
        Connection connection = db.guarded(OBSERVE + "timeout: 200ms\nchecks:\n  - name: slow\n    watch: orders\n"
                + "    returns: value\n    query: " + Shop.endless(db));
        Verdicts verdicts = Verdicts.of(connection);
        run(connection, BAD);
        connection.commit();

        assertThat(verdicts.takeResults()).extracting(CheckResult::status).containsExactly(Status.ERROR);
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
    }

    @OnEngines({Engine.POSTGRESQL, Engine.MARIADB, Engine.MYSQL})
    void aLockTimeoutOnATableThatOnlyTheCheckReadsFailsNoCommit(TestDatabase db) throws Exception {
        Shop.create(db);
        boolean postgres = db.engine() == Engine.POSTGRESQL;
        Connection connection = db.guarded(OBSERVE + "checks:\n" + Shop.ADDS_UP);
        Verdicts verdicts = Verdicts.of(connection);
        run(connection, postgres ? "SET lock_timeout = 50" : "SET SESSION lock_wait_timeout = 1", BAD);
        try (Connection other = db.bare()) {
            other.setAutoCommit(false);
            run(other, postgres ? "LOCK TABLE order_lines" : "LOCK TABLES order_lines WRITE");
            connection.commit();
        }

        assertThat(verdicts.takeResults()).extracting(CheckResult::status).containsExactly(Status.ERROR);
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
    }

    @OnEngines({Engine.H2, Engine.POSTGRESQL, Engine.MARIADB, Engine.MYSQL})
    void itWaitsForNoWriterAndRefusesNoIsolationLevel(TestDatabase db) throws Exception {
        Shop.create(db);
        Connection writer = db.bare();
        writer.setAutoCommit(false);
        run(writer, "INSERT INTO order_lines (order_id, amount) VALUES (1, 5)");
        Connection connection = db.guarded(OBSERVE + "checks:\n" + Shop.ADDS_UP);
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        Verdicts verdicts = Verdicts.of(connection);
        run(connection, BAD);
        connection.commit();

        assertThat(verdicts.takeResults()).extracting(CheckResult::status).containsExactly(Status.FAIL);
        assertThat(connection.unwrap(TxGateConnection.class).explain().get(0).locks())
                .startsWith("none");
    }

    @OnEngines({Engine.H2, Engine.MARIADB, Engine.MYSQL})
    void aStatementThatCannotBeGuardedStillRuns(TestDatabase db) throws Exception {
        Shop.create(db);
        db.execute("INSERT INTO order_lines (order_id, amount) VALUES (1, 5)");
        run(db.guarded(OBSERVE + Shop.ALL), "TRUNCATE TABLE order_lines");

        assertThat(db.number("SELECT COUNT(*) FROM order_lines")).isZero();
    }

    @OnEngines
    void oneCheckIsObservedWhileTheOthersRefuse(TestDatabase db) throws Exception {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE + Shop.ADDS_UP + "    mode: observe\n");
        Verdicts verdicts = Verdicts.of(connection);
        run(connection, "INSERT INTO orders (id, total) VALUES (2, 5)");
        connection.commit();
        assertThat(verdicts.takeResults())
                .extracting(CheckResult::status, CheckResult::refuses)
                .containsExactly(tuple(Status.PASS, false), tuple(Status.FAIL, false));

        run(connection, BAD);
        assertThat(violation(connection::commit).failures())
                .extracting(result -> result.check().name())
                .containsExactly("positive");
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(5);
    }
}
