package dev.txgate.internal.config.odcs;

import dev.txgate.internal.config.yaml.ConfigError;
import dev.txgate.internal.config.yaml.ConfigErrors;
import dev.txgate.internal.config.yaml.YamlMapping;
import dev.txgate.internal.config.yaml.YamlValue;
import dev.txgate.internal.message.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A contract's objects and properties, with the tables and columns that they stand for. */
final class ContractSchema {
    private static final List<String> KEYS = List.of(
            "apiVersion", "kind", "id", "version", "schema", "slaProperties", "slaDefaultElement", "customProperties");
    private static final List<String> OBJECT_KEYS = keys("""
            name id physicalName properties quality relationships customProperties classification
            logicalType physicalType businessName description tags authoritativeDefinitions
            dataGranularityDescription synonyms deprecated context""");
    private static final List<String> PROPERTY_KEYS = keys("""
            name id physicalName logicalType logicalTypeOptions required unique primaryKey primaryKeyPosition enum
            quality relationships customProperties classification properties items map isNullable isUnique
            physicalType businessName description tags authoritativeDefinitions examples partitioned
            partitionKeyPosition encryptedName transformSourceObjects transformLogic transformDescription
            criticalDataElement synonyms deprecated semanticType context""");
    private static final Pattern VERSION = Pattern.compile("v?3\\.[012](\\.\\d+)?");
    private static final Pattern PATH = Pattern.compile("/?schema/([^/]+)/properties/([^/]+)(/.+)?");

    final YamlMapping top;
    final String id;
    final List<Element> objects = new ArrayList<>();
    private final Map<String, Element> byName = new HashMap<>();

    /** An object and its table, or a property and its column. */
    record Element(String name, String physical, YamlValue value, YamlMapping section, List<Element> properties) {
        boolean isCalled(String other) {
            return name.equalsIgnoreCase(other) || physical.equalsIgnoreCase(other) || hasId(other);
        }

        private boolean hasId(String other) {
            return section.label("id").filter(other::equals).isPresent();
        }

        /** Returns the column for a property's name or id. Any other name is taken for a column's. */
        String column(String property) {
            return properties.stream()
                    .filter(known -> known.name.equals(property))
                    .findFirst()
                    .or(() -> properties.stream()
                            .filter(known -> known.isCalled(property))
                            .findFirst())
                    .map(Element::physical)
                    .orElse(property);
        }
    }

    /** What a reference points at. With {@code nested}, that is something inside the column. */
    record ReferenceTarget(String table, String column, boolean nested) {}

    ContractSchema(YamlValue document, ConfigErrors problems) {
        top = YamlMapping.open(document, KEYS, problems);
        top.others().stream()
                .filter(key -> Suggestions.nearest(key.text(), List.of("schema", "slaProperties"))
                        .isPresent())
                .forEach(key -> problems.add(top.unknown(key)));
        YamlValue version = required(top, "apiVersion", document, "the contract");
        String unused = required(top, "kind", document, "the contract").oneOf(List.of("DataContract"));
        if (!VERSION.matcher(version.text()).matches()) {
            throw version.invalid("txgate reads contracts of v3.0 to v3.2");
        }
        id = required(top, "id", document, "the contract").text();
        problems.run(() -> required(top, "version", document, "the contract"));
        objects.addAll(top.readEach("schema", value -> object(value, problems)));
        objects.forEach(object -> byName.putIfAbsent(lower(object.name()), object));
        objects.forEach(object -> byName.putIfAbsent(lower(object.physical()), object));
        objects.forEach(
                object -> object.section().label("id").ifPresent(key -> byName.putIfAbsent(lower(key), object)));
    }

    static List<String> keys(String words) {
        return List.of(words.split("\\s+"));
    }

    static YamlValue required(YamlMapping section, String key, YamlValue at, String what) {
        return section.get(key)
                .orElseThrow(() -> new ConfigError(at.place(), what + " has no " + key, "add '" + key + ": ...'"));
    }

    private static Element object(YamlValue value, ConfigErrors problems) {
        YamlMapping section = YamlMapping.open(value, OBJECT_KEYS, problems);
        List<Element> properties = section.readEach(
                "properties",
                property -> element(
                        property, YamlMapping.open(property, PROPERTY_KEYS, problems), "the property", List.of()));
        return element(value, section, "the object", properties);
    }

    private static Element element(YamlValue value, YamlMapping section, String what, List<Element> properties) {
        String name = required(section, "name", value, what).name();
        String physical = section.get("physicalName")
                .filter(given -> !given.isBlank())
                .map(YamlValue::name)
                .orElse(name);
        return new Element(name, physical, value, section, properties);
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    /**
     * Follows {@code object.property} or {@code schema/ID/properties/ID}. The first may also name a table that the
     * contract does not describe.
     *
     * @param home the object of a reference that names only a property
     */
    ReferenceTarget resolve(String reference, YamlValue at, Optional<Element> home) {
        Matcher path = PATH.matcher(reference);
        if (path.matches()) {
            Element object = byName.get(lower(path.group(1)));
            if (object == null || object.properties().stream().noneMatch(known -> known.isCalled(path.group(2)))) {
                throw at.invalid("the contract has no such " + (object == null ? "object" : "property")
                        + "; correct the reference");
            }
            return new ReferenceTarget(object.physical(), object.column(path.group(2)), path.group(3) != null);
        }
        for (int dot = reference.lastIndexOf('.'); dot > 0; dot = reference.lastIndexOf('.', dot - 1)) {
            Element object = byName.get(lower(reference.substring(0, dot)));
            String property = reference.substring(dot + 1);
            if (object != null && !property.isEmpty()) {
                boolean listed = object.properties().stream().anyMatch(known -> known.isCalled(property));
                return new ReferenceTarget(
                        object.physical(), object.column(property), !listed && property.contains("."));
            }
        }
        int dot = reference.lastIndexOf('.');
        if (dot < 0 && home.isPresent() && !reference.contains("/")) {
            return new ReferenceTarget(home.get().physical(), home.get().column(reference), false);
        }
        if (dot < 1 || dot == reference.length() - 1 || reference.contains("/")) {
            throw at.invalid("write object.property, or schema/ID/properties/ID");
        }
        return new ReferenceTarget(reference.substring(0, dot), reference.substring(dot + 1), false);
    }
}
