package dev.txgate.joins;

import static dev.txgate.joins.Scene.PAIR;
import static dev.txgate.joins.Scene.SOURCES;
import static dev.txgate.joins.Scene.join;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.GateException;
import dev.txgate.api.RunOptions;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.TestDatabase;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a join means. Under the profile {@code spark}, all of it runs on Spark. */
class JoinsTest {
    private static final String WITH_FILE =
            "left: {table: orders, field: id}, right: {datastore: drop, table: %s, field: id}, select: '%s'";

    private final Scene scene;

    JoinsTest() throws SQLException {
        scene = new Scene();
    }

    @AfterEach
    void close() throws Exception {
        scene.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            inner | [1, 1]
            left  | [1, 1];[2, null]
            right | [1, 1];[null, 3]
            full  | [1, 1];[2, null];[null, 3]
            """)
    void aPairwiseJoinDropsNullKeysFromBothSides(String type, String rows) throws Exception {
        assertThat(scene.rows(PAIR + ", select: [left_id, erp_order_id], type: " + type))
                .containsExactlyInAnyOrder(rows.split(";", -1));
    }

    @Test
    void whereMayUseAnAliasAndComesBeforeGrouping() throws Exception {
        scene.erp.execute("INSERT INTO sales VALUES (1, 4), (1, 3), (1, 1)");

        assertThat(
                        scene.rows(
                                PAIR
                                        + ", select: 'left_id * 2 AS twice, SUM(erp_total) paid', where: twice = 2 AND erp_total > 1, groupBy: twice"))
                .containsExactly("[2, 17.00]");
    }

    @Test
    void sqlModeHasFiltersCtesWindowsAndStandardNulls() throws Exception {
        assertThat(scene.rows("""
                        sources: [{alias: o, table: orders, filter: total < 20}, {alias: s, datastore: erp, table: sales, filter: total <> 30}],
                            query: "WITH b AS (SELECT DISTINCT o.total FROM o LEFT JOIN s ON s.order_id = o.id AND s.total = o.total
                              WHERE s.order_id IS NULL) SELECT total, RANK() OVER (ORDER BY total) AS place FROM b;"\
                        """)).containsExactly("[5.00, 1]");
    }

    @Test
    void aCountGetsItsRowsAndMasksFollowPrefixesAndAliases() throws Exception {
        List<CheckResult> results = scene.run("mask: [orders.email]\n"
                + join(
                        PAIR + ", type: left, select: 'left_id, left_email, UPPER(left_email) AS contact, erp_total'",
                        "SELECT COUNT(*) FROM j WHERE erp_total IS NULL",
                        "SELECT CAST(contact AS INT) AS n FROM j WHERE CAST(contact AS INT) > 0",
                        "metric: nullValues, table: j, column: erp_total, unit: percent"));

        assertThat(results.get(0).rows().values()).hasToString("[[2, ***, ***, null]]");
        assertThat(results.get(1).status()).isEqualTo(Status.ERROR);
        assertThat(results.get(1).note()).doesNotContainIgnoringCase("example.com");
        assertThat(results.get(2).value()).isEqualByComparingTo("50");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DELETE FROM o                                         | must only read
            SELECT * FROM o; DROP TABLE o                         | exactly one statement
            SELECT * FROM main.o                                  | qualified table main.o
            SELECT * FROM o WHERE id IN (SELECT id FROM orders)   | undeclared table orders
            SELECT reflect('java.util.UUID', 'randomUUID') FROM o | calls reflect
            SELECT `java_method`('a', 'b') FROM o                 | calls java_method
            SELECT * FROM read_csv('other.csv')                   | calls read_csv
            SELECT * FROM o, (SELECT * FROM duckdb_settings()) d  | calls duckdb_settings
            WITH s AS (SELECT 1) SELECT * FROM s                  | both a source and a CTE
            """)
    void aQueryMayOnlyReadItsSources(String query, String cause) {
        assertThatThrownBy(() -> scene.open(join(SOURCES + ", query: \"" + query + "\"", "SELECT * FROM j")))
                .isInstanceOf(GateException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {alias: a, table: t}                                      | give from 2 to 10
            {alias: a, table: t}, {alias: A, table: t}                | another source has that alias
            {alias: a, table: t}, {alias: 1b, table: t}               | use letters, digits and _
            {alias: a, table: t}, {alias: b, table: t, datastore: ep} | erp
            {alias: a, table: t}, {alias: b, table: ../t.csv, datastore: drop} | inside the datastore
            """)
    void badSourcesAreNamed(String sources, String fix) {
        assertThatThrownBy(
                        () -> scene.open(join("sources: [" + sources + "], query: SELECT * FROM a", "SELECT * FROM j")))
                .hasMessageContaining(fix);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UTF-8        | id,zip,paid,who~1,007,0.10,"Zoë, ""Z"\""~
            UTF-8        | <BOM>id, zip, paid, who^~^~1,007,0.10,"Zoë, ""Z"\""^~^~
            UTF-16       | id<TAB>zip<TAB>paid<TAB>who^~1<TAB>007<TAB>0.10<TAB>"Zoë, ""Z"\""
            UTF-8        | ,,,~id, zip, paid, who~,,,~1, 007, 0.10,"Zoë, ""Z"\""~
            windows-1252 | sep=;^id;zip;paid;who^1;007;0,10;"Zoë, ""Z"\""^
            """)
    void aCsvFileIsReadAsItWasSaved(String charset, String text) throws Exception {
        String saved = text.replace('~', '\n')
                .replace('^', '\r')
                .replace("<TAB>", "\t")
                .replace("<BOM>", "\uFEFF");
        scene.file("paid.csv", saved.getBytes(Charset.forName(charset)));

        assertThat(scene.rows(WITH_FILE.formatted("paid.csv", "right_zip, right_paid + right_paid AS n, right_who")))
                .containsExactly("[007, 0.20, Zoë, \"Z\"]");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "id,a~1,2~2|not well-formed",
                "id,a~1,2~2,\"cut|not well-formed",
                "~|is empty",
                "Payments,,~id,a,b~1,2,3|is a title",
                "Payments~id,a~1,2|start with the column names",
                "id;a~1;1,250|decimalMark",
                "id;a~1;1.250|decimalMark",
                "id,a~1,\"1,250\"|decimalMark"
            })
    void aBrokenCsvFileIsAnErrorThatNamesIt(String text, String cause) throws Exception {
        scene.file("paid.csv", text.replace('~', '\n').getBytes(StandardCharsets.UTF_8));

        assertThat(scene.first(join(WITH_FILE.formatted("paid.csv", "left_id"), "SELECT * FROM j"))
                        .note())
                .contains("paid.csv in drop", cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            id;n~1;1.250,50~2;7  | {}                   | [1250.50] [7.00]
            id,n~1,"1,250.5"~2,7 | {}                   | [1250.5] [7.0]
            id,n~1,1.250~2,7     | {}                   | [1.250] [7.000]
            id;n~1;1,250~2;0,5   | {}                   | [1.250] [0.500]
            id;n~1;1,250~2;7     | {decimalMark: point} | [1250] [7]
            id;n~1;1,250~2;7     | {decimalMark: comma} | [1.250] [7.000]
            id,n~1,"1,5"~2,7     | {}                   | [1,5] [7]
            id,n~1,"1,5"~2,7     | {decimalMark: comma} | [1.5] [7.0]
            """)
    void numbersAreReadWithTheFilesDecimalMark(String text, String settings, String rows) throws Exception {
        scene.file("n.csv", text.replace('~', '\n').getBytes(StandardCharsets.UTF_8));

        assertThat(scene.rows(WITH_FILE.formatted("n.csv", "right_n") + ", settings: " + settings))
                .containsExactlyInAnyOrder(rows.split(" ", -1));
    }

    @Test
    void aSpreadsheetsEmptyRowsAreNoRows() throws Exception {
        scene.file("n.csv", "id;n\n;\n1;2\n ; \n".getBytes(StandardCharsets.UTF_8));

        assertThat(
                        scene.rows(
                                "sources: [{alias: o, table: orders}, {alias: f, datastore: drop, table: n.csv}], query: SELECT * FROM f"))
                .containsExactly("[1, 2]");
    }

    @Test
    void aParquetFileIsATable() throws Exception {
        try (Connection writer = DriverManager.getConnection("jdbc:duckdb:")) {
            TestDatabase.run(
                    writer,
                    "COPY (SELECT 2 AS id, 1.25 AS paid) TO '"
                            + scene.shop.folder().resolve("p[1].parquet") + "'");
        }

        assertThat(scene.rows(WITH_FILE.formatted("'p[1].parquet'", "left_id, right_paid")))
                .containsExactly("[2, 1.25]");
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
    void aDroppedFieldFailsValidationOrSkipsItsChecksUntilItReturns() throws Exception {
        String check = "SELECT * FROM j WHERE j.erp_region IS NULL OR erp_tax > 0";
        assertThat(scene.open(join(PAIR, check)).validate())
                .singleElement()
                .asString()
                .contains("check 'c0'", "erp_region", "erp_tax", "forceDropFields");
        assertThat(scene.first(join(PAIR, check)).status()).isEqualTo(Status.ERROR);

        String forced = join(PAIR + ", forceDropFields: true", check);
        assertThat(scene.open(forced).validate()).isEmpty();
        assertThat(scene.first(forced).status()).isEqualTo(Status.SKIPPED);

        scene.erp.execute("ALTER TABLE sales ADD region VARCHAR(9)", "ALTER TABLE sales ADD tax INT");
        assertThat(scene.first(forced).status()).isEqualTo(Status.FAIL);
    }

    @Test
    void validationGivesTheFieldsAndRejectsAnIncrementalFieldThatIsNotOneOfThem() throws Exception {
        assertThat(scene.open(join(PAIR, "SELECT * FROM j")).joins().get("j"))
                .extracting(field -> field.name().toLowerCase(Locale.ROOT))
                .containsExactly("left_id", "left_total", "left_email", "erp_order_id", "erp_total");
        assertThat(scene.open("audit: {}\n" + join(PAIR + ", incremental: {field: id}", "SELECT * FROM j"))
                        .validate())
                .singleElement()
                .asString()
                .contains("has no field id");
    }

    @Test
    void freshnessAndVolumeWorkOnAJoin() throws Exception {
        scene.erp.execute("ALTER TABLE sales ADD sold TIMESTAMP(3) DEFAULT DATEADD(HOUR, -3, LOCALTIMESTAMP)");
        String yaml = "audit: {}\n"
                + join(
                        PAIR,
                        "metric: freshness, table: j, column: erp_sold, arguments: {maxAge: 4h}",
                        "metric: freshness, table: j, column: erp_sold, arguments: {maxAge: 2h}",
                        "metric: volume, table: j, arguments: {maxChange: 50%}");

        assertThat(scene.run(yaml))
                .extracting(CheckResult::status)
                .containsExactly(Status.PASS, Status.FAIL, Status.PASS);
        scene.erp.execute("INSERT INTO sales (order_id) VALUES (2)");
        assertThat(scene.run(yaml).get(2).status()).isEqualTo(Status.FAIL);
    }

    @Test
    void aJoinHasAProfile() throws Exception {
        assertThat(scene.open("mask: [email]\n" + join(PAIR + ", type: left", "SELECT * FROM j"))
                        .profile("j")
                        .values())
                .extracting(row -> row.subList(2, 7).toString())
                .containsExactly(
                        "[2, 0, 2, 1, 2]",
                        "[2, 0, 2, 10.00, 20.50]",
                        "[2, 0, 2, ***, ***]",
                        "[2, 1, 1, 1, 1]",
                        "[2, 1, 1, 10.00, 10.00]");
    }
}
