package dev.txgate.internal.lock;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.TestDatabase.run;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.util.List;
import java.util.concurrent.Future;

/** A rule about change that reads a stored table locks its keys, and no others. */
class ChangeRuleRacesTest {
    private static final String OPEN_PERIODS =
            "- {name: open, table: entry, query: 'SELECT n.id FROM new_rows n JOIN period p ON p.id = n.period_id WHERE p.closed = 1'}";

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void anEntryWaitsForTheClosingOfItsPeriodAndIsThenRefused(TestDatabase db) throws Exception {
        db.execute(
                "CREATE TABLE notes (id INT PRIMARY KEY)",
                "CREATE TABLE period (id INT PRIMARY KEY, closed INT)",
                "CREATE TABLE entry (id INT PRIMARY KEY, period_id INT)",
                "INSERT INTO period VALUES (1, 0), (2, 0)");
        RacingSession closing = new RacingSession(db, OPEN_PERIODS, TRANSACTION_READ_COMMITTED, false);
        RacingSession late = new RacingSession(db, OPEN_PERIODS, TRANSACTION_READ_COMMITTED, false);
        RacingSession unrelated = new RacingSession(db, OPEN_PERIODS, TRANSACTION_READ_COMMITTED, false);
        run(closing.connection, "UPDATE period SET closed = 1 WHERE id = 1");

        Future<String> closed = closing.commitUpToTheLastStep();
        assertThat(unrelated.writeAndCommit("INSERT INTO entry VALUES (2, 2)").get())
                .isEqualTo("committed");
        Future<String> booked = late.writeAndCommit("INSERT INTO entry VALUES (1, 1)");
        closing.release();

        assertThat(List.of(closed.get(), booked.get())).containsExactly("committed", "23514");
    }
}
