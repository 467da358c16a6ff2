package dev.txgate.internal.lock;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;
import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.TestDatabase.run;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_READ_UNCOMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Two transactions that each pass a check, and would break it together. */
class RacesTest {
    private static final int[] LEVELS = {
        TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ, TRANSACTION_SERIALIZABLE
    };
    private static final String TWICE = "SELECT room FROM booking GROUP BY room HAVING COUNT(*) > 1";
    private static final String CHECK = "checks:\n  - {name: once, query: '" + TWICE + "'}\n";
    private static final String LOCK_TABLE = "concurrency: {lockTable: txgate_lock}\n";

    private static void create(TestDatabase db) throws SQLException {
        String room = switch (db.engine()) {
            case H2 -> "VARCHAR_IGNORECASE(20)";
            default -> "VARCHAR(20)";
        };
        db.execute(
                "CREATE TABLE booking (id INT PRIMARY KEY, room " + room + ")",
                "CREATE INDEX booking_room ON booking (room)",
                "CREATE TABLE notes (n INT)");
    }

    /** Lets both sides check before either commits, if the gate allows that, and returns how they ended. */
    private static List<String> overlap(RacingSession first, RacingSession second) throws Exception {
        Future<String> one = first.commitUpToTheLastStep();
        Future<String> other = second.commitUpToTheLastStep();
        first.release();
        second.release();
        return List.of(one.get(), other.get());
    }

    private static List<String> inTurn(RacingSession first, RacingSession second) throws Exception {
        Future<String> one = first.commit();
        Future<String> other = second.commit();
        return List.of(one.get(), other.get());
    }

