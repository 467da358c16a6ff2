package dev.txgate.internal.capture;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;

import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.Date;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A schema full of traps for narrowing, with random checks and writes over a few keys, so that they often meet. */
final class RandomShop {
    private static final String EXCEPT = "SELECT ord_id FROM tag EXCEPT SELECT ord_id FROM line";

    /** Shapes that must narrow. */
    static final List<String> NARROW = List.of(
            "SELECT COUNT(*) FROM ord WHERE total > 7",
            "SELECT * FROM ord WHERE twice > 14 OR code = 'c'",
            "SELECT l.* FROM line l LEFT JOIN ord o ON o.id = l.ord_id WHERE o.id IS NULL",
            "SELECT COUNT(*) FROM ord o RIGHT JOIN line l ON o.id = l.ord_id WHERE o.id IS NULL AND l.ord_id IS NOT NULL",
            "SELECT * FROM line l WHERE NOT EXISTS (SELECT 1 FROM ord o WHERE o.id = l.ord_id)",
            "SELECT * FROM tag WHERE ord_id NOT IN (SELECT id FROM ord WHERE total < 7)",
            "SELECT * FROM ord WHERE total > 4 AND id IN (SELECT ord_id FROM line WHERE amount > 3)",
            "SELECT id FROM ord o WHERE total > 5 AND NOT EXISTS (SELECT 1 FROM tag t WHERE t.ord_id = o.id)",
            "SELECT code FROM ord GROUP BY code HAVING COUNT(*) > 1",
            "SELECT ord_id FROM line GROUP BY ord_id HAVING SUM(amount) > 7",
            "SELECT cust_id, due FROM ord GROUP BY cust_id, due HAVING COUNT(*) > 1",
            "SELECT COUNT(*) FROM (SELECT ord_id FROM line GROUP BY ord_id HAVING MIN(amount) > 3) t",
            "SELECT COUNT(*) FROM ord o WHERE o.total < (SELECT COALESCE(SUM(amount), 0) FROM line WHERE ord_id = o.id)",
            "SELECT a.id FROM ord a JOIN ord b ON a.cust_id = b.cust_id AND a.id < b.id AND a.total = b.total",
            "SELECT a.id FROM ord a, ord b WHERE a.code = b.code AND a.due = b.due AND a.id <> b.id",
            "SELECT * FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY cust_id ORDER BY id) AS n FROM ord) t WHERE n > 2",
            "WITH s AS (SELECT ord_id, SUM(amount) AS amount FROM line GROUP BY ord_id) SELECT o.id FROM ord o LEFT JOIN s ON s.ord_id = o.id WHERE o.total > 5 + COALESCE(s.amount, 0)",
            "SELECT c.id FROM cust c JOIN ord o ON o.cust_id = c.id JOIN line l ON l.ord_id = o.id GROUP BY c.id, c.credit HAVING SUM(l.amount) > c.credit",
            "SELECT * FROM cust c WHERE c.credit < (SELECT SUM(l.amount) FROM ord o JOIN line l ON l.ord_id = o.id WHERE o.cust_id = c.id)",
            "SELECT c.id FROM cust c JOIN ord o ON o.cust_id = c.id JOIN (SELECT ord_id, MAX(amount) AS m FROM line GROUP BY ord_id) t ON t.ord_id = o.id GROUP BY c.id, c.credit HAVING SUM(t.m) > c.credit",
            "SELECT t.ord_id FROM tag t JOIN line l USING (ord_id) WHERE l.amount > 3",
            "SELECT id FROM ord WHERE total > 7 UNION SELECT ord_id FROM line WHERE amount > 4",
            EXCEPT,
            "SELECT * FROM tag WHERE label = 'c' AND ord_id > 2",
            "SELECT * FROM ord o WHERE total < 3 * (SELECT MAX(amount) FROM line WHERE ord_id = o.id) - 14",
            "SELECT COUNT(*) FROM ord o WHERE o.id + 1 < (SELECT MIN(ord_id) FROM tag WHERE label = o.code)",
            "SELECT * FROM cust c WHERE c.credit < (SELECT SUM(l.amount) FROM ord o JOIN line l ON l.ord_id = o.id AND l.shop = o.shop WHERE o.cust_id = c.id AND o.shop = c.shop)",
            "SELECT l.id FROM cust c JOIN ord o ON o.cust_id = c.id AND o.shop = c.shop JOIN line l ON l.ord_id = o.id AND l.shop = o.shop WHERE l.amount > c.credit",
            "SELECT c.id FROM cust c JOIN ord o ON o.cust_id = c.id AND o.shop = c.shop JOIN (SELECT shop, ord_id, SUM(amount) AS m FROM line GROUP BY shop, ord_id) t ON t.ord_id = o.id AND t.shop = o.shop GROUP BY c.shop, c.id, c.credit HAVING SUM(t.m) > c.credit",
            "SELECT c.shop FROM cust c JOIN ord o ON o.cust_id = c.id JOIN line l ON l.ord_id = o.id GROUP BY c.shop HAVING SUM(l.amount) > 7",
            "SELECT c.shop FROM cust c JOIN ord o ON o.cust_id = c.id JOIN tag t ON t.label = o.code JOIN (SELECT ord_id, COUNT(*) AS n FROM line GROUP BY ord_id) l ON l.ord_id = t.ord_id GROUP BY c.shop HAVING SUM(l.n) > 1",
            "SELECT * FROM cust c WHERE credit > 4 AND NOT EXISTS (SELECT 1 FROM ord o WHERE o.cust_id = c.id AND NOT EXISTS (SELECT 1 FROM line l WHERE l.ord_id = o.id AND l.shop = o.shop))",
            "SELECT c.id FROM cust c JOIN ord o ON o.cust_id = c.id GROUP BY c.id, o.due HAVING SUM(o.total) > MAX(c.credit)",
            "SELECT c.id FROM cust c LEFT JOIN ord o ON o.cust_id = c.id AND o.shop = c.shop LEFT JOIN line l ON l.ord_id = o.id AND l.shop = c.shop GROUP BY c.shop, c.id HAVING COUNT(o.id) > COUNT(l.id) + 1",
            "SELECT COUNT(*) FROM big_ord WHERE total > 7",
            "SELECT * FROM line_sum WHERE amount > 7",
            "SELECT o.id FROM big_ord o LEFT JOIN line_sum s ON s.ord_id = o.id WHERE o.total > 5 + COALESCE(s.amount, 0)",
            "SELECT * FROM cust c WHERE credit < (SELECT spent FROM cust_sum WHERE cust_sum.cust_id = c.id)",
            "SELECT * FROM same_code WHERE total > 3",
            "SELECT * FROM untagged WHERE total > 5",
            "SELECT LOWER(mail) AS m FROM cust GROUP BY LOWER(mail) HAVING COUNT(*) > 1",
            "SELECT a.id FROM cust a JOIN cust b ON LOWER(a.mail) = LOWER(b.mail) AND a.shop = b.shop AND a.id < b.id",
            "SELECT * FROM cust a WHERE credit > 5 AND NOT EXISTS (SELECT 1 FROM cust b WHERE LOWER(b.mail) = LOWER(a.mail) AND b.credit < 6)",
            "SELECT MIN(c.id) FROM cust c JOIN ord o ON o.cust_id = c.id GROUP BY LOWER(c.mail) HAVING SUM(o.total) > 8",
            "SELECT * FROM per_mail WHERE credit > 9");

