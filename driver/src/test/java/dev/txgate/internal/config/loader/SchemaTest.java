package dev.txgate.internal.config.loader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.txgate.api.Check;
import dev.txgate.api.GateException;
import dev.txgate.api.Mode;
import dev.txgate.api.Severity;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.config.reader.AuditReader;
import dev.txgate.internal.config.reader.CheckReader;
import dev.txgate.internal.config.reader.DatastoreReader;
import dev.txgate.internal.config.reader.JoinReader;
import dev.txgate.internal.config.reader.MetricReader;
import dev.txgate.internal.config.reader.TxGateFileReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Keeps the editors' JSON Schema, and the manual, in step with the loader. */
class SchemaTest extends LoaderFixture {
    private final Object schema;

    SchemaTest() throws IOException {
        schema = new Load(LoadSettings.builder().build())
                .loadFromString(Files.readString(Path.of("../config/txgate.schema.json")));
    }

    @SuppressWarnings("unchecked") // JSON objects have text keys
    private Map<String, Object> definition(String path) {
        Map<String, Object> node = (Map<String, Object>) schema;
        for (String step : ("definitions/" + path.replace(".", "/properties/")).split("/", -1)) {
            node = (Map<String, Object>) node.get(step);
        }
        return node;
    }

    @Test
    void theSchemaHasExactlyTheLoadersKeys() {
        Map.of(
                        "configuration",
                        TxGateFileReader.KEYS,
                        "configuration.concurrency",
                        TxGateFileReader.CONCURRENCY_KEYS,
                        "configuration.trust",
                        TxGateFileReader.TRUST_KEYS,
                        "configuration.audit",
                        AuditReader.AUDIT_KEYS,
                        "datastore",
                        DatastoreReader.KEYS,
                        "join",
                        JoinReader.KEYS,
                        "side",
                        JoinReader.SIDE_KEYS,
                        "source",
                        JoinReader.SOURCE_KEYS,
                        "check.arguments",
                        MetricReader.ARGUMENTS.values().stream()
                                .flatMap(List::stream)
                                .toList(),
                        "check",
                        CheckReader.KEYS)
                .forEach((path, keys) -> {
                    assertThat(definition(path + "/properties")).containsOnlyKeys(keys);
                    assertThat(definition(path)).containsEntry("additionalProperties", false);
                });
    }

    @Test
    void theManualNamesEveryTopLevelKey() throws Exception {
        assertThat(Files.readString(Path.of("../docs/configuration.md")))
                .contains(Stream.of(
                                TxGateFileReader.KEYS.stream(),
                                TxGateFileReader.CONCURRENCY_KEYS.stream().map(key -> "concurrency." + key),
                                TxGateFileReader.TRUST_KEYS.stream().map(key -> "trust." + key))
                        .flatMap(keys -> keys.map(key -> "`" + key + "`"))
                        .toList());
    }

    @Test
    void theSchemaHasExactlyTheLoadersChoices() {
        Map.of(
                        "configuration.mode",
                        words(Mode.values()),
                        "check.type",
                        CheckReader.TYPES,
                        "check.metric",
                        MetricReader.METRICS,
                        "check.unit",
                        CheckReader.UNITS,
                        "check.severity",
                        words(Severity.values()),
                        "check.mode",
                        CheckReader.MODES,
                        "check.existing",
                        words(Check.Existing.values()),
                        "check.scope",
                        words(Check.Scope.values()),
                        "check.returns",
                        words(Check.Returns.values()),
                        "check.onNull",
                        words(Check.OnNull.values()))
                .forEach((path, words) -> assertThat(definition(path)).containsEntry("enum", words));
    }

    private static List<String> words(Enum<?>[] constants) {
        return Stream.of(constants)
                .map(each -> each.name().toLowerCase(Locale.ROOT))
                .toList();
    }

    @Test
    void writingOutTheSchemasDefaultsChangesNothing() throws Exception {
        Configuration loaded = loadSettings("runTimeout: 1h\n" + defaults("configuration") + "concurrency:\n"
                + defaults("configuration.concurrency").indent(2));

        assertThat(loaded).isEqualTo(Configuration.DEFAULTS.withMore(loaded.checks(), List.of()));
        assertThat(loadCheck(defaults("check"))).usingRecursiveComparison().isEqualTo(loadCheck(""));
    }

    private String defaults(String path) {
        return definition(path + "/properties").keySet().stream()
                .filter(key -> definition(path + "." + key).containsKey("default"))
                .map(key -> key + ": " + definition(path + "." + key).get("default") + "\n")
                .collect(Collectors.joining());
    }

    @ParameterizedTest
    @ValueSource(strings = {"maxFailedRows", "maxKeys"})
    void theSchemaHasTheLoadersBounds(String key) {
        Map<String, Object> bounds = definition("configuration." + key);

        assertRefusal(() -> loadSettings(key + ": -1"))
                .endsWith("from " + bounds.get("minimum") + " to " + bounds.get("maximum"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mask       | mask: 'X'
            trusted    | trust: {functions: 'X'}
            plainTable | concurrency: {lockTable: 'X'}
            duration   | timeout: 'X'
            """)
    void theSchemasPatternsAcceptWhatTheLoaderDoes(String name, String template) {
        Pattern pattern = Pattern.compile((String) definition(name).get("pattern"));
        for (String sample :
                List.of("*", "a", "a.b", "a.b.c", "a.*", "a,b", "a b", "f()", "30", "30s", "1.5 hours", "PT5S", "2d")) {
            boolean loads = catchThrowableOfType(GateException.class, () -> loadSettings(template.replace("X", sample)))
                    == null;

            assertThat(pattern.matcher(sample).find()).as(sample).isEqualTo(loads);
        }
    }
}
