package dev.txgate.internal.session;

import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Relay;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** What a write that has to run its check costs, in round trips beyond those of the bare driver. */
class CommitRoundTripsTest {
    private static final String NOT_OVERDRAWN =
            "checks: [{name: c, query: SELECT account FROM entry GROUP BY account HAVING SUM(amount) < 0}]";
    private static final String FEW = "checks: [{name: c, query: SELECT COUNT(*) FROM entry, mustBeBetween: [1, 100]}]";

    private static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE entry (id {id}, account INT NOT NULL, amount INT NOT NULL)",
                "CREATE INDEX by_account ON entry (account)",
                "INSERT INTO entry (account, amount) VALUES (1, 1000)");
    }

    /** Returns the round trips of the second withdrawal, since the first may read the catalog. */
    private static int withdrawal(Relay relay, Connection connection, boolean autoCommit) throws SQLException {
        connection.setAutoCommit(autoCommit);
        for (int i = 0; i < 2; i++) {
            relay.takeRoundTrips();
            try (PreparedStatement insert =
                    connection.prepareStatement("INSERT INTO entry (account, amount) VALUES (?, -1)")) {
                insert.setInt(1, 1);
                insert.executeUpdate();
            }
            if (!autoCommit) {
                connection.commit();
            }
        }
        return relay.takeRoundTrips();
    }

    @OnEngines(POSTGRESQL)
    void anAutoCommitWriteTakesOneMore(TestDatabase db) throws Exception {
        create(db);
        try (Relay relay = new Relay(db)) {
            int bare = withdrawal(relay, db.open(relay.url()), true);
            for (String checks : new String[] {NOT_OVERDRAWN, FEW}) {
                Connection connection = db.open(db.guardedUrl(relay.url(), checks));
                assertThat(withdrawal(relay, connection, true)).isEqualTo(bare + 1);
                run(connection, "UPDATE entry SET amount = amount - 1 WHERE id = 1");
                assertThat(relay.takeRoundTrips()).isLessThanOrEqualTo(bare + 1);
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aCommitAtRepeatableReadTakesOneMore(TestDatabase db) throws Exception {
        create(db);
        try (Relay relay = new Relay(db)) {
            int bare = withdrawal(relay, db.open(relay.url()), false);
            for (String checks : new String[] {NOT_OVERDRAWN, FEW}) {
                assertThat(withdrawal(relay, db.open(db.guardedUrl(relay.url(), checks)), false))
                        .isEqualTo(bare + 1);
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aListenerGetsThePassingValuesAndOnMySqlPaysForThoseThatNeedNotBeZero(TestDatabase db) throws Exception {
        create(db);
        try (Relay relay = new Relay(db)) {
            int bare = withdrawal(relay, db.open(relay.url()), false);
            Connection zero = db.open(db.guardedUrl(relay.url(), NOT_OVERDRAWN));
            Verdicts verdicts = Verdicts.of(zero);
            assertThat(withdrawal(relay, zero, false)).isEqualTo(bare + 1);
            assertThat(verdicts.takeResults())
                    .extracting(result -> String.valueOf(result.value()))
                    .containsExactly("0", "0");

            Connection few = db.open(db.guardedUrl(relay.url(), FEW));
            verdicts = Verdicts.of(few);
            assertThat(withdrawal(relay, few, false)).isEqualTo(bare + (db.engine() == MYSQL ? 2 : 1));
            assertThat(verdicts.takeResults())
                    .extracting(result -> String.valueOf(result.value()))
                    .containsExactly("6", "7");
        }
    }
}
