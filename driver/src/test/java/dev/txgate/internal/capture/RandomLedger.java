package dev.txgate.internal.capture;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.POSTGRESQL;

import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Orders and lines with random triggers, and random writes of every shape. Each line of SQL starts with the initials of
 * its engines: P, M for the MySQL family, H and S. {@code {k}} is a small number, and {@code {id}} a line's.
 */
record RandomLedger(TestDatabase db, Random random) {
    static final int KEYS = 6;

    private static final String WRITES = """
            PMHS INSERT INTO line (ord_id, item, code, amount) VALUES ({k}, {k}, {id}, {k})
            PMHS INSERT INTO line (ord_id, item, amount) VALUES ({k}, {k}, {k}), ({k}, {k} + 0, {k})
            PMHS INSERT INTO line (ord_id, item, amount) SELECT ord_id, item, 1 FROM feed WHERE id < {k}
            PMHS INSERT INTO line (id, ord_id, item, amount) SELECT id + 10 + {id}, ord_id, {k}, 2 FROM feed WHERE item = {k}
            PMHS INSERT INTO line (ord_id, item, amount) SELECT MAX(ord_id), item, 1 FROM feed WHERE id > {k} GROUP BY item
            PMHS INSERT INTO ord (id, cust, total) VALUES ({k}, {k}, {k})
            PMHS UPDATE line SET amount = amount + 1 WHERE id = {id}
            PMHS UPDATE line SET amount = {k} WHERE code = {id}
            PMHS UPDATE line SET ord_id = {k}, item = {k}, amount = {k} WHERE id = {id}
            PMHS UPDATE line SET ord_id = 7 - ord_id WHERE id IN ({id}, {id})
            PMHS UPDATE line SET item = 7 - item WHERE ord_id = {k} OR amount = {k}
            PMHS UPDATE line SET id = id + 20, code = code + 20 WHERE id = {id}
            PMHS UPDATE line SET code = {id} WHERE code = {id}
            PMHS UPDATE line SET ord_id = {k} WHERE item IN (SELECT item FROM feed WHERE id = {k})
            PMHS UPDATE line SET amount = amount + 1 WHERE EXISTS (SELECT 1 FROM feed f WHERE f.item = line.item AND f.id < {k})
            PMHS UPDATE ord SET cust = {k}, total = total + 1 WHERE id = {k}
            PMHS UPDATE ord SET id = {k} WHERE id = {k}
            PMHS DELETE FROM ord WHERE id = {k}
            PMHS DELETE FROM ord WHERE cust = {k} AND total > {k}
            PMHS DELETE FROM line WHERE id = {id}
            PMHS DELETE FROM line WHERE code = {id}
            PMHS DELETE FROM line WHERE item IN (SELECT item FROM feed WHERE id = {k})
            PS   UPDATE line AS l SET item = f.item, amount = amount + 1 FROM feed f WHERE f.ord_id = l.ord_id AND f.id = {k}
            PS   UPDATE line SET ord_id = {k} WHERE amount = {k} RETURNING *
            PS   DELETE FROM line WHERE amount = {k} RETURNING id
            P    DELETE FROM line l USING feed f WHERE f.item = l.item AND f.id = {k}
            M    UPDATE line l JOIN feed f ON f.ord_id = l.ord_id SET l.item = f.item, amount = amount + 1 WHERE f.id = {k}
            M    UPDATE line l JOIN ord o ON o.id = l.ord_id SET l.amount = l.amount + 1, o.cust = {k} WHERE l.item = {k}
            M    DELETE l FROM line l LEFT JOIN feed f ON f.item = l.item AND f.id = {k} WHERE f.id IS NULL AND l.amount = {k}
            M    UPDATE IGNORE line SET ord_id = {k}, code = {id} WHERE item = {k} ORDER BY amount LIMIT 2
            PS   INSERT INTO line (ord_id, item, code, amount) VALUES ({k}, {k}, {id}, {k}) ON CONFLICT (code) DO UPDATE SET ord_id = excluded.ord_id, amount = line.amount + 1
            PS   INSERT INTO line (ord_id, item, code, amount) VALUES ({k}, {k}, {id}, 1), ({k}, {k}, {id}, 2) ON CONFLICT (code) DO UPDATE SET item = 7 - line.item WHERE line.amount > {k}
            PS   INSERT INTO line (ord_id, item, code, amount) VALUES ({k}, {k}, {id}, {k}) ON CONFLICT DO NOTHING
            M    INSERT INTO line (ord_id, item, code, amount) VALUES ({k}, {k}, {id}, {k}) ON DUPLICATE KEY UPDATE ord_id = VALUES(ord_id), amount = amount + 1
            M    INSERT INTO line (id, ord_id, item, code, amount) VALUES ({id}, {k}, {k}, {id}, 1), ({id}, {k}, {k}, {id}, 2) ON DUPLICATE KEY UPDATE item = 7 - item
            M    INSERT IGNORE INTO line SET ord_id = {k}, item = {k}, code = {id}, amount = {k}
            MS   REPLACE INTO line (id, ord_id, item, code, amount) VALUES ({id}, {k}, {k}, {id}, {k})
            MS   REPLACE INTO line (ord_id, item, code, amount) VALUES ({k}, {k}, {id}, 1), ({k}, {k}, {id}, 2)
            MS   REPLACE INTO ord (id, cust, total) VALUES ({k}, {k}, {k})
            H    MERGE INTO line (code, ord_id, item, amount) KEY (code) VALUES ({id}, {k}, {k}, {k})
            PH   MERGE INTO line l USING (VALUES (CAST({id} AS INT), CAST({k} AS INT))) s (c, o) ON l.code = s.c WHEN MATCHED AND l.amount > 3 THEN DELETE WHEN MATCHED THEN UPDATE SET ord_id = s.o WHEN NOT MATCHED THEN INSERT (ord_id, item, code, amount) VALUES (s.o, 1, s.c, 1)
            PH   MERGE INTO line l USING feed f ON l.code = f.id WHEN MATCHED THEN UPDATE SET amount = l.amount + 1 WHEN NOT MATCHED THEN INSERT (ord_id, item, code, amount) VALUES (f.ord_id, f.item, f.id, 1)
            P    WITH gone AS (DELETE FROM line WHERE amount = {k} RETURNING *) UPDATE ord SET total = total + 1 WHERE id IN (SELECT item FROM gone)
            P    WITH a AS (UPDATE line SET item = 7 - item WHERE ord_id = {k} RETURNING 1), b AS (DELETE FROM line WHERE item IN (SELECT item FROM feed WHERE id = {k}) RETURNING 1) UPDATE ord SET cust = {k} WHERE id = 1
            P    WITH gone AS (DELETE FROM line WHERE id = {id} RETURNING *) INSERT INTO line (ord_id, item, amount) SELECT 7 - ord_id, item, amount FROM gone
            P    WITH u AS (UPDATE line SET item = {k} WHERE code = {id} RETURNING ord_id) UPDATE ord SET total = total + 1 WHERE id IN (SELECT ord_id FROM u)
            PM   UPDATE big SET o = {k}, a = a + 1 WHERE line_id = {id}
            PM   DELETE FROM big WHERE o = {k}
            PM   CALL move_line({id}, {k})
            PM   CALL shifted({k})
            P    SELECT dynamic({k})
            """;

