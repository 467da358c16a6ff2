package dev.txgate.internal.plan;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.connection.BoundQuery;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Writes a check's count for several keys as a sum, with one subquery for each key.
 *
 * <p>Keys that differ here can be equal under a column's collation, as {@code 'a'} and {@code 'A'} are. Only the
 * database knows, so it is asked to leave out a key that equals an earlier one.
 */
final class SumOverKeys {
    private SumOverKeys() {}

    static BoundQuery of(List<Column> columns, List<List<Object>> keys, Function<List<Object>, BoundQuery> count) {
        BoundQuery.QueryBuilder sum = new BoundQuery.QueryBuilder();
        for (int i = 0; i < keys.size(); i++) {
            List<Object> key = keys.get(i);
            List<List<Object>> alike = keys.subList(0, i).stream()
                    .filter(earlier -> mayBeEqual(columns, key, earlier))
                    .toList();
            sum.add(i == 0 ? "SELECT " : " + ").add(alike.isEmpty() ? "" : "CASE");
            alike.forEach(earlier ->
                    addEquality(sum.add(" WHEN "), columns, key, earlier).add(" THEN 0"));
            sum.add(alike.isEmpty() ? "" : " ELSE ")
                    .add("COALESCE((")
                    .add(count.apply(key))
                    .add("), 0)")
                    .add(alike.isEmpty() ? "" : " END");
        }
        return sum.build();
    }

    private static boolean mayBeEqual(List<Column> columns, List<Object> one, List<Object> other) {
        return IntStream.range(0, columns.size())
                .allMatch(i -> one.get(i).equals(other.get(i))
                        || (columns.get(i).type().collated()
                                && one.get(i) instanceof String
                                && other.get(i) instanceof String));
    }

    private static BoundQuery.QueryBuilder addEquality(
            BoundQuery.QueryBuilder query, List<Column> columns, List<Object> one, List<Object> other) {
        String glue = "";
        for (int i = 0; i < columns.size(); i++) {
            if (!one.get(i).equals(other.get(i))) {
                String operand = columns.get(i).type().operand();
                query.add(glue).add(operand, one.get(i)).add(" = ").add(operand, other.get(i));
                glue = " AND ";
            }
        }
        return query;
    }
}