    /** Shapes in which some write can bear on any key. */
    static final List<String> TRAPS = List.of(
            "SELECT * FROM ord WHERE total > 3 AND id NOT IN (SELECT ord_id FROM line)",
            "SELECT o.id FROM line l LEFT JOIN ord o ON o.id = l.ord_id GROUP BY o.id HAVING COUNT(*) > 2",
            "SELECT * FROM ord WHERE total > 3 + (SELECT MIN(total) FROM ord)",
            "SELECT * FROM (SELECT * FROM ord ORDER BY id LIMIT 1) t WHERE total > 5",
            "SELECT * FROM (SELECT id, SUM(total) OVER () AS s FROM ord) t WHERE s > 15",
            "SELECT * FROM ord o, cust c WHERE (o.cust_id = c.id OR o.total = 7) AND o.total > c.credit",
            "SELECT * FROM ord o LEFT JOIN line l ON l.ord_id = o.id + 1 WHERE l.amount > o.total",
            "WITH s AS (SELECT id, total FROM ord) SELECT a.id FROM s a, s b WHERE a.total > b.total + 5",
            "SELECT * FROM first_ord WHERE total > 5",
            "SELECT COUNT(*) FROM (SELECT 1 AS one FROM cust GROUP BY COALESCE(mail, 'a') HAVING COUNT(*) > 1) t",
            "SELECT a.id FROM cust a JOIN cust b ON LOWER(a.mail) = UPPER(b.mail) AND a.id < b.id",
            "SELECT * FROM line_sum a, line_sum b WHERE a.amount > b.amount + 6");

