package dev.txgate.internal.config.odcs;

import dev.txgate.api.Metric;
import dev.txgate.internal.config.odcs.ContractSchema.Element;
import dev.txgate.internal.config.odcs.ContractSchema.ReferenceTarget;
import dev.txgate.internal.config.reader.MetricReader;
import dev.txgate.internal.config.yaml.ConfigError;
import dev.txgate.internal.config.yaml.ConfigErrors;
import dev.txgate.internal.config.yaml.ConfigResource;
import dev.txgate.internal.config.yaml.ResourceLocator;
import dev.txgate.internal.config.yaml.YamlMapping;
import dev.txgate.internal.config.yaml.YamlReader;
import dev.txgate.internal.config.yaml.YamlValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Turns relationships into checks for orphans. Of another file it reads only the names. */
final class RelationshipReader {
    private static final List<String> KEYS = List.of("type", "from", "to", "id", "description", "customProperties");

    /** A URL of any scheme, or a path on another machine. */
    private static final Pattern REMOTE =
            Pattern.compile("(?!classpath:)[A-Za-z][A-Za-z0-9+.-]+:.*#.*|.*://.*|[/\\\\]{2}.*");

    private final ResourceLocator locator;
    private final YamlReader yaml;
    private final ConfigErrors problems;
    private final Map<String, ContractSchema> others = new HashMap<>();

    RelationshipReader(ResourceLocator locator, YamlReader yaml, ConfigErrors problems) {
        this.locator = locator;
        this.yaml = yaml;
        this.problems = problems;
    }

    void readOnProperty(RuleScope scope, ContractSchema schema, ConfigResource file, Element object, Element property) {
        for (YamlValue value : property.section().items("relationships")) {
            problems.run(() -> {
                YamlMapping section = section(scope, value);
                section.get("from").ifPresent(from -> {
                    throw from.problem("is on a property's relationship", "remove it: the property is the source");
                });
                List<ReferenceTarget> from =
                        List.of(new ReferenceTarget(object.physical(), property.physical(), false));
                for (YamlValue to : references(section, "to", value)) {
                    add(scope.under(section), value, from, List.of(to), schema, file);
                }
            });
        }
    }

    void readOnObject(RuleScope scope, ContractSchema schema, ConfigResource file, Element object) {
        for (YamlValue value : object.section().items("relationships")) {
            problems.run(() -> {
                YamlMapping section = section(scope, value);
                List<ReferenceTarget> from = references(section, "from", value).stream()
                        .map(reference ->
                                schema.resolve(reference.name().replaceFirst("^#", ""), reference, Optional.of(object)))
                        .toList();
                add(scope.under(section), value, from, references(section, "to", value), schema, file);
            });
        }
    }

    private YamlMapping section(RuleScope scope, YamlValue value) {
        YamlMapping section = YamlMapping.open(value, KEYS, problems);
        scope.accountForOthers(section);
        section.get("type").ifPresent(type -> problems.run(() -> type.oneOf(List.of("foreignKey"))));
        return section;
    }

    private static List<YamlValue> references(YamlMapping section, String key, YamlValue at) {
        YamlValue value = ContractSchema.required(section, key, at, "the relationship");
        if (value.items().isEmpty()) {
            throw value.problem("has no value", "write object.property");
        }
        return value.items();
    }

    private void add(
            RuleScope scope,
            YamlValue at,
            List<ReferenceTarget> from,
            List<YamlValue> references,
            ContractSchema schema,
            ConfigResource file) {
        // The address is not repeated, since it may hold a password.
        if (references.stream().anyMatch(to -> REMOTE.matcher(to.name()).matches())) {
            scope.skip(
                    "references",
                    at,
                    "it refers to a contract by an address, and txgate fetches nothing; refer to a local copy");
            return;
        }
        List<ReferenceTarget> to = references.stream()
                .map(reference -> resolve(reference, schema, file))
                .toList();
        if (from.stream().anyMatch(ReferenceTarget::nested) || to.stream().anyMatch(ReferenceTarget::nested)) {
            scope.skip("references", at, PropertyReader.NESTED);
            return;
        }
        String parent = table(to, at);
        Metric metric =
                MetricReader.sound(at, () -> new Metric.Orphans(table(from, at), columns(from), parent, columns(to)));
        scope.add(
                "references." + parent,
                at,
                metric,
                "consistency",
                words(from) + " must be found in " + parent + ", as " + words(to) + ".");
    }

    private ReferenceTarget resolve(YamlValue reference, ContractSchema schema, ConfigResource file) {
        String text = reference.name();
        int hash = text.indexOf('#');
        ContractSchema holder = hash > 0 ? other(text.substring(0, hash), file, reference) : schema;
        return holder.resolve(text.substring(hash + 1), reference, Optional.empty());
    }

    private ContractSchema other(String location, ConfigResource from, YamlValue reference) {
        List<ConfigResource> found = locator.find(location, from.folder(), reference.place());
        if (found.size() != 1) {
            throw reference.invalid("name one file before the #");
        }
        return others.computeIfAbsent(
                found.get(0).identity(),
                identity -> yaml.read(found.get(0)).stream()
                        .filter(ContractReader::isContract)
                        .findFirst()
                        .map(document -> new ContractSchema(document, problems))
                        .orElseThrow(() -> reference.invalid("that file holds no contract; name one that does")));
    }

    private static String table(List<ReferenceTarget> side, YamlValue at) {
        if (side.stream().map(ReferenceTarget::table).distinct().count() > 1) {
            throw new ConfigError(
                    at.place(), "one side of the relationship spans several objects", "keep each side to one");
        }
        return side.get(0).table();
    }

    private static List<String> columns(List<ReferenceTarget> side) {
        return side.stream().map(ReferenceTarget::column).toList();
    }

    private static String words(List<ReferenceTarget> side) {
        return side.stream().map(ReferenceTarget::column).collect(Collectors.joining(" with "));
    }
}
