package dev.txgate.internal.lock;

import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.TestDatabase.number;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** At REPEATABLE READ on MySQL and MariaDB, the one statement of a commit's checks reads the latest rows and locks them. */
class LockingReadTest {
    private static final String WORKING = "FROM doctor WHERE working = 1";

    /** Each says that somebody is on call. */
    private static final List<String> RULES = List.of(
            "query: 'SELECT COUNT(*) " + WORKING + "', mustBeGreaterThan: 0",
            "query: 'SELECT COUNT(*) FROM on_call', mustBeGreaterThan: 0",
            "query: 'SELECT ward FROM doctor GROUP BY ward HAVING MAX(working) = 0'",
            "query: 'SELECT id FROM ward w WHERE NOT EXISTS (SELECT 1 " + WORKING + " AND ward = w.id)'",
            "query: 'SELECT id FROM ward w WHERE (SELECT COUNT(*) " + WORKING + " AND ward = w.id) = 0'",
            "query: 'SELECT id FROM ward WHERE id NOT IN (SELECT ward " + WORKING + " UNION SELECT 0)'",
            "query: 'SELECT * FROM (SELECT SUM(working) n FROM doctor) d WHERE n = 0'",
            "query: 'WITH d AS (SELECT SUM(working) n FROM doctor) SELECT * FROM d WHERE n = 0'",
            "query: 'SELECT id FROM ward w WHERE NOT EXISTS (SELECT 1 FROM on_call c WHERE c.ward = w.id)'",
            "query: 'SELECT * FROM staffing WHERE n = 0'");

    private static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE ward (id INT PRIMARY KEY, name CHAR(1))",
                "CREATE TABLE doctor (id INT PRIMARY KEY, ward INT NOT NULL, working INT NOT NULL, KEY (ward))",
                "CREATE VIEW on_call AS SELECT id, ward " + WORKING,
                "CREATE VIEW staffing AS SELECT ward, SUM(working) n FROM doctor GROUP BY ward",
                "INSERT INTO ward VALUES (1, 'a')",
                "INSERT INTO doctor VALUES (1, 1, 1), (2, 1, 1), (3, 1, 0)");
    }

    private static String ending(ThrowingCallable commit) {
        return catchThrowable(commit) instanceof SQLException e ? e.getSQLState() : "committed";
    }

    @OnEngines({MARIADB, MYSQL})
    void itSeesWhatWasCommittedAfterTheSnapshot(TestDatabase db) throws SQLException {
        create(db);
        for (String rule : RULES) {
            db.execute("UPDATE doctor SET working = 1 WHERE id < 3");
            try (Connection connection = db.guarded("checks: [{name: c, " + rule + "}]")) {
                number(connection, "SELECT COUNT(*) FROM doctor");
                db.execute("UPDATE doctor SET working = 0 WHERE id = 2");
                run(connection, "UPDATE doctor SET working = 0 WHERE id = 1");
                assertThat(ending(connection::commit)).as(rule).isEqualTo("23514");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void itHoldsTheLocksOfAPlainAssignmentUntilTheCommit(TestDatabase db) throws SQLException {
        create(db);
        Connection plain = db.bare();
        plain.setAutoCommit(false);
        Connection rival = db.bare();
        rival.setAutoCommit(false);
        for (String rule : RULES) {
            db.execute("UPDATE doctor SET working = 1 WHERE id < 3");
            String query = rule.substring(rule.indexOf('\'') + 1, rule.lastIndexOf('\''));
            run(
                    plain,
                    "UPDATE doctor SET working = 0 WHERE id = 1",
                    "SET @v = (" + (rule.endsWith("'") ? "SELECT COUNT(*) FROM (" + query + ") q" : query) + ")");
            List<Boolean> expected = lockedRows(rival);
            plain.rollback();
            assertThat(expected.get(0)).as(rule).isTrue();

            Spy spy = new Spy();
            List<Boolean> locked = new ArrayList<>();
            try (Connection connection = db.guarded("checks: [{name: c, scope: all, " + rule + "}]", spy)) {
                run(connection, "UPDATE doctor SET working = 0 WHERE id = 1");
                spy.before(sql -> locked.addAll(sql.equals("commit()") ? lockedRows(rival) : List.of()));
                spy.take();
                connection.commit();
            }
            assertThat(spy.take()).as(rule).hasSize(2);
            assertThat(locked).as(rule).isEqualTo(expected);
        }
    }

    private static List<Boolean> lockedRows(Connection rival) throws SQLException {
        List<Boolean> locked = new ArrayList<>();
        for (String row : List.of("doctor WHERE id = 2", "doctor WHERE id = 3", "ward WHERE id = 1")) {
            locked.add(number(rival, "SELECT COUNT(*) FROM " + row + " FOR UPDATE SKIP LOCKED") == 0);
            rival.rollback();
        }
        return locked;
    }

    @OnEngines({MARIADB, MYSQL})
    void itKeepsANewRowOutOfTheGapsThatItRead(TestDatabase db) throws Exception {
        db.execute(
                "CREATE TABLE booking (id INT PRIMARY KEY, room INT, KEY (room))",
                "CREATE VIEW occupancy AS SELECT room, COUNT(*) n FROM booking GROUP BY room");
        Connection rival = db.bare();
        run(rival, "SET innodb_lock_wait_timeout = " + (db.engine() == MARIADB ? 0 : 1));
        for (String query : List.of(
                "SELECT room FROM booking GROUP BY room HAVING COUNT(*) > 1",
                "WITH o AS (SELECT * FROM occupancy) SELECT * FROM o WHERE n > 1")) {
            db.execute("DELETE FROM booking");
            Spy spy = new Spy();
            Connection connection = db.guarded("checks: [{name: c, query: '" + query + "'}]", spy);
            run(connection, "INSERT INTO booking VALUES (1, 7)");
            spy.before(sql -> {
                if (sql.equals("commit()")) {
                    assertThat(catchThrowable(() -> run(rival, "INSERT INTO booking VALUES (2, 7)")))
                            .hasMessageContaining("Lock wait timeout");
                }
            });
            connection.commit();
            assertThat(db.number("SELECT SUM(id) FROM booking")).isOne();
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aCheckOnSingleRowsBesideItLocksNothing(TestDatabase db) throws SQLException {
        create(db);
        Connection rival = db.bare();
        rival.setAutoCommit(false);
        db.execute("INSERT INTO ward VALUES (2, 'b')");
        run(rival, "UPDATE ward SET name = 'c' WHERE id = 2");
        Connection connection = db.guarded("timeout: 2s\nchecks: [{name: c, " + RULES.get(2)
                + "}, {name: named, scope: all, query: 'SELECT id FROM ward WHERE name IS NULL'}]");
        run(connection, "UPDATE doctor SET working = 0 WHERE id = 1", "UPDATE ward SET name = 'z' WHERE id = 1");
        assertThat(ending(connection::commit)).isEqualTo("committed");
    }
}
