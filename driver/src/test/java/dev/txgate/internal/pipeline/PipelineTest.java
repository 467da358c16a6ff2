package dev.txgate.internal.pipeline;

import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.txgate.api.Audit;
import dev.txgate.api.AuditRecord;
import dev.txgate.api.Check;
import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.CheckViolationException;
import dev.txgate.api.Export;
import dev.txgate.api.GateException;
import dev.txgate.api.RunOptions;
import dev.txgate.api.RunResult;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

class PipelineTest {
    private static final String PUBLISH =
            "-- moves; the mark\nINSERT INTO notes VALUES (1, 1);\nUPDATE notes SET n = 2 WHERE 'a;b' <> '';\n";
    private static final String NOTES = "SELECT COUNT(*) FROM notes";

    private static TxGateConnection open(TestDatabase db, String yaml, String... load) throws SQLException {
        Shop.create(db);
        db.execute(load);
        return db.open(db.guardedUrl(yaml)).unwrap(TxGateConnection.class);
    }

    @OnEngines
    void aLoadIsPublishedOnlyOnceItsChecksPassAndEveryRunIsStored(TestDatabase db) throws Exception {
        String broken = "  - {name: broken, severity: warning, query: SELECT COUNT(*) FROM orders WHERE nope = 1}\n";
        TxGateConnection connection = open(
                db, "audit:\n" + Shop.POSITIVE + broken + Shop.NO_ORPHANS, "INSERT INTO orders (total) VALUES (-1)");
        int level = connection.getTransactionIsolation();

        RunResult failed = connection.run(RunOptions.ALL.withBatchId("one").withPublish(PUBLISH));
        assertThat(failed.results())
                .extracting(CheckResult::status)
                .containsExactly(Status.FAIL, Status.ERROR, Status.PASS);
        assertThat(failed.published()).isFalse();
        assertThat(db.number(NOTES)).isZero();

        db.execute("UPDATE orders SET total = 1");
        assertThat(connection
                        .run(RunOptions.ALL.withBatchId("two").withPublish(PUBLISH))
                        .published())
                .isTrue();
        assertThat(db.number("SELECT n FROM notes")).isEqualTo(2);

        Audit audit = connection.audit().orElseThrow();
        assertThat(audit.runs("positive", 5))
                .extracting(AuditRecord::failedRows)
                .containsExactly(0L, 1L);
        assertThat(audit.batches(5))
                .extracting(Audit.Batch::id, batch -> batch.counts().get(Status.FAIL))
                .containsExactly(tuple("two", 0L), tuple("one", 1L));
        assertThat(connection.getTransactionIsolation()).isEqualTo(level);
        assertThat(connection.getBatchId()).isNull();
        Shop.violation(() -> run(connection, "UPDATE orders SET total = 0"));
    }

    @OnEngines
    void allChecksReadOneSnapshot(TestDatabase db) throws Exception {
        TxGateConnection connection =
                open(db, Shop.POSITIVE + "  - {name: no_notes, query: SELECT COUNT(*) FROM notes}\n");
        RunOptions.Progress writer = (check, done, all) -> {
            try {
                db.execute("INSERT INTO notes SELECT 1, 1 FROM (SELECT 1 AS one) t WHERE 1 = " + done);
            } catch (SQLException e) {
                throw new AssertionError(e);
            }
        };

        assertThat(connection.run(RunOptions.ALL.withProgress(writer)).passed()).isTrue();
        assertThat(connection.run(RunOptions.ALL).passed()).isFalse();
    }

    @OnEngines
    void aScriptThatFailsOrBreaksACheckPublishesNothing(TestDatabase db) throws Exception {
        TxGateConnection connection = open(db, Shop.POSITIVE);

        RunResult erred = connection.run(RunOptions.ALL.withPublish(PUBLISH + "INSERT INTO notes VALUES (1, 1)"));
        assertThat(erred.passed()).isFalse();
        assertThat((Throwable) erred.publishFailure()).hasMessageContaining("line 4 of the publish script failed");

        RunResult refused = connection.run(
                RunOptions.ALL.withPublish("BEGIN;" + PUBLISH + "INSERT INTO orders (total) VALUES (0); COMMIT;"));
        assertThat((Throwable) refused.publishFailure()).isInstanceOf(CheckViolationException.class);

        assertThatThrownBy(() -> connection.run(RunOptions.ALL.withPublish(PUBLISH + "COMMIT; DELETE FROM nope")))
                .hasMessageContaining("line 4 of the publish script controls the transaction");
        assertThat(db.number(NOTES)).isZero();
    }

