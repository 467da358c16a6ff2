package dev.txgate.internal.plan;

import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.Logs;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** What a check reads through a function, an operator or another user's view is guarded and masked like the rest. */
class HiddenReadsTest {
    private static final String TOO_MUCH = "INSERT INTO cost VALUES (1, 99, 'me')";

    private static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE project (id INT PRIMARY KEY, budget INT, email VARCHAR(30))",
                "INSERT INTO project VALUES (1, 10, 'secret address')",
                "CREATE TABLE cost (project INT, amount INT, who VARCHAR(9))",
                db.engine() == POSTGRESQL
                        ? "CREATE FUNCTION spent(int) RETURNS bigint LANGUAGE sql STABLE AS 'SELECT SUM(amount) FROM cost WHERE project = $1'"
                        : "CREATE FUNCTION spent(i INT) RETURNS INT READS SQL DATA RETURN (SELECT SUM(amount) FROM cost WHERE project = i)");
    }

    private static String check(String query) {
        return "checks:\n- name: c\n  query: |-\n    " + query + "\n";
    }

    @OnEngines(POSTGRESQL)
    void aFunctionCanBeCalledLikeAColumnOrByAnOperator(TestDatabase db) throws SQLException {
        create(db);
        db.execute(
                "CREATE FUNCTION used(project) RETURNS bigint LANGUAGE sql STABLE AS 'SELECT spent($1.id)'",
                "CREATE OPERATOR ### (RIGHTARG = int, FUNCTION = spent)",
                "CREATE VIEW state AS SELECT budget, ### id AS n FROM project");
        for (String query :
                List.of("SELECT * FROM project p WHERE p.used > budget", "SELECT * FROM state WHERE n > budget")) {
            violation(() -> run(db.open(db.guardedUrl(check(query))), TOO_MUCH));
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aViewCanCallAFunctionThatTheUserCannotList(TestDatabase db) throws SQLException {
        create(db);
        db.execute("CREATE VIEW state AS SELECT budget, spent(id) AS n FROM project");
        String url = db.restrictedUrl();
        db.execute("GRANT SHOW VIEW, TRIGGER ON " + db.name() + ".* TO " + db.name() + "_0");

        violation(() -> run(db.open(db.guardedUrl(url, check("SELECT * FROM state WHERE n > budget"))), TOO_MUCH));
    }

    @OnEngines(POSTGRESQL)
    void rowsThatAPolicyHidesFromAFunctionOrAViewsOwnerStopTheCheck(TestDatabase db) throws SQLException {
        create(db);
        String url = db.restrictedUrl();
        db.execute(
                "INSERT INTO cost VALUES (1, 8, 'other')",
                "ALTER TABLE cost ENABLE ROW LEVEL SECURITY",
                "CREATE POLICY own ON cost USING (who = 'me')",
                "CREATE VIEW costs AS SELECT * FROM cost",
                "ALTER VIEW costs OWNER TO " + db.name() + "_0");
        String byFunction = check("SELECT * FROM project WHERE spent(id) > budget");
        for (String guarded : List.of(
                db.guardedUrl(url, byFunction),
                db.guardedUrl(url + "&autosave=always", byFunction),
                db.guardedUrl(check("SELECT project FROM costs GROUP BY project HAVING SUM(amount) > 10")))) {
            assertThat((Throwable) refusal("TG001", () -> run(db.open(guarded), TOO_MUCH.replace("99", "8"))))
                    .hasMessageContaining("row-level security");
        }
        run(db.open(db.guardedUrl(byFunction)), TOO_MUCH.replace("99", "1"));
        run(db.open(db.guardedUrl(url, "trust: {rowSecurity: cost}\n" + byFunction)), TOO_MUCH.replace("99", "1"));
    }

    @OnEngines(POSTGRESQL)
    void neitherAFunctionNorAnErrorOfAValuesSyntaxShowsAMaskedValue(TestDatabase db) throws SQLException {
        create(db);
        db.execute(
                "CREATE FUNCTION mail(int) RETURNS text LANGUAGE sql AS 'SELECT email FROM project WHERE id = $1'",
                "CREATE FUNCTION contact(project) RETURNS text LANGUAGE sql AS 'SELECT $1.email'");
        for (String item : List.of(
                "mail(id)",
                "mail(id) AS m",
                "p.contact",
                "p.to_jsonb",
                "1 FROM project WHERE numnode(to_tsquery(email)) = 0 UNION SELECT 1",
                "1 FROM project WHERE CAST(quote_ident(email) AS regclass) IS NULL UNION SELECT 1")) {
            try (Logs logs = new Logs()) {
                Connection connection = db.open(db.guardedUrl(
                        "mask: [email]\n" + check("SELECT " + item + " FROM project p") + "  returns: rows"));

                assertThat(catchThrowable(() -> run(connection, "INSERT INTO project VALUES (2, 1, 'secret too')")))
                        .as(item)
                        .hasMessageStartingWith("Commit refused")
                        .hasMessageNotContaining("secret");
                assertThat(logs.lines()).noneMatch(line -> line.contains("secret"));
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aChecksWarningDoesNotQuoteAMaskedValueToTheApplication(TestDatabase db) throws SQLException {
        create(db);
        Connection connection = db.guarded("mask: [email]\n"
                + check("SELECT budget FROM project WHERE email > 0 GROUP BY budget HAVING COUNT(*) > 5"));
        Statement statement = connection.createStatement();
        statement.execute("INSERT INTO project VALUES (2, 10, '1')");

        connection.unwrap(TxGateConnection.class).check();
        assertThat((Throwable) statement.getWarnings()).isNull();
        assertThat(statement.executeQuery("SHOW WARNINGS").next()).isFalse();
    }
}
