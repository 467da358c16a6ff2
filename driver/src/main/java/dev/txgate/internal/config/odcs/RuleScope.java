package dev.txgate.internal.config.odcs;

import dev.txgate.api.Check;
import dev.txgate.api.Metric;
import dev.txgate.internal.config.odcs.ContractSchema.Element;
import dev.txgate.internal.config.reader.CheckReader;
import dev.txgate.internal.config.yaml.ConfigErrors;
import dev.txgate.internal.config.yaml.YamlMapping;
import dev.txgate.internal.config.yaml.YamlValue;
import dev.txgate.internal.message.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * The place in a contract where a rule stands, through which it becomes a check.
 *
 * @param path the names of the object and the property, joined by a dot
 * @param settings txgate's own keys, from the {@code customProperties} of the outermost element to the innermost's
 */
record RuleScope(ContractCheckNamer checks, String contract, String path, String table, List<YamlMapping> settings) {
    static final List<String> KEYS = Stream.concat(CheckReader.BEHAVIOUR_KEYS.stream(), Stream.of("mask"))
            .toList();

    private static final String OWN = "txgate";

    ConfigErrors problems() {
        return checks.reader().problems();
    }

    RuleScope object(Element object) {
        return at(object.name(), object.physical()).under(object.section());
    }

    RuleScope property(Element property) {
        return at(path + "." + property.name(), table).under(property.section());
    }

    RuleScope at(String otherPath, String otherTable) {
        return new RuleScope(checks, contract, otherPath, otherTable, settings);
    }

    /** Returns this place without the settings that it has inherited. */
    RuleScope alone() {
        return new RuleScope(checks, contract, path, table, List.of());
    }

    /** Returns this place with the settings of one more element. */
    RuleScope under(YamlMapping element) {
        List<YamlMapping> more = new ArrayList<>(settings);
        element.readEach("customProperties", this::own).forEach(own -> own.ifPresent(more::add));
        return new RuleScope(checks, contract, path, table, more);
    }

    /** Reads {@code property: txgate} with a mapping of keys, or {@code property: txgate.KEY} with one value. */
    private Optional<YamlMapping> own(YamlValue entry) {
        YamlMapping pair = YamlMapping.open(entry, List.of("property", "value"), problems());
        YamlValue property = ContractSchema.required(pair, "property", entry, "the custom property");
        String name = property.text();
        if (!name.toLowerCase(Locale.ROOT).startsWith(OWN)) {
            return Optional.empty();
        }
        YamlValue value = ContractSchema.required(pair, "value", entry, "the custom property");
        if (name.length() == OWN.length()) {
            return Optional.of(new YamlMapping(value, KEYS, problems()));
        }
        if (name.charAt(OWN.length()) != '.') {
            throw property.invalid("write txgate.KEY, such as txgate.watch");
        }
        ScalarNode key = new ScalarNode(
                Tag.STR,
                true,
                name.substring(OWN.length() + 1),
                ScalarStyle.PLAIN,
                property.node().getStartMark(),
                property.node().getEndMark());
        MappingNode mapping = new MappingNode(Tag.MAP, List.of(new NodeTuple(key, value.node())), FlowStyle.AUTO);
        return Optional.of(new YamlMapping(new YamlValue(name, mapping, entry.place()), KEYS, problems()));
    }

    /** Returns the innermost {@code mask} setting. */
    Optional<Boolean> mask() {
        return settings.stream()
                .flatMap(section -> section.read("mask", YamlValue::flag).stream())
                .reduce((outer, inner) -> inner);
    }

    /** Applies the settings, the innermost last. */
    Check.Builder settle(Check.Builder builder) {
        settings.forEach(section -> checks.reader().readBehaviour(section, builder));
        return builder;
    }

    /** Adds a check that follows from the schema. */
    void add(String rule, YamlValue at, Metric metric, String dimension, String description) {
        add(
                rule,
                null,
                at,
                settle(Check.builder(rule, metric).dimension(dimension).description(description)));
    }

    /** Lists a rule as skipped. */
    void skip(String rule, YamlValue at, String reason) {
        add(rule, null, at, settle(Check.builder(rule, new Metric.Unenforced(table, reason))));
    }

    /** Adds a check whose settings are applied, under the name that its author gave it if there is one. */
    void add(String rule, @Nullable String given, YamlValue at, Check.Builder builder) {
        String placed = path + "." + (given == null ? rule : given);
        checks.add(given == null ? placed : given, placed, contract, builder, at.place());
    }

    /** Refuses a key that looks like a misspelt one, and lists any other that txgate does not know as skipped. */
    void accountForOthers(YamlMapping section) {
        for (YamlValue key : section.others()) {
            if (section.resemblesKnown(key)) {
                problems().add(section.unknown(key));
            } else {
                problems()
                        .run(() ->
                                skip(key.name(), key, "txgate does not know the key " + Suggestions.quote(key.name())));
            }
        }
    }
}
