package dev.txgate.internal.catalog;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A stored table with its columns and indexes. Column names are in lower case.
 *
 * @param columnNames in the table's order
 */
public record Table(
        TableId id,
        List<String> columnNames,
        Map<String, Column> columns,
        List<Index> indexes,
        Set<TableTrait> traits) {

    /**
     * An index; an expression among its columns has an empty name.
     *
     * @param loose whether rows can conflict in it though their values differ, as under a prefix or another collation
     * @param words the lower-case names of the functions and columns in its expressions
     */
    public record Index(List<String> columns, boolean unique, boolean primary, boolean loose, Set<String> words) {}

    /** What makes a table's writes harder to follow. */
    public enum TableTrait {
        /** A write that conflicts with a row deletes that row. */
        REPLACES_ON_CONFLICT,
        /** The user may not lock its rows by reading them. */
        CANNOT_LOCK,
        /** The user may not read its primary key. */
        CANNOT_READ_KEY,
        /** The user may not read all of its other columns. */
        CANNOT_READ_ALL,
        /** A rule rewrites its writes, so that they may be unable to return anything. */
        CANNOT_RETURN,
        /** An insert without a column list skips some columns. */
        HIDDEN_COLUMNS
    }

    /** Returns a table of which nothing is known but that it is no view. */
    public static Table ofUnknownColumns(TableId id) {
        return new Table(id, List.of(), Map.of(), List.of(), Set.of());
    }

    public Column column(String name) {
        return Objects.requireNonNull(columns.get(name), name);
    }

    /** Returns the primary key's columns; none if there is no such key. */
    public List<String> primaryKey() {
        for (Index index : indexes) {
            if (index.primary()) {
                return index.columns();
            }
        }
        return List.of();
    }

    /** Returns whether all of these columns can be keys, and there are any. */
    public boolean canBeKey(List<String> some) {
        return !some.isEmpty() && some.stream().allMatch(column -> domain(column) != null);
    }

    /** Returns whether an index starts with one of these columns. */
    public boolean isIndexedBy(Collection<String> some) {
        return indexes.stream().anyMatch(index -> some.contains(index.columns().get(0)));
    }

    /** Returns whether no two rows have equal values in these columns. */
    public boolean isUniqueBy(Collection<String> some) {
        return indexes.stream().anyMatch(index -> index.unique() && some.containsAll(index.columns()));
    }

    /** Returns whether no two rows can be equal in these columns, as their own types compare, and at any moment of a transaction. */
    public boolean isStrictlyUniqueBy(Collection<String> some) {
        return indexes.stream()
                .anyMatch(index -> index.unique() && !index.loose() && some.containsAll(index.columns()));
    }

    public boolean isNullable(String column) {
        return column(column).nullable();
    }

    /** Returns a label that columns share when equality means the same in them; null if the column can be no key. */
    public @Nullable String domain(String column) {
        Column found = columns.get(column);
        return found == null || found.type().key() == KeyType.NONE
                ? null
                : found.type().domain();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Table table
                        && id.equals(table.id)
                        && columnNames.equals(table.columnNames)
                        && columns.equals(table.columns)
                        && indexes.equals(table.indexes)
                        && traits.equals(table.traits));
    }

    /** Tables are keys of maps on the commit path, so hash no more than the name. */
    @Override
    public int hashCode() {
        return id.hashCode();
    }
}
