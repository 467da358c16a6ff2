package dev.txgate.joins;

import static dev.txgate.joins.Scene.PAIR;
import static dev.txgate.joins.Scene.SOURCES;
import static dev.txgate.joins.Scene.join;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.GateException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a join means. Under the profile {@code spark}, all of it runs on Spark. */
class JoinsTest {
    @AutoClose
    private final Scene scene;

    JoinsTest() throws SQLException {
        scene = new Scene();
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
    void aMessageIsFilledFromTheJoinsFieldsAndValidatedAgainstThem() throws Exception {
        String check = "query: SELECT COUNT(*) FROM j, message: '{left_id} of {left_email}'";
        String yaml = "mask: [orders.email]\n" + join(PAIR, check);

        assertThat(scene.open(yaml).validate()).isEmpty();
        assertThat(scene.first(yaml).messages()).containsExactly("1 of ***");
        assertThat(scene.open(yaml.replace("{left_id}", "{id}")).validate())
                .singleElement()
                .asString()
                .contains("check 'c0'", "placeholder {id}");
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
    void aTimeInTheFutureMakesNoJoinFresh() throws Exception {
        scene.erp.execute("ALTER TABLE sales ADD sold TIMESTAMP(3) DEFAULT TIMESTAMP '9999-01-01 00:00:00'");
        String fresh = "metric: freshness, table: j, column: erp_sold, arguments: {maxAge: 4h}";

        assertThat(scene.run("variables: {year: 3000}\n"
                        + join(PAIR, fresh, fresh + ", filter: 'YEAR(erp_sold) < ${year}'")))
                .extracting(CheckResult::status)
                .containsExactly(Status.ERROR, Status.FAIL);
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

    @Test
    void aTextKeyIsNotRoundedToTheOtherSidesType() throws Exception {
        scene.erp.execute("CREATE TABLE codes (id VARCHAR(9))", "INSERT INTO codes VALUES ('1.4'), ('2'), ('n/a')");
        String right = ", right: {datastore: erp, table: codes, field: id}, select: left_id";

        assertThat(scene.rows("left: {table: orders, field: id}" + right)).containsExactly("[2]");
        assertThat(scene.first(join("left: {table: orders, field: total}" + right, "SELECT * FROM j"))
                        .note())
                .contains("with the text", "casts one");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT * FROM o JOIN p ON o.id = p.id             | SELECT COUNT(*) FROM j
            SELECT o.email, p.email FROM o, p                 | SELECT upper(email_1) AS x FROM j
            SELECT * FROM o                                   | SELECT * REPLACE (email AS total) FROM j
            SELECT * REPLACE (email AS total) FROM o          | SELECT total FROM j
            SELECT * FROM o                                   | SELECT id, lower(COLUMNS('.*mail')) AS x FROM j
            SELECT * FROM o                                   | SELECT * EXCLUDE (id), email AS x FROM j
            """)
    void aMaskFollowsTheEnginesOwnWaysOfNamingColumns(String query, String check) throws Exception {
        assumeTrue(Scene.ENGINE.equals("duckdb"), "this is DuckDB's SQL");
        CheckResult result = scene.first("mask: [email]\n"
                + join(
                        "sources: [{alias: o, table: orders}, {alias: p, table: orders}], query: \"" + query + "\"",
                        check));

        assertThat(result.rows().values().toString())
                .as(result.note())
                .contains("***")
                .doesNotContainIgnoringCase("example.com");
    }

    @Test
    void aFieldThatOnlyTheRowsShowDoesNotSkipTheCheck() throws Exception {
        assertThat(scene.first(join(
                                PAIR + ", forceDropFields: true",
                                "query: SELECT COUNT(*) FROM j, rowsQuery: SELECT gone FROM j"))
                        .status())
                .isEqualTo(Status.FAIL);
    }
}
