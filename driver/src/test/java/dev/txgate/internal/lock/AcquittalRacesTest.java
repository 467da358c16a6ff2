package dev.txgate.internal.lock;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.TestDatabase.run;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.TxGateConnection;
import dev.txgate.internal.plan.Acquittal.ShortCut;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** A transaction that is acquitted, and so takes no lock, against one that locks and runs the check on the same key. */
class AcquittalRacesTest {
    private static final String ENTRY = "INSERT INTO entry VALUES ";

    /** {@code good} breaks nothing, with or without {@code acquitted}, and {@code bad} breaks the rule either way. */
    private record Race(ShortCut shortCut, String query, int allowed, String acquitted, String good, String bad) {
        /** A new account enters the log only if it can break some check. */
        String yaml() {
            return "- {name: c, returns: rows, mustBeLessOrEqualTo: " + allowed + ", query: '" + query
                    + "'}\n- {name: d, query: SELECT * FROM account WHERE balance < 0}";
        }
    }

    private static final List<Race> RACES = List.of(
            new Race(
                    ShortCut.DIRECTION,
                    "SELECT account_id FROM entry GROUP BY account_id HAVING SUM(amount) < 0",
                    0,
                    ENTRY + "(10, 1, 5)",
                    ENTRY + "(20, 1, -10)",
                    ENTRY + "(20, 1, -16)"),
            new Race(
                    ShortCut.EQUAL_CHANGES,
                    "SELECT id FROM account a WHERE balance <> (SELECT COALESCE(SUM(amount), 0) FROM entry WHERE account_id = a.id)",
                    0,
                    ENTRY + "(10, 1, 5); UPDATE account SET balance = balance + 5 WHERE id = 1",
                    ENTRY + "(20, 1, 1 - 1)",
                    ENTRY + "(20, 1, -5)"),
            new Race(
                    ShortCut.KNOWN_VALUES,
                    "SELECT e.id FROM entry e LEFT JOIN account a ON a.id = e.account_id WHERE a.id IS NULL",
                    0,
                    "INSERT INTO account VALUES (7, 0); " + ENTRY + "(10, 7, 5)",
                    ENTRY + "(20, 1, 0)",
                    "DELETE FROM account WHERE id = 1"),
            new Race(
                    ShortCut.KNOWN_VALUES,
                    "SELECT a.id FROM entry a JOIN entry b ON a.account_id = b.account_id AND a.id < b.id WHERE a.amount > 5 AND b.amount > 5",
                    0,
                    ENTRY + "(10, 1, 5)",
                    ENTRY + "(20, 2, 6)",
                    ENTRY + "(20, 1, 6)"),
            new Race(
                    ShortCut.BUDGET,
                    "SELECT id FROM entry WHERE ABS(amount) > 9",
                    2,
                    ENTRY + "(10, 1, 5)",
                    ENTRY + "(20, 1, 50)",
                    ENTRY + "(20, 1, 50), (21, 1, 50)"));

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void noOrderOfTheTwoBreaksTheRule(TestDatabase db) throws Exception {
        create(db);
        int stricter = db.engine() == POSTGRESQL ? TRANSACTION_SERIALIZABLE : TRANSACTION_REPEATABLE_READ;
        for (Race race : RACES) {
            String yaml = race.yaml();
            for (int level : new int[] {TRANSACTION_READ_COMMITTED, stricter}) {
                if (level == TRANSACTION_SERIALIZABLE && race.acquitted.contains("; ")) {
                    continue; // there, changes are not set against each other
                }
                reset(db);
                RacingSession acquitted = new RacingSession(db, yaml, level, false);
                RacingSession locking = new RacingSession(db, yaml, level, false);
                run(acquitted.connection, race.acquitted.split("; ", -1));
                acquitted.connection.unwrap(TxGateConnection.class).check(); // the database runs the check once
                acquitted.connection.rollback();
                Verdicts verdicts = Verdicts.of(acquitted.connection);
                for (boolean bad : new boolean[] {false, true}) {
                    locking.connection.rollback();
                    reset(db);
                    run(acquitted.connection, race.acquitted.split("; ", -1));
                    run(locking.connection, bad ? race.bad : race.good);
                    Future<String> slow = locking.commit();
                    Future<String> quick = acquitted.commit();

                    String what = race + " at level " + level;
                    // On H2 both take the lock, and whichever comes second has a snapshot that is too old.
                    String lostRace = db.engine() == H2 ? "40001" : "";
                    assertThat(slow.get()).as(what).isIn(bad ? "23514" : "committed", lostRace);
                    assertThat(quick.get()).as(what).isIn("committed", lostRace);
                    assertThat(db.number("SELECT COUNT(*) FROM (" + race.query + ") t"))
                            .as(what)
                            .isLessThanOrEqualTo(race.allowed);
                }
                assertThat(verdicts.takeResults())
                        .as("%s", race)
                        .anyMatch(result -> result.check().name().equals("c")
                                && result.extent().reason().equals(race.shortCut.inWords()));
                acquitted.connection.close();
                locking.connection.close();
            }
        }
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void itCommitsBetweenTheOthersCheckAndItsCommit(TestDatabase db) throws Exception {
        create(db);
        for (Race race : RACES) {
            reset(db);
            String yaml = race.yaml();
            RacingSession acquitted = new RacingSession(db, yaml, TRANSACTION_READ_COMMITTED, false);
            RacingSession locking = new RacingSession(db, yaml, TRANSACTION_READ_COMMITTED, false);
            run(acquitted.connection, race.acquitted.split("; ", -1));
            acquitted.connection.unwrap(TxGateConnection.class).check();
            run(locking.connection, race.good);

            Future<String> held = locking.commitUpToTheLastStep();
            assertThat(acquitted.commit().get(5, TimeUnit.SECONDS))
                    .as("%s", race)
                    .isEqualTo("committed");
            locking.release();

            assertThat(held.get()).as("%s", race).isEqualTo("committed");
            assertThat(db.number("SELECT COUNT(*) FROM (" + race.query + ") t"))
                    .as("%s", race)
                    .isLessThanOrEqualTo(race.allowed);
        }
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void twoWithdrawalsAndTwoProbedRowsStillTakeTurns(TestDatabase db) throws Exception {
        create(db);
        for (String query : List.of(
                RACES.get(0).query,
                "SELECT a.id FROM entry a JOIN entry b ON a.account_id = b.account_id AND a.id < b.id AND a.amount = b.amount")) {
            reset(db);
            RacingSession first =
                    new RacingSession(db, "- {name: c, query: '" + query + "'}", TRANSACTION_READ_COMMITTED, false);
            RacingSession second =
                    new RacingSession(db, "- {name: c, query: '" + query + "'}", TRANSACTION_READ_COMMITTED, false);
            run(first.connection, ENTRY + "(10, 1, -6)");
            run(second.connection, ENTRY + "(20, 1, -6)");

            Future<String> one = first.commitUpToTheLastStep();
            Future<String> other = second.commitUpToTheLastStep();
            first.release();
            second.release();

            assertThat(List.of(one.get(), other.get())).containsExactly("committed", "23514");
        }
    }

    private static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE account (id INT PRIMARY KEY, balance INT NOT NULL)",
                "CREATE TABLE entry (id INT PRIMARY KEY, account_id INT NOT NULL, amount INT NOT NULL)",
                "CREATE INDEX entry_account ON entry (account_id)",
                "CREATE TABLE notes (n INT)");
    }

    private static void reset(TestDatabase db) throws SQLException {
        db.execute(
                "DELETE FROM entry",
                "DELETE FROM account",
                "INSERT INTO account VALUES (1, 10), (2, 0)",
                ENTRY + "(1, 1, 10)");
    }
}
