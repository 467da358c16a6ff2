package dev.txgate.joins;

import static dev.txgate.joins.Scene.PAIR;
import static dev.txgate.joins.Scene.join;
import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.CheckViolationException;
import dev.txgate.api.GateException;
import dev.txgate.api.JoinEngine.Cursor;
import dev.txgate.api.JoinEngine.Workspace;
import dev.txgate.api.RunOptions;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How joins meet real databases, well and unwell. */
class SourcesTest {
    private static final boolean EMBEDDED = Scene.ENGINE.equals("duckdb");
    private static final String UNSOLD =
            "query: SELECT * FROM j WHERE erp_total IS NULL AND left_id > 2, watch: [orders]";

    @OnEngines
    void aCommitIsJudgedWithItsOwnRowsWhereTheCheckWatches(TestDatabase db) throws Exception {
        assumeTrue(EMBEDDED, "Spark runs on demand only");
        try (Scene scene = new Scene(db, db.sibling())) {
            TxGateConnection gate = scene.open(join(PAIR + ", type: left", UNSOLD, "SELECT * FROM j"));

            TestDatabase.run(gate, "INSERT INTO orders VALUES (3, 30, NULL)");
            assertThatThrownBy(() -> TestDatabase.run(gate, "INSERT INTO orders VALUES (4, 44.25, NULL)"))
                    .isInstanceOf(CheckViolationException.class)
                    .hasMessageContaining("44.25");

            scene.erp.execute("DROP TABLE sales");
            assertThatThrownBy(() -> TestDatabase.run(gate, "INSERT INTO orders VALUES (1, 1, NULL)"))
                    .isInstanceOf(GateException.class)
                    .hasMessageContaining("the source sales in erp");
            assertThat(db.number("SELECT COUNT(*) FROM orders")).isEqualTo(4);
        }
    }

    @OnEngines
    void aCommitIsRefusedAboveTheMarkAndWithoutAFieldThatOnlyItsRowsShow(TestDatabase db) throws Exception {
        assumeTrue(EMBEDDED, "Spark runs on demand only");
        try (Scene scene = new Scene(db, new TestDatabase(H2))) {
            TxGateConnection gate = scene.open(
                    "audit: {}\n"
                            + join(
                                    PAIR + ", type: left, incremental: {field: left_id}, forceDropFields: true",
                                    "query: SELECT COUNT(*) FROM j WHERE left_total < 0, rowsQuery: SELECT gone FROM j, watch: [orders]"));
            assertThat(gate.run(RunOptions.ALL).passed()).isTrue();
            assertThat(db.number("SELECT MAX(mark_value) FROM txgate_result_mark"))
                    .isEqualTo(2);

            for (String id : new String[] {"3", "1000000"}) {
                assertThatThrownBy(() -> TestDatabase.run(gate, "INSERT INTO orders VALUES (" + id + ", -1, NULL)"))
                        .isInstanceOf(CheckViolationException.class);
            }
            assertThat(db.number("SELECT COUNT(*) FROM orders")).isEqualTo(3);
        }
    }

