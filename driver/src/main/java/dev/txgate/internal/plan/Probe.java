package dev.txgate.internal.plan;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.SqlWriter;
import dev.txgate.internal.query.Narrowing.DirectKey;
import dev.txgate.internal.query.QueryOutline.Cycle;
import dev.txgate.internal.query.QueryTemplate;
import dev.txgate.internal.query.QueryTemplate.FilteredTable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A query that counts the violations which some changed rows can be part of. The rows are given by some of their values. */
@FunctionalInterface
public interface Probe {
    /** A walk that is this long counts as a cycle, so that an old cycle further on cannot make it endless. */
    int MAX_PATH = 200;

    /** Takes at most {@link KeyPredicateBuilder#CHUNK} rows, and the keys that the check would have run for; null for all. */
    BoundQuery query(List<List<Object>> rows, @Nullable Set<List<Object>> keys);

    /**
     * Returns the check's own query with the rows' values in a filter.
     *
     * @param cut that filter, beside which the others take the check's keys; null if all take the rows' values
     */
    @SuppressWarnings("ReferenceEquality") // two uses of a table without aliases have equal filters
    static Probe filtering(Dialect dialect, QueryTemplate template, @Nullable FilteredTable cut) {
        return (rows, keys) -> {
            KeyPredicateBuilder filter = new KeyPredicateBuilder(dialect);
            String sql = template.fill(slice -> {
                if (cut == null || slice == cut) {
                    return filter.slice(slice, rows);
                }
                return keys != null && keys.size() <= KeyPredicateBuilder.CHUNK ? filter.slice(slice, keys) : "1 = 1";
            });
            return new BoundQuery(sql, filter.parameters());
        };
    }

    /**
     * Returns the query for how many of some orphans' partners are missing. Unlike a cut, it needs no primary keys of the new
     * rows, which the application's insert would have to return.
     *
     * @param unique the partner's columns, which must be a unique key
     */
    static Probe seeking(Dialect dialect, Table table, List<String> unique) {
        FilteredTable partners = new FilteredTable("p", table, new DirectKey(unique));
        return (rows, keys) -> rows.stream().anyMatch(row -> row.contains(Column.Null.NULL))
                ? BoundQuery.of("SELECT 1")
                : filtering(
                                dialect,
                                new QueryTemplate(
                                        List.of(
                                                "SELECT " + rows.size() + " - COUNT(*) FROM "
                                                        + dialect.writer().quote(table.id()) + " p WHERE ",
                                                ""),
                                        List.of(partners)),
                                null)
                        .query(rows, keys);
    }

    /** Returns the query for the walks that leave the rows, by their {@code from} values, and come back. */
    static Probe walking(Dialect dialect, Cycle cycle) {
        SqlWriter writer = dialect.writer();
        Table table = cycle.table;

        String from = "n." + writer.quote(table.column(cycle.from).name());
        String to = "n." + writer.quote(table.column(cycle.to).name());
        String rows = writer.quote(table.id()) + " n";
        FilteredTable seeds = new FilteredTable("n", table, new DirectKey(List.of(cycle.from)));
        return filtering(
                dialect,
                new QueryTemplate(
                        List.of(
                                "WITH RECURSIVE txgate_walk (origin, reached, steps) AS (SELECT " + from + ", " + to
                                        + ", 1 FROM " + rows + " WHERE ",
                                " UNION ALL SELECT w.origin, " + to + ", w.steps + 1 FROM txgate_walk w JOIN " + rows
                                        + " ON " + from
                                        + " = w.reached WHERE w.steps < " + MAX_PATH + " AND w.origin <> w.reached)"
                                        + " SELECT COUNT(*) FROM txgate_walk WHERE origin = reached OR steps = "
                                        + MAX_PATH),
                        List.of(seeds)),
                null);
    }
}
