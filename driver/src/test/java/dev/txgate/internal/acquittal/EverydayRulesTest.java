package dev.txgate.internal.acquittal;

import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.number;
import static dev.txgate.testing.TestDatabase.run;

import dev.txgate.api.Explanation;
import dev.txgate.api.TxGateConnection;
import dev.txgate.internal.capture.Warehouse;
import dev.txgate.internal.plan.Acquittal.ShortCut;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.assertj.core.api.SoftAssertions;

/** Each everyday rule reads few rows of 100,000, of which half have the key that is written. */
class EverydayRulesTest {
    private static final int FEW_ROWS = 300;
    private static final String ENTRY = "INSERT INTO entry (account_id, amount, starts, ends) VALUES ";
    private static final String OVERLAP = "a.account_id = b.account_id AND a.starts < b.ends AND b.starts < a.ends";

    /** Of {@code {a|b}} in a write, the first keeps the rule, and the second breaks it. */
    private record Rule(ShortCut shortCut, String query, String settings, List<String> writes) {
        Rule(ShortCut shortCut, String query, String settings, String... writes) {
            this(shortCut, query, settings, List.of(writes));
        }
    }

    private static final List<Rule> RULES = List.of(
            new Rule(
                    ShortCut.CHANGED_ROWS,
                    "SELECT e.* FROM entry e JOIN account a ON a.id = e.account_id WHERE e.amount > a.cap",
                    "",
                    ENTRY + "(1, {9|11}, 0, 0)",
                    "UPDATE entry SET amount = {9|11}, account_id = 1 WHERE id = 2",
                    "UPDATE account SET cap = 10, balance = 1 WHERE id = 1; " + ENTRY + "(1, {9|11}, 0, 0)"),
            new Rule(
                    ShortCut.CHANGED_ROWS,
                    "SELECT e.* FROM entry e LEFT JOIN account a ON a.id = e.account_id WHERE a.id IS NULL",
                    "",
                    ENTRY + "({1|0}, 1, 0, 0)"),
            new Rule(
                    ShortCut.CHANGED_ROWS,
                    "SELECT * FROM entry e WHERE NOT EXISTS (SELECT 1 FROM account a WHERE a.id = e.account_id)",
                    "",
                    ENTRY + "({1|0}, 1, 0, 0)"),
            new Rule(
                    ShortCut.DIRECTION,
                    "SELECT account_id FROM entry GROUP BY account_id HAVING SUM(amount) < 0",
                    "",
                    ENTRY + "(1, {5|-60000}, 0, 0)",
                    "UPDATE entry SET amount = amount {+|-} 60000 WHERE id = 2"),
            new Rule(
                    ShortCut.EQUAL_CHANGES,
                    "SELECT * FROM account a WHERE balance <> (SELECT COALESCE(SUM(amount), 0) FROM entry WHERE account_id = a.id)",
                    "",
                    ENTRY + "(1, -7.50, 0, 0); UPDATE account SET balance = balance - {7.5|7.49} WHERE id = 1",
                    "DELETE FROM entry WHERE id = 2; UPDATE account SET balance = {49999|49998} WHERE id = 1"),
            new Rule(
                    ShortCut.EQUAL_CHANGES,
                    "SELECT a.id FROM account a JOIN entry e ON e.account_id = a.id GROUP BY a.id, a.balance HAVING SUM(e.amount) <> a.balance",
                    "",
                    ENTRY + "(1, 3, 0, 0); UPDATE account SET balance = balance + {3|4} WHERE id = 1"),
            new Rule(
                    ShortCut.CHANGED_ROWS,
                    "SELECT a.id FROM entry a JOIN entry b ON " + OVERLAP + " AND a.id < b.id",
                    "",
                    ENTRY + "({1|3}, 1, {200000|3}, 200001)"),
            new Rule(
                    ShortCut.CHANGED_ROWS,
                    "SELECT a.id FROM entry a WHERE EXISTS (SELECT 1 FROM entry b WHERE " + OVERLAP
                            + " AND a.id <> b.id)",
                    "",
                    ENTRY + "({1|3}, 1, {200000|3}, 200001)"),
            new Rule(
                    ShortCut.PATH,
                    "WITH RECURSIVE walk (origin, reached) AS (SELECT id, parent_id FROM account WHERE id < 50 UNION"
                            + " SELECT w.origin, n.parent_id FROM walk w JOIN account n ON n.id = w.reached) SELECT origin FROM walk WHERE origin = reached",
                    "",
                    "UPDATE account SET parent_id = {9|40000} WHERE id = {70000|1}"),
            new Rule(
                    ShortCut.BUDGET,
                    "SELECT COUNT(*) FROM entry WHERE ABS(amount) > 100",
                    ", mustBeLessThan: 2",
                    ENTRY + "(1, {5|500}, 0, 0), (1, {5|500}, 0, 0)"),
            new Rule(
                    ShortCut.BUDGET,
                    "SELECT COUNT(*) FROM entry e JOIN account a ON a.id = e.account_id WHERE e.amount > a.cap",
                    ", mustBeLessThan: 2",
                    ENTRY + "(1, {5|500}, 0, 0), (1, {5|500}, 0, 0)"));

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void aRuleCostsWhatChanged(TestDatabase db) throws SQLException {
        create(db);
        SoftAssertions softly = new SoftAssertions();
        for (Rule rule : RULES) {
            // MariaDB does not turn such a subquery into a join, and so reads all rows of the key.
            if (db.engine() == MARIADB && rule.query.contains("WHERE EXISTS")) {
                continue;
            }
            Connection real = db.bare();
            TxGateConnection guarded = db.guarded("- {name: c, query: '" + rule.query + "'" + rule.settings + "}", real)
                    .unwrap(TxGateConnection.class);
            for (String write : rule.writes) {
                run(guarded, statements(write, "$2"));
                violation(guarded::commit);
                long before = rowsRead(db, real);
                run(guarded, statements(write, "$1"));
                softly.assertThat(guarded.check().results().get(0).extent().reason())
                        .as("%s; %s", rule.query, write)
                        .isEqualTo(rule.shortCut.inWords());
                softly.assertThat(rowsRead(db, real) - before)
                        .as("%s; %s", rule.query, write)
                        .isLessThan(FEW_ROWS);
                guarded.rollback();
            }
        }
        softly.assertAll();
    }

