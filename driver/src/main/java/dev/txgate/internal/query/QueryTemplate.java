package dev.txgate.internal.query;

import dev.txgate.internal.catalog.Table;
import java.util.List;
import java.util.function.Function;

/**
 * A query for a prepared statement, with a hole for each condition that narrows it.
 *
 * @param texts the text around the holes: one more than there are slices
 */
public record QueryTemplate(List<String> texts, List<FilteredTable> slices) {

    /**
     * A table to restrict to some keys.
     *
     * @param alias the name by which the query calls the table there
     */
    public record FilteredTable(String alias, Table table, Narrowing.KeyLink link) {}

    /** Returns the query. The function is asked for each hole's condition, in the order of the text. */
    public String fill(Function<FilteredTable, String> condition) {
        if (slices.isEmpty()) {
            return texts.get(0);
        }
        StringBuilder sql = new StringBuilder(texts.get(0));
        for (int i = 0; i < slices.size(); i++) {
            sql.append(condition.apply(slices.get(i))).append(texts.get(i + 1));
        }
        return sql.toString();
    }
}
