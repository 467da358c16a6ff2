package dev.txgate.internal.commit;

import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.txgate.TxGate;
import dev.txgate.testing.Logs;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.postgresql.util.PSQLException;

/** Constraints and triggers that wait for the commit, and wrappers that act on it, behave as without txgate. */
class DeferredConstraintsTest {
    private static final String CHECK =
            "checks: [{name: c, query: SELECT parent FROM child GROUP BY parent HAVING COUNT(*) > 9}]";
    private static final List<String> OPTIONS =
            List.of("autosave=never", "autosave=always", "prepareThreshold=-1", "preferQueryMode=simple");

    private static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "INSERT INTO parent VALUES (1)",
                "CREATE TABLE child (id SERIAL PRIMARY KEY, parent INT REFERENCES parent DEFERRABLE INITIALLY DEFERRED)");
    }

    private static void createTrigger(TestDatabase db, String body) throws SQLException {
        db.execute(
                "CREATE FUNCTION late() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " + body + "; RETURN NULL; END $$",
                "CREATE CONSTRAINT TRIGGER late AFTER INSERT ON child INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION late()");
    }

    @OnEngines(POSTGRESQL)
    void aCommitThatWaitsForAForeignKeyHoldsNoLockMeanwhile(TestDatabase db) throws Exception {
        create(db);
        for (String option : OPTIONS) {
            Connection holder = db.guarded(CHECK);
            run(holder, "SELECT * FROM parent FOR UPDATE", "INSERT INTO child (parent) VALUES (1)");
            Connection other = db.open(db.guardedUrl(db.url(option), CHECK));
            FutureTask<Boolean> waiting =
                    new FutureTask<>(() -> other.createStatement().execute("INSERT INTO child (parent) VALUES (1)"));
            new Thread(waiting).start();
            while (!waiting.isDone()
                    && db.number(
                                    "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                            == 0) {
                Thread.sleep(5);
            }

            holder.commit();
            waiting.get();
        }
        assertThat(db.number("SELECT COUNT(*) FROM child")).isEqualTo(2L * OPTIONS.size());
    }

    @OnEngines(POSTGRESQL)
    void aDeferredTriggerKeepsItsWarningsAndHasNoTimeout(TestDatabase db) throws SQLException {
        create(db);
        createTrigger(db, "RAISE WARNING 'late'; PERFORM pg_sleep(0.25)");
        for (String option : OPTIONS) {
            for (String trust : List.of("", "trust: {triggers: late}\n")) {
                db.execute("DELETE FROM child");
                Connection connection = db.open(db.guardedUrl(db.url(option), trust + CHECK));
                Statement statement = connection.createStatement();
                statement.execute("INSERT INTO child (parent) VALUES (1)");
                assertThat((Throwable) statement.getWarnings()).as(option).hasMessage("late");

                connection.setAutoCommit(false);
                run(connection, "INSERT INTO child (parent) VALUES (1)", "SET LOCAL statement_timeout = 200");
                connection.commit();
                assertThat((Throwable) connection.getWarnings()).as(option).hasMessage("late");
                assertThat((Throwable) connection.getWarnings().getNextWarning())
                        .isNull();
                assertThat(db.number("SELECT COUNT(*) FROM child")).isEqualTo(2);
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void aDeferredConstraintFailsWithTheDriversOwnError(TestDatabase db) throws SQLException {
        create(db);
        for (String option : OPTIONS) {
            Connection connection = db.open(db.guardedUrl(db.url(option), CHECK));
            PreparedStatement insert = connection.prepareStatement("INSERT INTO child (parent) VALUES (2)");
            Statement texts = connection.createStatement();
            for (int i = 0; i < 2; i++) {
                insert.addBatch();
                texts.addBatch("INSERT INTO child (parent) VALUES (2)");
            }
            for (Statement batch : List.of(insert, texts)) {
                assertThat(((BatchUpdateException) refusal("23503", batch::executeBatch)).getUpdateCounts())
                        .containsExactly(Statement.EXECUTE_FAILED, Statement.EXECUTE_FAILED);
            }

            connection.setAutoCommit(false);
            insert.execute();
            assertThat((Throwable) refusal("23503", connection::commit)).isInstanceOf(PSQLException.class);
        }
        assertThat(db.number("SELECT COUNT(*) FROM child")).isZero();
    }

    @OnEngines(POSTGRESQL)
    void aTriggerThatDefersAgainCannotWriteAfterTheChecks(TestDatabase db) throws SQLException {
        create(db);
        createTrigger(
                db, "SET CONSTRAINTS ALL DEFERRED; IF NEW.id < 12 THEN INSERT INTO child (parent) VALUES (1); END IF");

        violation(() -> run(db.open(db.guardedUrl(CHECK)), "INSERT INTO child (parent) VALUES (1)"));
    }

    @OnEngines(POSTGRESQL)
    void theDriversQueryTimeoutDoesNotApplyToTheCommit(TestDatabase db) throws SQLException {
        create(db);
        createTrigger(db, "PERFORM pg_sleep(1.2)");
        for (String trust : List.of("", "trust: {triggers: late}\n")) {
            Connection connection = db.open(db.guardedUrl(db.url("queryTimeout=1"), trust + CHECK));
            connection.setAutoCommit(false);
            run(connection, "INSERT INTO child (parent) VALUES (1)");
            connection.commit();
        }
        assertThat(db.number("SELECT COUNT(*) FROM child")).isEqualTo(2);
    }

    @OnEngines
    void aWrapperBelowSeesTheCommitBeforeAnythingIsStored(TestDatabase db) throws SQLException {
        Shop.create(db);
        Spy spy = new Spy();
        Connection connection = db.guarded(Shop.POSITIVE, spy);
        spy.before(sql -> {
            if (sql.equals("commit()")) {
                throw new SQLException("the wrapper objects", "XX999");
            }
        });
        run(connection, "INSERT INTO orders (total) VALUES (1)");

        refusal("XX999", connection::commit);
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
    }

    @OnEngines(POSTGRESQL)
    void aPoolBelowHasNothingToRollBack(TestDatabase db) throws Exception {
        Shop.create(db);
        try (Logs logs = new Logs("com.zaxxer.hikari");
                HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(db.url());
            pool.setMaximumPoolSize(1);
            pool.setAutoCommit(false);
            try (Connection connection = TxGate.builder()
                    .config(db.file(Shop.POSITIVE).toString())
                    .build()
                    .wrap(pool)
                    .getConnection()) {
                run(connection, "INSERT INTO orders (total) VALUES (1)");
                connection.commit();
            }
            assertThat(logs.lines()).isNotEmpty().noneMatch(line -> line.contains("rollback"));
        }
    }

    /** This is listed among the exceptions in docs/guarantees.md. */
    @OnEngines(POSTGRESQL)
    void whatADeferredTriggerWritesIsNoLongerDeferred(TestDatabase db) throws SQLException {
        create(db);
        db.execute("CREATE TABLE note (parent INT REFERENCES parent DEFERRABLE INITIALLY DEFERRED)");
        createTrigger(db, "INSERT INTO note VALUES (NEW.id + 10); INSERT INTO parent VALUES (NEW.id + 10)");

        db.execute("INSERT INTO child (parent) VALUES (1)");
        refusal("23503", () -> run(db.open(db.guardedUrl(CHECK)), "INSERT INTO child (parent) VALUES (1)"));
    }
}
