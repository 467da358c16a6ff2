package dev.txgate.internal.evaluate.external;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.CheckViolationException;
import dev.txgate.api.GateException;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.Engine;
import dev.txgate.testing.Logs;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;

class ReconciliationTest {
    private static final String TOTALS = """
            datastores: {erp: {url: '%s'}}
            checks:
              - name: matches
                type: reconcile
                description: "{source.n} at the source, {target.n} here"
                source: {datastore: erp, query: "SELECT COUNT(*) AS n, SUM(total) AS total FROM sales"}
                target: {query: "SELECT SUM(total) AS total, COUNT(*) AS n FROM orders"}
                tolerance: {total: 0.01}
                watch: [orders]
            """;

    private static CheckResult compare(TestDatabase db, String source, String target, String more) throws SQLException {
        String yaml = """
                datastores: {erp: {url: '%s'}}
                mask: [salary]
                checks: [{name: c, source: {datastore: erp, query: "%s"}, target: {query: "%s"}%s}]
                """.formatted(db.url(), source, target, more);
        return db.guarded(yaml)
                .unwrap(TxGateConnection.class)
                .checkAll()
                .results()
                .get(0);
    }

    @OnEngines
    void aCommitMustLeaveTheTargetLikeTheSource(TestDatabase db) throws Exception {
        try (TestDatabase erp = db.sibling()) {
            erp.execute("CREATE TABLE sales (total DECIMAL(9, 3))", "INSERT INTO sales VALUES (10.5), (20)");
            db.execute("CREATE TABLE orders (total DECIMAL(9, 2))");
            Connection guarded = db.guarded(TOTALS.formatted(erp.url()));

            TestDatabase.run(guarded, "INSERT INTO orders VALUES (10.5)");
            assertThatThrownBy(guarded::commit)
                    .isInstanceOf(CheckViolationException.class)
                    .hasMessageContainingAll("2 at the source, 1 here", "30.5", "10.5");

            TestDatabase.run(guarded, "INSERT INTO orders VALUES (10.5), (20.005)");
            guarded.commit();
            assertThat(db.number("SELECT COUNT(*) FROM orders")).isEqualTo(2);
        }
    }

    @OnEngines(Engine.H2)
    void aMessageNamesEachColumnThatDiffers(TestDatabase db) throws Exception {
        String message = ", message: '{column} is {target}, and not {source}.'";
        String yaml = "- {name: c, source: {query: SELECT 1 AS n}, target: {query: SELECT 2 AS n}, message: '{n}'}";

        assertThat(compare(db, "SELECT 1 AS n", "SELECT 2 AS n", message).messages())
                .containsExactly("n is 2, and not 1.");
        assertThat(db.open(db.guardedUrl(yaml)).unwrap(TxGateConnection.class).validate())
                .singleElement()
                .asString()
                .contains("{n}", "column, source, target");
    }

    @OnEngines(Engine.H2)
    void aDatastoreThatCannotBeReachedRefusesTheCommitAndKeepsItsPassword(TestDatabase db) throws Exception {
        db.execute("CREATE TABLE orders (total INT)");
        Connection guarded =
                db.guarded(TOTALS.formatted("jdbc:h2:" + db.folder().resolve("absent") + ";PASSWORD=hunter2"));

        TestDatabase.run(guarded, "INSERT INTO orders VALUES (1)");
        assertThatThrownBy(guarded::commit)
                .isInstanceOf(GateException.class)
                .hasMessageContaining("the source in erp failed: cannot connect")
                .hasMessageNotContaining("hunter2");
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
    }

    @OnEngines(Engine.H2)
    void valuesAreComparedByWhatTheyMean(TestDatabase db) throws Exception {
        assertThat(compare(
                                db,
                                "SELECT 1.50 a, NULL b, DATE '2025-01-02' c",
                                "SELECT 1.5 a, NULL b, '2025-01-02 00:00:00' c",
                                "")
                        .status())
                .isEqualTo(Status.PASS);
        assertThat(compare(db, "SELECT NULL a, '1.0' b, 200 c", "SELECT 0 a, '1' b, 202 c", ", tolerance: 1%")
                        .rows()
                        .column("column"))
                .containsExactly("a", "b");
        assertThat(compare(db, "SELECT 1 a, 2 b", "SELECT 1 a", "").note()).contains("give both the same columns");
        assertThat(compare(db, "SELECT 1 a WHERE 1 = 0", "SELECT 1 a", "").note())
                .contains("must give one row");
    }

    @OnEngines(Engine.H2)
    void aMaskedColumnIsComparedAndNotShown(TestDatabase db) throws Exception {
        db.execute("CREATE TABLE staff (salary INT)", "INSERT INTO staff VALUES (4711)");
        CheckResult result = compare(
                db, "SELECT SUM(salary) AS paid FROM staff", "SELECT 1 AS paid", ", description: '{source.paid}'");

        assertThat(result.status()).isEqualTo(Status.FAIL);
        assertThat(result + result.check().description()).contains("***").doesNotContain("4711");
    }

    @OnEngines(Engine.POSTGRESQL)
    void aDatastoreIsOnlyRead(TestDatabase db) throws Exception {
        db.execute("CREATE SEQUENCE s");

        assertThat(compare(db, "SELECT nextval('s') AS n", "SELECT 1 AS n", "").note())
                .contains("25006");
    }

