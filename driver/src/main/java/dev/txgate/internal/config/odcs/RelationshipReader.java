package dev.txgate.internal.config.odcs;

import dev.txgate.api.Metric;
import dev.txgate.internal.config.odcs.Outline.Element;
import dev.txgate.internal.config.odcs.Outline.Target;
import dev.txgate.internal.config.reader.MetricReader;
import dev.txgate.internal.config.yaml.Locator;
import dev.txgate.internal.config.yaml.Problem;
import dev.txgate.internal.config.yaml.Problems;
import dev.txgate.internal.config.yaml.Section;
import dev.txgate.internal.config.yaml.Source;
import dev.txgate.internal.config.yaml.Value;
import dev.txgate.internal.config.yaml.YamlReader;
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

    private final Locator locator;
    private final YamlReader yaml;
    private final Problems problems;
    private final Map<String, Outline> others = new HashMap<>();

    RelationshipReader(Locator locator, YamlReader yaml, Problems problems) {
        this.locator = locator;
        this.yaml = yaml;
        this.problems = problems;
    }

    void readOnProperty(Site site, Outline outline, Source file, Element object, Element property) {
        for (Value value : property.section().items("relationships")) {
            problems.run(() -> {
                Section section = section(site, value);
                section.get("from").ifPresent(from -> {
                    throw from.problem("is on a property's relationship", "remove it: the property is the source");
                });
                List<Target> from = List.of(new Target(object.physical(), property.physical(), false));
                for (Value to : references(section, "to", value)) {
                    add(site.under(section), value, from, List.of(to), outline, file);
                }
            });
        }
    }

    void readOnObject(Site site, Outline outline, Source file, Element object) {
        for (Value value : object.section().items("relationships")) {
            problems.run(() -> {
                Section section = section(site, value);
                List<Target> from = references(section, "from", value).stream()
                        .map(reference -> outline.resolve(
                                reference.name().replaceFirst("^#", ""), reference, Optional.of(object)))
                        .toList();
                add(site.under(section), value, from, references(section, "to", value), outline, file);
            });
        }
    }

    private Section section(Site site, Value value) {
        Section section = Section.open(value, KEYS, problems);
        site.accountForOthers(section);
        section.get("type").ifPresent(type -> problems.run(() -> type.oneOf(List.of("foreignKey"))));
        return section;
    }

    private static List<Value> references(Section section, String key, Value at) {
        Value value = Outline.required(section, key, at, "the relationship");
        if (value.items().isEmpty()) {
            throw value.problem("has no value", "write object.property");
        }
        return value.items();
    }

    private void add(Site site, Value at, List<Target> from, List<Value> references, Outline outline, Source file) {
        // The address is not repeated, since it may hold a password.
        if (references.stream().anyMatch(to -> REMOTE.matcher(to.name()).matches())) {
            site.skip(
                    "references",
                    at,
                    "it refers to a contract by an address, and txgate fetches nothing; refer to a local copy");
            return;
        }
        List<Target> to = references.stream()
                .map(reference -> resolve(reference, outline, file))
                .toList();
        if (from.stream().anyMatch(Target::nested) || to.stream().anyMatch(Target::nested)) {
            site.skip("references", at, PropertyReader.NESTED);
            return;
        }
        String parent = table(to, at);
        Metric metric =
                MetricReader.sound(at, () -> new Metric.Orphans(table(from, at), columns(from), parent, columns(to)));
        site.add(
                "references." + parent,
                at,
                metric,
                "consistency",
                words(from) + " must be found in " + parent + ", as " + words(to) + ".");
    }

    private Target resolve(Value reference, Outline outline, Source file) {
        String text = reference.name();
        int hash = text.indexOf('#');
        Outline holder = hash > 0 ? other(text.substring(0, hash), file, reference) : outline;
        return holder.resolve(text.substring(hash + 1), reference, Optional.empty());
    }

    private Outline other(String location, Source from, Value reference) {
        List<Source> found = locator.find(location, from.folder(), reference.place());
        if (found.size() != 1) {
            throw reference.invalid("name one file before the #");
        }
        return others.computeIfAbsent(
                found.get(0).identity(),
                identity -> yaml.read(found.get(0)).stream()
                        .filter(ContractReader::isContract)
                        .findFirst()
                        .map(document -> new Outline(document, problems))
                        .orElseThrow(() -> reference.invalid("that file holds no contract; name one that does")));
    }

    private static String table(List<Target> side, Value at) {
        if (side.stream().map(Target::table).distinct().count() > 1) {
            throw new Problem(
                    at.place(), "one side of the relationship spans several objects", "keep each side to one");
        }
        return side.get(0).table();
    }

    private static List<String> columns(List<Target> side) {
        return side.stream().map(Target::column).toList();
    }

    private static String words(List<Target> side) {
        return side.stream().map(Target::column).collect(Collectors.joining(" with "));
    }
}
