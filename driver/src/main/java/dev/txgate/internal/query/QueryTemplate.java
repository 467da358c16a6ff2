package dev.txgate.internal.query;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.sql.lexer.TableName;
import java.util.List;
import java.util.function.Function;

/**
 * A query for a prepared statement, with a hole for each condition that narrows it, and for each use of the changed rows.
 *
 * @param texts the text around the holes: one more than there are slices
 */
public record QueryTemplate(List<String> texts, List<Hole> slices) {

    /** What a run fills in. */
    public sealed interface Hole {}

    /** The name of a table, in whose place a run puts a query in brackets. */
    public record ReplacedTable(TableName name) implements Hole {}

    /**
     * A table to restrict to some keys.
     *
     * @param alias the name by which the query calls the table there
     */
    public record FilteredTable(String alias, Table table, Narrowing.KeyLink link) implements Hole {}

    /** Returns the query. The function is asked for each hole's condition, in the order of the text. */
    public String fill(Function<FilteredTable, String> condition) {
        return fill(condition, name -> {
            throw new IllegalStateException("Nothing stands for " + name);
        });
    }

    /** The same, for a query in which some tables are replaced. */
    public String fill(Function<FilteredTable, String> condition, Function<TableName, String> replacement) {
        if (slices.isEmpty()) {
            return texts.get(0);
        }
        StringBuilder sql = new StringBuilder(texts.get(0));
        for (int i = 0; i < slices.size(); i++) {
            Hole hole = slices.get(i);
            sql.append(
                            hole instanceof ReplacedTable table
                                    ? replacement.apply(table.name())
                                    : condition.apply((FilteredTable) hole))
                    .append(texts.get(i + 1));
        }
        return sql.toString();
    }
}
