package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.sql.dml.DmlValue;
import dev.txgate.internal.sql.dml.RowWrite;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a statement does to one table, directly or not, with what is known of the rows before it runs. Two changes are
 * never the same one, so tell them apart by identity.
 *
 * @param table null if the catalog does not describe it
 * @param kind never {@link WriteKind#ANY}, which is split into its parts
 * @param columns for an update or a conversion, the columns that may change; null for all
 * @param oldRows before the write, each changed row has the values of one of these in the columns that it names
 * @param newRows the same, after it
 * @param maySkip whether a row that it sets out to write may be left as it is
 */
record RowChange(
        TableId id,
        @Nullable Table table,
        WriteKind kind,
        @Nullable Set<String> columns,
        List<Map<String, DmlValue>> oldRows,
        List<Map<String, DmlValue>> newRows,
        boolean maySkip,
        Cause cause) {

    static final List<Map<String, DmlValue>> ANY_ROWS = List.of(Map.of());

    /** How a statement comes to make a change. */
    sealed interface Cause {
        /** Returns it in words; empty where the statement names the table. */
        String route();
    }

    /**
     * The statement's own text makes it.
     *
     * @param main false if that is in a CTE
     * @param names the name that the statement has for each of the table's columns that it can name
     * @param named the table or view that it names
     */
    record Stated(RowWrite write, boolean main, Map<String, String> names, Table named) implements Cause {
        @Override
        public String route() {
            return "";
        }
    }

    /**
     * A trigger or a routine makes it.
     *
     * @param row the change that {@code NEW} and {@code OLD} are rows of, if any
     * @param early whether those are seen before they are written, and so perhaps never are
     * @param surely false if the rows that it names may well be left alone, and so must not be locked beforehand
     */
    record Fired(@Nullable RowChange row, boolean early, boolean surely, String route) implements Cause {}

    /** A foreign key makes it, for the rows of another change. */
    record Cascaded(RowChange parent) implements Cause {
        @Override
        public String route() {
            return "a cascade";
        }
    }

    /** Nothing is known of its rows. */
    record Untraced(String route) implements Cause {}

    static RowChange untraced(
            TableId id, @Nullable Table table, WriteKind kind, @Nullable Set<String> columns, String route) {
        return new RowChange(id, table, kind, columns, ANY_ROWS, ANY_ROWS, true, new Untraced(route));
    }

    /** Returns the change that the {@link DmlValue.RowValue}s in its rows refer to. */
    @Nullable
    RowChange parent() {
        return cause instanceof Fired fired ? fired.row() : cause instanceof Cascaded cascade ? cascade.parent() : null;
    }

    /** Returns whether it does to the same rows again what the change that caused it has done. */
    boolean repeatsParent() {
        RowChange parent = parent();
        if (parent == null
                || table == null
                || columns == null
                || !id.equals(parent.id)
                || kind != WriteKind.UPDATE
                || !columns.equals(parent.columns)
                || !oldRows.equals(parent.oldRows)
                || !newRows.equals(parent.newRows)
                || assigns(table.primaryKey())) {
            return false;
        }
        return !table.primaryKey().isEmpty()
                && oldRows.stream().allMatch(row -> row.keySet().containsAll(table.primaryKey()))
                && Stream.concat(oldRows.stream(), newRows.stream())
                        .flatMap(row -> row.entrySet().stream())
                        .allMatch(value -> table.primaryKey().contains(value.getKey())
                                ? value.getValue() instanceof DmlValue.Compared compared
                                        && compared.value() instanceof DmlValue.RowValue own
                                        && own.column().equals(value.getKey())
                                : value.getValue().parts().stream().noneMatch(DmlValue.RowValue.class::isInstance));
    }

    boolean isMain() {
        return cause instanceof Stated stated && stated.main();
    }

    boolean assigns(Collection<String> some) {
        return kind == WriteKind.UPDATE && (columns == null || some.stream().anyMatch(columns::contains));
    }

    boolean adds() {
        return kind != WriteKind.DELETE && kind != WriteKind.TRUNCATE;
    }

    boolean removes() {
        return kind != WriteKind.INSERT;
    }

    /** Returns whether it is a write of rows, as opposed to a step in building a schema. */
    boolean writesRows() {
        return kind != WriteKind.DDL_CHANGES_COLUMNS
                && kind != WriteKind.DDL_CONVERTS_VALUES
                && kind != WriteKind.TRUNCATE;
    }
}
