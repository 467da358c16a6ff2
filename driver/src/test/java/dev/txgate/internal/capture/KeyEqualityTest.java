package dev.txgate.internal.capture;

import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.txgate.api.CheckViolationException;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A key is what the database compares and stores, or else the check runs whole. */
class KeyEqualityTest {
    private static final String TEAM_PAY =
            "- {name: c, query: SELECT team FROM staff GROUP BY team HAVING SUM(pay) < 10}";
    private static final String POSITIVE = "- {name: c, query: SELECT COUNT(*) FROM sale WHERE total <= 0}";

    private static boolean ranNarrowed(CheckViolationException violation) {
        return violation.failures().get(0).extent().narrowed();
    }

    @OnEngines(POSTGRESQL)
    void citextIgnoresCaseOnAnySearchPath(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE EXTENSION citext",
                "CREATE SCHEMA t1",
                "CREATE TABLE t1.users (id INT PRIMARY KEY, email public.citext)",
                "INSERT INTO t1.users VALUES (1, 'ann@x.example')");
        Connection connection = db.open(
                db.guardedUrl("- {name: c, query: SELECT email FROM users GROUP BY email HAVING COUNT(*) > 1}"));
        connection.setSchema("t1");

        for (String rows : List.of("(2, 'Ann@x.example')", "(2, 'ANN@x.example'), (3, 'bob@x.example')")) {
            assertThat(ranNarrowed(violation(() -> run(connection, "INSERT INTO users VALUES " + rows))))
                    .isTrue();
        }
    }

    @OnEngines(POSTGRESQL)
    void aUsersOwnEqualsOperatorDecidesAJoin(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE FUNCTION same(varchar, varchar) RETURNS boolean LANGUAGE sql IMMUTABLE AS 'SELECT lower($1) = lower($2)'",
                "CREATE OPERATOR = (LEFTARG = varchar, RIGHTARG = varchar, FUNCTION = same)",
                "CREATE TABLE banned (name VARCHAR(9))",
                "CREATE TABLE users (name VARCHAR(9))",
                "INSERT INTO banned VALUES ('ann')");
        Connection connection = db.open(
                db.guardedUrl("- {name: c, query: SELECT u.name FROM users u JOIN banned b ON b.name = u.name}"));

        violation(() -> run(connection, "INSERT INTO users VALUES ('ANN')"));
    }

    @OnEngines(POSTGRESQL)
    void theOldRowOfAnInsertIsNotItsKey(TestDatabase db) throws SQLException {
        assumeTrue(db.serverVersion() >= 18);
        db.execute("CREATE TABLE sale (id SERIAL PRIMARY KEY, total INT)");
        Connection connection = db.open(db.guardedUrl(POSITIVE));
        String insert = "INSERT INTO sale (total) VALUES (-1) RETURNING ";

        for (String list : List.of(
                "old.id",
                "old.*",
                "old.*, id",
                "WITH (OLD AS sale2, NEW AS n) 1, sale2.id",
                "WITH (OLD AS new, NEW AS old) 1, new.id")) {
            violation(() -> run(connection, insert + list));
        }
        assertThat(ranNarrowed(violation(() -> run(connection, insert + "old.id, new.id"))))
                .isTrue();
    }

    @OnEngines(POSTGRESQL)
    void aNotNullThatIsNotValidatedLeavesNulls(TestDatabase db) throws SQLException {
        assumeTrue(db.serverVersion() >= 18);
        db.execute(
                "CREATE TABLE staff (id INT PRIMARY KEY, team INT, pay INT)",
                "INSERT INTO staff VALUES (1, NULL, 5), (2, NULL, 5), (3, 7, 10)",
                "ALTER TABLE staff ADD CONSTRAINT nn NOT NULL team NOT VALID");

        violation(() -> run(db.open(db.guardedUrl(TEAM_PAY)), "UPDATE staff SET team = 7 WHERE id = 1"));
    }

    @OnEngines({MARIADB, MYSQL})
    void textThatTheConnectionCannotCarryRunsWhole(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE staff (id INT PRIMARY KEY, team VARCHAR(9), pay INT)",
                "INSERT INTO staff VALUES (1, 'Łódź', 10), (2, 'Oslo', 10)");
        Connection unicode = db.open(db.guardedUrl(TEAM_PAY));
        assertThat(ranNarrowed(violation(() -> run(unicode, "UPDATE staff SET pay = 1 WHERE id = 1"))))
                .isTrue();

        // MariaDB's driver speaks only UTF-8, and closes a connection that is set to anything else.
        List<String> settings = db.engine() == MARIADB
                ? List.of("character_set_connection = ascii")
                : List.of(
                        "character_set_results = latin1",
                        "character_set_client = latin1",
                        "character_set_connection = ascii",
                        "NAMES latin1",
                        "");
        for (String setting : settings) {
            Connection connection = db.open(db.guardedUrl(
                    db.url(setting.isEmpty() ? "characterEncoding=ISO-8859-1" : "tcpKeepAlive=true"), TEAM_PAY));
            run(connection, setting.isEmpty() ? "SELECT 1" : "SET " + setting);

            violation(() -> run(connection, "UPDATE staff SET pay = 1 WHERE id = 1"));
            assertThat(ranNarrowed(violation(() -> run(connection, "UPDATE staff SET pay = 1 WHERE id = 2"))))
                    .as(setting)
                    .isTrue();
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void paddedTextAndDatesOfZerosHideNoRow(TestDatabase db) throws SQLException {
        String binary = db.engine() == MYSQL ? "utf8mb4_0900_bin" : "utf8mb4_nopad_bin";
        db.execute("CREATE TABLE staff (id INT PRIMARY KEY, team CHAR(9) COLLATE " + binary + ", pay INT)");
        Connection padded = db.open(db.guardedUrl(TEAM_PAY));
        run(padded, "SET sql_mode = 'PAD_CHAR_TO_FULL_LENGTH'");
        violation(() -> run(padded, "INSERT INTO staff VALUES (1, 'a', 1)"));

        db.execute(
                "SET sql_mode = ''",
                "ALTER TABLE staff MODIFY team DATE",
                "INSERT INTO staff VALUES (1, '0000-00-00', 10)");
        Connection zeros = db.open(db.guardedUrl(db.url("zeroDateTimeBehavior=CONVERT_TO_NULL"), TEAM_PAY));
        violation(() -> run(zeros, "UPDATE staff SET pay = 1 WHERE id = 1"));
    }

    @OnEngines(POSTGRESQL)
    void withoutRewritingTheSequenceTellsTheNewRows(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE sale (id SERIAL PRIMARY KEY, total INT)", "INSERT INTO sale (total) VALUES (-9)");
        Spy spy = new Spy();
        Connection connection = db.guarded("rewrite: false\nchecks:\n" + POSITIVE, spy);
        run(connection, "INSERT INTO sale (total) VALUES (1)", "COMMIT");
        assertThat(ranNarrowed(violation(() -> run(connection, "INSERT INTO sale (total) VALUES (1), (-1)", "COMMIT"))))
                .isTrue();
        assertThat(spy.take()).noneMatch(sql -> sql.contains("RETURNING"));

        db.execute(
                "DELETE FROM sale",
                "CREATE FUNCTION flip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.id = -NEW.id; RETURN NEW; END'");
        for (String change : List.of(
                "ALTER SEQUENCE sale_id_seq RESTART 99 INCREMENT -1",
                "ALTER SEQUENCE sale_id_seq RESTART 200 INCREMENT 1 CACHE 9",
                "ALTER SEQUENCE sale_id_seq CACHE 1; ALTER TABLE sale ALTER id SET DEFAULT -nextval('sale_id_seq')",
                "ALTER TABLE sale ALTER id SET DEFAULT nextval('sale_id_seq'); CREATE TRIGGER flip BEFORE INSERT ON sale FOR EACH ROW EXECUTE FUNCTION flip()")) {
            db.execute(change);
            Connection trusting =
                    db.open(db.guardedUrl("rewrite: false\ntrust: {triggers: flip}\nchecks:\n" + POSITIVE));
            run(trusting, "INSERT INTO sale (total) VALUES (1)");
            violation(() -> run(trusting, "INSERT INTO sale (total) VALUES (-1)"));
        }
    }
}