    private static final List<String> WRITES = List.of(
            "INSERT INTO cust (id, credit) VALUES ({id}, {n})",
            "INSERT INTO cust VALUES ({id}, {n}, {shop}, {code})",
            "UPDATE cust SET mail = {code} WHERE id = {id}",
            "UPDATE cust SET credit = {n} WHERE mail = {code}",
            "UPDATE cust SET shop = {shop} WHERE id = {id}",
            "UPDATE ord SET shop = {shop} WHERE id = {id}",
            "UPDATE line SET shop = {shop} WHERE id = {line}",
            "UPDATE cust SET credit = {n} WHERE id = {id}",
            "DELETE FROM cust WHERE id = {id}",
            "INSERT INTO ord (id, cust_id, total, code, due) VALUES ({id}, {ref}, {n}, {code}, {date})",
            "INSERT INTO ord (id, total) VALUES ({id}, {n})",
            "INSERT INTO ord (id, cust_id, total, code) VALUES ({id}, {fraction}, {n}, UPPER({code})), ({id}, {ref}, {n}, {code})",
            "UPDATE ord SET total = {n} WHERE id = {id}",
            "UPDATE ord SET cust_id = {ref}, total = {n}, code = {code}, due = {date} WHERE id = {id}",
            "UPDATE ord SET cust_id = cust_id + 1 WHERE id IN ({id}, {id})",
            "UPDATE ord SET id = {id} WHERE id = {id}",
            "UPDATE ord SET total = total + 1 WHERE code = {code}",
            "UPDATE ord SET code = {code} WHERE total BETWEEN {n} AND {n} AND cust_id = {id}",
            "UPDATE ord SET total = {n} WHERE id = {id} OR total = {n}",
            "DELETE FROM ord WHERE id = {id}",
            "DELETE FROM ord WHERE total > {n}",
            "INSERT INTO line (ord_id, amount) VALUES ({ref}, {n})",
            "INSERT INTO line (ord_id, amount) VALUES ({id}, 1), ({fraction}, {n})",
            "INSERT INTO line (amount) VALUES ({n})",
            "INSERT INTO line (ord_id, amount) SELECT id, 1 FROM ord WHERE id = {id}",
            "UPDATE line SET amount = {n} WHERE id = {line}",
            "UPDATE line SET amount = {n}, ord_id = {ref} WHERE id = {line}",
            "UPDATE line SET ord_id = {fraction} WHERE ord_id = {id}",
            "UPDATE line SET id = -id WHERE id = {line}",
            "DELETE FROM line WHERE id = {line}",
            "DELETE FROM line WHERE ord_id = {id} AND amount > {n}",
            "DELETE FROM line WHERE ord_id IN (SELECT id FROM ord WHERE total = {n})",
            "INSERT INTO tag VALUES ({id}, {code})",
            "UPDATE tag SET label = {code} WHERE ord_id = {id} AND label = {code}",
            "DELETE FROM tag WHERE label = {code}");

    private final Random random;
    private final Engine engine;
    final List<String> log = new ArrayList<>();
    List<Long> lineIds = List.of(1L);

    RandomShop(Random random, Engine engine) {
        this.random = random;
        this.engine = engine;
    }

