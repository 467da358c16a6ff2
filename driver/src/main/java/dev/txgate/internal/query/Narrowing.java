package dev.txgate.internal.query;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.query.ParsedSelect.FilterSpot;
import dev.txgate.internal.query.QueryTemplate.FilteredTable;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the rows of a check's query fall apart by a key, and how a change to each table bears on them. */
public final class Narrowing {

    /** How a table's row is tied to the key. */
    public sealed interface KeyLink {
        /** Returns the row's columns from which its key follows. */
        List<String> columns();

        /** Returns what is computed from each of them. */
        default List<KeyExpression> expressions() {
            return Collections.nCopies(columns().size(), KeyExpression.NONE);
        }
    }

    /** The key is computed from these columns of the row. A written row's key is given as their values. */
    public record ComputedKey(List<String> columns, List<KeyExpression> expressions) implements KeyLink {}

    /** The row holds the key, in these columns. */
    public record DirectKey(List<String> columns) implements KeyLink {}

    /**
     * The row's {@code columns} equal {@code viaColumns} in rows of another table.
     *
     * @param onward how those rows are tied to the key: they hold it, or are joined to a further table
     */
    public record JoinedKey(List<String> columns, Table via, List<String> viaColumns, KeyLink onward)
            implements KeyLink {
        /** Returns how many joins lie between the row and the key. */
        public int hops() {
            return onward instanceof JoinedKey next ? 1 + next.hops() : 1;
        }

        /** Returns whether a row leads to at most one row of the other table. */
        boolean leadsToOneRow() {
            return via.isUniqueBy(viaColumns);
        }
    }

    /**
     * One place where the query reads a table.
     *
     * @param link null if a row there can bear on any key
     * @param addingBreaks whether a new row there can make a violation
     * @param removingBreaks whether the loss of a row there can
     * @param drives whether there are no violations when the table is empty
     */
    public record TableReference(
            Table table, @Nullable KeyLink link, boolean addingBreaks, boolean removingBreaks, boolean drives) {}

    record FilterInjection(FilterSpot spot, FilteredTable slice) {}

    final List<FilterInjection> injections;
    private final List<TableReference> references;
    private final boolean rowByRow;
    private final boolean readsUnnamedColumns;
    private final @Nullable String whyWhole;

    Narrowing(
            List<TableReference> references,
            List<FilterInjection> injections,
            boolean rowByRow,
            boolean readsUnnamedColumns,
            @Nullable String whyWhole) {
        this.references = references;
        this.injections = injections;
        this.rowByRow = rowByRow;
        this.readsUnnamedColumns = readsUnnamedColumns;
        this.whyWhole = whyWhole;
    }

    /** Returns the narrowing of a query of which nothing is known. */
    public static Narrowing none(String why) {
        return new Narrowing(List.of(), List.of(), false, true, why);
    }

    /** Returns it with other filters to write into the query. */
    Narrowing with(List<FilterInjection> filters) {
        return new Narrowing(references, filters, rowByRow, readsUnnamedColumns, whyWhole);
    }

    /** Returns it for a check that any change to a row of the table can break. */
    public Narrowing brokenByAnyChangeTo(TableId table) {
        List<TableReference> all = references.stream()
                .map(reference -> reference.table().id().equals(table)
                        ? new TableReference(reference.table(), reference.link(), true, true, false)
                        : reference)
                .toList();
        return new Narrowing(all, injections, rowByRow, readsUnnamedColumns, whyWhole);
    }

    /**
     * Returns it for a check whose violations must not grow. A write that adds none can still change the size of one,
     * and a size is compared in two reads, between which no other commit may change it. So every write counts.
     *
     * @param named whether the query names the measured column, which a star may bring in too
     */
    public Narrowing measuringViolations(boolean named) {
        List<TableReference> all = references.stream()
                .map(use -> new TableReference(use.table(), use.link(), true, true, use.drives()))
                .toList();
        return new Narrowing(all, injections, rowByRow, readsUnnamedColumns || !named, whyWhole);
    }

    /** Returns each use of a table; none if the query was not understood. */
    public List<TableReference> references() {
        return references;
    }

    /** Returns whether each row passes or fails by itself, so that no two transactions can break the check together. */
    public boolean isRowByRow() {
        return rowByRow;
    }

    /** Returns whether a column that the query does not name can matter, as under {@code SELECT DISTINCT *}. */
    public boolean readsUnnamedColumns() {
        return readsUnnamedColumns;
    }

    /** Returns why there is no key, or null if there is one. */
    public @Nullable String whyWhole() {
        return whyWhole;
    }
}
