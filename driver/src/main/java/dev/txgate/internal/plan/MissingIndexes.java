package dev.txgate.internal.plan;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.Narrowing;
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

    /** A table's columns that hold a key, or one side of a join. */
    private record Side(Table table, List<String> columns) {}

    private MissingIndexes(boolean rowByRow) {
        this.rowByRow = rowByRow;
    }

    static Map<Table, Set<List<String>>> of(Narrowing narrowing) {
        MissingIndexes indexes = new MissingIndexes(narrowing.isRowByRow());
        List<Side> holders = new ArrayList<>();
        List<List<Side>> joins = new ArrayList<>();
        for (TableReference reference : narrowing.references()) {
            KeyLink link = reference.link();
            if (link instanceof JoinedKey joined) {
                joins.add(List.of(
                        new Side(reference.table(), joined.columns()), new Side(joined.via(), joined.viaColumns())));
            } else if (link != null) {
                holders.add(new Side(reference.table(), link.columns()));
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
                        .add(side.columns.stream().distinct().toList());
            }
        }
    }

    private boolean serves(Table.Index index, Side side, List<Side> sides) {
        List<String> leading =
                index.columns().stream().takeWhile(side.columns::contains).toList();
        // Where each row is judged by itself, a table without a primary key has all its columns for a key.
        if (leading.containsAll(side.columns) || (rowByRow && !leading.isEmpty())) {
            return true;
        }
        return sides.stream()
                .anyMatch(other -> other.table.isUniqueBy(IntStream.range(0, side.columns.size())
                        .filter(i -> leading.contains(side.columns.get(i)))
                        .mapToObj(other.columns::get)
                        .toList()));
    }
}
