package dev.txgate.internal.query;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.parser.Node;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/**
 * Walks a syntax tree by its fields. The parser's own visitors pass over some clauses, and a missed subquery would be
 * a missed table; fields cannot be missed, and the parser's version is fixed inside the jar.
 */
final class AstWalker {
    private static final String PARSER = JSQLParserException.class.getPackageName();

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> owner = type; owner != null && isNode(owner); owner = owner.getSuperclass()) {
                for (Field field : owner.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers()) && field.getType() != Node.class) {
                        field.setAccessible(true);
                        fields.add(field);
                    }
                }
            }
            return List.copyOf(fields);
        }
    };

    private AstWalker() {}

    /** Returns the root and the nodes under it. A query among them is listed, and not entered. */
    static List<Object> outsideSubqueries(@Nullable Object root) {
        List<Object> found = new ArrayList<>();
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> open = new ArrayDeque<>(root == null ? List.of() : List.of(root));
        while (!open.isEmpty()) {
            Object node = open.pop();
            if (seen.add(node)) {
                found.add(node);
                if (!(node instanceof Select)) {
                    List<Object> children = children(node);
                    Collections.reverse(children);
                    children.forEach(open::push);
                }
            }
        }
        return found;
    }

    static <T> List<T> outsideSubqueries(@Nullable Object root, Class<T> type) {
        return outsideSubqueries(root).stream()
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    static List<Object> children(Object node) {
        List<Object> children = new ArrayList<>();
        if (node instanceof Collection<?> items) {
            items.forEach(item -> add(item, children));
        } else if (node instanceof Map.Entry<?, ?> entry) {
            add(entry.getKey(), children);
            add(entry.getValue(), children);
        }
        // The table under a column only qualifies its name.
        if (!(node instanceof AllTableColumns)) {
            for (Field field : FIELDS.get(node.getClass())) {
                if (!(node instanceof Column && field.getName().equals("table"))) {
                    add(read(field, node), children);
                }
            }
        }
        return children;
    }

    /** Returns the name of a clause that the node has beyond the given ones, or null. */
    static @Nullable String otherClause(Object node, Set<String> known) {
        for (Field field : FIELDS.get(node.getClass())) {
            Object value = read(field, node);
            boolean absent = value == null
                    || Boolean.FALSE.equals(value)
                    || (value instanceof Collection<?> items && items.isEmpty())
                    || (value instanceof Enum<?> choice && choice.name().equals("NONE"));
            if (!absent && !known.contains(field.getName())) {
                return field.getName();
            }
        }
        return null;
    }

    private static void add(@Nullable Object value, List<Object> children) {
        if (value instanceof Map<?, ?> map) {
            children.addAll(map.entrySet());
        } else if (value instanceof Collection
                || value instanceof Map.Entry
                || (value != null && !(value instanceof Enum) && isNode(value.getClass()))) {
            children.add(value);
        }
    }

    private static boolean isNode(Class<?> type) {
        return type.getName().startsWith(PARSER);
    }

    private static @Nullable Object read(Field field, Object node) {
        try {
            return field.get(node);
        } catch (IllegalAccessException e) {
            throw new LinkageError("Cannot read " + field, e);
        }
    }
}
