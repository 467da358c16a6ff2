package dev.txgate.internal.capture;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;
import static dev.txgate.testing.TestDatabase.run;

import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import org.assertj.core.api.SoftAssertions;

/** Each everyday write is checked for its own keys alone, and reads few rows of large tables. */
class EverydayWritesTest {
    private static final int FEW_ROWS = 300;

    /**
     * After the initials of the engines (Y is MySQL, M is MariaDB, and 7 is PostgreSQL from 17), a write. Of {@code
     * {a|b}}, the first keeps the checks, and the second breaks one.
     */
    private static final String WRITES = """
        PYMHS INSERT INTO line (ord_id, amount) SELECT id, {1|500} FROM ord WHERE cust_id = 7
        PYMHS INSERT INTO line (id, ord_id, amount) SELECT id, ord_id, amount FROM staging WHERE id = {300001|300002}
        PYMHS INSERT INTO ord (id, total) SELECT id, 2 - amount FROM staging WHERE id = {300001|300002}
        PYMHS UPDATE line SET amount = amount + {1|500} WHERE ord_id IN (SELECT id FROM ord WHERE cust_id = 7)
        PYMHS UPDATE line SET ord_id = ord_id + 1 WHERE id IN (SELECT 2 * id + {1|0} FROM ord WHERE cust_id = 7)
        PYMHS UPDATE line SET amount = {11|500} WHERE code = 'c14'
        PYMHS UPDATE line SET ord_id = 8, amount = 3, code = 'x' WHERE id = {15|14}
        PYMHS DELETE FROM line WHERE id IN (SELECT 2 * id + {1|0} FROM ord WHERE cust_id = 7)
        PYMHS DELETE FROM line WHERE id IN ({15|14}, 999999)
        PS    UPDATE line l SET amount = {11|500} FROM ord o WHERE o.id = l.ord_id AND o.cust_id = 7 AND l.amount > 0
        PS    UPDATE line l SET ord_id = o.id + 1 FROM ord o WHERE o.id = l.ord_id AND o.cust_id = 7 AND l.amount {<|>} 0
        P     DELETE FROM line l USING ord o WHERE o.id = l.ord_id AND o.cust_id = 7 AND l.amount {<|>} 0
        YM    UPDATE line l JOIN ord o ON o.id = l.ord_id SET l.amount = {11|500} WHERE o.cust_id = 7 AND l.amount > 0
        YM    UPDATE line l, ord o SET amount = {11|500} WHERE o.id = l.ord_id AND o.cust_id = 7 AND l.amount > 0
        YM    UPDATE line l JOIN ord o ON o.id = l.ord_id SET l.amount = 11, o.total = {6|-6} WHERE o.id = 7 AND l.id = 14
        YM    DELETE l FROM line l JOIN ord o ON o.id = l.ord_id WHERE o.cust_id = 7 AND l.amount {<|>} 0
        YM    DELETE FROM line WHERE ord_id BETWEEN 7 AND 7 ORDER BY amount {ASC|DESC} LIMIT 1
        P     UPDATE line SET amount = {11|500} WHERE id = (SELECT id FROM line WHERE id > 13 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
        P     UPDATE line SET amount = {11|500} WHERE id = (SELECT id FROM line WHERE id > 13 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING *
        YM    UPDATE line SET amount = {11|500} WHERE id = (SELECT id FROM (SELECT id FROM line WHERE id > 13 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) t)
        PS    DELETE FROM line WHERE ord_id BETWEEN 7 AND 7 AND amount {<|>} 0 RETURNING amount
        PS    INSERT INTO line (ord_id, code, amount) VALUES (9, 'c14', {11|500}) ON CONFLICT (code) DO UPDATE SET amount = excluded.amount
        PS    INSERT INTO line (ord_id, code, amount) VALUES (9, '{c15|c14}', 1) ON CONFLICT (code) DO UPDATE SET ord_id = excluded.ord_id, amount = 1
        PS    INSERT INTO line (ord_id, code, amount) VALUES (9, 'new', {1|500}) ON CONFLICT (code) DO UPDATE SET ord_id = excluded.ord_id
        YM    INSERT INTO line (ord_id, code, amount) VALUES (9, 'c14', {11|500}) ON DUPLICATE KEY UPDATE amount = VALUES(amount)
        YM    INSERT INTO line (ord_id, code, amount) VALUES (9, '{c15|c14}', 1) ON DUPLICATE KEY UPDATE ord_id = VALUES(ord_id), amount = 1
        YM    INSERT INTO line (ord_id, code, amount) VALUES (9, 'new', 1), (9, '{c15|c14}', 1) ON DUPLICATE KEY UPDATE ord_id = VALUES(ord_id), amount = 1
        YMS   REPLACE INTO line (ord_id, code, amount) VALUES (9, '{c15|c14}', 1)
        YMS   REPLACE INTO line (id, ord_id, code, amount) VALUES ({15|14}, 9, 'new', 1)
        YMS   REPLACE INTO ord (id, total) VALUES (7, {6|-6})
        H     MERGE INTO ord (id, total) KEY (id) VALUES (7, {6|-6})
        H     MERGE INTO line (id, ord_id, amount) KEY (id) VALUES ({15|14}, 9, 1)
        PH    MERGE INTO line l USING (VALUES (14, 7, {11|500})) s (id, o, a) ON l.id = s.id WHEN MATCHED THEN UPDATE SET amount = s.a WHEN NOT MATCHED THEN INSERT (id, ord_id, amount) VALUES (s.id, s.o, s.a)
        PH    MERGE INTO line l USING (SELECT 300001 AS id, {1|500} AS a) s ON l.id = s.id WHEN MATCHED THEN UPDATE SET amount = s.a WHEN NOT MATCHED THEN INSERT (id, ord_id, amount) VALUES (s.id, 7, s.a)
        7H    MERGE INTO line l USING (SELECT * FROM staging WHERE id = {300001|300002}) s ON l.id = s.id WHEN MATCHED THEN UPDATE SET amount = s.amount WHEN NOT MATCHED THEN INSERT (id, ord_id, amount) VALUES (s.id, s.ord_id, s.amount)
        P     WITH u AS (UPDATE line SET amount = {11|500} WHERE id = 14 RETURNING ord_id) UPDATE ord SET total = total + 1 FROM u WHERE ord.id = u.ord_id
        P     MERGE INTO line l USING (VALUES (300001, 7, {1|500})) s (id, o, a) ON l.id = s.id WHEN MATCHED THEN UPDATE SET ord_id = s.o, amount = s.a WHEN NOT MATCHED THEN INSERT (id, ord_id, amount) VALUES (s.id, s.o, s.a)
        P     MERGE INTO line l USING staging s ON l.id = s.id - 299987 WHEN MATCHED AND s.id = {300001|300002} THEN UPDATE SET amount = 10 * s.amount WHEN NOT MATCHED THEN INSERT (ord_id, amount) VALUES (s.ord_id, 0)
        P     WITH gone AS (DELETE FROM line WHERE ord_id BETWEEN 7 AND 8 AND amount {<|>} 0 RETURNING *) INSERT INTO history (line_id) SELECT id FROM gone
        P     WITH due AS (UPDATE line SET amount = {10|500} WHERE id IN (SELECT id FROM line WHERE id > 13 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id) SELECT * FROM due
        P     WITH gone AS (DELETE FROM line WHERE id = {15|14} RETURNING *) INSERT INTO history (line_id) SELECT id FROM gone
        P     WITH o AS (INSERT INTO ord (id, total) VALUES (200001, 1) RETURNING id) INSERT INTO line (ord_id, amount) SELECT id, {1|500} FROM o
        P     WITH l AS (INSERT INTO line (ord_id, amount) SELECT ord_id, {1|500} FROM staging RETURNING id) SELECT * FROM l
        PYM   UPDATE line_view SET price = {11|500} WHERE line_id = 14
        PYM   INSERT INTO line_view (ord, price) VALUES (7, {1|500})
        PYM   DELETE FROM line_view WHERE ord = 7 AND price {<|>} 0
        PYM   SELECT doubled(2); UPDATE line SET amount = {11|500} WHERE id = 14
        PYM   UPDATE line SET amount = doubled({6|250}) WHERE id = 14
        PYM   SELECT add_line(7, {1|500})
        PYM   CALL set_amount(14, {11|500})
        PYM   CALL drop_line({15|14})
        P     SELECT dynamic('INSERT INTO history (amount) VALUES (1)'); UPDATE line SET amount = {11|500} WHERE id = 14
        P     UPDATE line SET amount = {11|500} WHERE id = 14; SELECT dynamic('SELECT 1'); UPDATE line SET changed = 1 WHERE id = 20; CALL set_amount(16, 11)
        """;

