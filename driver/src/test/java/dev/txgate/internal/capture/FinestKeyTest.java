package dev.txgate.internal.capture;

import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.Explanation;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.assertj.core.api.SoftAssertions;

/** Rules in the manner of TPC-C, whose joins have up to three columns, and what they read for ten keys at once. */
class FinestKeyTest {
    private static final String LINES_OF_ORDER = "l.w = o.w AND l.d = o.d AND l.o = o.id";

    private static final String BALANCE =
            "SELECT COUNT(*) FROM customer c WHERE c.balance <> (SELECT COALESCE(SUM(l.amount), 0)"
                    + " FROM ord o JOIN line l ON " + LINES_OF_ORDER + " WHERE o.w = c.w AND o.d = c.d AND o.c = c.id)";

    private static final String LINE_COUNT =
            "SELECT COUNT(*) FROM ord o WHERE o.size <> (SELECT COUNT(*) FROM line l WHERE " + LINES_OF_ORDER + ")";

    private static final String DELIVERED =
            "SELECT COUNT(*) FROM line l JOIN ord o ON " + LINES_OF_ORDER + " WHERE l.done <> o.done";

    private static final String LAST_ORDER =
            "SELECT COUNT(*) FROM district d WHERE d.last_id <> (SELECT MAX(o.id) FROM ord o WHERE o.w = d.w AND o.d = d.id)";

