package dev.txgate.internal.audit;

import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.zaxxer.hikari.HikariDataSource;
import dev.txgate.TxGate;
import dev.txgate.TxGateDataSource;
import dev.txgate.api.Audit;
import dev.txgate.api.AuditRecord;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.TxGateConnection;
import dev.txgate.api.Verdict;
import dev.txgate.api.Verdict.Outcome;
import dev.txgate.testing.Engine;
import dev.txgate.testing.Logs;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;

class AuditTest {
    private static final String AUDITED = "audit:\n" + Shop.POSITIVE + """
              - {id: W1, name: small, severity: warning, query: SELECT COUNT(*) FROM orders WHERE total > 100}
            """;
    private static final String GOOD = "INSERT INTO orders (total) VALUES (5)";
    private static final String BAD = "INSERT INTO orders (total) VALUES (-1), (-2)";
    private static final String STORED = "SELECT COUNT(*) FROM txgate_result";

    private static TxGateConnection open(TestDatabase db, String yaml) throws SQLException {
        Shop.create(db);
        return db.open(db.guardedUrl(yaml)).unwrap(TxGateConnection.class);
    }

    @OnEngines
    void aRefusalIsStoredBeforeItIsThrownAndPassesByTheLastClose(TestDatabase db) throws Exception {
        TxGateConnection connection = open(db, AUDITED);
        Audit audit = connection.audit().orElseThrow();
        assertThat(audit.history(null, null, 10)).isEmpty();
        connection.setBatchId("o'clock 🕐");
        Instant start = Instant.now().minusMillis(1);

        Shop.violation(() -> run(connection, BAD));
        assertThat(db.number(STORED + " WHERE status = 'fail' AND failed_rows = 2 AND outcome = 'rolled_back'"))
                .isOne();

        connection.setBatchId("second");
        run(connection, "INSERT INTO orders (total) VALUES (500)");
        assertThat(audit.flush()).isTrue();
        assertThat(audit.history("second", null, 10))
                .allSatisfy(record -> assertThat(record.checkedAt()).isBetween(start, Instant.now()))
                .extracting(AuditRecord::checkId, AuditRecord::status, AuditRecord::value, AuditRecord::outcome)
                .containsExactlyInAnyOrder(
                        tuple(null, Status.PASS, BigDecimal.ZERO, Outcome.COMMITTED),
                        tuple("W1", Status.WARN, BigDecimal.ONE, Outcome.COMMITTED));
        assertThat(audit.history(null, "positive", 10))
                .extracting(AuditRecord::batchId)
                .containsExactly("second", "o'clock 🕐");
        assertThat(audit.prune(audit.history("second", null, 1).get(0).checkedAt()))
                .isEqualTo(2);

        for (int i = 0; i < 50; i++) {
            run(connection, GOOD);
        }
        connection.close();
        assertThat(db.number(STORED)).isEqualTo(102);
        assertThat(audit.lost()).isZero();
    }

    @OnEngines(Engine.H2)
    void passesCanBeLeftOutAndTheTableKeptInAnotherDatabase(TestDatabase db) throws Exception {
        try (TestDatabase ops = new TestDatabase(Engine.SQLITE)) {
            TxGateConnection connection = open(db, """
                    audit: {table: results, datastore: ops, record: failures}
                    datastores:
                      ops: {url: "${TXGATE_TEST_UNSET:-%s}"}
                    """.formatted(ops.url()) + Shop.POSITIVE);
            run(connection, GOOD);
            Shop.violation(() -> run(connection, BAD));
            connection.close();

            assertThat(ops.number("SELECT COUNT(*) FROM results")).isOne();
        }
    }

    @OnEngines(Engine.H2)
    void anOutageChangesNoVerdictAndWhatWaitedIsStoredAfterIt(TestDatabase db) throws Exception {
        db.execute("CREATE TABLE txgate_result (other INT)");
        TxGateConnection connection = open(db, AUDITED);
        Audit audit = connection.audit().orElseThrow();
        try (Logs logs = new Logs()) {
            Shop.violation(() -> run(connection, BAD));
            run(connection, GOOD);

            assertThat(audit.flush()).isFalse();
            assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
            assertThat(logs.lines()).anyMatch(line -> line.contains("The audit table txgate_result cannot be used"));
        }
        db.execute("DROP TABLE txgate_result");
        assertThat(audit.flush()).isTrue();
        assertThat(db.number(STORED)).isEqualTo(4);
    }