    private static final String WRITES_UNDER_TRIGGERS = """
        PYMS INSERT INTO line (ord_id, amount) VALUES (7, {1|500})
        PYMS INSERT INTO line (ord_id, amount) SELECT ord_id, amount FROM staging WHERE id = {300001|300002}
        PYMS UPDATE line SET amount = {11|500} WHERE id = 14
        PYMS UPDATE line SET ord_id = 8, amount = 3 WHERE id = {15|14}
        PYMS DELETE FROM line WHERE id = {15|14}
        PYMS UPDATE ord SET total = 0 WHERE id = 7; UPDATE line SET amount = {11|9} WHERE id = 14
        PYM  CALL set_amount(14, {11|500})
        """;

    private final SoftAssertions softly = new SoftAssertions();
    private TestDatabase db;
    private Connection real;
    private TxGateConnection guarded;

    @OnEngines
    void aWriteCostsWhatItChanges(TestDatabase database) throws SQLException {
        db = database;
        Warehouse.create(db);
        createRoutines();
        connect();
        tryAll(WRITES);
        if (db.engine() == POSTGRESQL || db.engine() == H2) {
            verify("= ANY", 1, bad -> {
                try (PreparedStatement delete = guarded.prepareStatement("DELETE FROM line WHERE id = ANY (?)")) {
                    delete.setArray(1, guarded.createArrayOf("bigint", new Long[] {bad ? 14L : 15L, 17L}));
                    delete.executeUpdate();
                }
            });
        }
        if (db.engine().isServer()) {
            verify("a callable statement", 1, bad -> {
                try (CallableStatement call = guarded.prepareCall("{? = call add_line(?, ?)}")) {
                    call.registerOutParameter(1, Types.INTEGER);
                    call.setInt(2, 7);
                    call.setInt(3, bad ? 500 : 1);
                    call.execute();
                }
            });
        }
        tryLargeWrites();
        if (db.engine() != H2) {
            createTriggers();
            connect();
            tryAll(WRITES_UNDER_TRIGGERS);
        }
        softly.assertAll();
    }