    /** Each has the event, the timing and the body, with {@code := } as PL/pgSQL spells it. */
    private static final String TRIGGERS = """
            PMS AFTER INSERT: UPDATE ord SET total = total + NEW.amount WHERE id = NEW.ord_id
            PMS AFTER DELETE: UPDATE ord SET total = total - 1 WHERE id = OLD.ord_id
            PMS AFTER UPDATE: UPDATE ord SET total = total + 1 WHERE id IN (NEW.ord_id, OLD.item)
            PMS AFTER UPDATE: UPDATE ord SET total = total + 1 WHERE id = OLD.ord_id
            PMS BEFORE UPDATE: UPDATE ord SET total = total + 2 WHERE id = NEW.item
            PMS BEFORE INSERT: UPDATE ord SET cust = NEW.item WHERE id = NEW.ord_id
            PMS BEFORE DELETE: UPDATE ord SET total = total + 3 WHERE cust = OLD.item
            PM  BEFORE INSERT: NEW.item := 7 - NEW.item
            PM  BEFORE UPDATE: NEW.ord_id := 7 - NEW.ord_id
            PM  BEFORE UPDATE: NEW.amount := NEW.amount + 1
            PM  AFTER INSERT: CALL shifted(NEW.item)
            P   BEFORE UPDATE: IF NEW.amount = 3 THEN RETURN NULL; END IF
            P   AFTER UPDATE: EXECUTE 'UPDATE ord SET total = total + 1 WHERE id = 2 AND ' || NEW.amount || ' = 4'
            P   AFTER INSERT: EXECUTE 'UPDATE line SET amount = amount + 1 WHERE item = 2 AND ' || NEW.amount || ' = 5'
            PS  AFTER INSERT: UPDATE line SET item = 7 - item WHERE id = NEW.id
            PS  AFTER DELETE: DELETE FROM line WHERE code = OLD.code + 1
            """;

