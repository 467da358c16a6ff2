package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Column.Fill;
import dev.txgate.internal.catalog.Column.Null;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.sql.dml.DmlValue;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns what a statement gives into keys of a table. Each method returns null where the keys are not certain. */
public record KeyExtractor(KeyNeed need, List<@Nullable Object[]> bindings, int limit) {
    public static final String NO_KEY = "a written row has a key that txgate cannot handle";

    /** A value of a row that fired a trigger or a cascade. */
    private record Passed(Object key) {}

    /** Returns the keys of some tuples in each execution. The parent's values are by its columns' names. */
    @Nullable
    Set<List<Object>> keys(List<List<DmlValue>> tuples, Map<String, Object> parent) {
        Set<List<Object>> all = new LinkedHashSet<>();
        Column[] columns = new Column[need.columns().size()];
        Arrays.setAll(columns, i -> need.table().column(need.columns().get(i)));
        for (@Nullable Object[] bound : bindings) {
            for (List<DmlValue> tuple : tuples) {
                List<Object> plain = plainKey(columns, tuple, bound);
                List<List<Object>> keys = plain != null ? List.of(plain) : combinations(columns, tuple, bound, parent);
                if (keys == null) {
                    return null;
                }
                if (all.addAll(keys) && all.size() > limit) {
                    return all;
                }
            }
        }
        return all;
    }

    private static @Nullable List<Object> plainKey(Column[] columns, List<DmlValue> tuple, @Nullable Object[] bound) {
        Object[] key = new Object[columns.length];
        for (int i = 0; i < key.length; i++) {
            Object part = plain(columns[i], tuple.get(i), bound);
            if (part == null) {
                return null;
            }
            key[i] = part;
        }
        return List.of(key);
    }

    /** Reads a lone parameter or literal, as nearly all values are. Returns null for anything else. */
    private static @Nullable Object plain(Column column, DmlValue value, @Nullable Object[] bound) {
        Object given = given(value instanceof DmlValue.Compared compared ? compared.value() : value, bound);
        return given == null
                ? null
                : value instanceof DmlValue.Compared
                        ? KeyCodec.of(column).compared(given)
                        : KeyCodec.of(column).stored(given);
    }

    private @Nullable List<List<Object>> combinations(
            Column[] columns, List<DmlValue> tuple, @Nullable Object[] bound, Map<String, Object> parent) {
        List<List<Object>> keys = List.of(List.of());
        for (int i = 0; i < tuple.size(); i++) {
            List<Object> parts = parts(columns[i], tuple.get(i), bound, parent, need.locates());
            if (parts == null || (long) keys.size() * parts.size() > Math.max(limit, parts.size())) {
                return null;
            }
            keys = extended(keys, parts);
        }
        return keys;
    }

    private static List<List<Object>> extended(List<List<Object>> keys, List<Object> parts) {
        List<List<Object>> longer = new ArrayList<>(keys.size() * parts.size());
        for (Object part : parts) {
            for (List<Object> key : keys) {
                Object[] next = key.toArray(new Object[key.size() + 1]);
                next[key.size()] = part;
                longer.add(List.of(next));
            }
        }
        return longer;
    }

    /** Returns the one value that the column can have. */
    static @Nullable Object only(Column column, DmlValue value, @Nullable Object[] bound) {
        Object plain = plain(column, value, bound);
        if (plain != null) {
            return plain;
        }
        List<Object> parts = parts(column, value, bound, Map.of(), false);
        return parts != null && parts.size() == 1 ? parts.get(0) : null;
    }

    /** Returns the values that the column may have; none if the value matches no row. */
    private static @Nullable List<Object> parts(
            Column column, DmlValue value, @Nullable Object[] bound, Map<String, Object> parent, boolean locates) {
        KeyCodec codec = KeyCodec.of(column);
        boolean compared = value instanceof DmlValue.Compared;
        boolean conflicting = value instanceof DmlValue.Conflicting;
        List<Object> givens = new ArrayList<>(1);
        if (!evaluate(value, codec, bound, parent, givens)) {
            return null;
        }
        List<Object> parts = new ArrayList<>(givens.size());
        for (Object evaluated : givens) {
            Object given = evaluated instanceof Passed passed ? passed.key() : evaluated;
            // With transform_null_equals, a NULL that is spelled out does match.
            boolean matchesNothing = compared
                    ? evaluated instanceof Passed
                    : conflicting && (column.nullable() || column.fill() == Fill.COUNTER);
            if (given == Null.NULL && matchesNothing) {
                continue;
            }
            Object part = given == Null.NULL || column.type().key().isTakenAsGiven()
                    ? compared ? codec.compared(given) : codec.stored(given)
                    : evaluated instanceof Passed ? given : locates ? codec.locating(given) : null;
            if (part == null) {
                return null;
            }
            parts.add(part);
        }
        return parts;
    }

    private static boolean evaluate(
            DmlValue value, KeyCodec codec, @Nullable Object[] bound, Map<String, Object> parent, List<Object> into) {
        if (value instanceof DmlValue.Compared compared) {
            return evaluate(compared.value(), codec, bound, parent, into);
        }
        if (value instanceof DmlValue.Conflicting conflicting) {
            return evaluate(conflicting.value(), codec, bound, parent, into);
        }
        if (value instanceof DmlValue.AnyOf any) {
            return any.values().stream().allMatch(one -> evaluate(one, codec, bound, parent, into));
        }
        if (value instanceof DmlValue.Cast cast) {
            int start = into.size();
            boolean known = evaluate(cast.value(), codec, bound, parent, into);
            List<Object> own = into.subList(start, into.size());
            own.replaceAll(given -> given == Null.NULL ? new Passed(given) : given);
            return known
                    && own.stream()
                            .map(given -> given instanceof Passed passed ? passed.key() : given)
                            .allMatch(given -> given == Null.NULL || codec.survivesCast(given, cast.type()));
        }
        Object passed = value instanceof DmlValue.RowValue row ? parent.get(row.column()) : null;
        Object given = passed != null ? new Passed(passed) : given(value, bound);
        return given != null && into.add(given);
    }

    /** Returns a literal's or a parameter's value as the application gave it. */
    static @Nullable Object given(DmlValue value, @Nullable Object[] bound) {
        if (value instanceof DmlValue.Literal literal) {
            return literal.value() == null ? Null.NULL : literal.value();
        }
        return value instanceof DmlValue.Parameter parameter && parameter.index() < bound.length
                ? bound[parameter.index()]
                : null;
    }

    /** Reads a key from a row, whose columns are the {@code available} ones. */
    public static @Nullable List<Object> read(ResultSet row, Table table, List<String> available, List<String> columns)
            throws SQLException {
        List<Object> key = new ArrayList<>(columns.size());
        for (String column : columns) {
            int index = available.indexOf(column);
            Object part = index < 0 ? null : KeyCodec.of(table.column(column)).read(row, index + 1);
            if (part == null) {
                return null;
            }
            key.add(part);
        }
        return key;
    }
}
