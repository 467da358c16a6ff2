package dev.txgate.internal.lock;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.TestDatabase.number;
import static dev.txgate.testing.TestDatabase.run;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.SQLException;
import java.util.concurrent.Future;

/** Under {@code mustNotGrow}, one transaction's improvement never pays for another's worsening. */
class GrowthRacesTest {
    private static final String OVERDRAFT = """
            - name: no_overdraft
              query: SELECT account_id, -SUM(amount) AS owed FROM entry GROUP BY account_id HAVING SUM(amount) < 0
              existing: tolerate
              mustNotGrow: owed
            """;
    private static final String EACH_ROW =
            "- {name: c, query: 'SELECT id, -amount AS owed FROM entry WHERE amount < 0', existing: tolerate, mustNotGrow: owed}";
    private static final String BALANCE = "SELECT SUM(amount) FROM entry";
    private static final String DEPOSIT = "INSERT INTO entry VALUES (2, 1, 60)";

    private static int[] levels(TestDatabase db) {
        return new int[] {
            TRANSACTION_READ_COMMITTED,
            db.engine() == POSTGRESQL ? TRANSACTION_SERIALIZABLE : TRANSACTION_REPEATABLE_READ
        };
    }

    private static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE notes (id INT PRIMARY KEY)",
                "CREATE TABLE entry (id INT PRIMARY KEY, account_id INT NOT NULL, amount INT NOT NULL)",
                "CREATE INDEX entry_account ON entry (account_id)");
    }

    private static void reset(TestDatabase db) throws SQLException {
        db.execute("DELETE FROM entry", "INSERT INTO entry VALUES (1, 1, -100)");
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aWithdrawalThatMeetsADepositAtItsCommitIsNotPaidForByIt(TestDatabase db) throws Exception {
        create(db);
        for (int level : levels(db)) {
            reset(db);
            RacingSession deposit = RacingSession.onDataSource(db, OVERDRAFT, level);
            RacingSession withdrawal = RacingSession.onDataSource(db, OVERDRAFT, level);
            run(deposit.connection, DEPOSIT);
            boolean gapsAreLocked = db.engine().isMySqlFamily() && level == TRANSACTION_REPEATABLE_READ;
            String withdraw = "INSERT INTO entry VALUES (3, 1, -50)";
            if (!gapsAreLocked) {
                run(withdrawal.connection, withdraw);
            }
            Future<String> first = deposit.commitUpToTheLastStep();
            Future<String> second = gapsAreLocked ? withdrawal.writeAndCommit(withdraw) : withdrawal.commit();
            deposit.release();

            assertThat(first.get()).isEqualTo("committed");
            assertThat(second.get())
                    .isEqualTo(level == TRANSACTION_READ_COMMITTED || gapsAreLocked ? "23514" : "40001");
            assertThat(db.number(BALANCE)).isEqualTo(-40);
        }
    }

    /** The size is read twice, so even a commit that can only improve it must not fall between the two reads. */
    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void anImprovementWaitsForACommitThatIsComparingSizes(TestDatabase db) throws Exception {
        create(db);
        String tooMany = OVERDRAFT.replace("-SUM(amount)", "COUNT(*)").replace("SUM(amount) < 0", "COUNT(*) > 0");
        for (String yaml : new String[] {OVERDRAFT, tooMany}) {
            reset(db);
            db.execute("INSERT INTO entry VALUES (7, 1, -1), (8, 1, -1), (9, 1, -1)");
            RacingSession comparing = RacingSession.onDataSource(db, yaml, TRANSACTION_READ_COMMITTED);
            RacingSession improving = RacingSession.onDataSource(db, yaml, TRANSACTION_READ_COMMITTED);
            run(improving.connection, "DELETE FROM entry WHERE id = 7");
            improving.connection.commit(); // short cuts start once the database has run the query
            run(comparing.connection, "DELETE FROM entry WHERE id = 8");
            run(improving.connection, "DELETE FROM entry WHERE id = 9");
            Future<String> first = comparing.commitUpToTheLastStep();
            Future<String> second = improving.commit();

            assertThat(db.number(BALANCE)).isEqualTo(-102);
            comparing.release();
            assertThat(first.get()).isEqualTo("committed");
            assertThat(second.get()).isEqualTo("committed");
        }
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aTransactionIsMeasuredAgainstTheLatestCommitAndNotItsSnapshot(TestDatabase db) throws Exception {
        create(db);
        for (int level : levels(db)) {
            for (int amount : new int[] {-50, 10}) {
                reset(db);
                RacingSession slow = RacingSession.onDataSource(db, OVERDRAFT, level);
                assertThat(number(slow.connection, BALANCE)).isEqualTo(-100);
                RacingSession quick = RacingSession.onDataSource(db, OVERDRAFT, level);
                run(quick.connection, DEPOSIT);
                quick.connection.commit();

                String outcome = slow.writeAndCommit("INSERT INTO entry VALUES (3, 1, " + amount + ")")
                        .get();
                boolean seesLatest =
                        level == TRANSACTION_READ_COMMITTED || db.engine().isMySqlFamily();
                assertThat(outcome)
                        .as("%d at level %d", amount, level)
                        .isEqualTo(!seesLatest ? "40001" : amount < 0 ? "23514" : "committed");
                slow.connection.rollback();
                assertThat(db.number(BALANCE)).isEqualTo(outcome.equals("committed") ? -30 : -40);
            }
        }
    }

    /** An update that changes nothing leaves InnoDB's snapshot showing the old row. */
    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aRowThatAnotherCommitImprovedMayBeSetToItsNewSizeAndNotBackToItsOld(TestDatabase db) throws Exception {
        create(db);
        int level = db.engine().isMySqlFamily() ? TRANSACTION_REPEATABLE_READ : TRANSACTION_READ_COMMITTED;
        for (int amount : new int[] {-40, -90}) {
            reset(db);
            RacingSession slow = RacingSession.onDataSource(db, EACH_ROW, level);
            db.execute("UPDATE entry SET amount = -40");

            assertThat(slow.writeAndCommit("UPDATE entry SET amount = " + amount + " WHERE id = 1")
                            .get())
                    .isEqualTo(amount == -40 ? "committed" : "23514");
            assertThat(db.number(BALANCE)).isEqualTo(-40);
        }
    }
}
