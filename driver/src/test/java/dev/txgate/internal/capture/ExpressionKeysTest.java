package dev.txgate.internal.capture;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.Explanation;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Keys that the database computes from a column. */
class ExpressionKeysTest {
    private static final String GROUPED =
            "SELECT LOWER(email) AS email FROM person GROUP BY LOWER(email) HAVING COUNT(*) > 1";
    private static final String JOINED =
            "SELECT a.id FROM person a JOIN person b ON LOWER(a.email) = LOWER(b.email) AND a.id < b.id";

    private static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE person (id INT PRIMARY KEY, email VARCHAR(40)"
                        + (db.engine().isMySqlFamily() ? " COLLATE utf8mb4_bin, seen DATETIME)" : ", seen TIMESTAMP)"),
                "INSERT INTO person VALUES (1, 'Ann@example.org', '2024-02-29 10:00:00')");
    }

    private static String check(String query) {
        return "catalogRefresh: 0\nchecks:\n- name: c\n  query: |-\n    " + query + "\n";
    }

    private static Explanation explain(TestDatabase db, String query) throws SQLException {
        try (Connection connection = db.guarded(check(query))) {
            return connection.unwrap(TxGateConnection.class).explain().get(0);
        }
    }

    private static boolean isRefusedNarrowed(TestDatabase db, String query, String values) throws SQLException {
        try (Connection connection = db.guarded(check(query))) {
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            run(connection, "INSERT INTO person VALUES (0, " + values + ")");
            return violation(connection::commit).failures().get(0).extent().narrowed();
        }
    }

    private static String groupedBy(String expression) {
        return "SELECT MIN(id), COUNT(*) FROM person GROUP BY " + expression + " HAVING COUNT(*) > 1";
    }

    @OnEngines
    void explainAsksForTheIndexWithWhichFewRowsAreRead(TestDatabase db) throws SQLException {
        create(db);
        assertThat(explain(db, GROUPED).key()).containsExactly("person(LOWER(email))");
        assertThat(isRefusedNarrowed(db, GROUPED, "'aNN@example.org', NULL")).isTrue();
        assertThat(isRefusedNarrowed(db, JOINED, "'aNN@example.org', NULL")).isTrue();
        List<String> indexes = explain(db, JOINED).missingIndexes();
        if (db.engine() == H2 || db.engine() == MARIADB) {
            assertThat(indexes).isEmpty();
            assertThat(db.guarded(check(GROUPED)).unwrap(TxGateConnection.class).advice())
                    .anyMatch(advice -> advice.contains("generated column"));
            return;
        }
        db.execute(indexes.toArray(String[]::new));
        assertThat(explain(db, GROUPED).missingIndexes()).isEmpty();
        if (db.engine() == SQLITE) {
            return;
        }
        db.execute(
                "CREATE TABLE digit (d INT)",
                "INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
                "INSERT INTO person (id, email) SELECT n, CONCAT('P', n) FROM (SELECT 10 + a.d + 10 * b.d + 100 * c.d"
                        + " + 1000 * d.d AS n FROM digit a, digit b, digit c, digit d) t",
                db.engine() == POSTGRESQL ? "ANALYZE" : "ANALYZE TABLE person");
        for (String query : List.of(GROUPED, JOINED)) {
            Connection real = db.bare();
            Connection connection = db.guarded(check(query) + "  scope: keys", real);
            for (int id = 2; id < 5; id++) {
                run(connection, "INSERT INTO person VALUES (" + id + ", 'New" + id + "', NULL)");
                long before = Warehouse.rowsRead(db, real);
                assertThat(connection.unwrap(TxGateConnection.class).check().failures())
                        .isEmpty();
                assertThat(Warehouse.rowsRead(db, real) - before).as(query).isLessThan(50);
            }
            connection.rollback();
        }
    }

    @OnEngines({H2, SQLITE, POSTGRESQL})
    void functionsOfExactTextNest(TestDatabase db) throws SQLException {
        create(db);
        for (String expression : List.of("UPPER(TRIM(email))", "SUBSTR(LOWER(REPLACE(email, ' ', '')), 1, 3)")) {
            assertThat(isRefusedNarrowed(db, groupedBy(expression), "' ann@example.org', NULL"))
                    .as(expression)
                    .isTrue();
        }
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aTimesDayOrYearIsAKey(TestDatabase db) throws SQLException {
        create(db);
        for (String expression : List.of("CAST(seen AS DATE)", "EXTRACT(YEAR FROM seen)")) {
            assertThat(isRefusedNarrowed(db, groupedBy(expression), "'b', '2024-02-29 23:59:59'"))
                    .as(expression)
                    .isTrue();
        }
        if (db.engine() == POSTGRESQL) {
            for (String expression : List.of("seen::date", "date_trunc('day', seen)")) {
                assertThat(isRefusedNarrowed(db, groupedBy(expression), "'b', '2024-02-29 23:59:59'"))
                        .as(expression)
                        .isTrue();
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void theColumnsCollationDecidesWhatLowerCaseIs(TestDatabase db) throws SQLException {
        create(db);
        db.execute(
                "ALTER TABLE person ALTER email TYPE VARCHAR(40) COLLATE \"C\"",
                "UPDATE person SET email = '\u00c9a'",
                "CREATE TABLE guest (email VARCHAR(40))");
        assertThat(isRefusedNarrowed(db, GROUPED, "'\u00c9A', NULL")).isTrue();
        assertThat(explain(db, "SELECT p.id FROM person p JOIN guest g ON LOWER(p.email) = LOWER(g.email)")
                        .whyWhole())
                .isNotNull();
    }

    @OnEngines(POSTGRESQL)
    void whatCanGiveNullOrDependsOnTheSessionIsNoKey(TestDatabase db) throws SQLException {
        create(db);
        db.execute("ALTER TABLE person ADD zoned TIMESTAMPTZ");
        for (String expression : List.of(
                "SUBSTRING(email FROM '@.*')",
                "NULLIF(email, '')",
                "CAST(zoned AS DATE)",
                "CAST(seen AS text)",
                "LOWER(email) || id")) {
            assertThat(explain(db, groupedBy(expression)).whyWhole())
                    .as(expression)
                    .isNotNull();
        }
    }

    @OnEngines(MYSQL)
    void aLetterThatLowerSpoilsRunsWhole(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE person (id INT PRIMARY KEY, email VARCHAR(40), seen DATETIME)",
                "INSERT INTO person VALUES (1, '\u023a', NULL)");
        assertThat(isRefusedNarrowed(db, GROUPED, "'\u023a', NULL")).isFalse();
    }
}
