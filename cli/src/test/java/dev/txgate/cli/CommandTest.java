package dev.txgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;

class CommandTest {
    private static final String CHECKS = """
            - {id: DQ04, name: positive, tags: [money], query: SELECT COUNT(*) FROM orders WHERE total <= 0}
            - {name: broken, query: SELECT COUNT(*) FROM orders WHERE nope = 1}
            - {name: noted, severity: warning, query: SELECT COUNT(*) FROM orders WHERE note IS NULL}
            """;

    private static Path shop(TestDatabase db, String yaml) throws SQLException {
        db.execute(
                "CREATE TABLE orders (id INT PRIMARY KEY, total DECIMAL(9, 2), note VARCHAR(99))",
                "INSERT INTO orders VALUES (1, -19.90, '=1+1'), (2, 0, '<img src=x>]]>\u0001'), (3, -1, NULL), (4, -1, ''),"
                        + " (5, -1, ' @a,\"b\"'), (6, -1, '-5')");
        return db.file(yaml);
    }

    @OnEngines(Engine.H2)
    void theStatusTellsFailuresFromErrorsAndWarnings(TestDatabase db) throws Exception {
        Path config = shop(db, CHECKS);

        Use.on(db, config, "run").exits(1);
        Use.on(db, config, "run", "--tag", "money").exits(1);
        Use.on(db, config, "run", "--check", "broken", "--check", "noted").exits(3);
        Use.on(db, config, "run", "--check", "noted").exits(0);
        Use.on(db, config, "run", "--check", "noted", "--publish", db.file("DELETE FROM nope"))
                .exits(3);
        assertThat(Use.on(db, config, "validate").exits(2).err()).contains(".yaml:2: check 'broken'");
        assertThat(Use.on(db, config, "explain").exits(0).out()).contains("DQ04 positive", "watches:");
        Path writes = db.file("\uFEFFDELETE FROM orders;\r\nUPDATE orders SET total = total - 1 WHERE id = 1;\r\n");
        assertThat(Use.on(db, config, "explain", "--statement", "SELECT 1", "--statements", writes)
                        .exits(0)
                        .out())
                .containsSubsequence(
                        "SELECT 1",
                        "It wakes no check.",
                        "DELETE FROM orders",
                        "UPDATE orders",
                        "positive: narrowed, by");
        assertThat(Use.on(db, config, "explain", "--statement", "DELETE FROM nope")
                        .exits(2)
                        .err())
                .contains("no table nope");
    }

    @OnEngines(Engine.H2)
    void aRunTakesVariablesAndATimeout(TestDatabase db) throws Exception {
        Path config = shop(
                db,
                "variables: {least: -100}\nchecks: [{name: low, query: 'SELECT COUNT(*) FROM orders WHERE total < ${least}'}]");

        Use.on(db, config, "run", "--timeout", "10m").exits(0);
        Use.on(db, config, "run", "--var", "least=0").exits(1);
        assertThat(Use.on(db, config, "run", "--var", "most=0").exits(2).err())
                .contains("No variable is called 'most'");
        assertThat(Use.on(db, config, "run", "--timeout", "10").exits(2).err()).contains("such as 90s");
    }

    @OnEngines(Engine.H2)
    void aScriptThatBreaksACheckFailsTheRun(TestDatabase db) throws Exception {
        Path config = shop(db, "- {name: small, query: SELECT COUNT(*) FROM orders WHERE total > 100}");

        Use use = Use.on(db, config, "run", "--publish", db.file("UPDATE orders SET total = 101"), "--format", "junit");

        assertThat(use.exits(1).out()).contains("failures=\"1\"", "name=\"publish\"");
        assertThat(db.number("SELECT MAX(total) FROM orders")).isZero();
    }

