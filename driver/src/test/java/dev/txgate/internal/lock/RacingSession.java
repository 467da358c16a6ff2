package dev.txgate.internal.lock;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;
import static dev.txgate.testing.TestDatabase.number;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txgate.TxGate;
import dev.txgate.internal.connection.SqlRunner.SqlFunction;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** One side of a race, which can be held between its checks and its commit. */
final class RacingSession {
    final Connection connection;
    private final TestDatabase db;
    private final Spy spy = new Spy();
    private final long id;
    private final CountDownLatch checked = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);

    RacingSession(TestDatabase db, String yaml, int level, boolean disguised) throws SQLException {
        this(db, level, disguised, real -> db.guarded(yaml, real));
    }

    /** Returns one whose gate can open more connections, as it must to tolerate old violations. */
    static RacingSession onDataSource(TestDatabase db, String yaml, int level) throws SQLException {
        return new RacingSession(db, level, false, real -> {
            Queue<Connection> first = new ArrayDeque<>(List.of(real));
            DataSource source = new DriverManagerDataSource() {
                @Override
                public Connection getConnection() throws SQLException {
                    return first.isEmpty() ? db.bare() : first.remove();
                }
            };
            Connection guarded = TxGate.builder()
                    .config(db.file(yaml).toString())
                    .build()
                    .wrap(source)
                    .getConnection();
            guarded.setAutoCommit(false);
            return guarded;
        });
    }

    private RacingSession(TestDatabase db, int level, boolean disguised, SqlFunction<Connection, Connection> guard)
            throws SQLException {
        this.db = db;
        Connection real = db.bare();
        id = switch (db.engine()) {
            case POSTGRESQL -> number(real, "SELECT pg_backend_pid()");
            case MYSQL, MARIADB -> number(real, "SELECT CONNECTION_ID()");
            case H2, SQLITE -> 0;
        };
        connection = guard.read((disguised ? spy.disguised() : spy).on(real));
        connection.setTransactionIsolation(level);
        number(connection, "SELECT COUNT(*) FROM notes"); // takes the snapshot
    }

    /**
     * Starts to commit, and returns once that has ended or waits for a lock. The future gives "committed" or the
     * SQLState.
     */
    Future<String> commit() throws Exception {
        return start(connection::commit);
    }

    /** The same after a write, which may wait or lose the race too. */
    Future<String> writeAndCommit(String sql) throws Exception {
        return start(() -> {
            run(connection, sql);
            connection.commit();
        });
    }

    /** Starts to commit, and also stops after its checks have passed, until it is {@link #release released}. */
    Future<String> commitUpToTheLastStep() throws Exception {
        spy.before(sql -> {
            if (sql.equals("COMMIT")) {
                checked.countDown();
                assertThat(released.await(20, TimeUnit.SECONDS)).isTrue();
            }
        });
        return start(() -> run(connection, "COMMIT"));
    }

    void release() {
        released.countDown();
    }

    private Future<String> start(ThrowingCallable commit) throws Exception {
        FutureTask<String> outcome = new FutureTask<>(() -> {
            Throwable thrown = catchThrowable(commit);
            checked.countDown();
            return thrown == null
                    ? "committed"
                    : thrown instanceof SQLException e ? e.getSQLState() : thrown.toString();
        });
        Thread thread = new Thread(outcome);
        thread.start();
        // InnoDB refreshes its list of transactions only when nobody has read it for 100 ms.
        long pause = db.engine().isMySqlFamily() ? 120 : 10;
        while (!checked.await(pause, TimeUnit.MILLISECONDS) && !waitsForLock(thread)) {
            Thread.onSpinWait();
        }
        return outcome;
    }

    private boolean waitsForLock(Thread thread) throws SQLException {
        return switch (db.engine()) {
            case POSTGRESQL -> db.number("SELECT cardinality(pg_blocking_pids(" + id + "))") > 0;
            case MYSQL, MARIADB -> db.number("""
                SELECT COUNT(*) FROM information_schema.processlist p
                LEFT JOIN information_schema.innodb_trx t ON t.trx_mysql_thread_id = p.id
                WHERE (p.state = 'User lock' OR t.trx_state = 'LOCK WAIT') AND p.id =""" + id) > 0;
            // H2 polls for the rows of a transaction that has rolled back to a savepoint.
            case H2, SQLITE ->
                thread.getState() == Thread.State.TIMED_WAITING
                        || Stream.of(thread.getStackTrace())
                                .anyMatch(frame -> frame.getMethodName().equals("waitFor"));
        };
    }
}