    private static void createTables(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE district (w INT, id INT, last_id INT, PRIMARY KEY (w, id))",
                "CREATE TABLE customer (w INT, d INT, id INT, balance INT, PRIMARY KEY (w, d, id))",
                "CREATE TABLE ord (w INT, d INT, id INT, c INT, size INT, done INT, PRIMARY KEY (w, d, id))",
                "CREATE TABLE line (w INT, d INT, o INT, n INT, amount INT, done INT, PRIMARY KEY (w, d, o, n))");
    }

    /** Each of ten districts has 1,000 customers, each with one order of three lines. */
    private static void fill(TestDatabase db) throws SQLException {
        createTables(db);
        db.execute(
                "CREATE TABLE digit (n INT PRIMARY KEY)",
                "INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
                "INSERT INTO district SELECT 1, n, 999 FROM digit",
                "INSERT INTO customer SELECT 1, d.n, 100 * a.n + 10 * b.n + c.n, 3 FROM digit d, digit a, digit b, digit c",
                "INSERT INTO ord SELECT w, d, id, 999 - id, 3, 0 FROM customer",
                "INSERT INTO line SELECT w, d, id, n, 1, 0 FROM ord, digit WHERE n < 3",
                "CREATE INDEX ord_customer ON ord (w, d, c)",
                db.engine() == POSTGRESQL ? "VACUUM ANALYZE" : "ANALYZE TABLE district, customer, ord, line");
    }

    private static String checks(String... queries) {
        StringBuilder yaml = new StringBuilder("checks:\n");
        for (int i = 0; i < queries.length; i++) {
            yaml.append("- name: c" + i + "\n  query: |-\n    " + queries[i] + "\n  scope: keys\n");
        }
        return yaml.toString();
    }

    private static Explanation explain(TestDatabase db, String query) throws SQLException {
        try (Connection connection = db.guarded(checks(query))) {
            return connection.unwrap(TxGateConnection.class).explain().get(0);
        }
    }

    /** Gives an order in each district another line. */
    private static void addLines(Connection connection) throws SQLException {
        for (int d = 0; d < 10; d++) {
            String order = " WHERE w = 1 AND d = " + d + " AND id = " + (500 + d);
            run(
                    connection,
                    "INSERT INTO line VALUES (1, " + d + ", " + (500 + d) + ", 3, 1, 0)",
                    "UPDATE ord SET size = 4" + order,
                    "UPDATE customer SET balance = 4 WHERE w = 1 AND d = " + d + " AND id = " + (499 - d),
                    "UPDATE district SET last_id = 999 WHERE w = 1 AND id = " + d);
        }
    }

    @OnEngines
    void eachRuleGetsItsFinestKeyAndAsksForTheIndexThatServesIt(TestDatabase db) throws SQLException {
        createTables(db);
        Explanation balance = explain(db, BALANCE);
        assertThat(balance.key())
                .containsExactly("customer(w, d, id)", "ord(w, d, c)", "line(w, d, o) through ord(w, d, id)");
        assertThat(explain(db, LINE_COUNT).key()).containsExactly("ord(w, d, id)", "line(w, d, o)");
        assertThat(explain(db, DELIVERED).key()).containsExactly("line(w, d, o)", "ord(w, d, id)");

        assertThat(balance.missingIndexes()).singleElement().asString().contains("ord_w_d_c");
        db.execute(balance.missingIndexes().get(0));
        assertThat(explain(db, BALANCE).missingIndexes()).isEmpty();
    }

    @OnEngines
    void comparingTheTenantInEachJoinMakesNoKeyCoarser(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE cust (tenant INT, id INT PRIMARY KEY, credit INT)",
                "CREATE TABLE ord (tenant INT, id INT PRIMARY KEY, cust INT)",
                "CREATE TABLE line (tenant INT, id INT PRIMARY KEY, ord INT, amount INT)",
                "CREATE INDEX ord_cust ON ord (cust)",
                "CREATE INDEX line_ord ON line (ord)");
        String joins = " FROM cust c JOIN ord o ON o.cust = c.id AND o.tenant = c.tenant"
                + " JOIN line l ON l.ord = o.id AND l.tenant = o.tenant";
        Explanation summed = explain(
                db, "SELECT c.id" + joins + " GROUP BY c.tenant, c.id, c.credit HAVING SUM(l.amount) > c.credit");
        assertThat(summed.key())
                .containsExactly("cust(tenant, id)", "ord(tenant, cust)", "line(tenant, ord) through ord(tenant, id)");
        assertThat(summed.missingIndexes()).isEmpty();
        assertThat(explain(db, "SELECT l.id" + joins + " WHERE l.amount > c.credit")
                        .key())
                .containsExactly("cust(tenant, id) through ord(tenant, cust)", "ord(tenant, id)", "line(tenant, ord)");
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void tenCompositeKeysReadOnlyTheirOwnRows(TestDatabase db) throws SQLException {
        fill(db);
        SoftAssertions softly = new SoftAssertions();
        for (String query : List.of(BALANCE, LINE_COUNT, DELIVERED, LAST_ORDER)) {
            Connection real = db.bare();
            Connection connection = db.guarded(checks(query), real);
            // PostgreSQL settles on a plan for any keys once a statement has run ten times.
            for (int round = 0; round < (db.engine() == POSTGRESQL ? 12 : 1); round++) {
                addLines(connection);
                long before = Warehouse.rowsRead(db, real);
                assertThat(connection.unwrap(TxGateConnection.class).check().failures())
                        .isEmpty();
                long read = Warehouse.rowsRead(db, real) - before;
                softly.assertThat(read).as(query).isLessThan(150);
                connection.rollback();
            }
        }
        softly.assertAll();
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void hundredsOfCompositeKeysStillUseTheIndexes(TestDatabase db) throws SQLException {
        fill(db);
        Connection real = db.bare();
        Connection connection = db.guarded(checks(BALANCE), real);
        run(connection, "UPDATE line SET amount = 2 - n WHERE w = 1 AND o < 20");
        long before = Warehouse.rowsRead(db, real);
        assertThat(connection.unwrap(TxGateConnection.class).check().failures()).isEmpty();
        assertThat(Warehouse.rowsRead(db, real) - before).isLessThan(200 * 15);
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void viewsFunctionsAndChainsOfJoinsReadOnlyTheirKeysRows(TestDatabase db) throws SQLException {
        fill(db);
        db.execute(
                "CREATE VIEW ord_sum AS SELECT w, d, o, SUM(amount) AS amount FROM line GROUP BY w, d, o",
                "CREATE VIEW spent AS SELECT o.w, o.d, o.c, SUM(l.amount) AS amount FROM ord o JOIN ord_sum l ON "
                        + LINES_OF_ORDER + " GROUP BY o.w, o.d, o.c",
                "CREATE INDEX customer_balance ON customer (balance)",
                db.engine() == POSTGRESQL
                        ? "CREATE FUNCTION twice(n int) RETURNS int LANGUAGE sql AS 'SELECT 2 * n'"
                        : "CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC RETURN 2 * n",
                "UPDATE customer SET balance = 1000 * d + id + 10",
                db.engine() == POSTGRESQL ? "ANALYZE" : "ANALYZE TABLE customer");
        SoftAssertions softly = new SoftAssertions();
        for (String query : List.of(
                "SELECT * FROM ord_sum WHERE amount > 9",
                "SELECT c.id FROM customer c JOIN spent s ON s.w = c.w AND s.d = c.d AND s.c = c.id WHERE s.amount > c.balance",
                "SELECT w, d, o FROM line GROUP BY w, d, o HAVING SUM(twice(amount)) > 9",
                "SELECT c.balance FROM customer c JOIN ord o ON o.w = c.w AND o.d = c.d AND o.c = c.id JOIN line l ON "
                        + LINES_OF_ORDER + " GROUP BY c.balance HAVING SUM(l.amount) > 9")) {
            Connection real = db.bare();
            Connection connection = db.guarded(checks(query), real);
            run(
                    connection,
                    "INSERT INTO line VALUES (1, 2, 300, 3, 1, 0)",
                    "INSERT INTO line VALUES (1, 3, 400, 3, 1, 0)");
            long before = Warehouse.rowsRead(db, real);
            assertThat(connection.unwrap(TxGateConnection.class).check().failures())
                    .isEmpty();
            softly.assertThat(Warehouse.rowsRead(db, real) - before).as(query).isLessThan(150);
            connection.rollback();
        }
        softly.assertAll();
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void checksThatFollowOneJoinShareItsReads(TestDatabase db) throws SQLException {
        createTables(db);
        db.execute("INSERT INTO customer VALUES (1, 1, 1, 0)", "INSERT INTO ord VALUES (1, 1, 7, 1, 0, 0)");
        Spy spy = new Spy();
        Connection connection = db.guarded(checks(BALANCE, BALANCE.replace("<>", "<")), spy);
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        run(connection, "INSERT INTO line VALUES (1, 1, 7, 1, 5, 0)");
        spy.take();
        assertThat(violation(connection::commit).failures()).hasSize(2);
        assertThat(spy.take())
                .filteredOn(sql -> sql.matches("(?s).*FROM \\S+ord. WHERE.*"))
                .hasSize(2);
    }

    @OnEngines({MARIADB, MYSQL})
    void keysThatAreEqualUnderACollationCountOnce(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE series (name VARCHAR(9) PRIMARY KEY, last_id INT)",
                "CREATE TABLE entry (series VARCHAR(9), id INT, PRIMARY KEY (series, id))",
                "INSERT INTO series VALUES ('a', 0), ('b', 0), ('c', 1)");
        Connection connection = db.guarded(
                checks(
                        "SELECT COUNT(*) FROM series s WHERE last_id <> (SELECT MAX(id) FROM entry e WHERE e.series = s.name)"));
        run(connection, "INSERT INTO entry VALUES ('a', 1), ('A', 2), ('\u00e4', 3), ('b', 1), ('c', 1)");
        assertThat(violation(connection::commit).failures().get(0).value()).isEqualByComparingTo("2");
    }
}
