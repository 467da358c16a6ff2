package dev.txgate.internal.config.yaml;

import dev.txgate.internal.message.Suggestions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.parser.Parser;

/**
 * Passes YAML events on while they stay within the {@link ParserLimits}, counting an alias as a copy of its anchor. The tree
 * that is built from them is therefore free of cycles, and safe to walk by recursion.
 */
final class BoundedParser implements Parser {
    private static final Pattern PLAIN_TAG = Pattern.compile("tag:yaml.org,2002:(str|int|float|bool|null|seq|map)");

    /** The expanded size of all files read so far. */
    static final class Total {
        private long values;
        private long characters;

        boolean isExceeded() {
            return values > ParserLimits.VALUES || characters > ParserLimits.CHARACTERS;
        }
    }

    /** The expanded size of one node, which grows until the node is complete. */
    private static final class NodeSize {
        private long values = 1;
        private long characters;
        private int depth;
        private boolean complete;
    }

    private final Parser parser;
    private final SourceLocation file;
    private final Total total;
    private final Deque<NodeSize> open = new ArrayDeque<>();
    private final Map<Anchor, NodeSize> anchors = new HashMap<>();

    BoundedParser(Parser parser, SourceLocation file, Total total) {
        this.parser = parser;
        this.file = file;
        this.total = total;
    }

    @Override
    public Event next() {
        Event event = parser.next();
        SourceLocation place = file.atLine(YamlReader.line(event.getStartMark()));
        if (event instanceof ScalarEvent scalar) {
            NodeSize extent = begin(scalar.getAnchor(), scalar.getTag(), place);
            extent.characters = scalar.getValue().length();
            count(extent, place);
            complete(extent);
        } else if (event instanceof CollectionStartEvent start) {
            NodeSize extent = begin(start.getAnchor(), start.getTag(), place);
            extent.depth = 1;
            count(extent, place);
            open.push(extent);
        } else if (event instanceof CollectionEndEvent) {
            complete(open.pop());
        } else if (event instanceof AliasEvent alias) {
            NodeSize extent = anchors.get(alias.getAlias());
            String name = Suggestions.quote("*" + alias.getAlias().getValue());
            if (extent == null) {
                throw new ConfigError(place, "the alias " + name + " has no anchor", "if it is text, put it in quotes");
            }
            if (!extent.complete) {
                throw new ConfigError(place, "the alias " + name + " is inside its own anchor", "remove it");
            }
            count(extent, place);
            complete(extent);
        }
        return event;
    }

    private NodeSize begin(Optional<Anchor> anchor, Optional<String> tag, SourceLocation place) {
        if (tag.isPresent() && !PLAIN_TAG.matcher(tag.get()).matches()) {
            throw new ConfigError(
                    place,
                    "the YAML tag " + Suggestions.quote(tag.get()) + " is not supported",
                    "remove it, or put a text that starts with ! in quotes");
        }
        NodeSize extent = new NodeSize();
        anchor.ifPresent(name -> anchors.put(name, extent));
        return extent;
    }

    private void count(NodeSize extent, SourceLocation place) {
        if (open.size() + extent.depth > ParserLimits.DEPTH) {
            throw new ConfigError(place, "nested more than " + ParserLimits.DEPTH + " deep", "flatten it");
        }
        total.values += extent.values;
        total.characters += extent.characters;
        if (total.isExceeded()) {
            throw new ConfigError(
                    place,
                    "with aliases expanded, the configuration has more than " + ParserLimits.VALUES + " values or "
                            + ParserLimits.CHARACTERS + " characters",
                    "make it smaller");
        }
    }

    private void complete(NodeSize extent) {
        extent.complete = true;
        NodeSize parent = open.peek();
        if (parent != null) {
            parent.values += extent.values;
            parent.characters += extent.characters;
            parent.depth = Math.max(parent.depth, extent.depth + 1);
        }
    }

    @Override
    public boolean hasNext() {
        return parser.hasNext();
    }

    @Override
    public boolean checkEvent(Event.ID id) {
        return parser.checkEvent(id);
    }

    @Override
    public Event peekEvent() {
        return parser.peekEvent();
    }
}