    private void tryLargeWrites() throws SQLException {
        verify(
                "an update of 5,000 rows",
                5000,
                bad -> run(
                        guarded,
                        "UPDATE line SET amount = amount + " + (bad ? 99 : 1) + " WHERE id BETWEEN 1000 AND 5999"));
        verify(
                "a copy of 3,000 rows",
                3000,
                bad -> run(
                        guarded,
                        "INSERT INTO ord (id, total) SELECT id + 200000, " + (bad ? "3998" : "4000")
                                + " - id FROM ord WHERE id BETWEEN 1000 AND 3999"));
        verify("a batch of 3,000 rows", 3000, bad -> {
            try (PreparedStatement insert =
                    guarded.prepareStatement("INSERT INTO line (ord_id, amount) VALUES (?, ?)")) {
                for (int i = 0; i < 3000; i++) {
                    insert.setInt(1, 10 + 7 * i);
                    insert.setInt(2, bad && i == 2500 ? 500 : 1);
                    insert.addBatch();
                }
                insert.executeBatch();
            }
        });
    }

    private void connect() throws SQLException {
        real = db.bare();
        guarded = db.guarded(Warehouse.CHECKS, real).unwrap(TxGateConnection.class);
    }

    private void tryAll(String writes) throws SQLException {
        String initials = switch (db.engine()) {
            case POSTGRESQL -> db.serverVersion() >= 17 ? "P7" : "P";
            case MYSQL -> "Y";
            case MARIADB -> "M";
            case H2 -> "H";
            case SQLITE -> "S";
        };
        for (String line : writes.lines().toList()) {
            String[] parts = line.split(" +", 2);
            boolean offered = db.engine() != POSTGRESQL || db.serverVersion() >= 15 || !line.contains("MERGE");
            String script = db.engine() == SQLITE ? parts[1].replace("line l ", "line AS l ") : parts[1];
            if (offered && parts[0].chars().anyMatch(initial -> initials.indexOf(initial) >= 0)) {
                verify(
                        script,
                        1 + scanned(statements(script, false)) / 5,
                        bad -> run(guarded, statements(script, bad)));
            }
        }
    }

    private static String[] statements(String script, boolean bad) {
        return script.replaceAll("\\{(.*?)\\|(.*?)}", bad ? "$2" : "$1").split("; ", -1);
    }

    /** Returns what the write itself reads on MariaDB, which scans the table for one with a subquery. */
    private long scanned(String[] statements) throws SQLException {
        if (db.engine() != MARIADB || !statements[0].contains("(SELECT")) {
            return 0;
        }
        long before = Warehouse.rowsRead(db, real);
        run(real, statements);
        real.rollback();
        return Warehouse.rowsRead(db, real) - before;
    }

    private interface Write {
        void run(boolean bad) throws SQLException;
    }

