package dev.txgate.internal.lock;

import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.TestDatabase.number;
import static dev.txgate.testing.TestDatabase.run;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.TxGate;
import dev.txgate.testing.Server;
import dev.txgate.testing.Shop;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Writers on two nodes of a Galera cluster. Named locks and row locks stay on their node, so only writes to the same
 * row, as of a lock table, make two transactions conflict.
 */
class GaleraTest {
    private static final String BOOKED_ONCE =
            "checks:\n  - {name: once, query: 'SELECT room FROM booking GROUP BY room HAVING COUNT(*) > 1'}\n";
    private static final String COMMITTED = "committed";
    private static final int ROOMS = 60;

    enum Level {
        READ_COMMITTED(TRANSACTION_READ_COMMITTED),
        REPEATABLE_READ(TRANSACTION_REPEATABLE_READ);

        final int jdbc;

        Level(int jdbc) {
            this.jdbc = jdbc;
        }
    }

    /** How the two commits for one room are timed. */
    private enum Timing {
        /** Both pass their checks, if txgate lets them, before either commits. */
        OVERLAPPING,
        /** The second starts when the first has ended, which its node may not have heard yet. */
        IN_TURN,
        UNCOORDINATED
    }

    private final TestDatabase db = new TestDatabase(Server.GALERA_1);
    private final List<Connection> observers = new ArrayList<>();

    @BeforeEach
    void createTheTableOnBothNodes() throws SQLException {
        Connection second = db.open(Server.GALERA_2.url(""));
        db.execute("CREATE TABLE booking (id INT PRIMARY KEY, room INT, KEY (room))");
        observers.addAll(List.of(db.bare(), second));
        for (Connection observer : observers) {
            // Each read then waits until its node has applied all that the cluster has committed.
            run(observer, "SET wsrep_sync_wait = 1");
            number(observer, "SELECT COUNT(*) FROM mysql.db");
            observer.setCatalog(db.name());
        }
    }

    @AfterEach
    void dropTheDatabase() throws Exception {
        db.close();
    }

    @ParameterizedTest
    @EnumSource
    void aCheckOverManyRowsIsRefusedWithoutALockTable(Level level) throws Exception {
        Connection connection = new Writer(Server.GALERA_1, BOOKED_ONCE, level).connection;
        run(connection, "INSERT INTO booking VALUES (1, 1)");
        assertThat(refusal("TG002", connection::commit).getMessage()).contains("Galera", "concurrency.lockTable");
        assertBothNodesStore(List.of());
    }

    @ParameterizedTest
    @EnumSource
    void aCheckOnSingleRowsNeedsNoLockTable(Level level) throws Exception {
        String yaml = "- {name: positive, query: SELECT * FROM booking WHERE room <= 0}";
        Connection connection = new Writer(Server.GALERA_2, yaml, level).connection;
        run(connection, "INSERT INTO booking VALUES (1, 1)");
        connection.commit();
        run(connection, "INSERT INTO booking VALUES (2, -1)");
        Shop.violation(connection::commit);
        assertBothNodesStore(List.of(1));
    }

    @ParameterizedTest(name = "{0}, after a read: {1}")
    @CsvSource({"READ_COMMITTED, false", "READ_COMMITTED, true", "REPEATABLE_READ, false", "REPEATABLE_READ, true"})
    void withALockTableExactlyOneNodeBooksEachRoom(Level level, boolean readFirst) throws Exception {
        String yaml = "concurrency: {lockTable: txgate_lock}\n" + BOOKED_ONCE;
        List<Writer> writers =
                List.of(new Writer(Server.GALERA_1, yaml, level), new Writer(Server.GALERA_2, yaml, level));
        List<Integer> acknowledged = new ArrayList<>();
        for (int room = 0; room < ROOMS; room++) {
            // A late write for an earlier room could share this room's stripe, and make both writers lose.
            awaitReplication();
            Writer first = writers.get(room % 2);
            Writer second = writers.get(1 - room % 2);
            first.book(2 * room, room, readFirst);
            second.book(2 * room + 1, room, readFirst);
            Timing timing = Timing.values()[room % Timing.values().length];
            List<String> outcomes = commit(first, second, timing);
            assertThat(outcomes)
                    .as("room %d, %s", room, timing)
                    .containsOnlyOnce(COMMITTED)
                    .isSubsetOf(COMMITTED, "23514", "40001");
            acknowledged.add(2 * room + outcomes.indexOf(COMMITTED));
        }
        assertBothNodesStore(acknowledged);
    }

