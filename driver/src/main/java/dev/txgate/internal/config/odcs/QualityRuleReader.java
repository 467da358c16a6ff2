package dev.txgate.internal.config.odcs;

import dev.txgate.api.Check;
import dev.txgate.api.Metric;
import dev.txgate.api.Severity;
import dev.txgate.api.Threshold;
import dev.txgate.api.Threshold.Operator;
import dev.txgate.internal.config.odcs.ContractSchema.Element;
import dev.txgate.internal.config.reader.CheckReader;
import dev.txgate.internal.config.reader.MetricReader;
import dev.txgate.internal.config.yaml.YamlMapping;
import dev.txgate.internal.config.yaml.YamlValue;
import dev.txgate.internal.message.SafeText;
import dev.txgate.internal.message.Suggestions;
import dev.txgate.internal.metric.Placeholders;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the {@code quality} rules of an object or a property.
 *
 * @param column null on an object
 */
record QualityRuleReader(
        RuleScope site, Element object, @Nullable String column) {
    private static final Logger LOG = LoggerFactory.getLogger(QualityRuleReader.class);
    private static final Pattern BARE_COUNT =
            Pattern.compile("(?i)SELECT\\s+COUNT\\s*\\([^()]*\\)\\s*((AS\\s+)?\\w+\\s+)?FROM\\b");
    private static final List<String> KEYS = withOperators("""
            type name id description dimension severity tags unit query metric rule arguments validValues engine
            implementation customProperties businessImpact method schedule scheduler authoritativeDefinitions""");
    private static final List<String> OWN_ENGINE_KEYS = withOperators("metric arguments");
    private static final List<String> TYPES = List.of("text", "library", "sql", "custom");

    /** What v3.0 called the metrics, under {@code rule}. */
    private static final Map<String, String> EARLIER_NAMES = Map.of(
            "nullCheck", "nullValues",
            "nullCount", "nullValues",
            "duplicateCount", "duplicateValues",
            "validValues", "invalidValues");

    /** A rule's kind, which goes into its name if it has none, and the beginnings of its check. */
    private record PartialCheck(String kind, Check.Builder builder) {}

    private static List<String> withOperators(String words) {
        return Stream.concat(
                        ContractSchema.keys(words).stream(),
                        Arrays.stream(Operator.values()).map(Operator::key))
                .toList();
    }

    void readAll(YamlMapping element) {
        element.items("quality").forEach(rule -> site.problems().run(() -> read(rule)));
    }

    private void read(YamlValue value) {
        YamlMapping rule = YamlMapping.open(value, KEYS, site.problems());
        site.accountForOthers(rule);
        String type = rule.get("type").map(given -> given.oneOf(TYPES)).orElseGet(() -> impliedType(rule));
        PartialCheck started = switch (type) {
            case "sql" -> sql(rule, value);
            case "library" -> library(rule, value);
            case "custom" -> custom(rule, value);
            default -> skipped("text", "it is a rule in words");
        };
        listUnused(rule, type);
        Check.Builder builder = site.settle(started.builder());
        CheckReader reader = site.checks().reader();
        reader.readThreshold(rule).ifPresent(builder::threshold);
        rule.label("severity").map(QualityRuleReader::severity).ifPresent(builder::severity);
        rule.label("description").ifPresent(builder::description);
        rule.label("dimension").ifPresent(builder::dimension);
        builder.tags(rule.readEach("tags", YamlValue::name));
        site.alone().under(rule).settle(builder);

        Optional<String> name = rule.label("name").map(given -> given.replaceAll("\\s+", " "));
        Optional<String> id = rule.label("id");
        name.flatMap(given -> id).ifPresent(builder::id);
        if (type.equals("sql") && leavesOpenWhatItReturns(builder.build())) {
            builder.returns(Check.Returns.VALUE); // as the standard has it
        }
        if (type.equals("sql")) {
            warnOfBareCount(rule, value, builder.build());
        }
        site.add(started.kind(), name.or(() -> id).orElse(null), value, builder);
    }

    /** The standard's {@code unit} is only a label, which an author may well take for a division. */
    private static void warnOfBareCount(YamlMapping rule, YamlValue at, Check check) {
        boolean labelled =
                rule.label("unit").filter(unit -> unit.matches("(?i)percent|%")).isPresent();
        if (labelled && !check.percent() && BARE_COUNT.matcher(check.query()).lookingAt()) {
            LOG.warn(
                    "{}: the rule has `unit: percent`, and its count is compared as it is. To divide it by the table's rows, set the custom property txgate.unit to percent",
                    SafeText.oneLine(at.place().toString()));
        }
    }

    /** A rule has one type, and what it says for another must not go unnoticed. */
    private void listUnused(YamlMapping rule, String type) {
        List<String> unused = switch (type) {
            case "sql" -> List.of("metric", "validValues");
            case "library" -> List.of("query");
            default -> List.of();
        };
        unused.forEach(key -> rule.get(key)
                .filter(value -> !value.isEmpty())
                .ifPresent(value -> site.skip(
                        key, value, "a rule of the type " + type + " has no " + key + "; make it a rule of its own")));
    }

    /** Under {@code mustBe: 0} a lone column would be taken for violating rows, so it is tried with another limit. */
    private boolean leavesOpenWhatItReturns(Check check) {
        return check.returns() == null
                && !site.checks()
                        .reader()
                        .isSound(check.toBuilder()
                                .threshold(Threshold.of(Operator.MUST_BE, 1))
                                .existing(Check.Existing.REFUSE)
                                .mustNotGrow(null)
                                .message(null)
                                .build());
    }

    private static String impliedType(YamlMapping rule) {
        if (rule.get("query").isPresent()) {
            return "sql";
        }
        if (rule.get("engine").isPresent()) {
            return "custom";
        }
        boolean measures = Stream.concat(
                        Stream.of("metric", "rule", "arguments"),
                        Arrays.stream(Operator.values()).map(Operator::key))
                .anyMatch(key -> rule.get(key).isPresent());
        return measures ? "library" : "text";
    }

    /** The standard leaves the words open. One that is not known to be mild refuses a commit. */
    private static Severity severity(String word) {
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "warning", "warn", "low", "minor" -> Severity.WARNING;
            case "info", "information", "informational", "trivial" -> Severity.INFO;
            default -> Severity.ERROR;
        };
    }

    private PartialCheck skipped(String kind, String reason) {
        return new PartialCheck(kind, Check.builder(kind, new Metric.Unenforced(site.table(), reason)));
    }

    /** A {@code unit} only says what the query's value is, so nothing is divided. */
    private PartialCheck sql(YamlMapping rule, YamlValue at) {
        String query = ContractSchema.required(rule, "query", at, "the rule").text();
        return new PartialCheck(
                "sql",
                Placeholders.occurIn(query)
                        ? Check.builder("sql", new Metric.Template(site.table(), column, query))
                        : Check.builder("sql", query));
    }

    private PartialCheck library(YamlMapping rule, YamlValue at) {
        Optional<YamlValue> earlier =
                rule.get("rule").filter(given -> rule.get("metric").isEmpty());
        YamlValue named = earlier.orElseGet(() -> ContractSchema.required(rule, "metric", at, "the rule"));
        String metric = earlier.isPresent()
                ? EARLIER_NAMES.getOrDefault(named.text(), named.text())
                : named.oneOf(MetricReader.STANDARD);
        if (!MetricReader.STANDARD.contains(metric)) {
            return skipped(named.name(), "txgate does not know the library rule " + Suggestions.quote(metric));
        }
        Optional<YamlValue> listed = rule.get("validValues").filter(given -> metric.equals("invalidValues"));
        Check.Builder builder = listed.isPresent()
                ? metrics(rule).withValidValues(listed.get(), named)
                : metrics(rule).read(metric, named);
        return new PartialCheck(metric, builder.percent(isPercent(rule)));
    }

    private static boolean isPercent(YamlMapping rule) {
        return rule.get("unit")
                .filter(unit -> !unit.isBlank())
                .map(unit -> unit.text().equals("%") ? "percent" : unit.oneOf(CheckReader.UNITS))
                .filter("percent"::equals)
                .isPresent();
    }

    private PartialCheck custom(YamlMapping rule, YamlValue at) {
        String engine = ContractSchema.required(rule, "engine", at, "the rule").name();
        YamlValue implementation = ContractSchema.required(rule, "implementation", at, "the rule");
        if (!engine.equalsIgnoreCase("txgate")) {
            return skipped(engine, "it is written for the engine " + Suggestions.quote(engine));
        }
        YamlMapping own = new YamlMapping(implementation, OWN_ENGINE_KEYS, site.problems());
        YamlValue named = ContractSchema.required(own, "metric", implementation, "the implementation");
        String metric = named.oneOf(MetricReader.METRICS);
        Check.Builder builder = metrics(own).read(metric, named).percent(isPercent(rule));
        site.checks().reader().readThreshold(own).ifPresent(builder::threshold);
        return new PartialCheck(metric, builder);
    }

    private MetricReader metrics(YamlMapping rule) {
        return new MetricReader(
                rule, site.table(), column == null ? List.of() : List.of(column), object::column, site.problems());
    }
}
