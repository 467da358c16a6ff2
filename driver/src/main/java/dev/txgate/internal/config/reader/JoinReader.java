package dev.txgate.internal.config.reader;

import dev.txgate.internal.config.Federation.Form;
import dev.txgate.internal.config.Federation.Half;
import dev.txgate.internal.config.Federation.Input;
import dev.txgate.internal.config.Federation.Join;
import dev.txgate.internal.config.Federation.Pairwise;
import dev.txgate.internal.config.Federation.Written;
import dev.txgate.internal.config.yaml.Problem;
import dev.txgate.internal.config.yaml.Problems;
import dev.txgate.internal.config.yaml.Quantities;
import dev.txgate.internal.config.yaml.Section;
import dev.txgate.internal.config.yaml.Value;
import dev.txgate.internal.query.JoinSql;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads one join, once every file's datastores are known. */
public record JoinReader(DatastoreReader datastores, boolean audited, int maxSources, Problems problems) {
    public static final List<String> KEYS = List.of(
            "name",
            "type",
            "left",
            "right",
            "select",
            "where",
            "groupBy",
            "sources",
            "query",
            "incremental",
            "forceDropFields",
            "engine",
            "settings",
            "timeout");
    public static final List<String> SIDE_KEYS = List.of("table", "datastore", "field", "prefix", "filter");
    public static final List<String> SOURCE_KEYS = List.of("alias", "table", "datastore", "filter");

    private static final List<String> PAIRWISE_KEYS = List.of("type", "left", "right", "select", "where", "groupBy");
    private static final Pattern PLAIN = Pattern.compile("(?!(?i:txgate_))[A-Za-z_]\\w{0,99}");

    Join read(Value given) {
        Value join = new Value("the join", given.node(), given.place());
        Section section = new Section(join, KEYS, problems);
        String name = plain(section.required("name", join));
        List<Input> inputs = new ArrayList<>();
        Form form = section.get("sources").isPresent() || section.get("query").isPresent()
                ? written(section, join, inputs)
                : pairwise(section, join, inputs);
        if (inputs.stream().anyMatch(input -> input.alias().equalsIgnoreCase(name))) {
            throw join.problem("has the name of one of its aliases", "rename one");
        }
        Map<String, String> settings = new HashMap<>();
        section.get("settings")
                .ifPresent(all -> all.entries().forEach((key, value) -> settings.put(key, value.expanded())));
        return new Join(
                name,
                List.copyOf(inputs),
                form,
                section.read("incremental", this::incremental).orElse(null),
                section.read("forceDropFields", Value::flag).orElse(false),
                section.read("engine", value -> value.oneOf(List.of("duckdb", "spark")))
                        .orElse("duckdb"),
                Map.copyOf(settings),
                section.read("timeout", value -> Quantities.duration(value, Duration.ofMillis(1)))
                        .orElse(Duration.ofMinutes(10)),
                join.place().toString());
    }

    private String incremental(Value value) {
        if (!audited) {
            throw value.problem("keeps its mark beside the audit", "add 'audit: {table: txgate_result}'");
        }
        return new Section(value, List.of("field"), problems)
                .required("field", value)
                .name();
    }

    private Form written(Section section, Value join, List<Input> inputs) {
        PAIRWISE_KEYS.forEach(key -> section.get(key)
                .ifPresent(value -> problems.add(value.problem("does not go with sources and query", "remove it"))));
        Value sources = section.required("sources", join);
        if (sources.items().size() < 2 || sources.items().size() > maxSources) {
            throw sources.problem(
                    "lists " + sources.items().size(), "give from 2 to " + maxSources + ", which is maxJoinSources");
        }
        for (Value item : sources.items()) {
            Value source = new Value("the source", item.node(), item.place());
            Section keys = new Section(source, SOURCE_KEYS, problems);
            Value alias = keys.required("alias", source);
            if (inputs.stream().anyMatch(other -> other.alias().equalsIgnoreCase(alias.name()))) {
                throw alias.invalid("another source has that alias; rename one");
            }
            inputs.add(input(plain(alias), keys, source));
        }
        Value query = section.required("query", join);
        List<String> aliases = inputs.stream().map(Input::alias).toList();
        return new Written(sound(query, () -> JoinSql.confined(query.text(), aliases)));
    }

    private Form pairwise(Section section, Value join, List<Input> inputs) {
        List<Half> keys = new ArrayList<>();
        for (String word : List.of("left", "right")) {
            Value side = section.required(word, join);
            Section own = new Section(side, SIDE_KEYS, problems);
            inputs.add(input(Pairwise.ALIASES.get(keys.size()), own, side));
            String prefix = own.get("prefix").map(JoinReader::plain).orElse(word);
            keys.add(new Half(own.required("field", side).name(), prefix.endsWith("_") ? prefix : prefix + "_"));
        }
        if (keys.get(0).prefix().equalsIgnoreCase(keys.get(1).prefix())) {
            throw join.problem("has one prefix on both sides", "change one");
        }
        Pairwise pair = new Pairwise(
                section.read("type", value -> value.oneOf(List.of("inner", "left", "right", "full")))
                        .orElse("inner")
                        .toUpperCase(Locale.ROOT),
                keys.get(0),
                keys.get(1),
                section.read("select", JoinReader::list).orElse("*"),
                section.read("where", Value::text).orElse(null),
                section.read("groupBy", JoinReader::list).orElse(null));
        String unused =
                sound(join, () -> JoinSql.confined(pair.query(List.of("id"), List.of("id"), false), Pairwise.ALIASES));
        return pair;
    }

    private static String list(Value value) {
        return value.isList()
                ? value.items().stream().map(Value::text).collect(Collectors.joining(", "))
                : value.text();
    }

    private Input input(String alias, Section section, Value source) {
        Value table = section.required("table", source);
        String filter = section.read("filter", Value::text).orElse(null);
        Value store = section.get("datastore").orElse(null);
        if (store == null) {
            return new Input(alias, table.name(), table.name(), filter, null, null);
        }
        String label = table.name() + " in " + store.name();
        Path folder = datastores.folder(store.name());
        if (folder == null) {
            return new Input(alias, label, table.name(), filter, datastores.database(store), null);
        }
        Input input = new Input(alias, label, table.name(), filter, null, file(folder, table));
        String unused = sound(source, () -> JoinSql.confined(input.query(JoinSql.quote(alias)), List.of(alias)));
        return input;
    }

    private static @Nullable Path file(Path folder, Value table) {
        try {
            Path file = folder.resolve(table.name()).normalize();
            if (file.startsWith(folder) && table.name().matches("(?i).*\\.(csv|tsv|txt|parquet)")) {
                return file;
            }
        } catch (InvalidPathException e) {
            throw table.invalid("name a file");
        }
        throw table.invalid("name a .csv, .tsv, .txt or .parquet file inside the datastore's folder");
    }

    private static String sound(Value value, Supplier<String> reading) {
        try {
            return reading.get();
        } catch (IllegalArgumentException e) {
            throw new Problem(value.place(), value.label() + " cannot be used: " + e.getMessage());
        }
    }

    private static String plain(Value value) {
        if (!PLAIN.matcher(value.name()).matches()) {
            throw value.invalid("use letters, digits and _, and start with neither a digit nor txgate_");
        }
        return value.name();
    }
}
