package dev.txgate.internal.config.yaml;

import dev.txgate.internal.message.SafeText;
import dev.txgate.internal.message.Suggestions;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.nodes.CollectionNode;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * A YAML node, to be read as the type that its key calls for. So {@code id: 007} keeps its zeros and {@code "10"} is a
 * number. Each reading throws a {@link ConfigError} if the node is something else.
 *
 * @param label what messages call it, usually its key
 */
public record YamlValue(String label, Node node, SourceLocation place) {
    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Za-z_]\\w*)(?::-([^}]*))?}");
    private static final Pattern TABLE = Pattern.compile("([A-Za-z_]\\w{0,62}\\.)?[A-Za-z_]\\w{0,62}");
    private static final Pattern CURLY_QUOTE = Pattern.compile("[\u2018-\u201F]");

    public boolean isNull() {
        return node instanceof ScalarNode scalar && scalar.isPlain() && NULLS.contains(scalar.getValue());
    }

    public boolean isBlank() {
        return isNull()
                || (node instanceof ScalarNode scalar && scalar.getValue().isBlank());
    }

    public boolean isList() {
        return node instanceof SequenceNode;
    }

    public boolean isScalar() {
        return node instanceof ScalarNode;
    }

    /** Returns whether it is null, or a list or mapping with nothing in it. */
    public boolean isEmpty() {
        return isNull()
                || (node instanceof CollectionNode<?> collection
                        && collection.getValue().isEmpty());
    }

    /** Returns the text without the white space around it. */
    public String text() {
        String literal = literal();
        if (isBlank()) {
            throw problem("has no value", "give one, or remove it");
        }
        return literal.strip();
    }

    /** Returns the text exactly as it is, even if that is empty. */
    public String literal() {
        if (!(node instanceof ScalarNode scalar)) {
            throw problem(
                    "is " + (isList() ? "a list" : "a mapping"),
                    "give one value, in quotes if it has brackets, braces or ': '");
        }
        return scalar.getValue();
    }

    /** Returns a text that something is matched by, where a character that nobody sees would prevent the match. */
    public String name() {
        String text = text();
        if (SafeText.INVISIBLE.matcher(text).find()) {
            throw invalid("remove the line break or invisible character");
        }
        if (CURLY_QUOTE.matcher(text).lookingAt()) {
            throw invalid("use straight quotes, or none");
        }
        return text;
    }

    /** Returns one name of a list. */
    public String listedName() {
        String name = name();
        if (name.contains(",") || name.contains(" - ")) {
            throw invalid("write several names as a list, such as [a, b]");
        }
        return name;
    }

    /** Returns one name of a list, which must have this form. */
    public String matching(Pattern form, String fix) {
        String name = listedName();
        if (!form.matcher(name).matches()) {
            throw invalid(fix);
        }
        return name;
    }

    /** Returns a table's name that is safe in SQL without quotes. */
    public String plainTable() {
        String example = label.equals("lockTable") ? "txgate_lock" : "txgate_result";
        return matching(TABLE, "use a plain name of letters, digits and _, such as " + example + " or ops." + example);
    }

    /** Returns the text with the environment's variables filled in. */
    public String expanded() {
        return VARIABLE.matcher(isBlank() ? "" : text()).replaceAll(found -> {
            String set = System.getenv(found.group(1));
            String text = set == null || (set.isEmpty() && found.group(2) != null) ? found.group(2) : set;
            if (text == null) {
                throw problem(
                        "needs the environment variable " + found.group(1),
                        "set it, or give a default, as in ${" + found.group(1) + ":-default}");
            }
            return Matcher.quoteReplacement(text);
        });
    }

    /** Returns a list's items. Any other value is a list of one, and no value a list of none. */
    public List<YamlValue> items() {
        if (node instanceof SequenceNode list) {
            return list.getValue().stream()
                    .map(item -> child(label, item, item))
                    .toList();
        }
        return isNull() ? List.of() : List.of(this);
    }

    /** Returns a mapping's values by their keys. */
    public Map<String, YamlValue> entries() {
        if (!(node instanceof MappingNode mapping)) {
            throw problem("is not a mapping", "write lines such as 'name: value'");
        }
        Map<String, YamlValue> entries = new LinkedHashMap<>();
        mapping.getValue().forEach(tuple -> {
            YamlValue key = child("a key", tuple.getKeyNode(), tuple.getKeyNode());
            if (entries.put(key.name(), child(key.name(), tuple.getValueNode(), tuple.getKeyNode())) != null) {
                throw key.invalid("it is repeated; keep one");
            }
        });
        return entries;
    }

    /** Returns the word of those allowed that the text is, in any case. */
    public String oneOf(List<String> words) {
        String text = text();
        return words.stream()
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> invalid(Suggestions.suggest(text, words)));
    }

    public <E extends Enum<E>> E choice(Class<E> type) {
        List<String> words = Arrays.stream(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .toList();
        return type.getEnumConstants()[words.indexOf(oneOf(words))];
    }

    public boolean flag() {
        return switch (text().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw invalid("use true or false");
        };
    }

    /** Returns a value in the same file, which messages place at the line of {@code at}. */
    public YamlValue child(String childLabel, Node child, Node at) {
        return new YamlValue(childLabel, child, place.atLine(YamlReader.line(at.getStartMark())));
    }

    public ConfigError problem(String cause, String fix) {
        return new ConfigError(place, label + " " + cause, fix);
    }

    /** Returns a problem that quotes the text. */
    public ConfigError invalid(String fix) {
        return problem("is " + Suggestions.quote(text()), fix);
    }
}
