package dev.txgate.internal.capture;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;

/** Another transaction changes the rows while txgate is learning their keys. */
class KeyRacesTest {
    private static final String CHECK =
            "checks: [{name: paid, query: SELECT ord FROM line GROUP BY ord HAVING SUM(amount) < 0}]";

    /** Order 2 stays sound only while it keeps line 3. */
    private static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE line (id INT PRIMARY KEY, ord INT, code INT UNIQUE, amount INT)",
                "CREATE INDEX line_ord ON line (ord)",
                "CREATE TABLE feed (id INT PRIMARY KEY, ord INT, amount INT)",
                "INSERT INTO line VALUES (1, 1, 1, 10), (2, 2, 2, -5), (3, 2, 3, 10), (4, 4, 4, 1)",
                "INSERT INTO feed VALUES (1, 1, 1)");
    }

    /** Runs a write with another session's commit just before it, which is after any read that txgate makes first. */
    private static void refusedDespite(TestDatabase db, String write, String... between) throws SQLException {
        Spy spy = new Spy();
        Connection real = db.bare();
        real.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        try (Connection guarded = db.guarded("rewrite: false\n" + CHECK, spy.on(real))) {
            spy.before(sql -> {
                if (sql.equals(write)) {
                    db.execute(between);
                }
            });
            run(guarded, write);
            Shop.violation(guarded::commit);
        }
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aSubqueryPicksAnotherRowThanWasRead(TestDatabase db) throws SQLException {
        create(db);
        refusedDespite(
                db, "DELETE FROM line WHERE id = (SELECT MAX(id) FROM feed)", "INSERT INTO feed VALUES (3, 0, 0)");
        db.execute("DELETE FROM feed WHERE id = 3");
        if (db.engine() == POSTGRESQL) {
            refusedDespite(
                    db,
                    "WITH d AS (DELETE FROM line WHERE id = (SELECT MAX(id) FROM feed)) SELECT 1",
                    "INSERT INTO feed VALUES (3, 0, 0)");
            db.execute("DELETE FROM feed WHERE id = 3");
        }
        refusedDespite(
                db,
                "UPDATE line SET ord = 9 WHERE id = (SELECT MAX(id) FROM feed)",
                "INSERT INTO feed VALUES (3, 0, 0)");
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void anUpsertMeetsARowThatWasNotThere(TestDatabase db) throws SQLException {
        create(db);
        String upsert = switch (db.engine()) {
            case POSTGRESQL -> "INSERT INTO line VALUES (7, 9, 7, 1) ON CONFLICT (code) DO UPDATE SET ord = 9";
            case H2 -> "MERGE INTO line (id, ord, code, amount) KEY (code) VALUES (3, 9, 7, 1)";
            default -> "INSERT INTO line VALUES (7, 9, 7, 1) ON DUPLICATE KEY UPDATE ord = 9";
        };
        refusedDespite(db, upsert, "UPDATE line SET code = 7 WHERE id = 3");
        if (db.engine().isMySqlFamily()) {
            refusedDespite(db, "REPLACE INTO line VALUES (8, 9, 8, 1)", "UPDATE line SET code = 8 WHERE id = 3");
        }
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void theQueryOfAnInsertGainsARow(TestDatabase db) throws SQLException {
        create(db);
        refusedDespite(
                db,
                "INSERT INTO line SELECT id + 10, ord, id + 10, amount FROM feed",
                "INSERT INTO feed VALUES (2, 4, -9)");
    }

    @OnEngines(POSTGRESQL)
    void anUpdateThatWaitsReturnsTheKeyThatTheOtherWriterGave(TestDatabase db) throws Exception {
        create(db);
        for (String write : List.of(
                "UPDATE line SET ord = 9 WHERE id = 1",
                "INSERT INTO line VALUES (1, 9, 1, 1) ON CONFLICT (id) DO UPDATE SET ord = 9")) {
            db.execute("DELETE FROM line WHERE id = 5", "UPDATE line SET ord = 1 WHERE id = 1");
            Connection other = db.bare();
            other.setAutoCommit(false);
            run(other, "UPDATE line SET ord = 5 WHERE id = 1", "INSERT INTO line VALUES (5, 5, 5, -5)");
            Connection guarded = db.guarded(CHECK);
            FutureTask<Void> waiting = new FutureTask<>(() -> {
                run(guarded, write);
                return null;
            });
            new Thread(waiting).start();
            while (db.number(
                            "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                    == 0) {
                Thread.onSpinWait();
            }
            other.commit();
            waiting.get();

            assertThat(Shop.violation(guarded::commit)
                            .failures()
                            .get(0)
                            .extent()
                            .narrowed())
                    .isTrue();
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void twoUpsertsOfNewNeighboursDoNotDeadlock(TestDatabase db) throws SQLException {
        create(db);
        String upsert = "INSERT INTO line VALUES (%d, 1, %<d, 1) ON DUPLICATE KEY UPDATE ord = VALUES(ord)";
        Spy spy = new Spy();
        Connection guarded = db.guarded(CHECK, spy);
        db.execute("SET innodb_lock_wait_timeout = 1");
        spy.before(sql -> {
            if (sql.startsWith("INSERT")) {
                db.execute(upsert.formatted(21));
            }
        });

        run(guarded, upsert.formatted(20));
        guarded.commit();
        assertThat(db.number("SELECT COUNT(*) FROM line WHERE id >= 20")).isEqualTo(2);
    }

    @OnEngines(POSTGRESQL)
    void aCommitOfThousandsOfKeysLetsOthersCommit(TestDatabase db) throws SQLException {
        create(db);
        Spy spy = new Spy();
        Connection large = db.guarded(CHECK, spy);
        Connection small = db.guarded("timeout: 2s\n" + CHECK);
        spy.before(sql -> {
            if (sql.equals("commit()")) {
                run(small, "UPDATE line SET amount = 2 WHERE id = 4");
                small.commit();
            }
        });

        run(large, "INSERT INTO line SELECT n, n, n, 1 FROM generate_series(100, 2099) n");
        large.commit();
        assertThat(db.number("SELECT SUM(amount) FROM line WHERE id >= 4")).isEqualTo(2002);
    }
}
