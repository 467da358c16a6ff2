package dev.txgate.internal.dbt;

import dev.txgate.internal.config.yaml.FileResource;
import dev.txgate.internal.config.yaml.YamlReader;
import dev.txgate.internal.config.yaml.YamlValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tests that the property files of a dbt project declare. It runs no Jinja. */
final class DbtProject {
    private static final List<String> FOLDERS = List.of("model", "seed", "snapshot");
    private static final Pattern REFERENCE = Pattern.compile(
            "(?:\\{\\{\\s*)?(ref|source)\\(\\s*['\"]([^'\"]+)['\"]\\s*(?:,\\s*['\"]([^'\"]+)['\"]\\s*)?\\)(?:\\s*}})?");

    final List<DbtTest> tests = new ArrayList<>();

    /** What the project has besides, in words. */
    final List<String> unread = new ArrayList<>();

    private final YamlReader yaml = new YamlReader();
    private final Map<String, YamlValue> defaults = new HashMap<>();

    /** The tables of the models by their names, and of the sources by {@code source.table}. */
    private final Map<String, String> tables = new HashMap<>();

    /** The models whose tables dbt names by rules of its own. */
    private final Set<String> elsewhere = new HashSet<>();

    /** Throws a {@link ConfigError} for a file that cannot be read. */
    DbtProject(Path folder) throws IOException {
        Map<String, YamlValue> project = new HashMap<>();
        yaml.read(new FileResource(folder.resolve("dbt_project.yml")))
                .forEach(document -> project.putAll(entries(document)));
        for (String key : List.of("tests", "data_tests")) {
            entries(project.get(key)).forEach((name, value) -> {
                if (value.isScalar() || name.startsWith("+")) {
                    defaults.put(name.replaceFirst("^\\+", ""), value);
                } else {
                    unread.add(value.place() + ": the settings for the tests under " + name);
                }
            });
        }
        for (String kind : FOLDERS) {
            noteSchemas(project.get(kind + "s"));
            for (Path file : files(folder, project, kind, ".*\\.ya?ml")) {
                yaml.read(new FileResource(file)).forEach(this::readProperties);
            }
        }
        files(folder, project, "test", ".*\\.sql").forEach(file -> unread.add(file + ": a test in SQL"));
    }

    private void noteSchemas(@Nullable YamlValue folder) {
        entries(folder).forEach((name, value) -> {
            if (name.matches("\\+?schema") && value.isScalar()) {
                unread.add(value.place() + ": a schema for some models; add it to the `table` of their checks");
            } else if (!name.startsWith("+") && !value.isScalar() && !value.isList()) {
                noteSchemas(value);
            }
        });
    }

    private static List<Path> files(Path root, Map<String, YamlValue> project, String kind, String pattern)
            throws IOException {
        YamlValue given = project.get(kind + "-paths");
        List<Path> files = new ArrayList<>();
        for (String name : given == null
                ? List.of(kind + "s")
                : given.items().stream().map(YamlValue::text).toList()) {
            if (Files.isDirectory(root.resolve(name))) {
                try (Stream<Path> all = Files.walk(root.resolve(name))) {
                    all.filter(file -> String.valueOf(file.getFileName()).matches(pattern))
                            .sorted()
                            .forEach(files::add);
                }
            }
        }
        return files;
    }

    /** Returns the table that a {@code ref()} or a {@code source()} means; null for any other text, and where that is not certain. */
    @Nullable
    String table(String reference) {
        Matcher call = REFERENCE.matcher(reference);
        if (!call.matches()) {
            return null;
        }
        String name = call.group(1).equals("source")
                ? call.group(2) + "." + call.group(3)
                : Objects.requireNonNullElse(call.group(3), call.group(2));
        return elsewhere.contains(name) ? null : tables.getOrDefault(name, name);
    }

    private void readProperties(YamlValue document) {
        Map<String, YamlValue> top = entries(document);
        for (String kind : FOLDERS) {
            for (Map<String, YamlValue> model : list(top, kind + "s")) {
                if (entries(model.get("config")).containsKey("schema") || model.containsKey("versions")) {
                    elsewhere.add(text(model, "name", ""));
                }
                readTable(
                        model,
                        text(model, "name", ""),
                        text(entries(model.get("config")), "alias", text(model, "name", "")));
            }
        }
        for (Map<String, YamlValue> source : list(top, "sources")) {
            String name = text(source, "name", "");
            for (Map<String, YamlValue> table : list(source, "tables")) {
                readTable(
                        table,
                        name + "." + text(table, "name", ""),
                        text(source, "schema", name) + "." + text(table, "identifier", text(table, "name", "")));
            }
        }
    }

    private void readTable(Map<String, YamlValue> properties, String name, String table) {
        tables.put(name, table);
        String why = elsewhere.contains(name)
                ? "its model has a schema or versions of its own, so txgate cannot tell its table"
                : null;
        if (properties.containsKey("versions")) {
            unread.add(properties.get("versions").place() + ": the versions of " + name);
        }
        readTests(properties, table, Map.of(), why);
        for (Map<String, YamlValue> column : list(properties, "columns")) {
            readTests(
                    column,
                    table,
                    column.containsKey("name") ? Map.of("column_name", column.get("name")) : Map.of(),
                    why);
        }
    }

    private void readTests(
            Map<String, YamlValue> owner,
            String table,
            Map<String, YamlValue> inherited,
            @Nullable String whyElsewhere) {
        for (YamlValue test : Stream.of("tests", "data_tests")
                .flatMap(key -> items(owner, key))
                .toList()) {
            Map<String, YamlValue> given = test.isScalar() ? Map.of() : entries(test);
            boolean named = given.containsKey("test_name");
            String kind = test.isScalar() ? test.text() : text(given, "test_name", String.join(", ", given.keySet()));
            Map<String, YamlValue> own = named ? given : entries(given.get(kind));
            Map<String, YamlValue> settings = new HashMap<>(defaults);
            List.of(inherited, own, entries(own.get("arguments")), entries(own.get("config")))
                    .forEach(settings::putAll);
            tests.add(new DbtTest(kind, table, settings, test.place(), whyElsewhere));
        }
    }

    /** Follows YAML's merge key, whose values give way to the mapping's own. */
    private static Map<String, YamlValue> entries(@Nullable YamlValue mapping) {
        Map<String, YamlValue> entries =
                new LinkedHashMap<>(mapping == null || mapping.isNull() ? Map.of() : mapping.entries());
        Optional.ofNullable(entries.remove("<<"))
                .ifPresent(
                        merged -> merged.items().forEach(other -> entries(other).forEach(entries::putIfAbsent)));
        return entries;
    }

    private static Stream<YamlValue> items(Map<String, YamlValue> owner, String key) {
        return Stream.ofNullable(owner.get(key)).flatMap(value -> value.items().stream());
    }

    private static List<Map<String, YamlValue>> list(Map<String, YamlValue> owner, String key) {
        return items(owner, key).map(DbtProject::entries).toList();
    }

    private static String text(Map<String, YamlValue> owner, String key, String otherwise) {
        YamlValue value = owner.get(key);
        return value == null || value.isNull() ? otherwise : value.text();
    }
}