    static void create(TestDatabase db) throws SQLException {
        String text = switch (db.engine()) {
            case H2 -> "VARCHAR_IGNORECASE(3)";
            case SQLITE -> "TEXT COLLATE NOCASE";
            case POSTGRESQL -> "VARCHAR(3) COLLATE caseless";
            default -> "VARCHAR(3)";
        };
        if (db.engine() == Engine.POSTGRESQL) {
            db.createCollation("caseless", "und-u-ks-level2");
        }
        db.execute(
                "CREATE TABLE cust (id INT PRIMARY KEY, credit INT, shop INT DEFAULT 1, mail VARCHAR(5))",
                "CREATE TABLE ord (id INT NOT NULL PRIMARY KEY, cust_id INT DEFAULT 2, total INT, code " + text
                        + " DEFAULT 'b', due DATE, shop INT DEFAULT 1, twice INT GENERATED ALWAYS AS (total * 2)"
                        + (db.engine() == Engine.H2 ? ")" : " STORED)"),
                "CREATE TABLE line (id {id}, ord_id INT DEFAULT 3, amount INT, shop INT DEFAULT 1)",
                "CREATE TABLE tag (ord_id INT NOT NULL, label " + text + " NOT NULL, PRIMARY KEY (ord_id, label)"
                        + (db.engine() == Engine.SQLITE ? " ON CONFLICT REPLACE" : "")
                        + ", FOREIGN KEY (ord_id) REFERENCES ord (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE VIEW big_ord AS SELECT * FROM ord WHERE total > 1 AND code <> 'c'",
                "CREATE VIEW line_sum AS SELECT ord_id, SUM(amount) AS amount FROM line GROUP BY ord_id",
                "CREATE VIEW cust_sum AS SELECT o.cust_id, SUM(s.amount) AS spent FROM big_ord o JOIN line_sum s ON s.ord_id = o.id GROUP BY o.cust_id",
                "CREATE VIEW same_code AS SELECT a.id, b.total FROM ord a JOIN ord b ON a.code = b.code AND a.id < b.id",
                "CREATE VIEW untagged AS SELECT id, total FROM ord o WHERE NOT EXISTS (SELECT 1 FROM tag t WHERE t.ord_id = o.id)",
                "CREATE VIEW per_mail AS SELECT LOWER(mail) AS m, SUM(credit) AS credit FROM cust GROUP BY LOWER(mail)",
                "CREATE VIEW first_ord AS SELECT id, total FROM ord ORDER BY id LIMIT 1");
    }

    /**
     * Returns the query whose answer is taken for a check's truth: its own, but for the {@code EXCEPT}, which MySQL 9
     * answers wrongly when {@code line.ord_id} holds a NULL. {@code tag.ord_id} holds none, so the two mean the same.
     */
    static String oracle(String query) {
        return query.equals(EXCEPT)
                ? "SELECT * FROM tag t WHERE NOT EXISTS (SELECT 1 FROM line l WHERE l.ord_id = t.ord_id)"
                : query;
    }

    /** Makes a function that reads no table and one that does, where the engine has their bodies, and returns checks that call them. */
    static List<String> checksWithFunctions(TestDatabase db) throws SQLException {
        if (!db.engine().isServer()) {
            return List.of();
        }
        String form = db.engine() == Engine.POSTGRESQL
                ? "CREATE FUNCTION %s(n int) RETURNS bigint STABLE LANGUAGE sql AS 'SELECT %s'"
                : "CREATE FUNCTION %s(n INT) RETURNS INT DETERMINISTIC RETURN %s";
        db.execute(
                form.formatted("doubled", "2 * n"),
                form.formatted("tags_of", "(SELECT COUNT(*) FROM tag WHERE ord_id = n)"));
        return List.of(
                "SELECT ord_id FROM line GROUP BY ord_id HAVING SUM(doubled(amount)) > 15",
                "SELECT * FROM ord WHERE tags_of(id) > 1");
    }

