package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.KeyColumnType;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.impact.ChangeLogPlan.LoggedChange;
import dev.txgate.internal.impact.ChangeLogPlan.RowText;
import dev.txgate.internal.plan.AcquittalPlan.Use;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.sql.dml.DmlValue;
import dev.txgate.internal.sql.dml.DmlValue.Image;
import dev.txgate.internal.sql.dml.RowWrite;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the {@link ChangeLog}: some rows of one table, usually one, that changed alike. A value is one of {@link
 * KeyCodec}'s keys, and is given only where it is certain to be the stored one.
 */
public final class ChangedRows {
    public static final long ANY_NUMBER = -1;

    private final LoggedWrite write;
    private final int index;
    private final LoggedChange change;
    private final RowText text;
    private final @Nullable Object[] bound;
    private final long count;

    ChangedRows(LoggedWrite write, int index, LoggedChange change, RowText text, @Nullable Object[] bound, long count) {
        this.write = write;
        this.index = index;
        this.change = change;
        this.text = text;
        this.bound = bound;
        this.count = count;
    }

    /** Returns how many rows they are, or {@link #ANY_NUMBER}, which includes none. */
    public long count() {
        return count;
    }

    /** Returns where the check reads them; none if they bear on it in some other way, and null if they do not. */
    public @Nullable List<Use> uses(CompiledCheck check) {
        return change.uses().get(check);
    }

    /** Returns whether the rows are there before the change, or after it. */
    public boolean exist(Image image) {
        return change.kind() != (image == Image.OLD ? WriteKind.INSERT : WriteKind.DELETE);
    }

    public boolean areUpdated() {
        return change.kind() == WriteKind.UPDATE;
    }

    private boolean assigns(String column) {
        Set<String> assigned = change.assigned();
        return !areUpdated() || assigned == null || assigned.contains(column);
    }

    /** Returns null where the value is not known. */
    public @Nullable Object value(Image image, String name) {
        Column column = column(name);
        if (column == null) {
            return null;
        }
        Image source = assigns(name) ? image : Image.OLD;
        DmlValue given = (source == Image.OLD ? text.before() : text.after()).get(name);
        Object value = given == null ? null : KeyExtractor.only(column, given, bound);
        Set<List<Object>> collected =
                value != null || write.isBatch() ? null : write.collected(index, source, List.of(name));
        return collected != null && collected.size() == 1
                ? collected.iterator().next().get(0)
                : value;
    }

    /** Returns the values of some columns; null unless all are known, and none is NULL. */
    public @Nullable List<Object> key(Image image, List<String> columns) {
        List<Object> key = new ArrayList<>(columns.size());
        for (String column : columns) {
            Object value = value(image, column);
            if (value == null || value == Column.Null.NULL) {
                return null;
            }
            key.add(value);
        }
        return key;
    }

    /** Returns at least the values that a probe's columns have in these rows; null if they are not known. */
    public @Nullable Set<List<Object>> probed(Image image, List<String> columns) {
        return write.collected(index, image, columns);
    }

    /** Returns what an update adds to a column where that is not NULL; null unless the statement says so. */
    public @Nullable BigDecimal increment(String name) {
        RowWrite.Increment increment = change.increments().get(name);
        Column column = column(name);
        Object given = increment == null ? null : KeyExtractor.given(increment.amount(), bound);
        BigDecimal amount =
                column == null || given == null ? null : KeyCodec.of(column).addend(given);
        return amount != null && increment != null && increment.subtracts() ? amount.negate() : amount;
    }

    /** Returns whether it is an update that is certain to leave the column as it was, to the last byte. */
    public boolean keeps(String name) {
        Column column = column(name);
        if (!assigns(name)) {
            return true;
        }
        Object old =
                areUpdated() && column != null && isIdenticalIfEqual(column.type()) ? value(Image.OLD, name) : null;
        return old != null && old.equals(value(Image.NEW, name));
    }

    /** Returns whether it is an update that keeps all of some columns. */
    public boolean keepsAll(Collection<String> columns) {
        Set<String> assigned = change.assigned();
        if (!areUpdated() || assigned == null) {
            return false;
        }
        for (String column : assigned) {
            if (columns.contains(column) && !keeps(column)) {
                return false;
            }
        }
        return true;
    }

    /** A collation calls different strings equal, and a decimal with no fixed scale keeps its trailing zeros. */
    private static boolean isIdenticalIfEqual(KeyColumnType type) {
        return !type.collated()
                && type.key() != KeyType.DYNAMIC
                && !(type.key() == KeyType.DECIMAL && type.min() >= 1000);
    }

    private @Nullable Column column(String name) {
        Table table = change.table();
        return table == null ? null : table.columns().get(name);
    }
}
