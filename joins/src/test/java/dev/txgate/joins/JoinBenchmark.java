package dev.txgate.joins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.CheckResult;
import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Times a join of PostgreSQL and MariaDB against only reading both. It runs when it is named with {@code -Dtest}. */
class JoinBenchmark {
    private static final int ROWS = Integer.getInteger("join.rows", 1_000_000);
    private static final int ROUNDS = Integer.getInteger("join.rounds", 21);

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void joinAgainstReading() throws Exception {
        try (Scene scene = new Scene(new TestDatabase(Engine.POSTGRESQL), new TestDatabase(Engine.MARIADB))) {
            String table = "CREATE TABLE big (id BIGINT, total DECIMAL(12, 2), note VARCHAR(30))";
            scene.shop.execute(
                    table, "INSERT INTO big SELECT n, n % 1000, 'order ' || n FROM generate_series(1, " + ROWS + ") n");
            scene.erp.execute(
                    table,
                    "INSERT INTO big SELECT seq, seq % 1000, CONCAT('order ', seq) FROM seq_1_to_" + ROWS
                            + " WHERE seq <> 7");
            String yaml = Scene.join(
                    "type: full, left: {table: big, field: id}, right: {datastore: erp, table: big, field: id},"
                            + " settings: {memory: " + System.getProperty("join.memory", "1GB") + "}",
                    "SELECT COUNT(*) FROM j WHERE left_total IS DISTINCT FROM right_total OR left_note <> right_note");
            double[] reads = new double[ROUNDS];
            double[] joins = new double[ROUNDS];
            double[] ratios = new double[ROUNDS];
            for (int round = 0; round < ROUNDS; round++) {
                long start = System.nanoTime();
                assertThat(read(scene.shop) + read(scene.erp)).isEqualTo(2L * ROWS - 1);
                long read = System.nanoTime();
                CheckResult result = scene.first(yaml);
                long joined = System.nanoTime();
                assertThat(result.rows().size()).as(result.note()).isOne();
                assertThat(result.rows().column("left_id")).containsExactly(7L);
                reads[round] = (read - start) / 1e9;
                joins[round] = (joined - read) / 1e9;
                ratios[round] = joins[round] / reads[round];
            }
            System.out.printf(
                    "heap %d MB; read %s s, join %s s, ratio %s%n",
                    Runtime.getRuntime().maxMemory() >> 20, quartiles(reads), quartiles(joins), quartiles(ratios));
        }
    }

    private static String quartiles(double[] values) {
        Arrays.sort(values);
        int n = values.length;
        return "%.2f (%.2f to %.2f)".formatted(values[n / 2], values[n / 4], values[3 * n / 4]);
    }

    private static long read(TestDatabase db) throws SQLException {
        try (Connection connection = db.bare();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.setFetchSize(1000);
            long count = 0;
            try (ResultSet rows = statement.executeQuery("SELECT * FROM big")) {
                while (rows.next()) {
                    count += rows.getLong(1) > 0 && rows.getBigDecimal(2) != null && rows.getString(3) != null ? 1 : 0;
                }
            }
            return count;
        }
    }
}