    @OnEngines(POSTGRESQL)
    void aCommitIsRefusedForTheLastRowOfManyBatches(TestDatabase db) throws Exception {
        assumeTrue(EMBEDDED, "Spark runs on demand only");
        try (Scene scene = new Scene(db, new TestDatabase(H2))) {
            TxGateConnection gate =
                    scene.open(join(PAIR, "query: SELECT * FROM j WHERE left_total < 0, watch: [orders]"));

            assertThatThrownBy(() -> TestDatabase.run(
                            gate, "INSERT INTO orders SELECT 1, 79999 - n, NULL FROM generate_series(1, 80000) n"))
                    .isInstanceOf(CheckViolationException.class);
            assertThat(db.number("SELECT COUNT(*) FROM orders")).isEqualTo(3);
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aCommitSeesRowsThatAreNewerThanItsSnapshot(TestDatabase db) throws Exception {
        assumeTrue(EMBEDDED, "Spark runs on demand only");
        try (Scene scene = new Scene(db, new TestDatabase(H2))) {
            TxGateConnection gate =
                    scene.open(join(PAIR, "query: SELECT COUNT(*) FROM j, mustBeLessThan: 3, watch: [orders]"));
            gate.setAutoCommit(false);
            TestDatabase.run(gate, "SET sql_select_limit = 1");
            assertThat(TestDatabase.number(gate, "SELECT COUNT(*) FROM orders")).isEqualTo(3);
            db.execute("INSERT INTO orders VALUES (3, 30, NULL)");

            TestDatabase.run(gate, "INSERT INTO orders VALUES (3, 30, NULL)");
            assertThatThrownBy(gate::commit).isInstanceOf(CheckViolationException.class);
        }
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void decimalsTimestampsAndUuidsStayExact(TestDatabase erp) throws Exception {
        try (Scene scene = new Scene(new TestDatabase(H2), erp)) {
            boolean family = erp.engine().isMySqlFamily();
            erp.execute(
                    "CREATE TABLE exact (id INT, n " + (erp.engine() == POSTGRESQL ? "NUMERIC" : "DECIMAL(38, 20)")
                            + ", t " + (family ? "DATETIME(6)" : "TIMESTAMP(6)") + ", u "
                            + (erp.engine() == MYSQL ? "CHAR(36)" : "UUID") + ")",
                    "INSERT INTO exact VALUES (1, 123456789012345678.12345678901234567891, '2025-03-30 02:30:00.123456', 'f47ac10b-58cc-4372-a567-0e02b2c3d479')");

            assertThat(
                            scene.rows(
                                    "left: {table: orders, field: id}, right: {datastore: erp, table: exact, field: id}, select: [right_n, right_t, right_u]"))
                    .containsExactly(
                            "[123456789012345678.12345678901234567891, 2025-03-30T02:30:00.123456, f47ac10b-58cc-4372-a567-0e02b2c3d479]");
        }
    }

    @OnEngines(POSTGRESQL)
    void everyKindOfValueArrivesInManyBatches(TestDatabase erp) throws Exception {
        assumeTrue(EMBEDDED, "Spark maps types by its own rules");
        try (Scene scene = new Scene(new TestDatabase(H2), erp)) {
            erp.execute(
                    "CREATE TABLE kinds (id INT, b BOOLEAN, f FLOAT8, n NUMERIC(18, 4), s TEXT, d DATE, t TIMESTAMP, z TIMESTAMPTZ, u UUID)",
                    "INSERT INTO kinds (id) SELECT n FROM generate_series(3, 30000) n",
                    "INSERT INTO kinds VALUES (1, true, 0.5, -99999999999999.9999, 'Zoë 😀', '1500-02-28', '1500-02-28 01:02:03.000004', '1500-02-28 01:02:03+02', NULL),"
                            + " (2, false, 'NaN', 0, '', 'infinity', '-infinity', 'infinity', NULL)");
            String join = "sources: [{alias: o, table: orders}, {alias: k, datastore: erp, table: kinds}], query: ";

            assertThat(scene.rows(join + "'SELECT COUNT(*) AS n, SUM(id) AS ids, COUNT(s) AS s, COUNT(t) AS t FROM k'"))
                    .containsExactly("[30000, 450015000, 2, 2]");
            assertThat(
                            scene.rows(
                                    join
                                            + "'SELECT b, f, n, s, CAST(d AS TEXT) AS d, CAST(t AS TEXT) AS t, CAST(z AS TEXT) AS z, u FROM k WHERE id < 3'"))
                    .containsExactlyInAnyOrder(
                            "[true, 0.5, -99999999999999.9999, Zoë 😀, 1500-02-28, 1500-02-28 01:02:03.000004, 1500-02-27 23:02:03+00, null]",
                            "[false, NaN, 0.0000, , infinity, -infinity, infinity, null]");
        }
    }

    @OnEngines(POSTGRESQL)
    void aNegativeScaleIsRead(TestDatabase erp) throws Exception {
        assumeTrue(EMBEDDED, "Spark maps types by its own rules");
        assumeTrue(erp.serverVersion() >= 15, "a scale can be negative from PostgreSQL 15");
        try (Scene scene = new Scene(new TestDatabase(H2), erp)) {
            erp.execute("ALTER TABLE sales ADD n NUMERIC(5, -2) DEFAULT 1200");
            assertThat(scene.rows(PAIR + ", select: erp_n")).containsExactly("[1200]");
        }
    }

    @OnEngines(POSTGRESQL)
    void aSourceThatDiesMidwayOrIsSlowIsAnErrorAndLeavesNoFiles(TestDatabase erp) throws Exception {
        try (Scene scene = new Scene(new TestDatabase(H2), erp)) {
            erp.execute(
                    "CREATE VIEW dying AS SELECT n AS id, CASE WHEN n = 5000 THEN pg_terminate_backend(pg_backend_pid()) END AS x FROM generate_series(1, 9000) n",
                    "CREATE VIEW slow AS SELECT 1 AS id FROM pg_sleep(60)");
            Path spill = Files.createDirectory(erp.folder().resolve("spill"));
            for (String view : new String[] {"dying", "slow"}) {
                String timeout = view.equals("slow") ? "1s" : "1m";
                CheckResult result = scene.first(join(
                        "left: {table: orders, field: id}, right: {datastore: erp, field: id, table: " + view
                                + "}, timeout: " + timeout + (EMBEDDED ? ", settings: {folder: '" + spill + "'}" : ""),
                        "SELECT * FROM j WHERE left_id < 0"));

                assertThat(result.status()).isEqualTo(Status.ERROR);
                assertThat(result.note()).contains("the source " + view + " in erp");
                assertThat(spill).isEmptyDirectory();
            }
        }
    }

    @OnEngines({POSTGRESQL, MARIADB})
    void validationReportsASourceThatItsCredentialsCannotRead(TestDatabase erp) throws Exception {
        try (Scene scene = new Scene(new TestDatabase(H2), erp)) {
            scene.erpUrl = erp.restrictedUrl();
            erp.execute("REVOKE SELECT ON " + (erp.engine() == POSTGRESQL ? "sales" : erp.name() + ".*") + " FROM "
                    + erp.name() + "_0");

            assertThat(scene.open(join(PAIR, "SELECT * FROM j")).validate())
                    .singleElement()
                    .asString()
                    .contains("sales in erp", "denied")
                    .doesNotContain("secret");
        }
    }

    @OnEngines
    void aTableHasAProfile(TestDatabase db) throws Exception {
        try (Scene scene = new Scene(db, new TestDatabase(H2))) {
            assertThat(scene.open("mask: [email]\n" + join(PAIR, "SELECT * FROM j"))
                            .profile("orders")
                            .values())
                    .extracting(row -> row.get(0) + " " + row.subList(2, 7))
                    .contains("id [3, 1, 2, 1, 2]", "email [3, 1, 2, ***, ***]");
        }
    }

    @Test
    void anErrorLateInAStreamedResultIsNotItsEnd() throws Exception {
        try (Workspace workspace = new DuckDbEngine().open(Map.of());
                Cursor rows = workspace.query(
                        "SELECT CAST(CASE WHEN n < 2999999 THEN '1' ELSE 'x' END AS INT) FROM range(3000000) t(n)")) {
            assertThatThrownBy(() -> {
                        while (rows.next()) {
                            assertThat(rows.get(0)).isNotNull();
                        }
                    })
                    .isInstanceOf(SQLException.class);
        }
    }

    @Test
    void aSealedDuckDbReadsNoFileAndKeepsItsSettings(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("other.csv"), "a\n1\n");
        try (Workspace workspace = new DuckDbEngine().open(Map.of())) {
            workspace.seal();

            assertThatThrownBy(() -> workspace.query("SELECT * FROM read_csv('" + file + "')"))
                    .hasMessageContaining("disabled");
            assertThatThrownBy(() -> workspace.query("SET memory_limit = '2GB'"))
                    .hasMessageContaining("locked");
        }
    }
}
