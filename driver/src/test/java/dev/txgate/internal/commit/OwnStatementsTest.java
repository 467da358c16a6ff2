package dev.txgate.internal.commit;

import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.postgresql.core.BaseConnection;

/** A query of txgate's own that fails costs the application neither its work nor the true error. */
class OwnStatementsTest {
    private static final String POSITIVE = "  - {name: positive, query: SELECT COUNT(*) FROM sale WHERE total <= 0}\n";
    private static final String UNIQUE =
            "  - {name: once, query: SELECT total FROM sale GROUP BY total HAVING COUNT(*) > 1}\n";
    private static final List<String> OPTIONS = List.of(
            "autosave=never",
            "autosave=always",
            "autosave=conservative",
            "autosave=always&cleanupSavepoints=true",
            "prepareThreshold=-1",
            "preferQueryMode=simple");

    private interface Trial {
        void on(Connection connection) throws Exception;
    }

    /** Runs it on an empty table with each option, given in the URL and as properties. */
    private static void withEachOption(TestDatabase db, String yaml, Trial trial) throws Exception {
        for (String option : OPTIONS) {
            Properties properties = new Properties();
            properties.load(new StringReader(option.replace('&', '\n')));
            for (boolean inUrl : new boolean[] {true, false}) {
                db.execute(
                        "DROP TABLE IF EXISTS sale",
                        "CREATE TABLE sale (id SERIAL PRIMARY KEY, total INT, note VARCHAR(5))");
                try (Connection connection = inUrl
                        ? db.open(db.guardedUrl(db.url(option), yaml))
                        : DriverManager.getConnection(db.guardedUrl(yaml), properties)) {
                    trial.on(connection);
                } catch (AssertionError | SQLException e) {
                    throw new AssertionError("with " + option + (inUrl ? " in the URL" : " as properties"), e);
                }
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void aCheckThatCannotRefuseAndErrsLosesNoCommit(TestDatabase db) throws Exception {
        for (String query : List.of("100 / (total - 7) > 0", "nope = 1", "pg_sleep(5) IS NULL")) {
            String check = "timeout: 50ms\nchecks:\n  - {name: c, query: SELECT COUNT(*) FROM sale WHERE " + query;
            for (String yaml : List.of("mode: observe\n" + check + "}", check + ", severity: warning}")) {
                withEachOption(db, yaml, connection -> {
                    Verdicts verdicts = Verdicts.of(connection);
                    run(connection, "INSERT INTO sale (total) VALUES (7)");
                    connection.setAutoCommit(false);
                    run(connection, "INSERT INTO sale (total) VALUES (7)");
                    connection.commit();
                    assertThat(db.number("SELECT COUNT(*) FROM sale")).isEqualTo(2);
                    assertThat(verdicts.takeResults())
                            .extracting(CheckResult::status)
                            .containsExactly(Status.ERROR, Status.ERROR);
                });
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void aWatchedTableCanBeDropped(TestDatabase db) throws Exception {
        withEachOption(db, "checks:\n" + POSITIVE, connection -> {
            run(connection, "DROP TABLE sale");
            assertThat(db.number("SELECT COUNT(*) FROM pg_tables WHERE tablename = 'sale'"))
                    .isZero();
        });
    }

    @OnEngines(POSTGRESQL)
    void anErrorThatQuotesAMaskedValueIsLeftOut(TestDatabase db) throws Exception {
        withEachOption(
                db,
                "mask: [note]\nchecks:\n  - {name: c, query: SELECT COUNT(*) FROM sale WHERE CAST(note AS int) < 0}",
                connection -> refusal("TG001", () -> run(connection, "INSERT INTO sale (note) VALUES ('hush')"))
                        .forEach(part -> assertThat(part).hasMessageNotContaining("hush")));
    }

    @OnEngines(POSTGRESQL)
    void aBadWriteIsAViolation(TestDatabase db) throws Exception {
        withEachOption(
                db,
                "checks:\n" + POSITIVE + UNIQUE,
                connection -> assertThat(violation(() -> run(connection, "INSERT INTO sale (total) VALUES (-1)"))
                                .failures()
                                .get(0)
                                .rows()
                                .size())
                        .isOne());
    }

    @OnEngines(POSTGRESQL)
    void aLockThatAnotherSessionHoldsIsALostRace(TestDatabase db) throws Exception {
        String yaml = "timeout: 100ms\nchecks:\n" + UNIQUE;
        withEachOption(db, yaml, connection -> {
            Spy spy = new Spy();
            Connection holder = db.guarded(yaml.replace("100ms", "30s"), spy);
            run(holder, "INSERT INTO sale (total) VALUES (1)");
            spy.before(sql -> {
                if (sql.equals("commit()")) {
                    refusal("40001", () -> run(connection, "INSERT INTO sale (total) VALUES (1)"));
                    run(connection, "SET statement_timeout = 50");
                    refusal("40001", () -> run(connection, "INSERT INTO sale (total) VALUES (1)"));
                }
            });
            holder.commit();
            assertThat(spy.take()).endsWith("commit()");
        });
    }

    @OnEngines(POSTGRESQL)
    void aTransactionThatTheApplicationAbortedStoresNothing(TestDatabase db) throws Exception {
        withEachOption(db, "checks:\n" + POSITIVE, connection -> {
            connection.setAutoCommit(false);
            run(connection, "INSERT INTO sale (total) VALUES (-1)", "INSERT INTO sale (total) VALUES (1)");
            refusal("3B001", () -> run(connection, "RELEASE SAVEPOINT missing"));
            connection.prepareStatement("INSERT INTO sale (total) VALUES (?)").close();
            connection.commit();
            assertThat(db.number("SELECT COUNT(*) FROM sale")).isZero();
        });
    }

    @OnEngines(POSTGRESQL)
    void preparedStatementsThatAreDroppedBehindTheDriversBackAreMadeAgain(TestDatabase db) throws Exception {
        withEachOption(db, "checks:\n" + POSITIVE + UNIQUE, connection -> {
            connection.unwrap(BaseConnection.class).setFlushCacheOnDeallocate(false);
            for (int total = 1; total <= 14; total++) {
                run(connection, "BEGIN", "INSERT INTO sale (id, total) VALUES (%1$d, %1$d)".formatted(total), "COMMIT");
                if (total % 7 == 0) {
                    run(connection, "DEALLOCATE ALL");
                }
            }
            assertThat(db.number("SELECT COUNT(*) FROM sale")).isEqualTo(14);
        });
    }

    @OnEngines({MARIADB, MYSQL})
    void anErrorThatAChecksFunctionSignalsIsNoLostConnection(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE sale (id INT PRIMARY KEY, total INT)",
                "CREATE FUNCTION f(n INT) RETURNS INT DETERMINISTIC BEGIN SIGNAL SQLSTATE '45000'; RETURN n; END");
        run(
                db.open(db.guardedUrl("- {name: c, severity: warning, query: SELECT * FROM sale WHERE f(total) = 1}")),
                "INSERT INTO sale VALUES (1, 1)");
        assertThat(db.number("SELECT COUNT(*) FROM sale")).isOne();
    }
}