    private static void raceAtEachPairOfLevels(
            TestDatabase db, String yaml, boolean disguised, List<Integer> refusedLevels) throws Exception {
        for (int firstLevel : LEVELS) {
            for (int secondLevel : LEVELS) {
                for (boolean overlapping : new boolean[] {false, true}) {
                    db.execute("DELETE FROM booking");
                    RacingSession first = new RacingSession(db, yaml, firstLevel, disguised);
                    RacingSession second = new RacingSession(db, yaml, secondLevel, disguised);
                    run(first.connection, "INSERT INTO booking VALUES (1, 'blue')");
                    run(
                            second.connection,
                            "INSERT INTO booking VALUES (2, '" + (db.engine() == POSTGRESQL ? "blue" : "BLUE") + "')");
                    List<String> outcomes = overlapping ? overlap(first, second) : inTurn(first, second);
                    String race = "levels " + firstLevel + " and " + secondLevel
                            + (overlapping ? ", overlapping" : ", in turn");
                    List<String> allowed = new ArrayList<>(List.of("committed", "23514", "40001"));
                    if (refusedLevels.contains(firstLevel) || refusedLevels.contains(secondLevel)) {
                        allowed.add("TG002");
                    }
                    assertThat(outcomes).as(race).isSubsetOf(allowed);
                    assertThat(db.number("SELECT COUNT(*) FROM booking"))
                            .as("%s: %s", race, outcomes)
                            .isEqualTo(outcomes.stream()
                                    .filter("committed"::equals)
                                    .count())
                            .isEqualTo(refusedLevels.containsAll(List.of(firstLevel, secondLevel)) ? 0 : 1);
                    first.connection.close();
                    second.connection.close();
                }
            }
        }
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void exactlyOneWinsAtEachPairOfLevels(TestDatabase db) throws Exception {
        create(db);
        raceAtEachPairOfLevels(
                db, CHECK, false, db.engine() == POSTGRESQL ? List.of(TRANSACTION_REPEATABLE_READ) : List.of());
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void exactlyOneWinsWithALockTable(TestDatabase db) throws Exception {
        create(db);
        raceAtEachPairOfLevels(
                db, LOCK_TABLE + CHECK, false, db.engine() == H2 ? List.of(TRANSACTION_REPEATABLE_READ) : List.of());
    }

    @OnEngines({MARIADB, MYSQL})
    void aWriterWithALockTableStillKeepsOutOneThatIgnoresIt(TestDatabase db) throws Exception {
        create(db);
        for (int level : LEVELS) {
            db.execute("DELETE FROM booking");
            RacingSession with = new RacingSession(db, LOCK_TABLE + CHECK, level, false);
            RacingSession without = new RacingSession(db, CHECK, TRANSACTION_READ_COMMITTED, false);
            run(with.connection, "INSERT INTO booking VALUES (1, 'blue')");
            run(without.connection, "INSERT INTO booking VALUES (2, 'blue')");

            assertThat(overlap(with, without)).containsOnlyOnce("committed");
        }
    }

    @OnEngines({H2, POSTGRESQL})
    void exactlyOneWinsOnAnUnknownDatabaseWithALockTable(TestDatabase db) throws Exception {
        create(db);
        raceAtEachPairOfLevels(db, LOCK_TABLE + CHECK, true, List.of(TRANSACTION_REPEATABLE_READ));
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aWholeRunAndANarrowedOneExcludeEachOther(TestDatabase db) throws Exception {
        create(db);
        for (boolean wholeFirst : new boolean[] {true, false}) {
            db.execute("DELETE FROM booking");
            RacingSession whole = new RacingSession(db, CHECK, TRANSACTION_READ_COMMITTED, false);
            RacingSession narrowed = new RacingSession(db, CHECK, TRANSACTION_READ_COMMITTED, false);
            run(whole.connection, "INSERT INTO booking SELECT 1, 'blue'");
            run(narrowed.connection, "INSERT INTO booking VALUES (2, 'blue')");
            assertThat(wholeFirst ? overlap(whole, narrowed) : overlap(narrowed, whole))
                    .containsExactlyInAnyOrder("committed", "23514");
        }
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aLineAndAMoveOfItsOrderCannotTogetherPassALimit(TestDatabase db) throws Exception {
        db.execute(
                "CREATE TABLE notes (n INT)",
                "CREATE TABLE customer (id INT PRIMARY KEY, credit INT)",
                "CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT)",
                "CREATE TABLE line (id INT PRIMARY KEY, order_id INT, amount INT)",
                "INSERT INTO customer VALUES (1, 100), (2, 5)");
        String yaml = """
                - name: credit
                  query: >
                    SELECT c.id FROM customer c JOIN orders o ON o.customer_id = c.id JOIN line l ON l.order_id = o.id
                    GROUP BY c.id, c.credit HAVING SUM(l.amount) > c.credit
                """;
        for (String change :
                List.of("UPDATE orders SET customer_id = 2 WHERE id = 1", "INSERT INTO orders VALUES (2, 2)")) {
            for (boolean lineFirst : new boolean[] {true, false}) {
                db.execute("DELETE FROM line", "DELETE FROM orders", "INSERT INTO orders VALUES (1, 1)");
                RacingSession line = new RacingSession(db, yaml, TRANSACTION_READ_COMMITTED, false);
                RacingSession order = new RacingSession(db, yaml, TRANSACTION_READ_COMMITTED, false);
                run(line.connection, "INSERT INTO line VALUES (1, " + (change.startsWith("UPDATE") ? 1 : 2) + ", 50)");
                run(order.connection, change);
                assertThat(lineFirst ? overlap(line, order) : overlap(order, line))
                        .containsExactlyInAnyOrder("committed", "23514");
            }
        }
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void otherKeysDoNotWaitAndTheSameKeyGivesUpAtTheTimeout(TestDatabase db) throws Exception {
        Shop.create(db);
        String yaml = "timeout: 400ms\n" + Shop.ALL;
        db.execute(
                "INSERT INTO orders (id, total) VALUES (1, 5), (2, 5), (3, 5)",
                "INSERT INTO order_lines VALUES (1, 1, 5), (2, 2, 5), (3, 3, 5)");
        RacingSession holder = new RacingSession(db, yaml, TRANSACTION_READ_COMMITTED, false);
        run(holder.connection, "INSERT INTO order_lines VALUES (11, 1, ABS(0))");
        Future<String> held = holder.commitUpToTheLastStep();
        assertThat(held).isNotDone();

        Connection other = new RacingSession(db, yaml, TRANSACTION_READ_COMMITTED, false).connection;
        run(other, "INSERT INTO order_lines VALUES (13, 3, ABS(0))");
        if (catchThrowable(other::commit) != null) { // some databases have one lock for every 64th key
            run(other, "INSERT INTO order_lines VALUES (13, 2, ABS(0))");
            other.commit();
        }
        run(other, "INSERT INTO order_lines VALUES (12, 1, ABS(0))");
        assertThat((Throwable) refusal("40001", other::commit)).isInstanceOf(SQLTransactionRollbackException.class);
        if (db.engine().isMySqlFamily()) {
            other.setTransactionIsolation(TRANSACTION_REPEATABLE_READ);
            run(other, "INSERT INTO order_lines VALUES (12, 1, ABS(0))");
            refusal("40001", other::commit);
        }

        holder.release();
        assertThat(held.get()).isEqualTo("committed");
        run(other, "INSERT INTO order_lines VALUES (12, 1, 0)");
        other.commit();
        assertThat(db.number("SELECT COUNT(*) FROM order_lines")).isEqualTo(6);
    }

    @OnEngines({MARIADB, MYSQL})
    void theRowsOfARefusalAreTheLatestAndALateChangeOfLevelFoolsNothing(TestDatabase db) throws Exception {
        create(db);
        for (String change : List.of("SELECT 1", "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")) {
            db.execute("DELETE FROM booking");
            Connection late = new RacingSession(db, CHECK, TRANSACTION_REPEATABLE_READ, false).connection;
            db.execute("INSERT INTO booking VALUES (1, 'blue')");
            run(late, change, "INSERT INTO booking VALUES (2, 'blue')");
            assertThat(Shop.violation(late::commit).failures().get(0).rows().column("room"))
                    .containsExactly("blue");
        }
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aLevelThatCannotBeMadeSafeIsRefusedWithItsThreeFixes(TestDatabase db) throws Exception {
        create(db);
        int level = db.engine() == POSTGRESQL ? TRANSACTION_REPEATABLE_READ : TRANSACTION_READ_UNCOMMITTED;
        Connection strict = new RacingSession(db, CHECK, level, false).connection;
        run(strict, "INSERT INTO booking VALUES (1, 'blue')");
        assertThat(refusal("TG002", strict::commit).getMessage())
                .contains("READ COMMITTED", "concurrency.lockTable", "concurrency.bestEffort");
        assertThat(strict.getTransactionIsolation()).isEqualTo(level);

        for (String yaml : List.of(
                "concurrency: {bestEffort: true}\n" + CHECK,
                "- {name: single_row, query: SELECT * FROM booking WHERE id > 2}")) {
            db.execute("DELETE FROM booking");
            Connection lenient = new RacingSession(db, yaml, level, false).connection;
            run(lenient, "INSERT INTO booking VALUES (1, 'blue')");
            lenient.commit();
            run(lenient, "INSERT INTO booking VALUES (3, 'blue')");
            Shop.violation(lenient::commit);
        }
    }

    @OnEngines(POSTGRESQL)
    void aLevelThatSqlSetsIsNoticed(TestDatabase db) throws Exception {
        create(db);
        Connection connection = db.guarded(CHECK);
        run(connection, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "INSERT INTO booking VALUES (1, 'blue')");
        refusal("TG002", connection::commit);
        run(connection, "INSERT INTO booking VALUES (1, 'blue')");
        connection.commit();
    }

    @OnEngines(SQLITE)
    void aStaleReaderCannotWrite(TestDatabase db) throws Exception {
        create(db);
        Connection stale = new RacingSession(db, CHECK, TRANSACTION_SERIALIZABLE, false).connection;
        run(db.open(db.guardedUrl(CHECK)), "INSERT INTO booking VALUES (1, 'blue')");
        assertThat(catchThrowableOfType(
                                SQLException.class,
                                () -> run(stale, "INSERT INTO booking VALUES (2, 'blue')", "COMMIT"))
                        .getSQLState())
                .isNotEqualTo("committed");
        assertThat(db.number("SELECT COUNT(*) FROM booking")).isOne();
    }

    @OnEngines
    void anUnknownDatabaseIsGuardedAndRefusedWhereARaceIsPossible(TestDatabase db) throws Exception {
        Shop.create(db);
        Shop.createTrigger(db);
        Connection single = db.guarded(Shop.POSITIVE, new Spy().disguised());
        for (String write : List.of("INSERT INTO orders (total) VALUES (%d)", "INSERT INTO notes VALUES (1, %d)")) {
            run(single, write.formatted(-1));
            Shop.violation(single::commit);
            run(single, write.formatted(1));
            single.commit();
        }
        single.setAutoCommit(true);
        refusal("TG002", () -> run(single, "BEGIN"));
        Connection crossRow = db.guarded(Shop.ALL, new Spy().disguised());
        run(crossRow, "DELETE FROM orders");
        refusal("TG002", crossRow::commit);
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(2);
    }

    @OnEngines(H2)
    void aWaitForTheRowsOfACheckedTransactionOutlastsItsLockTimeout(TestDatabase db) throws Exception {
        create(db);
        db.execute("INSERT INTO booking VALUES (1, 'blue')");
        RacingSession holder = new RacingSession(db, CHECK, TRANSACTION_READ_COMMITTED, false);
        run(holder.connection, "UPDATE booking SET room = 'red' WHERE id = 1");
        Future<String> committed = holder.commitUpToTheLastStep();
        Connection waiter = db.bare();
        run(waiter, "SET LOCK_TIMEOUT 1");
        FutureTask<Void> waited = new FutureTask<>(() -> {
            run(waiter, "UPDATE booking SET room = 'green' WHERE id = 1");
            return null;
        });
        new Thread(waited).start();

        assertThatThrownBy(() -> waited.get(200, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
        holder.release();
        waited.get();
        assertThat(committed.get()).isEqualTo("committed");
        assertThat(db.number("SELECT COUNT(*) FROM booking WHERE room = 'green'"))
                .isOne();
    }
}