    @OnEngines({Engine.POSTGRESQL, Engine.MARIADB})
    void aUserWhoMayNotCreateTheTableIsGivenItsDefinitionAndTheLossIsCounted(TestDatabase db) throws Exception {
        Shop.create(db);
        TxGateConnection connection =
                db.open(db.guardedUrl(db.restrictedUrl(), AUDITED)).unwrap(TxGateConnection.class);
        try (Logs logs = new Logs()) {
            run(connection, "INSERT INTO orders (id, total) VALUES (1, 5)");
            connection.close();

            assertThat(connection.audit().orElseThrow().lost()).isEqualTo(2);
            assertThat(logs.lines())
                    .anyMatch(line -> line.contains("lost 2 results") && line.contains("CREATE TABLE txgate_result"));
        }
    }

    @OnEngines(Engine.POSTGRESQL)
    void aRefusalIsStoredThoughTheWrappedPoolIsExhausted(TestDatabase db) throws Exception {
        Shop.create(db);
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(db.url());
        pool.setMaximumPoolSize(1);
        try (TxGateDataSource guarded = TxGate.builder()
                        .config(db.file(AUDITED).toString())
                        .build()
                        .wrap(pool);
                Connection connection = guarded.getConnection()) {
            Shop.violation(() -> run(connection, BAD));
            assertThat(db.number(STORED)).isEqualTo(2);
            run(connection, GOOD);
        }
        assertThat(db.number(STORED)).isEqualTo(4);
    }

    @OnEngines(Engine.H2)
    void aFullQueueDropsPassesAndCountsThemButKeepsFailures(TestDatabase db) throws Exception {
        db.execute("CREATE TABLE txgate_result (other INT)");
        TxGateConnection connection = open(db, "audit:\n" + Shop.POSITIVE);
        AuditTrail trail = (AuditTrail) connection.audit().orElseThrow();
        Verdict pass = connection.checkAll();
        try (Logs logs = new Logs()) {
            for (int i = 0; i < 100_002; i++) {
                trail.record(pass, null);
            }
            Shop.violation(() -> run(connection, BAD));

            assertThat(trail.lost()).isEqualTo(3);
            assertThat(logs.lines())
                    .filteredOn(line -> line.contains("queue is full"))
                    .hasSize(1);
        }
        connection.close();
        assertThat(trail.lost()).isEqualTo(100_004);
    }

    @OnEngines(Engine.H2)
    void aPasswordThatTheDriverTakesForAPortIsNotShownInPart(TestDatabase db) throws Exception {
        String yaml =
                "audit: {datastore: ops}\ndatastores: {ops: {url: 'jdbc:mariadb://me:hunter2:x/y@127.0.0.1/ops'}}\n";
        Audit audit = open(db, yaml + Shop.POSITIVE).audit().orElseThrow();

        assertThatThrownBy(() -> audit.batches(1)).hasMessageNotContaining("hunter2");
    }

    @OnEngines(Engine.H2)
    void anAuditThatCannotConnectShowsNoPassword(TestDatabase db) throws Exception {
        String yaml =
                "audit: {datastore: ops}\ndatastores: {ops: {url: 'jdbc:h2:%s/hunter2;IFEXISTS=TRUE', password: hunter2}}\n";
        Audit audit =
                open(db, yaml.formatted(db.folder()) + Shop.POSITIVE).audit().orElseThrow();

        assertThatThrownBy(() -> audit.batches(1))
                .hasMessageContaining("***")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @OnEngines(Engine.SQLITE)
    void resultsAskedForInsideAWriteWaitUntilTheFileIsFree(TestDatabase db) throws Exception {
        TxGateConnection connection = open(db, AUDITED);
        connection.setAutoCommit(false);
        run(connection, GOOD);
        assertThat(connection.check().passed()).isTrue();
        connection.commit();

        assertThat(db.number(STORED + " WHERE outcome = 'open'")).isEqualTo(2);
    }

    @OnEngines(Engine.H2)
    void badSettingsNameTheirFix(TestDatabase db) throws Exception {
        assertThatThrownBy(() -> db.guarded("""
                        audit: {datastore: opz, record: some}
                        datastores:
                          ops: {url: "jdbc:h2:mem:", password: "${TXGATE_TEST_UNSET}"}
                          erp: {url: "postgres://me:hunter2@erp"}
                        """ + Shop.POSITIVE))
                .hasMessageContainingAll(
                        "did you mean 'ops'",
                        "record is 'some'",
                        ":3: password needs the environment variable TXGATE_TEST_UNSET",
                        ":4: url is not")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(() -> TxGate.builder()
                        .config(db.file(AUDITED).toString())
                        .build()
                        .wrap(db.bare()))
                .hasMessageContaining("Set audit.datastore");
        assertThatThrownBy(() -> open(db, AUDITED).setBatchId("a\nb")).hasMessageContaining("one line");
    }
}