    private List<String> own(String lines) {
        char initial = db.engine().isMySqlFamily() ? 'M' : db.engine().name().charAt(0);
        return lines.lines()
                .map(line -> line.split(" +", 2))
                .filter(parts -> parts[0].indexOf(initial) >= 0)
                .map(parts -> parts[1])
                .toList();
    }

    void create() throws SQLException {
        db.execute(
                "CREATE TABLE k (k INT PRIMARY KEY)",
                "INSERT INTO k VALUES (1), (2), (3), (4), (5), (6)",
                "CREATE TABLE feed (id INT PRIMARY KEY, ord_id INT, item INT)",
                "INSERT INTO feed SELECT k, 7 - k, 1 + k % 3 FROM k",
                "CREATE TABLE ord (id INT PRIMARY KEY, cust INT, total INT)",
                "CREATE TABLE line (id {id}, ord_id INT, item INT, code INT UNIQUE, amount INT,"
                        + " FOREIGN KEY (ord_id) REFERENCES ord (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE INDEX line_item ON line (item)",
                "CREATE INDEX ord_cust ON ord (cust)",
                "INSERT INTO ord SELECT k, 1 + k % 4, k FROM k",
                "INSERT INTO line (ord_id, item, code, amount) SELECT a.k, 1 + (a.k + b.k) % 6, 2 * a.k + b.k - 2, 1 + a.k * b.k % 5 FROM k a, k b WHERE b.k < 3");
        if (db.engine().isServer()) {
            String language = db.engine() == POSTGRESQL ? " LANGUAGE plpgsql AS $$ BEGIN %s; END $$" : " BEGIN %s; END";
            db.execute(
                    "CREATE VIEW big AS SELECT id AS line_id, ord_id AS o, amount AS a FROM line WHERE amount > 1",
                    "CREATE PROCEDURE move_line(l INT, o INT)"
                            + language.formatted("UPDATE line SET ord_id = o WHERE id = l"),
                    "CREATE PROCEDURE shifted(o INT)"
                            + language.formatted("IF o > 3 THEN " + assigned("o := o - 3")
                                    + "; END IF; UPDATE ord SET total = total + 1 WHERE id = o"));
        }
        if (db.engine() == POSTGRESQL) {
            db.execute(
                    "CREATE FUNCTION dynamic(n int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'UPDATE line SET amount = amount + 1 WHERE id = 3 * ' || n; RETURN 1; END $$");
        }
    }

    private String assigned(String body) {
        return db.engine().isMySqlFamily() && body.contains(":=") ? "SET " + body.replace(":=", "=") : body;
    }

    /** Replaces the triggers by this many random ones, and returns them. */
    List<String> replaceTriggers(int count) throws SQLException {
        List<String> triggers = new ArrayList<>(own(TRIGGERS));
        Collections.shuffle(triggers, random);
        triggers = triggers.subList(0, Math.min(count, triggers.size()));
        for (int i = 0; i < 3 && db.engine() != H2; i++) {
            db.execute("DROP TRIGGER IF EXISTS t" + i + (db.engine() == POSTGRESQL ? " ON line" : ""));
        }
        for (int i = 0; i < triggers.size(); i++) {
            String[] parts = triggers.get(i).split(": ", 2);
            String head = "CREATE TRIGGER t" + i + " " + parts[0] + " ON line FOR EACH ROW ";
            if (db.engine() == POSTGRESQL) {
                db.execute(
                        "CREATE OR REPLACE FUNCTION f" + i + "() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
                                + parts[1] + "; RETURN " + (parts[0].endsWith("DELETE") ? "OLD" : "NEW") + "; END $$",
                        head + "EXECUTE FUNCTION f" + i + "()");
            } else {
                db.execute(head + "BEGIN " + assigned(parts[1]) + "; END");
            }
        }
        return triggers;
    }

    /** Runs one random write, as text, prepared or batched, and adds it to the log. */
    void write(Connection connection, List<String> log) throws SQLException {
        List<String> templates = own(WRITES);
        String template = templates.get(random.nextInt(templates.size()));
        // A batch of texts starts with writes that no check reads, and that change which rows the next one picks.
        List<String> first = random.nextBoolean()
                ? List.of("UPDATE line SET code = -code", "UPDATE line SET code = 13 + code")
                : List.of("UPDATE feed SET item = 7 - item");
        boolean batched = !template.matches("SELECT .*|.*RETURNING \\S+") && random.nextInt(4) == 0;
        new RandomSender(connection, log, hole -> 1 + random.nextInt(hole.equals("k") ? KEYS : 15))
                .send(template, random.nextBoolean(), batched, first);
    }
}
