package dev.txgate.internal.acquittal;

import static dev.txgate.testing.TestDatabase.run;

import dev.txgate.internal.capture.RandomSender;
import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Accounts and their entries, with random rules about them, and transactions that nearly keep those rules. */
final class RandomBank {
    private static final String WALK =
            "WITH RECURSIVE walk (origin, reached, depth) AS (SELECT id, parent_id, 1 FROM account UNION ALL ";

    /** The first column of each tells its violations apart. */
    static final List<String> RULES = List.of(
            "SELECT account_id FROM entry GROUP BY account_id HAVING SUM(amount) < 0",
            "SELECT account_id FROM entry GROUP BY account_id HAVING SUM(amount) < 2",
            "SELECT account_id FROM entry GROUP BY account_id HAVING COUNT(*) > 2",
            "SELECT account_id FROM entry GROUP BY account_id HAVING SUM(amount) <> SUM(fee)",
            "SELECT id FROM account a WHERE balance <> (SELECT COALESCE(SUM(amount), 0) FROM entry WHERE account_id = a.id)",
            "SELECT id FROM account a WHERE balance <> (SELECT SUM(amount) FROM entry WHERE account_id = a.id)",
            "SELECT a.id FROM account a JOIN entry e ON e.account_id = a.id GROUP BY a.id, a.balance HAVING SUM(e.amount) <> a.balance",
            "SELECT id FROM account a WHERE spare <> (SELECT SUM(fee) FROM entry WHERE account_id = a.id)",
            "SELECT id FROM account a WHERE n <> (SELECT COUNT(*) FROM entry WHERE account_id = a.id)",
            "SELECT id FROM account a WHERE COALESCE(spare, 0) <> (SELECT COALESCE(SUM(fee), 0) FROM entry WHERE account_id = a.id)",
            "SELECT id FROM account a WHERE balance <> (SELECT COALESCE(SUM(amount), 0) FROM entry WHERE account_id = a.code)",
            "SELECT id FROM account a WHERE balance - (SELECT MAX(x.n) FROM account x WHERE x.id = a.id) * 0 <> (SELECT COALESCE(SUM(amount), 0) FROM entry WHERE account_id = a.id)",
            "SELECT id FROM account a WHERE balance - n * 2 > (SELECT MAX(amount) FROM entry WHERE account_id = a.id)",
            "SELECT id FROM account WHERE balance < 1 OR spare <> balance",
            "SELECT LOWER(state) FROM entry GROUP BY LOWER(state) HAVING SUM(amount) < 0",
            "SELECT a.id * 10000 + b.id FROM entry a JOIN entry b ON LOWER(a.state) = LOWER(b.state) AND a.id < b.id AND a.amount = b.fee",
            "SELECT account_id FROM entry GROUP BY account_id HAVING SUM(fee) IS NULL",
            "SELECT id FROM entry WHERE amount < 0",
            "SELECT id FROM entry WHERE fee IS NULL AND state = 'done'",
            "SELECT id FROM entry WHERE NOT (amount BETWEEN 0 AND 2.5) OR state NOT IN ('new', 'done') OR amount * 2 = fee + 3",
            "SELECT e.id FROM entry e LEFT JOIN account a ON a.id = e.account_id WHERE a.id IS NULL",
            "SELECT e.id FROM entry e LEFT JOIN account a ON a.id = e.account_id AND a.state = 'new' WHERE a.id IS NULL AND e.amount > 0",
            "SELECT id FROM entry e WHERE NOT EXISTS (SELECT 1 FROM account a WHERE a.id = e.account_id AND a.balance >= 1)",
            "SELECT id FROM account c WHERE parent_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM account p WHERE p.id = c.parent_id)",
            "SELECT e.id FROM entry e JOIN account a ON a.id = e.account_id WHERE e.amount > a.cap",
            "SELECT a.id * 10000 + b.id FROM entry a JOIN entry b ON a.account_id = b.account_id AND a.id < b.id AND a.amount = b.amount",
            "SELECT id FROM entry a WHERE EXISTS (SELECT 1 FROM entry b WHERE a.account_id = b.account_id AND b.amount > a.amount + 1)",
            WALK
                    + "SELECT w.origin, n.parent_id, depth + 1 FROM walk w JOIN account n ON n.id = w.reached WHERE depth < 9)"
                    + " SELECT DISTINCT origin FROM walk WHERE origin = reached",
            WALK
                    + "SELECT n.id, w.reached, depth + 1 FROM account n, walk w WHERE n.parent_id = w.origin AND depth < 9 AND n.state = 'new')"
                    + " SELECT DISTINCT origin FROM walk WHERE reached = origin",
            WALK
                    + "SELECT w.origin, n.parent_id, depth + 1 FROM walk w JOIN account n ON n.id = w.reached WHERE depth < 9)"
                    + " SELECT DISTINCT origin FROM walk WHERE depth > 3");

