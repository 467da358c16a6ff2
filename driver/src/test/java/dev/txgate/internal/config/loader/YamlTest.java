package dev.txgate.internal.config.loader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.Check;
import dev.txgate.api.Severity;
import dev.txgate.internal.config.yaml.ParserLimits;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class YamlTest extends LoaderFixture {
    private static final String SAVED = "checks:\n  - name: größe\n    query: |\n      SELECT '😀'\n      FROM t\n";

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void everyUnicodeEncodingLoadsWithAnyLineEnd(String encoding) throws Exception {
        for (String mark : encoding.equals("UTF-8") ? List.of("", "\uFEFF") : List.of("\uFEFF")) {
            for (String lineEnd : List.of("\n", "\r\n", "\r")) {
                Files.writeString(
                        folder.resolve("a.yaml"), mark + SAVED.replace("\n", lineEnd), Charset.forName(encoding));

                Check check = loadFrom("a.yaml").checks().get(0);

                assertThat(check.name()).isEqualTo("größe");
                assertThat(check.query()).isEqualTo("SELECT '😀'\nFROM t");
                assertThat(check.origin()).endsWith("a.yaml:2");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void aWideEncodingWithoutItsByteOrderMarkIsRefusedWithTheFix(String encoding) throws Exception {
        for (String text : List.of(SAVED, "mode: off")) {
            Files.writeString(folder.resolve("a.yaml"), text, Charset.forName(encoding));

            assertRefusal(() -> loadFrom("a.yaml")).endsWith("save the file as UTF-8");
        }
    }

    @Test
    void aLegacyCodePageIsRefusedRatherThanGuessed() throws Exception {
        Files.writeString(folder.resolve("a.yaml"), "checks:\n- name: größe", StandardCharsets.ISO_8859_1);

        assertRefusal(() -> loadFrom("a.yaml")).endsWith("a.yaml:2: this is not UTF-8; save the file as UTF-8");
    }

    @Test
    void ownKeysOverrideMergedOnesAndEarlierMergesLaterOnes() throws Exception {
        List<Check> checks = load("""
                - &first {name: a, query: SELECT 1, severity: warning, table: t}
                - &second {<<: *first, name: b, severity: info}
                - name: c
                  <<: [*second, *first]
                """).checks();

        assertThat(checks).extracting(Check::name).containsExactly("a", "b", "c");
        assertThat(checks).extracting(Check::severity).containsExactly(Severity.WARNING, Severity.INFO, Severity.INFO);
        assertThat(checks).extracting(Check::table).containsOnly("t");
    }

    @Test
    void anAnchorServesHundredsOfChecks() throws Exception {
        String others = lines(500, i -> "- {<<: *first, name: c" + i + "}");

        assertThat(load("- &first {name: a, query: SELECT 1}\n" + others).checks())
                .hasSize(501);
    }

    @Test
    void everyDocumentOfAFileIsRead() throws Exception {
        assertThat(load("---\n" + checkNamed("a") + "---\n" + checkNamed("b") + "---\n")
                        .checks())
                .extracting(Check::name)
                .containsExactly("a", "b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            `\\tmask: a`         | indent with plain spaces
            mask: *              | put a value that starts with * in quotes
            include: *.yaml      | quotes
            mask: "a             | close the quotes
            mask: [a             | close the bracket
            mask: a: b           | in quotes or as a
            mask: !secret a      | the YAML tag '!secret' is not supported
            mask: &a [*a]        | the alias '*a' is inside its own anchor
            mask: a\\7           | does not allow the character U+0007
            """)
    void brokenYamlIsRefusedWithItsLineAndTheLikelyFix(String line, String fix) {
        assertRefusal(() -> load("mode: off\n" + line.translateEscapes())).contains("a.yaml:2: ", fix);
    }

    @Test
    void whatCopyingFromAWebPageLeavesBehindIsNamed() {
        assertRefusal(() -> loadSettings("mode:\u00A0off")).contains("a.yaml:1: a no-break space follows the colon");
        assertRefusal(() -> loadSettings("```yaml")).contains("a.yaml:1: ", "remove the Markdown fence");
    }

    @Test
    void aFileLoadsUpToOneMebibyte() throws Exception {
        String start = "- name: c\n  query: ";
        String largest = start + "x".repeat(ParserLimits.FILE_BYTES - start.length());

        assertThat(load(largest).checks()).hasSize(1);
        assertRefusal(() -> load(largest + "x")).contains("a.yaml: is larger than 1 MiB");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[", "{a: ", "- ", "? "})
    void deepNestingIsRefused(String opening) {
        assertRefusal(() -> load(opening.repeat(200_000))).contains("a.yaml:1: nested more than 32 deep");
    }

    @Test
    void nestingThroughAliasesIsRefused() {
        String chain = lines(5_000, i -> "- &a" + (i + 1) + " {<<: *a" + i + "}");

        assertRefusal(() -> load("- &a0 {name: c}\n" + chain)).contains("nested more than 32 deep");
    }

    @Test
    void aliasesThatMultiplyAreRefused() {
        String levels = lines(12, i -> "- &a" + (i + 1) + " [" + ("*a" + i + ", ").repeat(10) + "]");

        assertRefusal(() -> load("- &a0 x\n" + levels)).contains("with aliases expanded");
        assertRefusal(() -> load("- &a " + "x".repeat(500_000) + "\n" + "- *a\n".repeat(100)))
                .contains("with aliases expanded");
    }

    @Test
    void theListOfProblemsIsCapped() {
        assertRefusal(() -> load(lines(5_000, i -> "key" + i + ": 1")))
                .startsWith("Bad txgate configuration, more than 100 problems:")
                .hasLineCount(101);
    }

    private static String lines(int count, Function<Integer, String> line) {
        return IntStream.range(0, count).boxed().map(line).collect(Collectors.joining("\n"));
    }
}
