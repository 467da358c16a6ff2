package dev.txgate.internal.plan;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.CheckResult;
import dev.txgate.api.Explanation;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A check narrows through a view or a function where that is certain to mean the same, and only there. */
class ViewsAndFunctionsTest {
    private static final String OVERDRAWN = "SELECT * FROM balance WHERE total < 0";
    private static final String WITHDRAWAL = "INSERT INTO entry VALUES (9, 1, -6, 'paid')";

    private static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE account (id INT PRIMARY KEY, owner VARCHAR(20))",
                "CREATE TABLE entry (id INT PRIMARY KEY, account INT, amount INT, state VARCHAR(9))",
                "INSERT INTO account VALUES (1, 'secret name'), (2, 'other')",
                "INSERT INTO entry VALUES (1, 1, 5, 'paid'), (2, 2, 5, 'paid')",
                "CREATE VIEW paid AS SELECT id, account, amount FROM entry WHERE state = 'paid'",
                "CREATE VIEW balance AS SELECT a.id AS num, a.owner AS holder, SUM(paid.amount) AS total"
                        + " FROM account a JOIN paid ON paid.account = a.id GROUP BY a.id, a.owner");
    }

    private static String check(String query) {
        return "checks:\n- name: c\n  query: |-\n    " + query + "\n";
    }

    private static Explanation explain(TestDatabase db, String query) throws SQLException {
        try (Connection connection = db.guarded(check(query))) {
            return connection.unwrap(TxGateConnection.class).explain().get(0);
        }
    }

    private static CheckResult refused(Connection connection, String write) throws SQLException {
        connection.setAutoCommit(false);
        run(connection, write);
        return violation(connection::commit).failures().get(0);
    }

    @OnEngines
    void aRefusalThroughViewsIsNarrowedAndShowsWhatAWholeRunShows(TestDatabase db) throws SQLException {
        create(db);
        for (String query : List.of(OVERDRAWN, "SELECT COUNT(*) FROM balance b WHERE b.total < 0")) {
            String yaml = "mask: [account.owner]\n" + check(query);
            for (String write : List.of(WITHDRAWAL, "UPDATE entry SET amount = -1 WHERE id = 1")) {
                CheckResult narrowed = refused(db.guarded(yaml), write);
                CheckResult whole = refused(db.guarded(yaml + "  scope: all"), write);
                assertThat(narrowed.extent().narrowed())
                        .as("%s", narrowed.extent())
                        .isTrue();
                assertThat(narrowed.rows()).isEqualTo(whole.rows());
                assertThat(narrowed.rows().values().toString()).doesNotContain("secret");
            }
        }
    }

    @OnEngines
    void aColumnThatOnlyAViewNamesAndAWriteThroughAViewAreSeen(TestDatabase db) throws SQLException {
        create(db);
        db.execute("INSERT INTO entry VALUES (3, 1, -9, 'open')");
        Connection connection = db.guarded(check(OVERDRAWN));
        assertThat(refused(connection, "UPDATE entry SET state = 'paid' WHERE id = 3")
                        .extent()
                        .narrowed())
                .isTrue();
        if (db.engine().isServer()) {
            assertThat(refused(connection, "UPDATE paid SET amount = -1 WHERE id = 1")
                            .extent()
                            .narrowed())
                    .isTrue();
        }
    }

    @OnEngines
    void neitherACteOfTheCheckNorAListOfColumnsChangesWhatAViewMeans(TestDatabase db) throws SQLException {
        create(db);
        db.execute("CREATE VIEW swapped (amount, id) AS SELECT id, amount FROM entry");
        refused(db.guarded(check("SELECT * FROM swapped WHERE id < 0")), WITHDRAWAL);
        if (db.engine() != H2) {
            refused(
                    db.guarded(check("WITH entry AS (SELECT id FROM account) " + OVERDRAWN
                            + " AND num IN (SELECT id FROM entry)")),
                    WITHDRAWAL);
        }
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void aUserWhoMayReadOnlyTheViewRunsItWhole(TestDatabase db) throws SQLException {
        create(db);
        String url = db.restrictedUrl();
        String user = db.name() + "_0";
        if (db.engine() == POSTGRESQL) {
            db.execute("REVOKE SELECT ON entry FROM " + user);
        } else {
            db.execute(
                    "REVOKE SELECT ON " + db.name() + ".* FROM " + user,
                    "GRANT SHOW VIEW, TRIGGER ON " + db.name() + ".* TO " + user,
                    "GRANT SELECT ON paid TO " + user);
        }
        Connection connection = db.open(db.guardedUrl(url, check("SELECT * FROM paid WHERE amount < 0")));
        assertThat(connection.unwrap(TxGateConnection.class).explain().get(0).whyWhole())
                .contains("view paid");
        run(connection, WITHDRAWAL.replace("9, 1, -6", "8, 1, 6"));
        assertThat(refused(connection, WITHDRAWAL).extent().narrowed()).isFalse();
    }

    @OnEngines(POSTGRESQL)
    void aPrivilegeThatIsLostLaterFallsBackToTheView(TestDatabase db) throws SQLException {
        create(db);
        Connection connection = db.open(db.guardedUrl(db.restrictedUrl(), check(OVERDRAWN)));
        run(connection, WITHDRAWAL.replace("9, 1, -6", "8, 1, 0"));
        db.execute("REVOKE SELECT ON account FROM " + db.name() + "_0");
        run(connection, WITHDRAWAL.replace("9, 1, -6", "7, 1, 0"));
        refused(connection, WITHDRAWAL);
    }

    @OnEngines(POSTGRESQL)
    void aViewOverRowLevelSecurityRunsWhole(TestDatabase db) throws SQLException {
        create(db);
        db.execute("ALTER TABLE entry ENABLE ROW LEVEL SECURITY");
        assertThat(explain(db, OVERDRAWN).whyWhole()).contains("other rows of entry");
    }

    @OnEngines({MARIADB, MYSQL})
    void aViewWhoseStringsOrUserDependOnHowItWasMadeRunsWhole(TestDatabase db) throws SQLException {
        create(db);
        for (String condition : List.of("IF(amount < 0, 'a', 'b') = 'A'", "state <> CURRENT_USER()")) {
            db.execute("CREATE OR REPLACE VIEW odd AS SELECT id, amount FROM entry WHERE " + condition);
            String yaml = "catalogRefresh: 0\n" + check("SELECT * FROM odd WHERE amount < 0");
            assertThat(refused(db.guarded(yaml), WITHDRAWAL).extent().narrowed())
                    .as(condition)
                    .isFalse();
        }
    }

    private static void function(TestDatabase db, String name, String value) throws SQLException {
        db.execute(
                db.engine() == POSTGRESQL
                        ? "CREATE FUNCTION " + name
                                + "(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN IF (n IS NULL) THEN RETURN 0; END IF; RETURN "
                                + value + "; END $$"
                        : "CREATE FUNCTION " + name
                                + "(n INT) RETURNS INT DETERMINISTIC NO SQL BEGIN IF (n IS NULL) THEN RETURN 0; END IF; RETURN "
                                + value + "; END");
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void aFunctionThatReadsNoTableNarrowsAndWatchesNothingMore(TestDatabase db) throws SQLException {
        create(db);
        function(db, "twice", "2 * n + 0 * EXTRACT(YEAR FROM CURRENT_DATE)");
        function(db, "gross", "ABS(twice(n))");
        db.execute("CREATE VIEW priced AS SELECT id, gross(amount) AS price FROM entry");
        for (String query : List.of(
                "SELECT id, gross(amount) FROM entry WHERE gross(amount) > 10",
                "SELECT account FROM entry GROUP BY account HAVING SUM(gross(amount)) > 10",
                "SELECT * FROM priced WHERE price > 10")) {
            assertThat(explain(db, query).watches()).isSubsetOf("entry", "priced");
            assertThat(refused(db.guarded(check(query)), WITHDRAWAL).extent().narrowed())
                    .as(query)
                    .isTrue();
        }
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void aDeclarationIsNoProof(TestDatabase db) throws SQLException {
        create(db);
        function(db, "direct", "(SELECT COUNT(*) FROM account)");
        function(db, "indirect", "direct(n)");
        function(db, "inside", "LENGTH(SUBSTRING('abc' FROM (SELECT MAX(id) FROM account)))");
        for (String name : List.of("direct", "indirect", "inside")) {
            String query = "SELECT * FROM entry WHERE " + name + "(id) <> 2";
            assertThat(explain(db, query).watches()).containsExactly("*");
            refused(db.guarded(check(query)), "INSERT INTO account VALUES (3, 'new')");
        }
    }
}
