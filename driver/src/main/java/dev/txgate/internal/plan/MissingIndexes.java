package dev.txgate.internal.plan;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.dialect.SqlWriter;
import dev.txgate.internal.query.KeyExpression;
import dev.txgate.internal.query.Narrowing;
import dev.txgate.internal.query.Narrowing.DirectKey;
import dev.txgate.internal.query.Narrowing.JoinedKey;
import dev.txgate.internal.query.Narrowing.KeyLink;
import dev.txgate.internal.query.Narrowing.TableReference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds the columns by which narrowed runs look rows up, and that no index serves.
 *
 * <p>An index serves them if it starts with all of them, in any order, or with some that settle the rest. For a key of
 * tenant and customer, an index that starts with the tenant alone finds all the tenant's rows. One on the customer alone
 * will do if the customers' table has that as a unique key.
 */
final class MissingIndexes {
    private final Map<Table, Set<List<String>>> missing = new LinkedHashMap<>();
    private final boolean rowByRow;
    private final SqlWriter writer;

    /** A table's columns that hold a key, or one side of a join. */
    private record Side(Table table, KeyLink link) {
        List<String> columns() {
            return link.columns();
        }

        /** Returns whether one of an index's columns, which is empty for an expression, holds this part. */
        boolean isHeld(int part, Table.Index index, String column) {
            KeyExpression expression = link.expressions().get(part);
            return expression.isNone()
                    ? column.equals(columns().get(part))
                    : column.isEmpty()
                            && expression.seemsIndexedBy(
                                    index.words(), columns().get(part));
        }

        IntStream parts() {
            return IntStream.range(0, columns().size());
        }
    }

    private MissingIndexes(boolean rowByRow, SqlWriter writer) {
        this.writer = writer;
        this.rowByRow = rowByRow;
    }

    static Map<Table, Set<List<String>>> of(Narrowing narrowing, SqlWriter writer) {
        MissingIndexes indexes = new MissingIndexes(narrowing.isRowByRow(), writer);
        List<Side> holders = new ArrayList<>();
        List<List<Side>> joins = new ArrayList<>();
        for (TableReference reference : narrowing.references()) {
            KeyLink link = reference.link();
            if (link instanceof JoinedKey joined) {
                joins.add(List.of(
                        new Side(reference.table(), joined),
                        new Side(joined.via(), new DirectKey(joined.viaColumns()))));
            } else if (link != null) {
                holders.add(new Side(reference.table(), link));
            }
        }
        indexes.require(holders);
        joins.forEach(indexes::require);
        return indexes.missing;
    }

    /** The sides have equal values, column by column. */
    private void require(List<Side> sides) {
        for (Side side : sides) {
            if (side.table.indexes().stream().noneMatch(index -> serves(index, side, sides))) {
                missing.computeIfAbsent(side.table, table -> new LinkedHashSet<>())
                        .add(side.parts()
                                .mapToObj(i -> entry(side, i))
                                .distinct()
                                .toList());
            }
        }
    }

    private String entry(Side side, int part) {
        String column = side.columns().get(part);
        KeyExpression expression = side.link.expressions().get(part);
        return expression.isNone()
                ? column
                : "(" + expression.of(writer.quote(side.table.column(column).name())) + ")";
    }

    private boolean serves(Table.Index index, Side side, List<Side> sides) {
        List<String> leading = index.columns().stream()
                .takeWhile(column -> side.parts().anyMatch(i -> side.isHeld(i, index, column)))
                .toList();
        List<Integer> held = side.parts()
                .filter(i -> leading.stream().anyMatch(column -> side.isHeld(i, index, column)))
                .boxed()
                .toList();
        // Where each row is judged by itself, a table without a primary key has all its columns for a key.
        if (held.size() == side.columns().size() || (rowByRow && !held.isEmpty())) {
            return true;
        }
        return sides.stream()
                .anyMatch(other -> other.table.isUniqueBy(held.stream()
                        .filter(i -> other.link.expressions().get(i).isNone())
                        .map(other.columns()::get)
                        .toList()));
    }
}