    /** The control: this is the race that the lock table prevents. */
    @Test
    void withBestEffortBothNodesBookTheSameRoom() throws Exception {
        String yaml = "concurrency: {bestEffort: true}\n" + BOOKED_ONCE;
        Writer first = new Writer(Server.GALERA_1, yaml, Level.READ_COMMITTED);
        Writer second = new Writer(Server.GALERA_2, yaml, Level.READ_COMMITTED);
        first.book(1, 7, false);
        second.book(2, 7, false);
        assertThat(commit(first, second, Timing.OVERLAPPING)).containsExactly(COMMITTED, COMMITTED);
        assertBothNodesStore(List.of(1, 2));

        first.book(3, 7, false);
        Shop.violation(first.connection::commit);
    }

    /** Returns how each commit ended: {@link #COMMITTED}, or an SQLState. */
    private static List<String> commit(Writer first, Writer second, Timing timing) throws Exception {
        CountDownLatch checked = new CountDownLatch(timing == Timing.OVERLAPPING ? 2 : 0);
        Future<String> one = first.startCommit(checked);
        if (timing == Timing.IN_TURN) {
            one.get();
        }
        Future<String> other = second.startCommit(checked);
        return List.of(one.get(), other.get());
    }

    private void awaitReplication() throws SQLException {
        for (Connection observer : observers) {
            number(observer, "SELECT COUNT(*) FROM booking");
        }
    }

    private void assertBothNodesStore(List<Integer> ids) throws SQLException {
        for (Connection observer : observers) {
            List<Integer> stored = new ArrayList<>();
            try (Statement statement = observer.createStatement();
                    ResultSet rows = statement.executeQuery("SELECT id FROM booking ORDER BY id")) {
                while (rows.next()) {
                    stored.add(rows.getInt(1));
                }
            }
            assertThat(stored).isEqualTo(ids);
        }
    }

    /** A guarded connection to one node, which can be held between its checks and its commit. */
    private final class Writer {
        final Spy spy = new Spy();
        final Connection connection;

        Writer(Server node, String yaml, Level level) throws SQLException {
            awaitReplication(); // another writer may just have created the lock table
            TxGate gate = TxGate.builder().config(db.file(yaml).toString()).build();
            connection = gate.wrap(spy.on(db.open(node.url(db.name()))));
            connection.setTransactionIsolation(level.jdbc);
            connection.setAutoCommit(false);
        }

        void book(int id, int room, boolean readFirst) throws SQLException {
            if (readFirst) {
                number(connection, "SELECT COUNT(*) FROM booking"); // takes the snapshot
            }
            run(connection, "INSERT INTO booking VALUES (" + id + ", " + room + ")");
        }

        /** Counts the latch down when it has passed its checks or has ended, and commits once the latch is open. */
        Future<String> startCommit(CountDownLatch checked) {
            spy.before(sql -> {
                if (sql.equals("COMMIT")) {
                    checked.countDown();
                    assertThat(checked.await(20, SECONDS)).isTrue();
                }
            });
            FutureTask<String> outcome = new FutureTask<>(() -> {
                try {
                    run(connection, "COMMIT");
                    return COMMITTED;
                } catch (SQLException e) {
                    return e.getSQLState();
                } finally {
                    checked.countDown();
                }
            });
            new Thread(outcome).start();
            return outcome;
        }
    }
}
