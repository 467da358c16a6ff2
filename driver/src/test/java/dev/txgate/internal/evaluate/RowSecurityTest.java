package dev.txgate.internal.evaluate;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.Tenants.ORPHANS;
import static dev.txgate.testing.Tenants.SAME_TENANT;
import static dev.txgate.testing.Tenants.check;
import static dev.txgate.testing.Tenants.commit;
import static dev.txgate.testing.Tenants.text;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txgate.api.Check;
import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckViolationException;
import dev.txgate.api.Export;
import dev.txgate.api.RunOptions;
import dev.txgate.api.RunResult;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Tenants;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A check with a role judges all rows, and shows the application only its own. */
class RowSecurityTest {
    @OnEngines(POSTGRESQL)
    void aTaskInAnotherTenantsProjectIsRefusedAndThatProjectIsNotShown(TestDatabase db) throws SQLException {
        Tenants tenants = Tenants.create(db);
        Connection connection = tenants.connect("trust: {rowSecurity: '*'}\n" + tenants.asChecker(SAME_TENANT));

        commit(connection, "INSERT INTO task VALUES (1, 1, 1, 0)");
        CheckViolationException refused = violation(() -> commit(connection, "INSERT INTO task VALUES (2, 1, 2, 0)"));

        assertThat((Throwable) refused).hasMessageContaining("1 row is hidden").hasMessageNotContaining("secret");
        assertThat(refused.results().get(0).failedRows()).isEqualTo(1);
        assertThat(refused.results().get(0).extent().narrowed()).isTrue();
        assertThat(db.number("SELECT COUNT(*) FROM task")).isEqualTo(1);
    }

    @OnEngines(POSTGRESQL)
    void onlyRowsThatAreBothViolationsAndVisibleAreListed(TestDatabase db) throws SQLException {
        Tenants tenants = Tenants.create(db);
        // Task 1 only seems to be an orphan, task 2 is one, and task 3 is another tenant's.
        db.execute("INSERT INTO task VALUES (1, 1, 2, 0), (2, 1, 9, 0), (3, 2, 9, 0)");
        Connection connection = tenants.connect(tenants.asChecker(ORPHANS));
        TxGateConnection guarded = connection.unwrap(TxGateConnection.class);

        CheckResult result = guarded.checkAll().results().get(0);
        assertThat(result.failedRows()).isEqualTo(2);
        assertThat(result.rows().column("id")).containsExactly(2);
        assertThat(result.note()).startsWith("1 row is hidden");

        connection.setAutoCommit(true);
        List<String> exported = new ArrayList<>();
        RunResult run = guarded.run(RunOptions.ALL.withExport(into(exported)));
        assertThat(exported).containsExactly("FAILED_ROWS 2 fails 1", "ANNOTATED 1 fails 0", "ANNOTATED 2 fails 1");
        assertThat(run.notes()).singleElement().asString().contains("1 row is hidden");
    }

    private static Export into(List<String> lines) {
        return new Export() {
            @Override
            public boolean wants(Kind kind) {
                return true;
            }

            @Override
            public Sheet open(Kind kind, String name, List<String> columns) {
                return new Sheet() {
                    @Override
                    public void row(List<Object> values, List<Check> failed) {
                        lines.add(kind + " " + values.get(0) + " fails " + failed.size());
                    }

                    @Override
                    public void complete() {}

                    @Override
                    public void close() {}
                };
            }
        };
    }

    @OnEngines(POSTGRESQL)
    void anExportHoldsMoreRowsThanARefusalLooksAt(TestDatabase db) throws SQLException {
        Tenants tenants = Tenants.create(db);
        db.execute("INSERT INTO task SELECT n, 1, 9, 0 FROM generate_series(1, 10001) n");
        Connection connection = tenants.connect(tenants.asChecker(ORPHANS));
        connection.setAutoCommit(true);
        List<String> exported = new ArrayList<>();

        RunResult run = connection.unwrap(TxGateConnection.class).run(RunOptions.ALL.withExport(into(exported)));

        assertThat(run.results().get(0).note()).contains("only the first 10000");
        assertThat(exported.stream().filter(line -> line.startsWith("FAILED")).count())
                .isEqualTo(10_001);
        assertThat(run.notes()).isEmpty();
    }

