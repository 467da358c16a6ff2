package dev.txgate.internal.config.odcs;

import dev.txgate.api.Metric;
import dev.txgate.internal.config.odcs.ContractSchema.Element;
import dev.txgate.internal.config.odcs.ContractSchema.ReferenceTarget;
import dev.txgate.internal.config.reader.CheckReader;
import dev.txgate.internal.config.reader.ConfigurationBuilder;
import dev.txgate.internal.config.reader.MetricReader;
import dev.txgate.internal.config.yaml.ConfigErrors;
import dev.txgate.internal.config.yaml.ConfigResource;
import dev.txgate.internal.config.yaml.Quantities;
import dev.txgate.internal.config.yaml.ResourceLocator;
import dev.txgate.internal.config.yaml.YamlMapping;
import dev.txgate.internal.config.yaml.YamlReader;
import dev.txgate.internal.config.yaml.YamlValue;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/**
 * Reads contracts of the Open Data Contract Standard into checks.
 *
 * <p>The {@link ContractSchema} finds the objects and properties. At each one's {@link RuleScope}, {@link PropertyReader}, {@link
 * RelationshipReader} and {@link QualityRuleReader} turn its rules into checks, or list them as skipped. {@link
 * ContractCheckNamer} names them all at the end.
 */
public final class ContractReader {
    private static final List<String> SLA_KEYS =
            List.of("property", "value", "unit", "element", "id", "customProperties");
    private static final Set<String> FRESHNESS = Set.of("latency", "ly", "freshness");

    private static final Set<String> OBJECT_RULES = Set.of("quality", "relationships", "properties");

    private final ConfigurationBuilder builder;
    private final ConfigErrors problems;
    private final ContractCheckNamer checks;
    private final RelationshipReader relationships;

    public ContractReader(ConfigurationBuilder builder, CheckReader reader, ResourceLocator locator, YamlReader yaml) {
        this.builder = builder;
        problems = reader.problems();
        checks = new ContractCheckNamer(reader);
        relationships = new RelationshipReader(locator, yaml, problems);
    }

    /** Returns whether the document means to be a contract. */
    public static boolean isContract(YamlValue document) {
        if (hasKey(document, "dataContractSpecification")) {
            throw document.problem(
                    "follows the Data Contract Specification", "convert it to the Open Data Contract Standard");
        }
        return hasKey(document, "apiVersion") || hasKey(document, "kind");
    }

    private static boolean hasKey(YamlValue document, String key) {
        return document.node() instanceof MappingNode mapping
                && mapping.getValue().stream()
                        .anyMatch(tuple -> tuple.getKeyNode() instanceof ScalarNode scalar
                                && scalar.getValue().equalsIgnoreCase(key));
    }

    public void read(YamlValue document, ConfigResource file) {
        ContractSchema schema = new ContractSchema(document, problems);
        RuleScope contract = new RuleScope(checks, schema.id, "sla", "", List.of()).under(schema.top);
        for (Element object : schema.objects) {
            RuleScope scope = contract.object(object);
            scope.accountForOthers(object.section());
            for (Element property : object.properties()) {
                RuleScope inner = scope.property(property);
                inner.accountForOthers(property.section());
                PropertyReader rules = new PropertyReader(inner, property, object);
                rules.read();
                rules.mask().ifPresent(builder.mask()::add);
                relationships.readOnProperty(inner, schema, file, object, property);
                new QualityRuleReader(inner, object, property.physical()).readAll(property.section());
            }
            readPrimaryKey(scope, object);
            relationships.readOnObject(scope, schema, file, object);
            new QualityRuleReader(scope, object, null).readAll(object.section());
        }
        for (YamlValue key : schema.top.others()) {
            if (OBJECT_RULES.contains(key.text().toLowerCase(Locale.ROOT))) {
                contract.at("contract", "").skip(key.text(), key, "it stands outside every object; move it under one");
            }
        }
        for (YamlValue level : schema.top.items("slaProperties")) {
            problems.run(() -> readServiceLevel(contract, schema, level));
        }
    }

    /** Adds the checks of all contracts to the configuration. */
    public void finish() {
        checks.addTo(builder);
    }

    /** That its columns are not NULL is each column's own check. */
    private static void readPrimaryKey(RuleScope scope, Element object) {
        List<String> key = PropertyReader.primaryKey(object).stream()
                .sorted(Comparator.comparing(property -> property.section()
                        .read("primaryKeyPosition", Quantities::decimal)
                        .orElse(BigDecimal.ZERO)))
                .map(Element::physical)
                .toList();
        if (!key.isEmpty()) {
            scope.add(
                    "primaryKey",
                    object.value(),
                    new Metric.DuplicateValues(scope.table(), key),
                    "uniqueness",
                    "No two rows may have the same " + String.join(" and ", key) + ".");
        }
    }

    private void readServiceLevel(RuleScope contract, ContractSchema schema, YamlValue level) {
        YamlMapping section = YamlMapping.open(level, SLA_KEYS, problems);
        String property = ContractSchema.required(section, "property", level, "the service level")
                .name();
        YamlValue value = ContractSchema.required(section, "value", level, "the service level");
        Optional<YamlValue> element = section.get("element")
                .or(() -> schema.top.get("slaDefaultElement"))
                .filter(given -> !given.isBlank());
        if (!FRESHNESS.contains(property.toLowerCase(Locale.ROOT))) {
            contract.skip(property, level, "of the service levels, txgate measures only latency and freshness");
            return;
        }
        BigDecimal seconds = Quantities.seconds(value, section.label("unit").orElse(""));
        if (element.isEmpty()) {
            contract.skip(property, level, "it has no element that names a column of dates");
            return;
        }
        Optional<Element> sole = schema.objects.size() == 1 ? Optional.of(schema.objects.get(0)) : Optional.empty();
        for (String reference : element.get().name().split(",", -1)) {
            ReferenceTarget target = schema.resolve(reference.strip(), element.get(), sole);
            RuleScope scope = contract.at(reference.strip(), target.table()).under(section);
            if (target.nested()) {
                scope.skip(property, level, PropertyReader.NESTED);
            } else {
                scope.add(
                        property,
                        section.label("id").orElse(null),
                        level,
                        scope.settle(MetricReader.freshness(target.table(), target.column(), seconds)));
            }
        }
    }
}