    private void verify(String what, long rows, Write write) throws SQLException {
        for (boolean bad : new boolean[] {true, false}) {
            long before = Warehouse.rowsRead(db, real);
            try {
                write.run(bad);
                List<CheckResult> results = guarded.check().results();
                softly.assertThat(results).as(what).isNotEmpty();
                softly.assertThat(results.stream().map(CheckResult::extent).filter(extent -> !extent.narrowed()))
                        .as(what)
                        .isEmpty();
                softly.assertThat(results.stream().anyMatch(result -> result.status() != Status.PASS))
                        .as("%s is refused", what)
                        .isEqualTo(bad);
                if (!bad) {
                    softly.assertThat(Warehouse.rowsRead(db, real) - before)
                            .as("rows read by %s", what)
                            .isLessThan(FEW_ROWS + 5L * rows);
                }
            } catch (SQLException e) {
                softly.fail(what + " throws " + e);
            }
            guarded.rollback();
        }
    }

    private void createRoutines() throws SQLException {
        if (db.engine().isServer()) {
            db.execute(
                    "CREATE VIEW line_view AS SELECT id AS line_id, ord_id AS ord, amount AS price FROM line WHERE ord_id > 0");
        }
        if (db.engine() == POSTGRESQL) {
            db.execute(
                    "CREATE FUNCTION doubled(n int) RETURNS int LANGUAGE sql AS 'SELECT 2 * n'",
                    "CREATE FUNCTION add_line(o int, a int) RETURNS int LANGUAGE plpgsql AS 'BEGIN INSERT INTO line (ord_id, amount) VALUES (o, a); RETURN 1; END'",
                    "CREATE PROCEDURE set_amount(l bigint, a int) LANGUAGE plpgsql AS 'BEGIN UPDATE line SET amount = a WHERE id = l; END'",
                    "CREATE PROCEDURE drop_line(bigint) LANGUAGE sql AS 'DELETE FROM line WHERE id = $1'",
                    "CREATE FUNCTION dynamic(q text) RETURNS int LANGUAGE plpgsql AS 'BEGIN EXECUTE q; RETURN 1; END'");
        } else if (db.engine().isMySqlFamily()) {
            db.execute(
                    "CREATE FUNCTION doubled(n INT) RETURNS INT DETERMINISTIC RETURN 2 * n",
                    "CREATE FUNCTION add_line(o INT, a INT) RETURNS INT DETERMINISTIC BEGIN INSERT INTO line (ord_id, amount) VALUES (o, a); RETURN 1; END",
                    "CREATE PROCEDURE set_amount(l BIGINT, a INT) UPDATE line SET amount = a WHERE id = l",
                    "CREATE PROCEDURE drop_line(l BIGINT) BEGIN DELETE FROM line WHERE id = l; END");
        }
    }

    /** They stamp a line, keep its history, and keep its order's total. */
    private void createTriggers() throws SQLException {
        if (db.engine() == POSTGRESQL) {
            db.execute(
                    "CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.changed := 1; RETURN NEW; END'",
                    """
                    CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS $$
                    DECLARE was int := 0; o int := COALESCE(NEW.ord_id, OLD.ord_id);
                    BEGIN
                      INSERT INTO history (line_id, amount) VALUES (COALESCE(NEW.id, OLD.id), NEW.amount);
                      IF TG_OP <> 'INSERT' THEN UPDATE ord SET total = total - OLD.amount WHERE id = OLD.ord_id; END IF;
                      IF TG_OP <> 'DELETE' THEN UPDATE ord SET total = total + NEW.amount WHERE id = o; END IF;
                      RETURN NULL;
                    END $$""",
                    "CREATE TRIGGER stamp BEFORE INSERT OR UPDATE ON line FOR EACH ROW EXECUTE FUNCTION stamp()",
                    "CREATE TRIGGER keep AFTER INSERT OR UPDATE OR DELETE ON line FOR EACH ROW EXECUTE FUNCTION keep()");
            return;
        }
        String adds =
                "INSERT INTO history (line_id) VALUES (NEW.id); UPDATE ord SET total = total + NEW.amount WHERE id = NEW.ord_id; ";
        String takes = "UPDATE ord SET total = total - OLD.amount WHERE id = OLD.ord_id; ";
        db.execute(
                "CREATE TRIGGER added AFTER INSERT ON line FOR EACH ROW BEGIN " + adds + "END",
                "CREATE TRIGGER changed AFTER UPDATE ON line FOR EACH ROW BEGIN " + takes + adds + "END",
                "CREATE TRIGGER removed AFTER DELETE ON line FOR EACH ROW BEGIN " + takes + "END",
                db.engine() == SQLITE
                        ? "CREATE TRIGGER stamp AFTER UPDATE ON ord BEGIN UPDATE ord SET changed = 1 WHERE id = NEW.id; END"
                        : "CREATE TRIGGER stamp BEFORE UPDATE ON line FOR EACH ROW SET NEW.changed = 1");
    }
}