    @OnEngines(POSTGRESQL)
    void theKeysOfRowsThatTheApplicationCannotSeeAreChecked(TestDatabase db) throws SQLException {
        Tenants tenants = Tenants.create(db);
        db.execute("INSERT INTO task VALUES (1, 1, 1, 1), (2, 2, 2, 6)");
        String perTeam =
                "SELECT p.team FROM project p JOIN task t ON t.project = p.id GROUP BY p.team HAVING SUM(t.hours) > 9";
        // The trusted check asks for the same lookups, and is blind.
        Connection connection = tenants.connect(
                tenants.asChecker(perTeam) + check("blind", perTeam, "trust: {rowSecurity: [task, project]}"));

        for (String[] writes : List.of(
                new String[] {"INSERT INTO task VALUES (3, 1, 2, 5)"},
                new String[] {"INSERT INTO task VALUES (3, 2, 2, 5)"},
                new String[] {"UPDATE task SET hours = 10 WHERE id = 1", "SET LOCAL app.tenant = 2"})) {
            CheckResult result =
                    violation(() -> commit(connection, writes)).results().get(0);
            assertThat(result.check().name()).isEqualTo("c");
            assertThat(result.extent().narrowed()).as(writes[0]).isTrue();
        }
        violation(() -> commit(connection, "UPDATE task SET tenant = 2, hours = 10"));
        commit(connection, "INSERT INTO task VALUES (3, 1, 2, 3)");
    }

    @OnEngines(POSTGRESQL)
    void aDeletedRowThatCouldNotBeReadFirstIsNotMistakenForOneThatIsHiddenNow(TestDatabase db) throws SQLException {
        Tenants tenants = Tenants.create(db);
        db.execute(
                "INSERT INTO task VALUES (1, 1, 1, 1), (2, 1, 2, 0)",
                "CREATE POLICY busy ON task AS RESTRICTIVE FOR UPDATE USING (hours > 0)");
        Connection connection = tenants.connect(tenants.asChecker(
                "SELECT p.* FROM project p WHERE NOT EXISTS (SELECT 1 FROM task t WHERE t.project = p.id)"));

        violation(() ->
                commit(connection, "DELETE FROM task WHERE id IN (1, 2) AND hours = 0", "SET LOCAL app.tenant = 2"));
    }

