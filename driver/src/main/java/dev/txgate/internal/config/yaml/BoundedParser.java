package dev.txgate.internal.config.yaml;

import dev.txgate.internal.message.Wording;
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
 * Passes YAML events on while they stay within the {@link Limits}, counting an alias as a copy of its anchor. The tree
 * that is built from them is therefore free of cycles, and safe to walk by recursion.
 */
final class BoundedParser implements Parser {
    private static final Pattern PLAIN_TAG = Pattern.compile("tag:yaml.org,2002:(str|int|float|bool|null|seq|map)");

    /** The expanded size of all files read so far. */
    static final class Total {
        private long values;
        private long characters;

        boolean isExceeded() {
            return values > Limits.VALUES || characters > Limits.CHARACTERS;
        }
    }

    /** The expanded size of one node, which grows until the node is complete. */
    private static final class Extent {
        private long values = 1;
        private long characters;
        private int depth;
        private boolean complete;
    }

    private final Parser parser;
    private final Place file;
    private final Total total;
    private final Deque<Extent> open = new ArrayDeque<>();
    private final Map<Anchor, Extent> anchors = new HashMap<>();

    BoundedParser(Parser parser, Place file, Total total) {
        this.parser = parser;
        this.file = file;
        this.total = total;
    }

    @Override
    public Event next() {
        Event event = parser.next();
        Place place = file.atLine(YamlReader.line(event.getStartMark()));
        if (event instanceof ScalarEvent scalar) {
            Extent extent = begin(scalar.getAnchor(), scalar.getTag(), place);
            extent.characters = scalar.getValue().length();
            count(extent, place);
            complete(extent);
        } else if (event instanceof CollectionStartEvent start) {
            Extent extent = begin(start.getAnchor(), start.getTag(), place);
            extent.depth = 1;
            count(extent, place);
            open.push(extent);
        } else if (event instanceof CollectionEndEvent) {
            complete(open.pop());
        } else if (event instanceof AliasEvent alias) {
            Extent extent = anchors.get(alias.getAlias());
            String name = Wording.quote("*" + alias.getAlias().getValue());
            if (extent == null) {
                throw new Problem(place, "the alias " + name + " has no anchor", "if it is text, put it in quotes");
            }
            if (!extent.complete) {
                throw new Problem(place, "the alias " + name + " is inside its own anchor", "remove it");
            }
            count(extent, place);
            complete(extent);
        }
        return event;
    }

    private Extent begin(Optional<Anchor> anchor, Optional<String> tag, Place place) {
        if (tag.isPresent() && !PLAIN_TAG.matcher(tag.get()).matches()) {
            throw new Problem(
                    place,
                    "the YAML tag " + Wording.quote(tag.get()) + " is not supported",
                    "remove it, or put a text that starts with ! in quotes");
        }
        Extent extent = new Extent();
        anchor.ifPresent(name -> anchors.put(name, extent));
        return extent;
    }

    private void count(Extent extent, Place place) {
        if (open.size() + extent.depth > Limits.DEPTH) {
            throw new Problem(place, "nested more than " + Limits.DEPTH + " deep", "flatten it");
        }
        total.values += extent.values;
        total.characters += extent.characters;
        if (total.isExceeded()) {
            throw new Problem(
                    place,
                    "with aliases expanded, the configuration has more than " + Limits.VALUES + " values or "
                            + Limits.CHARACTERS + " characters",
                    "make it smaller");
        }
    }

    private void complete(Extent extent) {
        extent.complete = true;
        Extent parent = open.peek();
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
