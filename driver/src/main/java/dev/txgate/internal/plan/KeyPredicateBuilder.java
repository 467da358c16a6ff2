package dev.txgate.internal.plan;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Column.Null;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.query.KeyExpression;
import dev.txgate.internal.query.Narrowing.DirectKey;
import dev.txgate.internal.query.Narrowing.JoinedKey;
import dev.txgate.internal.query.Narrowing.KeyLink;
import dev.txgate.internal.query.QueryTemplate.FilteredTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes the conditions that restrict a table to some keys, and collects their parameters. Keys are always bound. */
public final class KeyPredicateBuilder {
    /** For a longer list of keys, a planner would sooner read the whole table. */
    public static final int CHUNK = 256;

    /** Databases limit an expression's depth, so long disjunctions are bracketed in groups. */
    private static final int GROUP = 50;

    private final Dialect dialect;
    private final List<Object> parameters = new ArrayList<>();

    KeyPredicateBuilder(Dialect dialect) {
        this.dialect = dialect;
    }

    /** Returns the queries for some keys of the rows that have the given values: several, if the values are many. */
    public static List<BoundQuery> select(
            Dialect dialect, Table table, List<String> wanted, List<String> columns, Collection<List<Object>> values) {
        return select(dialect, table, wanted, "", columns, values);
    }

    /** The same, with more text at the end of the select list. */
    public static List<BoundQuery> select(
            Dialect dialect,
            Table table,
            List<String> wanted,
            String more,
            List<String> columns,
            Collection<List<Object>> values) {
        String start = "SELECT " + keyList(dialect, table, wanted) + more + " FROM "
                + dialect.writer().quote(table.id()) + " WHERE ";
        return conditions(dialect, table, columns, values).stream()
                .map(condition -> new BoundQuery(start + condition.sql(), condition.parameters()))
                .toList();
    }

    /** Returns the conditions for the rows that have the given values, a chunk of them in each. */
    public static List<BoundQuery> conditions(
            Dialect dialect, Table table, List<String> columns, Collection<List<Object>> values) {
        List<List<Object>> all = List.copyOf(values);
        // A value is in a list, its padding and a disjunction.
        int size = Math.min(CHUNK, dialect.writer().maxParameters() / (3 * columns.size()));
        List<BoundQuery> conditions = new ArrayList<>();
        for (int from = 0; from < all.size(); from += size) {
            KeyPredicateBuilder filter = new KeyPredicateBuilder(dialect);
            String condition = filter.condition(
                    "", table, new DirectKey(columns), all.subList(from, Math.min(all.size(), from + size)));
            conditions.add(new BoundQuery(condition, filter.parameters));
        }
        return conditions;
    }

    /** Returns the query for some keys of the rows whose counter has at least this value. */
    public static BoundQuery selectFrom(Dialect dialect, Table table, List<String> wanted, String counter, long first) {
        return BoundQuery.of(
                "SELECT " + keyList(dialect, table, wanted) + " FROM "
                        + dialect.writer().quote(table.id()) + " WHERE " + list(dialect, table, List.of(counter))
                        + " >= ?",
                first);
    }

    /** Returns the select list that reads these columns as keys. */
    private static String keyList(Dialect dialect, Table table, List<String> columns) {
        return columns.stream()
                .map(table::column)
                .map(dialect.writer()::readKey)
                .collect(Collectors.joining(", "));
    }

    public static String list(Dialect dialect, Table table, List<String> columns) {
        StringJoiner list = new StringJoiner(", ");
        columns.forEach(
                column -> list.add(dialect.writer().quote(table.column(column).name())));
        return list.toString();
    }

    List<Object> parameters() {
        return parameters;
    }

    String slice(FilteredTable slice, Collection<List<Object>> keys) {
        return linked(slice.alias() + ".", slice.table(), slice.link(), keys);
    }

    private String linked(String prefix, Table table, KeyLink link, Collection<List<Object>> keys) {
        if (!(link instanceof JoinedKey joined)) {
            return condition(prefix, table, link, keys);
        }
        // One comparison of rows has one operator for all its columns.
        Map<String, List<Integer>> byEquality = IntStream.range(
                        0, joined.columns().size())
                .boxed()
                .collect(Collectors.groupingBy(
                        i -> table.column(joined.columns().get(i)).type().equality(),
                        TreeMap::new,
                        Collectors.toList()));
        StringJoiner all = new StringJoiner(" AND ");
        byEquality.forEach((equality, positions) -> {
            String own = positions.stream()
                    .map(i -> prefix
                            + list(dialect, table, List.of(joined.columns().get(i))))
                    .collect(Collectors.joining(", "));
            List<String> theirs =
                    positions.stream().map(joined.viaColumns()::get).toList();
            all.add((positions.size() == 1 ? own : "(" + own + ")")
                    + (equality.equals("=") ? " IN" : " " + equality + " ANY")
                    + " (SELECT " + list(dialect, joined.via(), theirs) + " FROM "
                    + dialect.writer().quote(joined.via().id())
                    + " WHERE " + linked("", joined.via(), joined.onward(), keys) + ")");
        });
        return all.toString();
    }

    private String condition(String prefix, Table table, KeyLink link, Collection<List<Object>> keys) {
        if (link.columns().size() == 1 || keys.size() == 1) {
            return each(prefix, table, link, keys);
        }
        // Not every database finds an index for a disjunction, so the lists come first.
        StringBuilder sql = new StringBuilder(
                dialect.writer().findsIndexForDisjunction() ? "((" : each(prefix, table, link, keys) + " AND ((");
        int count = 0;
        for (List<Object> key : keys) {
            sql.append(count == 0 ? "" : count % GROUP == 0 ? ") OR (" : " OR ")
                    .append(each(prefix, table, link, List.of(key)));
            count++;
        }
        return sql.append("))").toString();
    }

    private String each(String prefix, Table table, KeyLink link, Collection<List<Object>> keys) {
        List<String> columns = link.columns();
        StringJoiner all = new StringJoiner(" AND ");
        for (int i = 0; i < columns.size(); i++) {
            Set<Object> values = new LinkedHashSet<>();
            for (List<Object> key : keys) {
                values.add(key.get(i));
            }
            all.add(among(
                    prefix, table.column(columns.get(i)), link.expressions().get(i), values));
        }
        return all.toString();
    }

    private String among(String prefix, Column column, KeyExpression expression, Set<Object> values) {
        String name = expression.of(prefix + dialect.writer().quote(column.name()));
        boolean nulls = values.remove(Null.NULL);
        if (values.isEmpty()) {
            return name + " IS NULL";
        }
        String placeholder = expression.isNone()
                ? column.type().placeholder()
                : expression.of(column.type().operand());
        parameters.addAll(values);
        String equality = column.type().equality();
        String test = " " + equality + " " + placeholder;
        if (values.size() > 1) {
            // Lists come in a few lengths only, so that prepared statements are used again.
            int length = Integer.highestOneBit(values.size() - 1) * 2;
            for (int i = values.size(); i < length; i++) {
                parameters.add(parameters.get(parameters.size() - 1));
            }
            String list = (placeholder + ", ").repeat(length - 1) + placeholder;
            test = equality.equals("=") ? " IN (" + list + ")" : " " + equality + " ANY (ARRAY[" + list + "])";
        }
        return nulls && column.nullable() ? "(" + name + test + " OR " + name + " IS NULL)" : name + test;
    }
}