    @OnEngines(Engine.H2)
    void storedTextStaysTextInEveryFormat(TestDatabase db) throws Exception {
        Path config = shop(db, CHECKS + "- {name: ../<b>, severity: info, query: SELECT * FROM orders WHERE id = 1}");
        Path page = db.folder().resolve("page.html");
        Path out = db.folder().resolve("out");

        Use use = Use.on(db, config, "run", "--batch-id", "b", "--format", "json", "--html", page, "--output", out);

        JsonNode first = use.json().at("/results/0");
        assertThat(use.json().get("passed").booleanValue()).isFalse();
        assertThat(use.json().findValuesAsText("status")).containsExactly("fail", "error", "warn", "warn");
        assertThat(first.get("value").intValue()).isEqualTo(6);
        assertThat(first.at("/rows/1/note").textValue()).isEqualTo("<img src=x>]]>\u0001");
        assertThat(use.out()).contains("\"total\" : -19.90");
        assertThat(page).content().contains("&lt;img src=x&gt;").doesNotContain("<img", "<b>");
        assertThat(Files.readAllLines(out.resolve("failed_rows/positive.csv")))
                .contains("1,-19.90,'=1+1", "3,-1.00,", "4,-1.00,\"\"", "5,-1.00,\"' @a,\"\"b\"\"\"", "6,-1.00,-5");
        assertThat(out.resolve("failed_rows").toFile().list()).hasSize(3);

        Element suite = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new InputSource(new StringReader(
                        Use.on(db, config, "run", "--format", "junit").out())))
                .getDocumentElement();
        assertThat(Stream.of("tests", "failures", "errors").map(suite::getAttribute))
                .containsExactly("4", "1", "1");
        assertThat(suite.getTextContent()).contains("<img src=x>]]>");
    }

    @OnEngines(Engine.H2)
    void badInputGetsOneLineAndLeavesNothingBehind(TestDatabase db) throws Exception {
        Path config = shop(db, CHECKS);
        Path folder = db.folder();
        Map<String, Use> uses = new LinkedHashMap<>();
        uses.put("did you mean '--format'", Use.on(db, config, "run", "--fromat", "json"));
        uses.put("unknown option '--ulr'", Use.of("run", "--ulr=jdbc:h2:mem:;password=hunter2"));
        uses.put("set TXGATE_PASSWORD", Use.on(db, config, "run", "--password", "hunter2"));
        uses.put("must be a JDBC URL", Use.of("run", "--url", "postgres://me:hunter2@db"));
        uses.put("--driver-path", Use.of("run", "--url", "jdbc:nodb://db?password=hunter2"));
        uses.put(
                "cannot connect",
                Use.of("run", "--config", config, "--url", "jdbc:sqlite:" + folder.resolve("typo.db")));
        uses.put(
                "not found",
                Use.of("run", "--config", config, "--url", "jdbc:h2:" + folder.resolve("typo") + ";password=hunter2"));
        uses.put("cannot write to", Use.on(db, config, "run", "--output", config));
        uses.put("its folder does not exist", Use.on(db, config, "run", "--html", folder.resolve("no/page.html")));
        uses.put(
                "No check has the tag",
                Use.on(db, config, "run", "--tag", "monee", "--html", folder.resolve("page.html")));
        uses.put("no such file", Use.on(db, config, "run", "--publish", folder.resolve("none.sql")));
        uses.put("add 'audit:'", Use.on(db, config, "history"));
        uses.put("--force", Use.on(db, config, "init"));

        uses.forEach((advice, use) ->
                assertThat(use.exits(2).err()).hasLineCount(1).contains(advice).doesNotContain("hunter2", "Exception"));
        assertThat(folder.toFile().list()).containsExactly(config.getFileName().toString());
    }

    @OnEngines
    void initWritesChecksThatHoldTodayAndCatchTomorrowsFaults(TestDatabase db) throws Exception {
        String odd = db.engine().isMySqlFamily() ? "`odd: #name`" : "\"odd: #name\"";
        db.execute(
                "CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(50) NOT NULL, " + odd + " INT)",
                "CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT NOT NULL, balance INT NOT NULL)",
                "CREATE TABLE unused (n INT)",
                "INSERT INTO customers VALUES (1, 'a@example.com', 1)",
                "INSERT INTO orders VALUES (1, 1, -5)");
        Path config = db.folder().resolve("starter.yaml");

        assertThat(Use.on(db, config, "init").exits(0).out()).startsWith("Wrote 4 checks");
        assertThat(config).content().contains("mask: [email]", "it fails today (1)", "It is empty");
        Use.on(db, config, "run").exits(0);

        db.execute("INSERT INTO orders VALUES (2, 7, 0)");
        assertThat(Use.on(db, config, "run").exits(1).out()).containsPattern("FAIL +orders_customer_id_exists");
    }
}
