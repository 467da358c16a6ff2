package dev.txgate.internal.acquittal;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txgate.api.CheckResult;
import dev.txgate.api.TxGateConnection;
import dev.txgate.internal.plan.Acquittal.ShortCut;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.concurrent.FutureTask;

/** What the short cuts spare, what they report, and what they must not be fooled by. */
class AcquittalTest {
    private static final String NEVER_OVERDRAWN =
            "- {name: c, query: SELECT account_id FROM entry GROUP BY account_id HAVING SUM(amount) < 0";
    private static final String BALANCED =
            "- {name: c, query: 'SELECT * FROM account a WHERE balance <> (SELECT COALESCE(SUM(amount), 0) FROM entry WHERE account_id = a.id)'";
    private static final String ENTRY = "INSERT INTO entry (account_id, amount) VALUES (1, 5.25)";
    private static final String BALANCE = "UPDATE account SET balance = balance + 5.25 WHERE id = 1";

    private final Spy spy = new Spy();
    private Connection connection;
    private Verdicts verdicts;

    private void guard(TestDatabase db, String check) throws SQLException {
        db.execute(
                "CREATE TABLE account (id INT PRIMARY KEY, balance DECIMAL(4, 2) NOT NULL)",
                "CREATE TABLE entry (id {id}, account_id INT NOT NULL, amount DECIMAL(4, 2) NOT NULL)",
                "INSERT INTO account VALUES (1, 0)");
        connection = db.guarded(check + "}", spy);
        verdicts = Verdicts.of(connection);
    }

