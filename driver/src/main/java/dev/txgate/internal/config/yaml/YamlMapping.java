package dev.txgate.internal.config.yaml;

import dev.txgate.internal.message.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.NodeTuple;

/**
 * A mapping with a fixed set of keys, matched in any case. A fault in one key is recorded and the others are still
 * read.
 */
public final class YamlMapping {
    private static final String MERGE = "<<";

    private final List<String> keys;
    private final ConfigErrors problems;
    private final Map<String, YamlValue> entries = new HashMap<>();
    private final List<YamlValue> others = new ArrayList<>();

    public YamlMapping(YamlValue mapping, List<String> keys, ConfigErrors problems) {
        this(keys, problems);
        collect(mapping);
        others.forEach(key -> problems.add(unknown(key)));
    }

    private YamlMapping(List<String> keys, ConfigErrors problems) {
        this.keys = keys;
        this.problems = problems;
    }

    /** Reads a mapping of another's format, and leaves it to the caller what to make of the {@link #others}. */
    public static YamlMapping open(YamlValue mapping, List<String> keys, ConfigErrors problems) {
        YamlMapping section = new YamlMapping(keys, problems);
        section.collect(mapping);
        return section;
    }

    /** The first value of a key wins, so own keys override merged ones, and an earlier merge a later one. */
    private void collect(YamlValue mapping) {
        if (!(mapping.node() instanceof MappingNode node)) {
            throw mapping.problem("is not a mapping", "write lines such as '" + keys.get(0) + ": ...'");
        }
        Map<String, YamlValue> own = new HashMap<>();
        for (NodeTuple tuple : node.getValue()) {
            problems.run(() -> {
                YamlValue written = mapping.child("a key", tuple.getKeyNode(), tuple.getKeyNode());
                String key = known(written.text());
                if (key == null) {
                    others.add(written);
                    return;
                }
                YamlValue value = mapping.child(key, tuple.getValueNode(), tuple.getKeyNode());
                YamlValue first = own.putIfAbsent(key, value);
                if (first != null) {
                    throw new ConfigError(
                            value.place(),
                            "the key '" + key + "' is repeated from line "
                                    + first.place().line(),
                            key.equals("name") ? "start each check with '- '" : "keep one, or join the two");
                }
            });
        }
        YamlValue merged = own.remove(MERGE);
        own.forEach(entries::putIfAbsent);
        if (merged != null) {
            merged.items().forEach(item -> problems.run(() -> collect(item)));
        }
    }

    private @Nullable String known(String text) {
        return text.equals(MERGE)
                ? MERGE
                : keys.stream().filter(text::equalsIgnoreCase).findFirst().orElse(null);
    }

    /** Returns the keys that are not among the known ones. */
    public List<YamlValue> others() {
        return others;
    }

    public boolean resemblesKnown(YamlValue key) {
        return Suggestions.nearest(key.text(), keys).isPresent();
    }

    public ConfigError unknown(YamlValue key) {
        return new ConfigError(
                key.place(), "unknown key " + Suggestions.quote(key.text()), Suggestions.suggest(key.text(), keys));
    }

    public Optional<YamlValue> get(String key) {
        if (!keys.contains(key)) {
            throw new IllegalStateException(key + " is not among " + keys);
        }
        return Optional.ofNullable(entries.get(key));
    }

    /** A label decides nothing, so it may be left empty. */
    public Optional<String> label(String key, Function<YamlValue, String> reading) {
        return get(key).filter(value -> !value.isBlank()).flatMap(value -> read(key, reading));
    }

    public Optional<String> label(String key) {
        return label(key, YamlValue::text);
    }

    /** Returns the items of a list, and none if the key is absent. */
    public List<YamlValue> items(String key) {
        return get(key).map(YamlValue::items).orElse(List.of());
    }

    /** Returns nothing if the key is absent or its value is faulty. */
    public <T> Optional<T> read(String key, Function<YamlValue, T> reading) {
        return get(key).flatMap(value -> problems.attempt(() -> reading.apply(value)));
    }

    /** Returns the sound items of a list, and none if the key is absent. */
    public <T> List<T> readEach(String key, Function<YamlValue, T> reading) {
        List<T> results = new ArrayList<>();
        for (YamlValue item : items(key)) {
            problems.attempt(() -> reading.apply(item)).ifPresent(results::add);
        }
        return results;
    }

    public Optional<YamlMapping> section(String key, List<String> innerKeys) {
        return get(key).filter(value -> !value.isNull())
                .flatMap(value -> problems.attempt(() -> new YamlMapping(value, innerKeys, problems)));
    }

    /** Returns the value of a key, whose absence is a fault of the whole. */
    public YamlValue required(String key, YamlValue whole) {
        return get(key).orElseThrow(() -> whole.problem("has no " + key, "add '" + key + ": ...'"));
    }
}