    @OnEngines(Engine.H2)
    void withoutAnEngineAJoinNamesTheDependency(TestDatabase db) throws Exception {
        db.execute("CREATE TABLE t (id INT)");
        Connection guarded = db.guarded("""
                joins: [{name: j, left: {table: t, field: id}, right: {table: t, field: id}}]
                checks: [{name: c, query: SELECT * FROM j, watch: [t]}]
                """);

        TestDatabase.run(guarded, "INSERT INTO t VALUES (1)");
        assertThatThrownBy(guarded::commit).hasMessageContaining("add the dependency dev.txgate:txgate-joins");
    }

    @OnEngines(Engine.POSTGRESQL)
    void rowsThatADatastoreHidesAreAnError(TestDatabase db) throws Exception {
        db.execute(
                "CREATE TABLE sales (id INT)",
                "INSERT INTO sales VALUES (1), (2)",
                "ALTER TABLE sales ENABLE ROW LEVEL SECURITY",
                "CREATE POLICY first ON sales USING (id = 1)");
        String yaml = """
                datastores: {erp: {url: '%s'}}
                checks: [{name: c, source: {datastore: erp, query: SELECT COUNT(*) FROM sales}, target: {query: SELECT 1}}]
                """;
        String reader = db.restrictedUrl();

        assertThat(db.guarded(yaml.formatted(reader))
                        .unwrap(TxGateConnection.class)
                        .checkAll()
                        .results()
                        .get(0)
                        .note())
                .contains("row-level security", "row_security = on");
        assertThat(db.guarded(yaml.formatted(reader + "&options=-c%20row_security=on"))
                        .unwrap(TxGateConnection.class)
                        .checkAll()
                        .passed())
                .isTrue();
    }

    @OnEngines({Engine.MARIADB, Engine.SQLITE, Engine.POSTGRESQL})
    void aValueThatWouldChangeOnTheWayIsAnError(TestDatabase db) throws Exception {
        db.execute(
                "CREATE TABLE t (v " + (db.engine() == Engine.POSTGRESQL ? "NUMERIC" : "DATE") + ")",
                "INSERT INTO t VALUES ('"
                        + switch (db.engine()) {
                            case MARIADB -> "0000-00-00";
                            case SQLITE -> "2026-01-01 13:00:00";
                            default -> "NaN";
                        }
                        + "')");

        assertThat(compare(db, "SELECT v FROM t", "SELECT NULL AS v", "").note())
                .contains("its column v holds a value");
    }

    @OnEngines(Engine.POSTGRESQL)
    void aUuidEqualsItsTextInEitherCase(TestDatabase db) throws Exception {
        String id = "'F47AC10B-58CC-4372-A567-0E02B2C3D479'";

        assertThat(compare(db, "SELECT CAST(" + id + " AS uuid) u", "SELECT " + id + " u", "")
                        .status())
                .isEqualTo(Status.PASS);
    }

    @OnEngines({Engine.MARIADB, Engine.MYSQL})
    void aDivisionByZeroIsNullAtCommitToo(TestDatabase db) throws Exception {
        db.execute("CREATE TABLE t (n INT)");
        Connection guarded = db.guarded(
                "checks: [{name: c, source: {query: SELECT NULL r}, target: {query: SELECT SUM(n) / SUM(0) r FROM t}, watch: [t]}]");

        TestDatabase.run(guarded, "INSERT INTO t VALUES (1)");
        guarded.commit();
        assertThat(db.number("SELECT COUNT(*) FROM t")).isOne();
        assertThat(TestDatabase.number(
                        guarded, "SELECT @@session.sql_mode = @@global.sql_mode OR @@sql_mode LIKE '%DIVISION%'"))
                .isOne();

        Connection expectingOne = db.guarded(
                "checks: [{name: c, source: {query: SELECT 1 r}, target: {query: SELECT SUM(n) / SUM(0) r FROM t}, watch: [t]}]");
        TestDatabase.run(expectingOne, "INSERT INTO t VALUES (2)");
        assertThatThrownBy(expectingOne::commit).isInstanceOf(CheckViolationException.class);
        assertThat(db.number("SELECT COUNT(*) FROM t")).isOne();
    }

    @OnEngines(Engine.H2)
    void aCheckThatCouldNeverRunAtCommitIsNamed(TestDatabase db) throws Exception {
        db.execute("CREATE TABLE t (id INT)", "CREATE TABLE j (id INT)");
        String yaml =
                "joins: [{name: j, left: {table: t, field: id}, right: {table: t, field: id}}]\nchecks: [{name: c, query: SELECT * FROM j, watch: [%s]}]";

        assertThatThrownBy(() -> db.guarded(yaml.formatted("j"))).hasMessageContaining("`watch` names the join j");
        try (Logs logs = new Logs()) {
            TestDatabase.run(db.guarded(yaml.formatted("sales")), "INSERT INTO j VALUES (1)");
            assertThat(logs.lines())
                    .anyMatch(line -> line.contains("watches sales"))
                    .anyMatch(line -> line.contains("Rename the join"));
        }
    }
}
