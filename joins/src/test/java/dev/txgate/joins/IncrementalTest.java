package dev.txgate.joins;

import static dev.txgate.joins.Scene.PAIR;
import static dev.txgate.joins.Scene.join;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.RunOptions;
import dev.txgate.api.TxGateConnection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** When an incremental join's mark moves, and that it hides no row that was never judged. */
class IncrementalTest {
    @AutoClose
    private final Scene scene;

    IncrementalTest() throws SQLException {
        scene = new Scene();
    }

    @Test
    void theMarkMovesOnlyWhenEveryCheckOfTheJoinHasPassed() throws Exception {
        String yaml = "audit: {}\n"
                + join(
                        PAIR + ", incremental: {field: left_id}",
                        "SELECT * FROM j WHERE left_total <> erp_total",
                        "SELECT COUNT(*) FROM j WHERE left_id < 0");
        assertThat(scene.first(yaml).status()).isEqualTo(Status.PASS);

        scene.erp.execute("UPDATE sales SET total = 99 WHERE order_id = 1", "INSERT INTO sales VALUES (2, 1)");
        try (TxGateConnection gate = scene.open(yaml)) {
            assertThat(gate.run(RunOptions.ALL.withChecks(List.of("c1"), List.of()))
                            .passed())
                    .isTrue();
        }
        assertThat(scene.first(yaml).rows().column("left_id")).containsExactly(2L);
        assertThat(scene.first(yaml).rows().column("left_id")).containsExactly(2L);

        scene.erp.execute("UPDATE sales SET total = 20.5 WHERE order_id = 2");
        assertThat(scene.first(yaml).status()).isEqualTo(Status.PASS);
        assertThat(scene.shop.number("SELECT MAX(mark_value) FROM txgate_result_mark"))
                .isEqualTo(2);
    }

    @Test
    void aSkippedCheckHoldsTheMarkBack() throws Exception {
        String yaml = "audit: {}\n"
                + join(
                        PAIR + ", incremental: {field: left_id}, forceDropFields: true",
                        "SELECT * FROM j WHERE erp_tax > 0");
        assertThat(scene.first(yaml).status()).isEqualTo(Status.SKIPPED);

        scene.erp.execute("ALTER TABLE sales ADD tax INT DEFAULT 1");
        assertThat(scene.first(yaml).status()).isEqualTo(Status.FAIL);
    }

    @Test
    void aTimeInTheFutureIsNoMark() throws Exception {
        scene.erp.execute(
                "ALTER TABLE sales ADD sold DATE DEFAULT '9999-12-31'",
                "INSERT INTO sales VALUES (1, 1, '2020-01-01')");
        String yaml =
                "audit: {}\n" + join(PAIR + ", incremental: {field: erp_sold}", "SELECT * FROM j WHERE erp_total < 0");
        assertThat(scene.first(yaml).status()).isEqualTo(Status.PASS);

        scene.erp.execute("INSERT INTO sales VALUES (1, -1, '2020-01-01'), (1, -2, '2020-01-02')");
        CheckResult second = scene.first(yaml);
        assertThat(second.rows().size()).isOne();
        assertThat(second.note()).contains("at or below the mark");
    }

    @Test
    void textIsNoMark() throws Exception {
        scene.erp.execute("ALTER TABLE sales ADD sold VARCHAR(10) DEFAULT '31.12.2025'");
        String yaml =
                "audit: {}\n" + join(PAIR + ", incremental: {field: erp_sold}", "SELECT * FROM j WHERE erp_total < 0");
        try (TxGateConnection gate = scene.open(yaml)) {
            assertThat(gate.run(RunOptions.ALL).notes())
                    .singleElement()
                    .asString()
                    .contains("cast it");
        }

        scene.erp.execute("INSERT INTO sales VALUES (1, -1, '02.01.2026')");
        assertThat(scene.first(yaml).status()).isEqualTo(Status.FAIL);
    }
}
