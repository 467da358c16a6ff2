package dev.txgate.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.sql.SQLException;

class DemoTest {
    @OnEngines
    void showsFourRefusalsAndAWarningAndStoresNothingBad(TestDatabase db) throws SQLException {
        for (int run = 0; run < 2; run++) {
            ByteArrayOutputStream output = new ByteArrayOutputStream();
            Demo.run(db.url(), new PrintStream(output, true, UTF_8));
            assertThat(output.toString(UTF_8))
                    .containsSubsequence(
                            "Committed.",
                            "rolled back: DQ04 order_total_positive (1)",
                            "rolled back: no_orders_for_blocked_customers (1)",
                            "rolled back: lines_match_total (1)",
                            "Committed. Warning: unusually_large_order",
                            "Order 1 belongs to customer 1, and cannot be given to another.",
                            "Stored orders: [1, 5]")
                    .doesNotContain("example.org");
        }
    }
}
