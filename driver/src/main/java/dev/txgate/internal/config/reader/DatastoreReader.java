package dev.txgate.internal.config.reader;

import dev.txgate.internal.config.Configuration.Datastore;
import dev.txgate.internal.config.Settings;
import dev.txgate.internal.config.yaml.FileSource;
import dev.txgate.internal.config.yaml.Place;
import dev.txgate.internal.config.yaml.Problems;
import dev.txgate.internal.config.yaml.Section;
import dev.txgate.internal.config.yaml.Source;
import dev.txgate.internal.config.yaml.Value;
import dev.txgate.internal.message.Wording;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.NodeTuple;

/** Collects the {@code datastores} of all files. */
public final class DatastoreReader {
    public static final List<String> KEYS = List.of("url", "user", "password", "path");

    private final Map<String, Datastore> datastores = new LinkedHashMap<>();
    private final Map<String, Place> defined = new LinkedHashMap<>();
    private final Map<String, Path> folders = new LinkedHashMap<>();

    void read(Section top, Source file, Problems problems) {
        top.get("datastores")
                .filter(value -> !value.isNull())
                .ifPresent(all -> problems.run(() -> readAll(all, file, problems)));
    }

    private void readAll(Value all, Source file, Problems problems) {
        if (!(all.node() instanceof MappingNode mapping)) {
            throw all.problem("is not a mapping", "write lines such as 'ops: {url: \"jdbc:...\"}'");
        }
        for (NodeTuple tuple : mapping.getValue()) {
            problems.run(() -> {
                String name = all.child("a datastore's name", tuple.getKeyNode(), tuple.getKeyNode())
                        .name();
                readOne(
                        name,
                        all.child("the datastore " + Wording.quote(name), tuple.getValueNode(), tuple.getKeyNode()),
                        file,
                        problems);
            });
        }
    }

    private void readOne(String name, Value value, Source file, Problems problems) {
        Place first = defined.putIfAbsent(name, value.place());
        if (first != null) {
            throw value.problem("is already defined at " + first, "keep one");
        }
        Section section = new Section(value, KEYS, problems);
        Value path = section.get("path").orElse(null);
        if (path != null) {
            if (Stream.of("url", "user", "password")
                    .anyMatch(key -> section.get(key).isPresent())) {
                throw path.problem("does not go with url, user or password", "make a datastore of each");
            }
            folders.put(name, folder(path, file));
            return;
        }
        String user = section.read("user", Value::expanded).orElse(null);
        String password = section.read("password", Value::expanded).orElse(null);
        Value given = section.get("url")
                .orElseThrow(() -> value.problem("has no url", "add its JDBC URL, or the path of a folder"));
        String url = given.expanded();
        if (!url.startsWith("jdbc:") || Settings.accepts(url)) { // not quoted, since it may hold a password
            throw given.problem("is not a database's own JDBC URL", "start it with 'jdbc:', without 'txgate:'");
        }
        datastores.put(name, new Datastore(name, url, user, password));
    }

    /** Without a file to start from, as on the class path, a relative path starts at the working folder. */
    private static Path folder(Value value, Source file) {
        try {
            Path start = file.folder() instanceof FileSource folder ? folder.path() : Path.of("");
            return start.resolve(value.expanded()).toAbsolutePath().normalize();
        } catch (InvalidPathException e) {
            throw value.invalid("name a folder");
        }
    }

    @Nullable
    Path folder(String name) {
        return folders.get(name);
    }

    Map<String, Datastore> databases() {
        return Map.copyOf(datastores);
    }

    /** Returns the database that a value names; null if its definition has a fault, which is already recorded. */
    @Nullable
    Datastore database(Value name) {
        if (folders.containsKey(name.name())) {
            throw name.invalid("name a datastore with a url, not a folder");
        }
        if (!defined.containsKey(name.name())) {
            throw name.invalid(
                    defined.isEmpty()
                            ? "define it under 'datastores'"
                            : Wording.suggest(name.name(), List.copyOf(defined.keySet())));
        }
        return datastores.get(name.name());
    }
}