    private CheckResult commit(String... statements) throws SQLException {
        run(connection, statements);
        spy.take();
        connection.commit();
        return verdicts.takeResults().get(0);
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void anAcquittedCheckSendsNothingAndIsReportedAsPassed(TestDatabase db) throws SQLException {
        guard(db, BALANCED);
        commit(ENTRY, BALANCE);

        CheckResult result = commit(BALANCE, ENTRY);

        assertThat(spy.take()).containsExactly("commit()");
        assertThat(result.status()).isEqualTo(CheckResult.Status.PASS);
        assertThat(result.value()).isEqualTo(BigDecimal.ZERO);
        assertThat(result.extent()).isEqualTo(new CheckResult.Extent(true, ShortCut.EQUAL_CHANGES.inWords()));
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aBalanceThatIsSetOutrightIsSetAgainstItsTrueOldValue(TestDatabase db) throws SQLException {
        guard(db, BALANCED);
        assertThat(commit(ENTRY, "UPDATE account SET balance = 5.25 WHERE id = 1")
                        .extent()
                        .reason())
                .isEqualTo(ShortCut.EQUAL_CHANGES.inWords());
        assertThat(TestDatabase.number(connection, "SELECT COUNT(*) FROM entry"))
                .isOne(); // takes a snapshot
        db.execute(ENTRY, BALANCE);

        violation(() -> commit(ENTRY, "UPDATE account SET balance = 10.50 WHERE id = 1"));
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void theLogFollowsASavepoint(TestDatabase db) throws SQLException {
        guard(db, BALANCED);
        run(connection, ENTRY);
        Savepoint beforeTheSecondEntry = connection.setSavepoint();
        run(connection, ENTRY);
        connection.rollback(beforeTheSecondEntry);
        assertThat(commit(BALANCE).extent().reason()).isEqualTo(ShortCut.EQUAL_CHANGES.inWords());

        violation(() -> commit(ENTRY, "SAVEPOINT a", BALANCE, "ROLLBACK TO SAVEPOINT a"));
    }

    @OnEngines(POSTGRESQL)
    void aNameThatTwoSavepointsHaveHadMayMeanTheFirst(TestDatabase db) throws SQLException {
        guard(db, BALANCED);
        violation(() -> commit("SAVEPOINT a", ENTRY, "SAVEPOINT a", "RELEASE a", "ROLLBACK TO a", BALANCE));
        violation(() -> commit("SAVEPOINT a", ENTRY, "SAVEPOINT b", "ROLLBACK TO a", BALANCE));
    }

    @OnEngines(POSTGRESQL)
    void aDepositThatWasTruncatedMakesUpForNothing(TestDatabase db) throws SQLException {
        guard(db, NEVER_OVERDRAWN);
        for (int round = 0; round < 2; round++) { // the second time, the statements are known
            violation(() -> commit(ENTRY, "TRUNCATE entry", "INSERT INTO entry (account_id, amount) VALUES (1, -1)"));
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aBalanceThatTheServerClampsIsNotTakenOnTrust(TestDatabase db) throws SQLException {
        guard(db, BALANCED);
        commit("INSERT INTO entry (account_id, amount) VALUES (1, 99)", "UPDATE account SET balance = 99 WHERE id = 1");

        violation(() -> commit(ENTRY, BALANCE.replace("UPDATE", "UPDATE IGNORE")));
        violation(() -> commit("SET sql_mode = ''", ENTRY, BALANCE));
    }

    @OnEngines({MARIADB, MYSQL})
    void aDepositThatADeadlockMayHaveUndoneMakesUpForNothing(TestDatabase db) throws Exception {
        guard(db, NEVER_OVERDRAWN);
        db.execute("INSERT INTO account VALUES (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0)");
        commit("INSERT INTO entry (account_id, amount) VALUES (2, 1)");
        Connection other = db.bare();
        other.setAutoCommit(false);
        run(other, "UPDATE account SET balance = 1 WHERE id > 1");
        run(connection, ENTRY, BALANCE);
        FutureTask<Boolean> heavier = new FutureTask<>(() -> {
            run(other, BALANCE, "ROLLBACK");
            return true;
        });
        new Thread(heavier).start();
        refusal("40001", () -> run(connection, "UPDATE account SET balance = 2 WHERE id = 2"));
        heavier.get();

        violation(() -> commit("INSERT INTO entry (account_id, amount) VALUES (1, -1)"));
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void anOldViolationGoesUnnoticedUnlessTheScopeIsKeys(TestDatabase db) throws SQLException {
        guard(db, NEVER_OVERDRAWN);
        db.execute("INSERT INTO entry (account_id, amount) VALUES (1, -50)");
        assertThat(commit(ENTRY).extent().reason()).isEqualTo(ShortCut.DIRECTION.inWords());

        connection = db.guarded(NEVER_OVERDRAWN + ", scope: keys}");
        assertThat(violation(() -> commit(ENTRY)).failures().get(0).extent().narrowed())
                .isTrue();
    }

    @OnEngines
    void aRefusalCountsAndListsAllViolationsOfItsKeys(TestDatabase db) throws SQLException {
        guard(
                db,
                "- {name: c, query: SELECT e.amount FROM entry e JOIN account a ON a.id = e.account_id WHERE e.amount > a.balance + 6");
        db.execute("INSERT INTO entry (account_id, amount) VALUES (1, 50)");
        assertThat(commit(ENTRY).extent().reason()).isEqualTo(ShortCut.CHANGED_ROWS.inWords());

        CheckResult failure = violation(() -> commit("INSERT INTO entry (account_id, amount) VALUES (1, 7)"))
                .failures()
                .get(0);

        assertThat(failure.failedRows()).isEqualTo(2);
        assertThat(failure.rows().size()).isEqualTo(2);
    }

    @OnEngines
    void aBudgetIsCountedOnlyWhenAChangedRowIsAViolation(TestDatabase db) throws SQLException {
        guard(db, "- {name: c, query: SELECT COUNT(*) FROM entry WHERE ABS(amount) > 9, mustBeLessThan: 2");
        String large = "INSERT INTO entry (account_id, amount) VALUES (1, 10)";
        assertThat(commit(large).value()).isEqualTo(BigDecimal.ONE);

        CheckResult spared = commit(ENTRY);

        assertThat(spared.extent().reason()).isEqualTo(ShortCut.BUDGET.inWords());
        assertThat(spared.value()).isNull();
        assertThat(violation(() -> commit(large)).failures().get(0).failedRows())
                .isEqualTo(2);
    }

    @OnEngines(POSTGRESQL)
    void aRowThatIsKnownToBeCountedIsNotProbedFirst(TestDatabase db) throws SQLException {
        guard(db, "- {name: c, query: SELECT COUNT(*) FROM entry, mustBeLessThan: 9");
        commit(ENTRY);

        assertThat(commit(ENTRY).value()).isEqualTo(BigDecimal.valueOf(2));
        assertThat(spy.take()).filteredOn(sql -> sql.contains("COUNT(*)")).hasSize(1);
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aCheckThatCannotRunIsNeverAcquitted(TestDatabase db) throws SQLException {
        guard(db, "- {name: c, query: SELECT * FROM entry WHERE amount < 0 AND no_such_column = 1");
        for (int round = 0; round < 2; round++) {
            assertThatThrownBy(() -> commit(ENTRY)).hasMessageContaining("could not");
        }
        assertThat(db.number("SELECT COUNT(*) FROM entry")).isZero();
    }

    @OnEngines({H2, POSTGRESQL})
    void aCheckOnDemandLeavesTheLogForTheCommit(TestDatabase db) throws SQLException {
        guard(db, BALANCED);
        run(connection, ENTRY, BALANCE);
        List<CheckResult> early =
                connection.unwrap(TxGateConnection.class).check().results();
        assertThat(early).extracting(CheckResult::status).containsExactly(CheckResult.Status.PASS);

        violation(() -> commit(ENTRY));
    }
}
