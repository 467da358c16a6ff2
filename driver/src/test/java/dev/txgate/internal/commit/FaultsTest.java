package dev.txgate.internal.commit;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.number;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txgate.api.GateException;
import dev.txgate.api.TxGateConnection;
import dev.txgate.api.Verdict;
import dev.txgate.api.Verdict.Outcome;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.sql.Connection;
import java.sql.SQLException;

/** Whatever fails during a commit, nothing bad is stored, no lock stays, and no outcome is made up. */
class FaultsTest {
    private static final String[] ORDER = {
        "INSERT INTO orders (id, total) VALUES (1, 5)", "INSERT INTO order_lines VALUES (1, 1, 5)"
    };

    private static Connection readCommitted(TestDatabase db, String yaml, Spy spy) throws SQLException {
        Connection connection = db.guarded(yaml, spy);
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        return connection;
    }

    /** Fails by a lock timeout if an earlier commit left a lock on the order. */
    private static void theSameOrderCanStillBeCommitted(TestDatabase db) throws SQLException {
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
        Connection next = readCommitted(db, "timeout: 5s\n" + Shop.ALL, new Spy());
        run(next, ORDER);
        next.commit();
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
    }

    private static void killedAt(TestDatabase db, String sign) throws SQLException {
        Shop.create(db);
        Spy spy = new Spy();
        Connection connection = readCommitted(db, Shop.ALL, spy);
        Verdicts verdicts = Verdicts.of(connection);
        String kill = switch (db.engine()) {
            case POSTGRESQL ->
                "DO 'BEGIN WHILE pg_terminate_backend(" + number(connection, "SELECT pg_backend_pid()")
                        + ") LOOP PERFORM pg_sleep(0.01); END LOOP; END'";
            case H2 -> "CALL ABORT_SESSION(" + number(connection, "SELECT SESSION_ID()") + ")";
            default -> "KILL " + number(connection, "SELECT CONNECTION_ID()");
        };
        run(connection, ORDER);
        spy.before(sql -> {
            if (sql.contains(sign)) {
                spy.before(later -> {});
                db.execute(kill);
            }
        });
        Throwable thrown = catchThrowable(() -> run(connection, "COMMIT"));
        assertThat(thrown)
                .isInstanceOf(SQLException.class)
                .isNotInstanceOf(GateException.class)
                .hasMessageNotContaining("rolled back");
        assertThat(verdicts.take()).extracting(Verdict::outcome).containsExactly(Outcome.UNKNOWN);
        theSameOrderCanStillBeCommitted(db);
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aConnectionKilledDuringTheChecksGivesTheDriversError(TestDatabase db) throws SQLException {
        killedAt(db, "COUNT(*)");
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aConnectionKilledDuringTheCommitGivesTheDriversError(TestDatabase db) throws SQLException {
        killedAt(db, "COMMIT");
    }

    @OnEngines(POSTGRESQL)
    void aConnectionKilledInsideTheOneMessageIsNotReportedAsARollback(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.guarded(
                Shop.ALL
                        + "  - {name: fatal, query: 'SELECT COUNT(*) FROM orders WHERE pg_terminate_backend(pg_backend_pid())'}");
        run(connection, ORDER);
        assertThat(refusal("57P01", connection::commit).getMessage()).doesNotContain("rolled back");
        theSameOrderCanStillBeCommitted(db);
    }

    @OnEngines
    void noLockOutlivesARefusalATimeoutOrAnUnexpectedError(TestDatabase db) throws SQLException {
        Shop.create(db);
        Spy spy = new Spy();
        Connection connection = readCommitted(db, Shop.ALL, spy);
        run(connection, ORDER[0]);
        violation(connection::commit);

        run(connection, ORDER);
        spy.before(sql -> {
            if (sql.contains("COUNT(*)")) {
                throw new IllegalStateException("a driver's bug");
            }
        });
        assertThat(catchThrowable(() -> run(connection, "COMMIT"))).hasMessage("a driver's bug");
        connection.commit();

        Connection slow = readCommitted(
                db,
                "timeout: 300ms\n" + Shop.ALL + "  - {name: slow, watch: [orders], query: '" + Shop.endless(db) + "'}",
                new Spy());
        run(slow, ORDER);
        refusal("TG001", slow::commit);
        theSameOrderCanStillBeCommitted(db);
    }

    @OnEngines(POSTGRESQL)
    void theSessionsTimeoutsAreLeftAsTheyWere(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.guarded(Shop.ALL);
        run(connection, ORDER);
        connection.unwrap(TxGateConnection.class).check();
        String timeouts =
                "SELECT SUM(setting::int) FROM pg_settings WHERE name IN ('statement_timeout', 'lock_timeout')";
        assertThat(number(connection, timeouts)).isZero();
        connection.commit();
        assertThat(number(connection, timeouts)).isZero();
    }

    @OnEngines(POSTGRESQL)
    void theDriversOwnSettingsDoNotOpenTheGate(TestDatabase db) throws SQLException {
        Shop.create(db);
        for (String setting : new String[] {
            "autosave=always",
            "preferQueryMode=simple",
            "defaultRowFetchSize=1",
            "prepareThreshold=-1",
            "reWriteBatchedInserts=true"
        }) {
            Connection connection = db.open(db.guardedUrl(db.url(setting), Shop.ALL));
            connection.setAutoCommit(false);
            run(connection, ORDER[0]);
            assertThat(catchThrowable(connection::commit))
                    .as(setting)
                    .hasMessageContaining("adds_up: 1, must be 0.\n  id");
            run(connection, ORDER);
            connection.commit();
            assertThat(db.number("SELECT COUNT(*) FROM orders")).as(setting).isOne();
            db.execute("DELETE FROM orders", "DELETE FROM order_lines");
        }
    }
}