    @OnEngines(POSTGRESQL)
    void neitherAValueNorAnErrorTellsWhatAHiddenRowHolds(TestDatabase db) throws SQLException {
        Tenants tenants = Tenants.create(db);
        db.execute("CREATE FUNCTION tell(state text) RETURNS int LANGUAGE plpgsql STABLE AS $$ BEGIN"
                + " RAISE '%', (SELECT MAX(name) FROM project) USING ERRCODE = state; END $$");
        String write = "INSERT INTO project VALUES (3, 1, '1', 0)";

        Connection byValue = tenants.connect(tenants.asChecker("SELECT MAX(team) FROM project", "returns: value"));
        CheckResult result = violation(() -> commit(byValue, write)).results().get(0);
        assertThat(result.value()).isNull();
        assertThat(result.note()).startsWith("The value is hidden");

        for (String number : List.of("CAST(name AS int)", "tell('40001')", "tell('42501')")) {
            Connection connection = tenants.connect(
                    tenants.asChecker("SELECT * FROM project WHERE id = 2 AND " + number + " > 0", "scope: all"));
            Throwable thrown = catchThrowable(() -> commit(connection, write));
            assertThat(thrown).hasMessageStartingWith("Commit refused").hasMessageContaining("left out");
            for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
                assertThat(cause).hasMessageNotContaining("secret");
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void aRoleThatCannotSeeAllRowsIsAnErrorThatNamesTheFix(TestDatabase db) throws SQLException {
        Tenants tenants = Tenants.create(db);
        // A member that inherits an owner's rights would itself see all rows.
        db.execute("ALTER ROLE " + tenants.user() + " NOINHERIT");
        String member = "ROLE " + tenants.user();
        String plain = db.createRole("_plain", member);
        String owner = db.createRole("_owner", member);
        db.execute(
                "GRANT SELECT ON project, task TO " + plain,
                "ALTER TABLE task OWNER TO " + owner,
                "ALTER TABLE task FORCE ROW LEVEL SECURITY");

        assertUnusable(tenants, "x'; RESET ROLE; --", "CREATE ROLE \"x'; RESET ROLE; --\" BYPASSRLS");
        assertUnusable(tenants, db.createRole("_other", "BYPASSRLS"), "may not become the role");
        assertUnusable(tenants, db.createRole("_bare", "BYPASSRLS " + member), "SELECT on what the check reads");
        assertUnusable(tenants, plain, "ALTER ROLE \"" + plain + "\" BYPASSRLS");
        assertUnusable(tenants, owner, "would hide rows from the role");

        db.execute("ALTER TABLE task NO FORCE ROW LEVEL SECURITY");
        Connection connection = tenants.connect(noIdleTasks(owner));
        commit(connection, "INSERT INTO task VALUES (1, 2, 1, 1)");
        violation(() -> commit(connection, "INSERT INTO task VALUES (2, 2, 1, 0)"));
        assertThat(text(connection, "SELECT COUNT(*) FROM task")).isEqualTo("0");
    }

    private static String noIdleTasks(String role) {
        return "trust: {rowSecurity: task}\nchecks:\n"
                + check("c", "SELECT * FROM task WHERE hours = 0", "role: \"" + role + "\"");
    }

    private static void assertUnusable(Tenants tenants, String role, String fix) throws SQLException {
        Connection connection = tenants.connect(noIdleTasks(role));
        assertThat((Throwable) refusal("TG001", () -> commit(connection, "INSERT INTO task VALUES (1, 1, 1, 1)")))
                .hasMessageContaining(fix);
        connection.setAutoCommit(true);
        assertThat(connection.unwrap(TxGateConnection.class).validate())
                .singleElement()
                .asString()
                .contains(fix);
    }

    @OnEngines(POSTGRESQL)
    void trustThatOneCheckGivesHoldsForNoOther(TestDatabase db) throws SQLException {
        Tenants tenants = Tenants.create(db);
        String trusting =
                "checks:\n" + check("own", "SELECT * FROM task WHERE hours < 0", "trust: {rowSecurity: [task, tsk]}");
        Connection alone = tenants.connect(trusting);
        Connection both = tenants.connect(trusting + check("other", "SELECT * FROM task WHERE hours > 9"));

        commit(alone, "INSERT INTO task VALUES (1, 1, 1, 1)");
        violation(() -> commit(alone, "INSERT INTO task VALUES (2, 1, 1, -1)"));
        assertThat((Throwable) refusal("TG001", () -> commit(both, "INSERT INTO task VALUES (2, 1, 1, 1)")))
                .hasMessageContaining("other could not run")
                .hasMessageNotContaining("own could not run");
        assertThat(alone.unwrap(TxGateConnection.class).advice()).anyMatch(line -> line.contains("lists tsk"));
    }

    @OnEngines(POSTGRESQL)
    void validationNeedsNoTenant(TestDatabase db) throws SQLException {
        Tenants tenants = Tenants.create(db);
        String trust = "trust: {rowSecurity: [task, project]}";
        Connection connection = db.open(db.guardedUrl(
                tenants.url(),
                tenants.asChecker(SAME_TENANT)
                        + check("orphans", ORPHANS, trust)
                        + check("share", "SELECT COUNT(*) FROM task WHERE hours = 0", "unit: percent", trust)
                        + check("wrong", "SELECT * FROM task WHERE minutes = 0", trust)));
        TxGateConnection guarded = connection.unwrap(TxGateConnection.class);

        assertThat(guarded.validate()).singleElement().asString().contains("'wrong'", "minutes");
        assertThat(guarded.explain()).hasSize(4);
        assertThat(guarded.advice()).noneMatch(line -> line.contains("app.tenant"));
        // A pooled connection is left with an empty setting, which is no number.
        run(connection, "SET app.tenant = 1", "RESET app.tenant");
        assertThat(guarded.validate()).hasSize(1);
        db.execute("REVOKE SELECT ON project FROM " + tenants.user() + ", " + tenants.checker());
        assertThat(guarded.validate()).anyMatch(problem -> problem.contains("'orphans'") && problem.contains("denied"));
    }

    @OnEngines(POSTGRESQL)
    void withoutATenantTheRowsAreCountedAndNotListed(TestDatabase db) throws SQLException {
        Tenants tenants = Tenants.create(db);
        db.execute("INSERT INTO task VALUES (1, 1, 9, 0)");
        Connection connection = db.open(db.guardedUrl(tenants.url(), tenants.asChecker(ORPHANS)));

        CheckResult result = connection
                .unwrap(TxGateConnection.class)
                .run(RunOptions.ALL)
                .results()
                .get(0);

        assertThat(result.failedRows()).isEqualTo(1);
        assertThat(result.note()).startsWith("All rows are hidden");
    }

    @OnEngines(POSTGRESQL)
    void theRoleHoldsInsideAFunctionAndAViewsOwnerMustSeeAllRowsToo(TestDatabase db) throws SQLException {
        Tenants tenants = Tenants.create(db);
        db.execute(
                "CREATE FUNCTION tenant_of(int) RETURNS int LANGUAGE sql STABLE AS 'SELECT tenant FROM project WHERE id = $1'",
                "CREATE VIEW projects AS SELECT * FROM project",
                "ALTER VIEW projects OWNER TO " + tenants.user(),
                "GRANT SELECT ON projects TO " + tenants.checker());
        Connection byFunction =
                tenants.connect(tenants.asChecker("SELECT * FROM task WHERE tenant <> tenant_of(project)"));
        Connection byView = tenants.connect(tenants.asChecker(SAME_TENANT.replace("JOIN project", "JOIN projects")));
        String insert = "INSERT INTO task VALUES (1, 1, 2, 0)";

        violation(() -> commit(byFunction, insert));
        assertThat((Throwable) refusal("TG001", () -> commit(byView, insert)))
                .hasMessageContaining("The owner of a view");
    }

    @OnEngines(POSTGRESQL)
    void aCheckWithARoleToleratesNothingAndSaysWhy(TestDatabase db) throws SQLException {
        Tenants tenants = Tenants.create(db);
        db.execute("INSERT INTO task VALUES (1, 1, 2, 0)");
        Connection connection = tenants.connect(tenants.asChecker(SAME_TENANT, "existing: tolerate"));

        assertThat((Throwable) violation(() -> commit(connection, "INSERT INTO task VALUES (2, 1, 2, 0)")))
                .hasMessageContaining("the check has a `role`")
                .hasMessageContaining("hidden")
                .hasMessageNotContaining("secret");
    }

    @OnEngines(POSTGRESQL)
    void aRoleThatWouldNotBeTakenIsAnErrorOfTheConfiguration(TestDatabase db) throws SQLException {
        String unused = db.url(); // without its server, the test is skipped here and not inside an assertion
        String reconciliation = """
                checks:
                - name: c
                  type: reconcile
                  source: {query: SELECT 1}
                  target: {query: SELECT 1}
                  role: checker
                """;
        assertThat((Throwable) refusal("TG003", () -> db.guarded(reconciliation)))
                .hasMessageContaining("`role` does not apply");
        assertThat((Throwable) refusal("TG003", () -> db.guarded(noIdleTasks("none"))))
                .hasMessageContaining("names no role");
    }

    @OnEngines(H2)
    void aRoleOnAnotherDatabaseIsAnErrorOfTheConfiguration(TestDatabase db) {
        assertThat((Throwable) refusal("TG003", () -> db.guarded(noIdleTasks("checker"))))
                .hasMessageContaining("`role` works only on PostgreSQL");
    }
}