    @OnEngines({Engine.MARIADB, Engine.MYSQL, Engine.SQLITE})
    void anErrorInALaterRowOrResultFailsTheScript(TestDatabase db) throws Exception {
        String late = "SELECT abs(column1) FROM (VALUES (1), (-9223372036854775807 - 1))";
        if (db.engine().isMySqlFamily()) {
            db.execute("CREATE PROCEDURE late() BEGIN SELECT 1; SELECT 2; SIGNAL SQLSTATE '45000'; END");
            late = "CALL late()";
        }
        RunResult result =
                open(db, "trust: {functions: late}\n" + Shop.POSITIVE).run(RunOptions.ALL.withPublish(PUBLISH + late));

        assertThat((Throwable) result.publishFailure()).hasMessageContaining("line 4");
        assertThat(db.number(NOTES)).isZero();
    }

    @OnEngines({Engine.H2, Engine.MARIADB})
    void sqlInAStringCannotCommitHalfAScript(TestDatabase db) throws Exception {
        TxGateConnection connection = open(db, Shop.POSITIVE);
        RunOptions options = RunOptions.ALL.withPublish(PUBLISH + "EXECUTE IMMEDIATE 'COMMIT'; DELETE FROM nope");
        assertThatThrownBy(() -> connection.run(options))
                .hasMessageContaining("line 4 of the publish script runs SQL from a string");
        assertThat(db.number(NOTES)).isZero();
    }

    @OnEngines(Engine.POSTGRESQL)
    void aDeferredConstraintShowsNoMaskedValue(TestDatabase db) throws Exception {
        TxGateConnection connection =
                open(db, "mask: email\n" + Shop.POSITIVE, "CREATE TABLE staff (email TEXT UNIQUE INITIALLY DEFERRED)");
        RunResult result =
                connection.run(RunOptions.ALL.withPublish("INSERT INTO staff VALUES ('secret'), ('secret')"));
        assertThat((Throwable) result.publishFailure())
                .hasMessageContaining("23505")
                .hasMessageNotContaining("secret");
    }

    @OnEngines(Engine.H2)
    void nothingIsPublishedWithoutItsRecordOrWithoutItsChecks(TestDatabase db) throws Exception {
        TxGateConnection connection = open(db, "audit:\n" + Shop.POSITIVE, "CREATE TABLE txgate_result (other INT)");
        RunOptions publish = RunOptions.ALL.withPublish(PUBLISH);

        assertThat((Throwable) connection.run(publish).publishFailure())
                .hasMessageContaining("The results were not stored");
        assertThatThrownBy(() -> connection.run(publish.withChecks(List.of("positiv"), List.of())))
                .hasMessageContaining("there are positive");
        assertThatThrownBy(() -> connection.run(RunOptions.ALL.withPublish(PUBLISH + "DROP TABLE notes")))
                .hasMessageContaining("commits by itself");
        assertThatThrownBy(() -> db.open(db.guardedUrl("mode: off"))
                        .unwrap(TxGateConnection.class)
                        .run(publish))
                .hasMessageContaining("The mode is off");
        connection.setAutoCommit(false);
        Shop.refusal(GateException.CANNOT_GUARD, () -> connection.run(publish));
        assertThat(db.number(NOTES)).isZero();
    }

    @OnEngines
    void validationReportsEveryProblemWithItsLine(TestDatabase db) throws Exception {
        TxGateConnection connection = open(db, Shop.POSITIVE + """
                  - {name: column, query: SELECT COUNT(*) FROM orders WHERE nope = 1}
                  - {name: watch, query: SELECT COUNT(*) FROM orders, watch: [watermark]}
                  - {name: rows, query: SELECT COUNT(*) FROM orders, rowsQuery: SELECT nope FROM orders}
                """ + Shop.ADDS_UP);

        assertThat(connection.validate())
                .satisfiesExactly(
                        problem -> assertThat(problem).contains(".yaml:4: check 'column': the query fails"),
                        problem -> assertThat(problem).contains(".yaml:5: check 'watch': there is no table watermark"),
                        problem -> assertThat(problem).contains(".yaml:6: check 'rows': the row query fails"));
    }