    /** Returns a check of a random shape: a chain of joins, perhaps filtered by a subquery, perhaps grouped. */
    String check() {
        String from = pick(
                "ord o",
                "ord o " + join() + " line l ON l.ord_id = o.id",
                "line l " + join() + " ord o ON l.ord_id = o.id AND o.total > 1",
                "cust c " + join() + " ord o ON o.cust_id = c.id " + join() + " line l ON l.ord_id = o.id",
                "cust c " + join() + " ord o ON o.cust_id = c.id AND o.shop = c.shop " + join()
                        + " line l ON l.ord_id = o.id AND l.shop = " + pick("o", "c") + ".shop",
                "(SELECT id, cust_id, total, code, shop FROM ord WHERE total > 1) o " + join()
                        + " tag t ON t.ord_id = o.id",
                "ord o " + join() + " tag t ON t.label = o.code");
        String where = pick(
                "o.total > 5",
                "o.total > 3 AND o.cust_id IS NULL",
                "o.id IS NULL",
                pick("", "NOT ") + "EXISTS (SELECT 1 FROM line x WHERE x.ord_id = o." + pick("id", "cust_id")
                        + " AND x.amount > 2) AND o.total > 3",
                "o.total > 3 AND o.cust_id " + pick("IN", "NOT IN") + " (SELECT id FROM cust WHERE credit > 3)",
                "o.total > 3 + (SELECT COUNT(*) FROM ord y WHERE y."
                        + pick("code = o.code", "cust_id = o.cust_id", "id < o.id") + ")");
        String key =
                pick("o.id", "o.cust_id", "o.code", "o.shop, o.cust_id", from.contains(" l ") ? "l.ord_id" : "o.total");
        return pick(
                "SELECT COUNT(*) FROM " + from + " WHERE " + where,
                "SELECT " + key + " FROM " + from + " WHERE " + pick(where, "1 = 1") + " GROUP BY " + key + " HAVING "
                        + pick("COUNT(*) > 2", "COUNT(*) = 2", "SUM(o.total) > 9"));
    }

    private String join() {
        return pick("JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN");
    }

    /** Runs one random write: as text, prepared, or as a batch of either. */
    void write(Connection connection) throws SQLException {
        String template = random.nextInt(8) == 0 ? upsert() : WRITES.get(random.nextInt(WRITES.size()));
        int style = random.nextInt(6);
        new RandomSender(connection, log, this::value).send(template, style >= 2, style % 3 == 0, List.of());
    }

    private String upsert() {
        String values = " INTO ord (id, cust_id, total) VALUES ({id}, {ref}, {n})";
        String line = "INSERT INTO line (id, ord_id, amount) VALUES ({line}, {ref}, {n})";
        return switch (engine) {
            case H2 -> "MERGE INTO ord (id, cust_id, total) KEY (id) VALUES ({id}, {ref}, {n})";
            case MARIADB, MYSQL ->
                pick(
                        "REPLACE" + values,
                        "INSERT IGNORE" + values,
                        "INSERT" + values + " ON DUPLICATE KEY UPDATE cust_id = VALUES(cust_id), total = total + 1",
                        line + " ON DUPLICATE KEY UPDATE ord_id = {id}");
            default ->
                pick(
                        engine == Engine.SQLITE
                                ? "INSERT OR REPLACE" + values
                                : "INSERT" + values + " ON CONFLICT DO NOTHING",
                        "INSERT" + values
                                + " ON CONFLICT (id) DO UPDATE SET cust_id = excluded.cust_id, total = ord.total + 1",
                        line + " ON CONFLICT (id) DO UPDATE SET amount = {n}");
        };
    }

    private Object value(String kind) {
        int id = 1 + random.nextInt(4);
        return switch (kind) {
            case "id" -> id;
            case "ref" -> random.nextInt(5) == 0 ? null : id;
            case "shop" -> random.nextInt(6) == 0 ? null : 1 + id / 4;
            case "fraction" -> BigDecimal.valueOf(id * 10L - 4, 1);
            case "n" -> random.nextInt(9);
            case "line" -> lineIds.get(random.nextInt(lineIds.size()));
            case "code" -> pick("a", "A", "b", "B", "c", "a ", "b    ");
            default -> random.nextInt(4) == 0 ? null : Date.valueOf("2024-01-0" + id);
        };
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
