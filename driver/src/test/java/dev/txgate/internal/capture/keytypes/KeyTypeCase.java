package dev.txgate.internal.capture.keytypes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.txgate.testing.Engine;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A column type that can be grouped and compared, and the literals to try in it.
 *
 * <p>The types are listed in the resources under {@code key-types}. A line that stands alone names the family of the
 * types below it. Any other unindented line lists types, with a {@code *} before each ordinary one, and the indented
 * lines below it list their literals. {@code |} separates items, and {@code $name} is a list from {@code values.txt}.
 *
 * @param literals the first is an ordinary value that no starting row has
 * @param ordinary whether checks on such a key must narrow
 */
record KeyTypeCase(String declaration, Family family, List<String> literals, boolean ordinary) {

    /** Groups the types on which a connection's setting can bear. */
    enum Family {
        NUMBER,
        TEXT,
        BINARY,
        TIME,
        OTHER
    }

    static List<KeyTypeCase> of(Engine engine) throws IOException {
        String text = read("values")
                + (engine.isMySqlFamily() ? read("mysql-family") : "")
                + read(engine.name().toLowerCase(Locale.ROOT));
        Map<String, List<String>> lists = new HashMap<>();
        List<KeyTypeCase> types = new ArrayList<>();
        Family family = Family.OTHER;
        for (String entry : text.replaceAll("(?m)^#.*\n", "").split("\n(?=\\S)", -1)) {
            String[] parts = entry.strip().split("\n", 2);
            if (parts.length == 1) {
                family = Family.valueOf(parts[0]);
                continue;
            }
            List<String> literals = items(parts[1]).stream()
                    .flatMap(item -> item.startsWith("$") ? lists.get(item).stream() : Stream.of(item))
                    .toList();
            for (String name : items(parts[0])) {
                if (name.startsWith("$")) {
                    lists.put(name, literals);
                } else {
                    types.add(new KeyTypeCase(name.replace("*", ""), family, literals, name.startsWith("*")));
                }
            }
        }
        return types;
    }

    private static List<String> items(String list) {
        return Stream.of(list.split("[|\n]")).map(String::strip).toList();
    }

    private static String read(String name) throws IOException {
        try (InputStream in = KeyTypeCase.class.getResourceAsStream("/key-types/" + name + ".txt")) {
            return new String(in.readAllBytes(), UTF_8).replace("\r", "");
        }
    }
}
