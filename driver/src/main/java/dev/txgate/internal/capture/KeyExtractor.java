package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Column.Null;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.sql.statement.DmlValue;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns what a statement gives into keys of its table. Each method returns null where the keys are not certain. */
public record KeyExtractor(Table table, List<@Nullable Object[]> bindings, int limit) {

    /** Returns what the columns hold after each execution has stored each of the rows. */
    @Nullable
    Set<List<Object>> stored(List<Map<String, DmlValue>> rows, List<String> columns) {
        Set<List<Object>> keys = new LinkedHashSet<>();
        for (@Nullable Object[] bound : bindings) {
            for (Map<String, DmlValue> row : rows) {
                List<Object> key = new ArrayList<>(columns.size());
                for (String column : columns) {
                    Object part = key(table.column(column), row.get(column), bound, true);
                    if (part == null) {
                        return null;
                    }
                    key.add(part);
                }
                if (keys.add(key) && keys.size() > limit) {
                    return keys;
                }
            }
        }
        return columns.isEmpty() ? null : keys;
    }

    /** Returns the values that the columns have in every row that a filter with these equality predicates matches. */
    @Nullable
    Set<List<Object>> matching(Map<String, List<DmlValue>> equalityPredicates, List<String> columns) {
        Set<List<Object>> all = new LinkedHashSet<>();
        for (int i = 0; i < bindings.size() && all.size() <= limit; i++) {
            List<List<Object>> keys = List.of(List.of());
            for (String column : columns) {
                List<DmlValue> values = equalityPredicates.get(column);
                if (values == null || (long) keys.size() * values.size() > 10L * Math.max(limit, values.size())) {
                    return null;
                }
                List<List<Object>> longer = new ArrayList<>();
                for (DmlValue value : values) {
                    Object part = key(table.column(column), value, bindings.get(i), false);
                    if (part == null) {
                        return null;
                    }
                    for (List<Object> key : keys) {
                        List<Object> extended = new ArrayList<>(key);
                        extended.add(part);
                        longer.add(extended);
                    }
                }
                keys = longer;
            }
            all.addAll(keys);
        }
        return columns.isEmpty() ? null : all;
    }

    private static @Nullable Object key(
            Column column, @Nullable DmlValue value, @Nullable Object[] bound, boolean stored) {
        String cast = value instanceof DmlValue.Cast typed ? typed.type() : null;
        Object given = given(value instanceof DmlValue.Cast typed ? typed.value() : value, bound);
        return given == null
                ? null
                : stored
                        ? KeyCodec.of(column).stored(given, cast)
                        : KeyCodec.of(column).compared(given, cast);
    }

    /** Returns a literal's or a parameter's value as the application gave it. */
    static @Nullable Object given(@Nullable DmlValue value, @Nullable Object[] bound) {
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