    private static String[] statements(String write, String choice) {
        return write.replaceAll("\\{(.*?)\\|(.*?)}", choice).split("; ", -1);
    }

    /** Account 1 has each even entry, and is the parent of each even account. The indexes are those that txgate asks for. */
    private static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE digit (d INT PRIMARY KEY)",
                "INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
                "CREATE TABLE account (id INT PRIMARY KEY, balance DECIMAL(12, 2) NOT NULL, cap INT NOT NULL, parent_id INT)",
                "INSERT INTO account SELECT n, CASE WHEN n = 1 THEN 50000 ELSE MOD(n, 2) END, 10, CASE WHEN n = 1 THEN NULL WHEN MOD(n, 2) = 0 THEN 1 ELSE FLOOR(n / 2) END"
                        + " FROM (SELECT 1 + a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d AS n FROM digit a, digit b, digit c, digit d, digit e) t ORDER BY n",
                "CREATE TABLE entry (id {id}, account_id INT NOT NULL, amount DECIMAL(12, 2) NOT NULL, starts INT NOT NULL, ends INT NOT NULL)",
                "INSERT INTO entry SELECT id, CASE WHEN MOD(id, 2) = 0 THEN 1 ELSE id END, 1, id, id + 1 FROM account WHERE id > 1 ORDER BY 1");
        String checks = RULES.stream()
                .map(rule ->
                        "- {name: c" + RULES.indexOf(rule) + ", query: '" + rule.query + "'" + rule.settings + "}\n")
                .collect(Collectors.joining());
        try (Connection guarded = db.guarded(checks)) {
            List<Explanation> explanations =
                    guarded.unwrap(TxGateConnection.class).explain();
            guarded.rollback();
            db.execute(explanations.stream()
                    .flatMap(one -> one.missingIndexes().stream())
                    .distinct()
                    .toArray(String[]::new));
        }
        db.execute(
                db.engine() == POSTGRESQL
                        ? new String[] {"ALTER TABLE entry ALTER id RESTART WITH 200000", "VACUUM ANALYZE"}
                        : new String[] {"ANALYZE TABLE account, entry"});
    }

    /** PostgreSQL counts the entries that a scan takes from an index alone apart from the table's rows. */
    private static long rowsRead(TestDatabase db, Connection real) throws SQLException {
        return Warehouse.rowsRead(db, real)
                + (db.engine() == POSTGRESQL
                        ? number(
                                real,
                                "SELECT SUM(pg_stat_get_xact_tuples_returned(indexrelid)) FROM pg_stat_user_indexes")
                        : 0);
    }
}