    @OnEngines
    void failedRowsMergeOntoTheirTableByValueOrBecomeResidues(TestDatabase db) throws Exception {
        TxGateConnection connection = open(
                db,
                """
                maxFailedRows: 1
                mask: [secret]
                checks:
                  - {name: low, query: SELECT COUNT(*) FROM t WHERE n < 2}
                  - {name: hidden, severity: warning, query: "SELECT secret, seen, n FROM t WHERE secret = 'b'"}
                  - {name: twice, query: "SELECT n, MAX(secret) AS s FROM t GROUP BY n HAVING COUNT(*) > 2"}
                  - {name: altered, query: "SELECT n + 4 AS n, seen, secret FROM t WHERE n = 5"}
                  - {name: unlisted, query: SELECT COUNT(*) FROM t, rowsQuery: SELECT nope FROM t}
                  - {name: fine, query: SELECT COUNT(*) FROM notes WHERE n < 0}
                """,
                "CREATE TABLE t (n INT, seen DATE, secret VARCHAR(9))",
                "INSERT INTO t VALUES (1, NULL, 'a'), (1, NULL, 'a'), (1, NULL, 'b'), (5, '2024-02-29', NULL)");
        Sheets sheets = new Sheets();

        RunResult result = connection.run(RunOptions.ALL.withExport(sheets));

        assertThat(sheets.complete.get("ANNOTATED t"))
                .containsExactlyInAnyOrder(
                        "[1, null, ***] [low]",
                        "[1, null, ***] [low]",
                        "[1, null, ***] [low, hidden]",
                        "[5, 2024-02-29, ***] []");
        assertThat(sheets.complete.get("FAILED_ROWS low")).hasSize(3);
        assertThat(sheets.complete.get("RESIDUE twice")).containsExactly("[1, ***] [twice]");
        assertThat(sheets.complete.get("RESIDUE altered")).containsExactly("[9, 2024-02-29, ***] [altered]");
        assertThat(sheets.complete)
                .containsKey("ANNOTATED notes")
                .doesNotContainKeys("RESIDUE low", "FAILED_ROWS unlisted");
        assertThat(result.notes())
                .satisfiesExactlyInAnyOrder(
                        note -> assertThat(note).startsWith("unlisted is not exported"),
                        note -> assertThat(note)
                                .startsWith("twice is a residue")
                                .contains("SELECT t.* FROM t"),
                        note -> assertThat(note).startsWith("altered is partly or wholly a residue"));
    }

    @OnEngines(Engine.H2)
    void manyFailedRowsAreAllMarked(TestDatabase db) throws Exception {
        TxGateConnection connection =
                open(db, Shop.POSITIVE, "INSERT INTO orders (total) SELECT X - 40000 FROM SYSTEM_RANGE(1, 50000)");
        Sheets sheets = new Sheets();

        assertThat(connection.run(RunOptions.ALL.withExport(sheets)).notes()).isEmpty();
        assertThat(sheets.complete.get("ANNOTATED orders"))
                .hasSize(50_000)
                .filteredOn(row -> row.endsWith("[positive]"))
                .hasSize(40_000);
    }

    private static final class Sheets implements Export {
        final Map<String, List<String>> complete = new HashMap<>();

        @Override
        public boolean wants(Kind kind) {
            return true;
        }

        @Override
        public Sheet open(Kind kind, String name, List<String> columns) {
            List<String> rows = new ArrayList<>();
            return new Sheet() {
                @Override
                public void row(List<Object> values, List<Check> failed) {
                    rows.add(values + " " + failed);
                }

                @Override
                public void complete() {
                    complete.put(kind + " " + name, rows);
                }

                @Override
                public void close() {}
            };
        }
    }
}
