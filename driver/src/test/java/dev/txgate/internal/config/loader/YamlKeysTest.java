package dev.txgate.internal.config.loader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.Check;
import dev.txgate.api.Mode;
import dev.txgate.api.Severity;
import dev.txgate.api.Threshold;
import dev.txgate.api.Threshold.Operator;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.config.DatastoresAndJoins;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class YamlKeysTest extends LoaderFixture {
    @Test
    void aFileWithOnlyChecksHasTheDefaults() throws Exception {
        Configuration loaded = load("- {name: c, query: SELECT 1}");

        assertThat(loaded).isEqualTo(Configuration.DEFAULTS.withMore(loaded.checks(), List.of()));
        assertThat(loaded.checks().get(0))
                .usingRecursiveComparison()
                .ignoringFields("origin")
                .isEqualTo(Check.builder("c", "SELECT 1").build());
    }

    @Test
    void everyTopLevelKeyIsRead() throws Exception {
        Configuration loaded = loadSettings("""
                mode: observe
                maxFailedRows: 20
                timeout: 1.5s
                mask: [email, staff.salary]
                maxKeys: 50
                rewrite: false
                catalogRefresh: 0
                reload: 5s
                concurrency: {lockTable: ops.txgate_lock, bestEffort: true}
                trust: {triggers: [Set_Updated_At], functions: "*", rowSecurity: tenants}
                """);

        assertThat(loaded)
                .isEqualTo(new Configuration(
                        Mode.OBSERVE,
                        20,
                        Duration.ofMillis(1500),
                        List.of("email", "staff.salary"),
                        50,
                        false,
                        Duration.ZERO,
                        Duration.ofSeconds(5),
                        new Configuration.Concurrency("ops.txgate_lock", true),
                        new Configuration.Trust(names("set_updated_at"), names("*"), names("tenants")),
                        null,
                        DatastoresAndJoins.NONE,
                        loaded.checks(),
                        Duration.ofMillis(1500),
                        Map.of()));
    }

    private static Configuration.NameSet names(String name) {
        return new Configuration.NameSet(Set.of(name));
    }

    @Test
    void everyKeyOfACheckIsRead() throws Exception {
        Check check = loadCheck("""
                id: 007
                description: >
                  In
                  words.
                type: SQL
                mustBeLessThan: 5
                Severity: WARNING
                dimension: accuracy
                tags: [DK, NO]
                unit: percent
                table: orders
                watch: []
                scope: All
                returns: value
                rowsQuery: SELECT 2
                onNull: pass
                """);

        assertThat(check)
                .usingRecursiveComparison()
                .isEqualTo(Check.builder("c", "SELECT 1")
                        .id("007")
                        .description("In words.")
                        .threshold(Threshold.of(Operator.MUST_BE_LESS_THAN, 5))
                        .severity(Severity.WARNING)
                        .dimension("accuracy")
                        .tags(List.of("DK", "NO"))
                        .percent(true)
                        .table("orders")
                        .watch(List.of())
                        .scope(Check.Scope.ALL)
                        .returns(Check.Returns.VALUE)
                        .rowsQuery("SELECT 2")
                        .onNull(Check.OnNull.PASS)
                        .origin(folder.resolve("a.yaml") + ":1")
                        .build());
    }

    @ParameterizedTest
    @EnumSource
    void everyOperatorIsRead(Operator operator) throws Exception {
        assertThat(loadCheck(operator.key() + (operator.isRange() ? ": [1, 2]" : ": 1"))
                        .threshold())
                .isEqualTo(operator.isRange() ? Threshold.of(operator, 1, 2) : Threshold.of(operator, 1));
    }

    @ParameterizedTest
    @CsvSource({"0.1, 0.1", "9007199254740993.01, 9007199254740993.01", "-1e3, -1000", "\"7\", 7", "TRUE, 1", "false, 0"
    })
    void aThresholdIsAnExactDecimal(String written, BigDecimal meant) throws Exception {
        assertThat(loadCheck("mustBe: " + written).threshold().limits().get(0)).isEqualByComparingTo(meant);
    }

    @ParameterizedTest
    @CsvSource({"500ms, PT0.5S", "30 Seconds, PT30S", "5m, PT5M", "1h, PT1H", "PT2M, PT2M"})
    void aDurationHasAUnit(String written, Duration meant) throws Exception {
        assertThat(loadSettings("timeout: " + written).timeout()).isEqualTo(meant);
    }

    @Test
    void labelsAndListsMayBeLeftEmpty() throws Exception {
        assertThat(loadCheck("description:").description()).isNull();
        assertThat(loadSettings("mask:\ntrust:\ninclude:").mask()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            max_failed_rows: 5                    | unknown key 'max_failed_rows'; did you mean 'maxFailedRows'?
            colour: red                           | unknown key 'colour'; use one of checks, mode,
            mode: enforced                        | mode is 'enforced'; did you mean 'enforce'?
            maxFailedRows: 2.5                    | maxFailedRows is '2.5'; use a whole number from 0 to 10000
            timeout: 30                           | timeout is '30'; give a number and a unit
            timeout: 0s                           | timeout is '0s'; use a time from 1ms to 24h
            timeout: [30s]                        | timeout is a list; give one value
            mask: email, phone                    | mask is 'email, phone'; write several names as a list
            mask: [staff.*]                       | mask is 'staff.*'; write column, table.column
            mask: [“email”]                       | mask is '“email”'; use straight quotes
            mask: ["email\\u200b"]                | mask is 'email<U+200B>'; remove the line break or invisible
            trust: {functions: public.slugify}    | functions is 'public.slugify'; write the name without schema
            trust: all                            | trust is not a mapping
            concurrency: {lockTable: "a; DROP b"} | lockTable is 'a; DROP b'; use a plain name
            concurrency: {bestEffort: maybe}      | bestEffort is 'maybe'; use true or false
            """)
    void aBadSettingIsRefusedWithItsLineAndTheFix(String setting, String message) {
        assertRefusal(() -> loadSettings(setting)).startsWith("Bad txgate configuration: a.yaml:1: " + message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sevirity: info          | unknown key 'sevirity'; did you mean 'severity'?
            severity: warn          | severity is 'warn'; did you mean 'warning'?
            type: text              | type is 'text'; use one of sql
            mustBe:                 | mustBe has no value
            mustBe: 1,5             | mustBe is '1,5'; write a number
            mustBe: .nan            | mustBe is '.nan'; write a number
            mustBe: 1e999999999999  | mustBe is '1e999999999999'; use an exponent from -100 to 100
            mustBeBetween: 5        | mustBeBetween takes two numbers
            mustBeBetween: [2, 1]   | mustBeBetween [2, 1] is empty; put the lower end first
            watch:                  | watch has no value; list tables, write []
            watch: "*"              | watch is '*'; name each table
            Query: SELECT 2         | the key 'query' is repeated from line 2
            """)
    void aBadKeyOfACheckIsRefusedWithItsLineAndTheFix(String key, String message) {
        assertRefusal(() -> loadCheck(key)).startsWith("Bad txgate configuration: a.yaml:3: " + message);
    }

    @Test
    void oneExceptionListsEveryProblemInOrderOfLines() {
        validator = check -> {
            if (check.query().startsWith("DELETE")) {
                throw new IllegalArgumentException("it writes; use a SELECT");
            }
        };

        assertRefusal(() -> load("""
                checks:
                  - name: a
                    query: DELETE FROM t
                    mustBeLessThan: 5
                    mustBe: 0
                  - name: A
                  - SELECT 1
                mode: of
                checks: []
                """)).isEqualTo("""
                Bad txgate configuration, 7 problems:
                a.yaml:2: check 'a': it writes; use a SELECT
                a.yaml:5: the check has two operators, mustBeLessThan and mustBe; keep one, or use mustBeBetween for a range
                a.yaml:6: the check has no query; add 'query: ...'
                a.yaml:6: the name 'A' is already used at a.yaml:2; rename one of the checks
                a.yaml:7: a check is not a mapping; write lines such as 'name: ...'
                a.yaml:8: mode is 'of'; did you mean 'off'?
                a.yaml:9: the key 'checks' is repeated from line 1; keep one, or join the two""");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "# nothing", "---", "checks:", "[]", "mode: observe"})
    void aConfigurationWithoutChecksIsRefused(String yaml) {
        assertRefusal(() -> load(yaml)).contains("a.yaml: the configuration has no check; add one");
    }

    @Test
    void aConfigurationThatIsOffNeedsNoCheck() throws Exception {
        assertThat(load("mode: off").mode()).isEqualTo(Mode.OFF);
    }
}
