package dev.txgate.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txgate.TxGate;
import dev.txgate.api.Check;
import dev.txgate.api.Export.Kind;
import dev.txgate.api.RunOptions;
import dev.txgate.api.TxGateConnection;
import java.io.StringWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The public classes, as an application uses them. The command's tests cover the formats in depth. */
class ReportsFromJavaTest {
    private final Connection bare;

    ReportsFromJavaTest() throws SQLException {
        bare = DriverManager.getConnection("jdbc:h2:mem:;DATABASE_TO_LOWER=TRUE");
        try (Statement statement = bare.createStatement()) {
            statement.execute("CREATE TABLE orders (id INT PRIMARY KEY, total DECIMAL(9, 2))");
            statement.execute("INSERT INTO orders VALUES (1, 5), (2, -19.90)");
        }
    }

    @AfterEach
    void close() throws SQLException {
        bare.close();
    }

    @Test
    void aRunIsReportedAndExported(@TempDir Path folder) throws Exception {
        TxGateConnection gate = TxGate.builder()
                .check(Check.builder("positive", "SELECT COUNT(*) FROM orders WHERE total <= 0")
                        .code("BAD_TOTAL")
                        .message("Order <{id}> is not positive.")
                        .build())
                .build()
                .wrap(bare);
        RunOptions options = RunOptions.ALL
                .withPublish("DELETE FROM orders")
                .withExport(new CsvFolder(folder, EnumSet.of(Kind.FAILED_ROWS)));

        Report report = Report.of(gate.run(options), options);
        StringWriter text = new StringWriter();
        StringWriter json = new StringWriter();
        StringWriter junit = new StringWriter();
        StringWriter html = new StringWriter();
        report.writeText(text);
        report.writeJson(json);
        report.writeJunit(junit);
        report.writeHtml(html);

        assertThat(text.toString()).contains("-19.90", "Nothing was published.");
        assertThat(json.toString()).containsIgnoringWhitespaces("\"total\": -19.90");
        assertThat(junit.toString()).contains("failures=\"1\"", "-19.90");
        assertThat(html.toString()).contains("<style>", "-19.90");
        assertThat(List.of(text.toString(), junit.toString())).allMatch(shown -> shown.contains("is not positive."));
        assertThat(json.toString())
                .containsIgnoringWhitespaces("\"code\": \"BAD_TOTAL\", \"messages\": [\"Order <2> is not positive.\"]");
        assertThat(html.toString()).contains("Code: BAD_TOTAL", "<li>Order &lt;2&gt; is not positive.</li>");
        assertThat(folder.resolve("failed_rows/positive.csv")).hasContent("id,total\n2,-19.90");
    }

    @Test
    void aStarterFileHasOnlyTheChecksThatHold() throws Exception {
        StringWriter yaml = new StringWriter();

        assertThat(Starter.write(bare, List.of("ORDERS"), (check, done, all) -> {}, yaml))
                .isOne();
        assertThat(yaml.toString()).contains("name: orders_total_present").doesNotContain("name: orders_total_not");
        assertThatThrownBy(() -> Starter.write(bare, List.of("order"), (check, done, all) -> {}, yaml))
                .hasMessageContaining("no table 'order'");
    }
}