    /** The statements of one transaction are given the same values, most of the time. */
    private static final List<String> SCRIPTS = List.of(
            "INSERT INTO entry (account_id, amount, fee, state) VALUES ({a}, {x}, {fee}, {state}); UPDATE account SET balance = balance + {x}, n = n + 1, spare = spare + {fee} WHERE id = {a}",
            "UPDATE account SET balance = balance + {x} WHERE id = {a}; INSERT INTO entry (account_id, amount, fee) VALUES ({a}, {x}, {x})",
            "UPDATE account SET balance = balance - {x} WHERE id = {b}; UPDATE account SET balance = balance + {x} WHERE id = {a}; INSERT INTO entry (account_id, amount) VALUES ({a}, {x}), ({b}, {minus})",
            "UPDATE entry SET amount = amount + {x}, fee = fee + {x} WHERE id = {e}; UPDATE account SET balance = balance + {x}, spare = spare + {x} WHERE id = {a}",
            "UPDATE entry SET amount = amount + {x} WHERE account_id = {a}; UPDATE account SET balance = balance + {x} WHERE id = {a}",
            "UPDATE entry SET amount = {x}, account_id = {a} WHERE id = {e}; UPDATE account SET balance = {y}, cap = {cap}, id = {a} WHERE id = {a}",
            "UPDATE entry SET account_id = {b} WHERE id = {e}; UPDATE account SET balance = balance - {x}, n = n - 1 WHERE id = {a}; UPDATE account SET balance = balance + {x}, n = n + 1 WHERE id = {b}",
            "DELETE FROM entry WHERE id = {e}; UPDATE account SET balance = balance - {x}, n = n - 1 WHERE id = {a}",
            "UPDATE account SET balance = balance + {x} WHERE code = {a}; INSERT INTO entry (account_id, amount) VALUES ({a}, {x})",
            "UPDATE account SET balance = balance + {x} WHERE id = {a} AND state = {state}; INSERT INTO entry (account_id, amount) VALUES ({a}, {x})",
            "INSERT INTO entry (account_id, amount) VALUES ({a}, 0.005), ({a}, 0.005); UPDATE account SET balance = balance + 0.01 WHERE id = {a}",
            "INSERT INTO entry (account_id, amount) VALUES ({a}, 0.01); UPDATE account SET balance = balance + 0.005 WHERE id = {a}; UPDATE account SET balance = balance + 0.005 WHERE id = {a}",
            "INSERT INTO account (id, balance, n, state, parent_id) VALUES ({new}, {x}, 1, {state}, {b}); INSERT INTO entry (account_id, amount, state) VALUES ({new}, {x}, {state})",
            "INSERT INTO account (id, balance, n, state) VALUES ({new}, {x}, 1, 'new'); UPDATE account SET state = {state}, id = {b} + 4 WHERE id = {new}; INSERT INTO entry (account_id, amount) VALUES ({new}, {x})",
            "INSERT INTO account (id, balance, n, state) VALUES ({new}, 1, 1, 'new'); INSERT INTO entry (account_id, amount) VALUES ({new}, {x}); DELETE FROM account WHERE id = {new}",
            "INSERT INTO entry (account_id, amount, fee, state) VALUES ({a}, {x}, {fee}, {state})",
            "INSERT INTO entry (id, account_id, amount) VALUES ({new} + 900, {a}, {x}), ({e}, {a}, {x}); UPDATE account SET balance = balance + {x} WHERE id = {a}",
            "INSERT INTO entry (account_id, amount) SELECT {a}, {x} FROM account WHERE id <= {b}; UPDATE account SET balance = balance + {x} WHERE id = {a}",
            "UPDATE entry SET fee = {fee}, state = {state} WHERE id = {e}",
            "UPDATE entry SET amount = amount * 2 WHERE id = {e}",
            "UPDATE entry SET amount = amount - {x} WHERE amount > {y}",
            "DELETE FROM entry WHERE account_id = {a} AND amount = {x}",
            "DELETE FROM entry WHERE amount < {y}",
            "UPDATE account SET cap = cap + {x}, spare = {fee} WHERE id IN ({a}, {b})",
            "UPDATE account SET cap = {cap}, state = {state}, code = {b} WHERE id = {a}",
            "UPDATE account SET parent_id = {b} WHERE id = {a}",
            "UPDATE account SET parent_id = {b} WHERE id = {a}; UPDATE account SET parent_id = {a} WHERE id = {b} + 1",
            "DELETE FROM account WHERE id = {a}");

