package dev.txgate.internal.evaluate;

import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.RunOptions;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table's row count stays near that of the last audited run. */
class VolumeTest {
    private static String volume(String keys) {
        return "audit: {table: txgate_result}\nchecks:\n- {name: steady, metric: volume, table: items, " + keys + "}";
    }

    private static CheckResult runWith(int rows, TestDatabase db, Connection connection) throws SQLException {
        db.execute(
                "CREATE TABLE IF NOT EXISTS items (id INT PRIMARY KEY)",
                "DELETE FROM items",
                IntStream.range(0, rows)
                        .mapToObj(id -> "(" + id + ")")
                        .collect(Collectors.joining(", ", "INSERT INTO items VALUES ", "")));
        return connection
                .unwrap(TxGateConnection.class)
                .run(RunOptions.ALL)
                .results()
                .get(0);
    }

    private static Connection connect(TestDatabase db, String keys) throws SQLException {
        db.execute("CREATE TABLE IF NOT EXISTS items (id INT PRIMARY KEY)");
        return db.open(db.guardedUrl(volume(keys)));
    }

    @OnEngines
    void eachRunIsComparedWithTheLastThatDidNotFail(TestDatabase db) throws SQLException {
        Connection connection = connect(db, "arguments: {maxChange: 20%}");

        assertThat(runWith(10, db, connection).note()).contains("no audited run");
        assertThat(runWith(12, db, connection).status()).isEqualTo(Status.PASS);
        CheckResult shrunk = runWith(9, db, connection);

        assertThat(shrunk.status()).isEqualTo(Status.FAIL);
        assertThat(shrunk.check().threshold()).hasToString("must be between 10 and 14");
        assertThat(shrunk.note()).endsWith("counted 12 rows.");
        assertThat(runWith(9, db, connection).status()).isEqualTo(Status.FAIL);
        assertThat(runWith(14, db, connection).status()).isEqualTo(Status.PASS);
    }

    @OnEngines(Engine.H2)
    void aRunAsAWarningAcceptsAJump(TestDatabase db) throws SQLException {
        Connection strict = connect(db, "arguments: {maxChange: 1 rows}");
        Connection lenient = connect(db, "arguments: {maxChange: 1 rows}, severity: warning");
        runWith(1, db, strict);

        assertThat(runWith(50, db, lenient).status()).isEqualTo(Status.WARN);
        assertThat(runWith(51, db, strict).status()).isEqualTo(Status.PASS);
    }

    @OnEngines
    void aCommitIsJudgedOnlyWhereTheCheckWatchesItsTable(TestDatabase db) throws SQLException {
        Connection watching = connect(db, "arguments: {maxChange: 2 rows}, watch: items");
        Connection onDemand = connect(db, "arguments: {maxChange: 2 rows}");
        runWith(10, db, watching);

        run(watching, "DELETE FROM items WHERE id < 2");
        assertThat(violation(() -> run(watching, "DELETE FROM items WHERE id = 2"))
                        .getMessage())
                .contains("steady: 7, must be between 8 and 12.");
        run(onDemand, "DELETE FROM items");

        assertThat(db.number("SELECT COUNT(*) FROM items")).isZero();
    }

    @OnEngines(Engine.H2)
    void anAuditThatCannotBeReadNeverCountsAsAFirstRun(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE txgate_result (unrelated INT)");
        Connection connection = connect(db, "arguments: {maxChange: 2 rows}, watch: items");

        assertThat(refusal("TG001", () -> run(connection, "INSERT INTO items VALUES (1)"))
                        .getMessage())
                .contains("The audit table txgate_result cannot be used");
    }

    @OnEngines(Engine.H2)
    void withoutAnAuditOfPassesItIsAConfigurationError(TestDatabase db) {
        String yaml = volume("arguments: {maxChange: 5%}").replace("txgate_result", "txgate_result, record: failures");

        assertThat(refusal("TG003", () -> db.guarded(yaml)).getMessage())
                .contains(":3: check 'steady': volume compares");
    }
}
