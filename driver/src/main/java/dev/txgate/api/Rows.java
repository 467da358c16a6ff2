package dev.txgate.api;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The first violating rows of a check. A value is a number, a boolean, a string, a UUID, a {@code java.time} value or
 * null; a masked one is {@link #MASKED}.
 *
 * @param columns the names of the columns, which all differ
 * @param values for each row, its values in the order of the columns
 */
public record Rows(List<String> columns, List<List<@Nullable Object>> values) implements Serializable {
    /** No rows. */
    public static final Rows NONE = new Rows(List.of(), List.of());

    /** Stands for a value that must not be shown. */
    public static final String MASKED = "***";

    /** Copies the lists. */
    public Rows {
        columns = List.copyOf(columns);
        values = values.stream()
                .map(row -> Collections.unmodifiableList(new ArrayList<>(row)))
                .toList();
    }

    /** Returns the number of rows held, which {@code maxFailedRows} caps. */
    public int size() {
        return values.size();
    }

    /** Returns each row's value in the named column, whatever the name's case. */
    public List<@Nullable Object> column(String name) {
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).equalsIgnoreCase(name)) {
                List<@Nullable Object> column = new ArrayList<>();
                for (List<@Nullable Object> row : values) {
                    column.add(row.get(i));
                }
                return Collections.unmodifiableList(column);
            }
        }
        throw new IllegalArgumentException("No column " + name + " among " + columns);
    }
}