    private final Random random;
    private final Engine engine;
    private final Map<String, Object> drawn = new HashMap<>();
    final List<String> log = new ArrayList<>();

    RandomBank(Random random, Engine engine) {
        this.random = random;
        this.engine = engine;
    }

    static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE account (id INT PRIMARY KEY, code INT, balance DECIMAL(8, 2) NOT NULL, spare DECIMAL(8, 2),"
                        + " cap DECIMAL(8, 2), n INT NOT NULL, state VARCHAR(8), parent_id INT)",
                "CREATE TABLE entry (id {id}, account_id INT, amount DECIMAL(8, 2) NOT NULL, fee DECIMAL(8, 2), state VARCHAR(8))");
        if (db.engine() == Engine.POSTGRESQL || db.engine() == Engine.H2) {
            db.execute("ALTER TABLE entry ALTER COLUMN id RESTART WITH 100");
        }
    }

    /** Stores new data. Entry n belongs to account n if it can, and some accounts have none, or do not exist. */
    void refill(Connection bare) throws SQLException {
        run(bare, "DELETE FROM entry", "DELETE FROM account");
        for (int id = 1; id <= 7; id++) {
            if (random.nextInt(4) > 0) {
                run(
                        bare,
                        "INSERT INTO entry VALUES (%d, %d, %s, %s, '%s')"
                                .formatted(
                                        id,
                                        id <= 5 ? id : 1 + random.nextInt(4),
                                        pick("0", "1", "1", "2"),
                                        pick("NULL", "1"),
                                        pick("new", "done")));
            }
        }
        for (int id = 1; id <= 4; id++) {
            String own = " FROM entry WHERE account_id = " + id;
            run(
                    bare,
                    "INSERT INTO account SELECT %d, %s, COALESCE(SUM(amount), %s), SUM(fee), %s, COUNT(*), '%s', %s"
                                    .formatted(
                                            id,
                                            pick("" + id, "" + id, "1", "NULL"),
                                            pick("0", "0", "1"),
                                            pick("2", "3", "-1", "NULL"),
                                            pick("new", "new", "done"),
                                            id == 1 ? "NULL" : "" + (1 + random.nextInt(id - 1)))
                            + own);
        }
    }

    /** Returns a rule about sums, in one of the ways to write one. */
    String rule() {
        String sum = pick(
                "SUM(e.amount)",
                "SUM(e.amount)",
                "SUM(e.fee)",
                "COUNT(*)",
                "COUNT(e.fee)",
                "SUM(e.amount - e.fee)",
                "SUM(-2 * e.amount)",
                "SUM(e.amount * e.fee)",
                "SUM(CASE WHEN e.state = 'new' THEN e.amount ELSE -e.amount END)",
                "SUM(COALESCE(e.fee, 1))",
                "SUM(CASE WHEN e.amount > 0 THEN 1 END)",
                "MAX(e.amount)",
                "SUM(DISTINCT e.amount)");
        String filter =
                pick("1 = 1", "1 = 1", "e.state = 'new'", "e.fee IS NOT NULL", "e.amount > 0", "LENGTH(e.state) = 3");
        String limit = pick(
                "a.balance",
                "a.balance",
                "a.cap",
                "a.n",
                "a.spare",
                "COALESCE(a.spare, 0)",
                "a.balance + a.cap",
                "0",
                "2");
        String relation = pick("<", "<=", "<>", "<>", "=", ">=", ">");
        String test = pick("%s", "%s", "COALESCE(%s, 0)", "COALESCE(%s, 0)", "COALESCE(%s, 1)", "1 - %s") + " "
                + relation + " ";
        String frame = pick("%s", "%s", "%s", "NOT (%s)", "%s AND a.state = 'new'", "(%s OR a.n > 3)");
        String grouped =
                "(SELECT account_id, " + sum + " AS s FROM entry e WHERE " + filter + " GROUP BY account_id) t";
        String join = pick("JOIN", "LEFT JOIN");
        return switch (random.nextInt(6)) {
            case 0 ->
                "SELECT account_id FROM entry e WHERE " + filter + " GROUP BY account_id HAVING " + test.formatted(sum)
                        + pick("0", "2", "-1", "SUM(e.fee)");
            case 1 -> "SELECT account_id FROM " + grouped + " WHERE " + test.formatted("s") + pick("0", "2", "-1");
            case 2 ->
                "SELECT a.id FROM account a " + join + " entry e ON e.account_id = a.id AND " + filter
                        + " GROUP BY a.id, a.balance, a.cap, a.n, a.spare, a.state HAVING "
                        + frame.formatted(test.formatted(sum) + limit);
            case 3 ->
                "SELECT a.id FROM account a " + join + " " + grouped + " ON t.account_id = a.id WHERE "
                        + frame.formatted(test.formatted("t.s") + limit);
            default ->
                "SELECT a.id FROM account a WHERE "
                        + frame.formatted(test.formatted("(SELECT " + sum + " FROM entry e WHERE e.account_id = a."
                                        + pick("id", "id", "code") + " AND " + filter + ")")
                                + limit);
        };
    }

    /** Runs one script, of which a savepoint may undo a part. */
    void write(Connection connection) throws SQLException {
        drawn.clear();
        int style = random.nextInt(9);
        boolean bySql = random.nextBoolean();
        for (String template : SCRIPTS.get(random.nextInt(SCRIPTS.size())).split("; ", -1)) {
            String name = "s" + (random.nextInt(4) == 0 ? 0 : log.size());
            Savepoint before =
                    bySql ? null : random.nextBoolean() ? connection.setSavepoint() : connection.setSavepoint(name);
            if (bySql) {
                run(connection, "SAVEPOINT " + name);
            }
            boolean undo = random.nextInt(10) == 0;
            try {
                new RandomSender(connection, log, this::value)
                        .send(template, style >= 3 && !template.contains("SELECT {"), style % 4 == 0, List.of());
            } catch (SQLException conflict) {
                log.add("failed");
                undo |= engine == Engine.POSTGRESQL;
            }
            if (undo && bySql) {
                run(connection, "ROLLBACK TO SAVEPOINT " + name);
            } else if (undo) {
                connection.rollback(before);
            }
            log.add(undo ? "undone" : "kept");
        }
    }

    private Object value(String kind) {
        if (kind.equals("minus")) {
            return ((BigDecimal) value("x")).negate();
        }
        if (drawn.containsKey(kind) && random.nextInt(12) > 0) {
            return drawn.get(kind);
        }
        Object value = switch (kind) {
            case "a", "b" -> 1 + random.nextInt(4);
            case "e" -> random.nextBoolean() ? value("a") : (Object) (1 + random.nextInt(7));
            case "new" -> 5 + random.nextInt(2);
            case "x", "y" ->
                new BigDecimal(pick(
                        "1",
                        "1",
                        "1.00",
                        "2",
                        "2",
                        "0",
                        "-1",
                        "-2",
                        "0.5",
                        engine == Engine.SQLITE ? "0.25" : "0.995"));
            case "fee", "cap" -> random.nextInt(3) == 0 ? null : random.nextInt(4) - 1;
            default -> random.nextInt(6) == 0 ? null : pick("new", "new", "done", "NEW", "odd");
        };
        drawn.put(kind, value);
        return value;
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
