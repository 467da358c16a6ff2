package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.Catalog.Action;
import dev.txgate.internal.catalog.Catalog.ForeignKey;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.sql.dml.DmlValue;
import dev.txgate.internal.sql.dml.DmlValue.Image;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells what foreign keys do to other rows when a row is updated or deleted. */
record Cascades(CheckPlan plan) {
    /** Returns the foreign keys that refer to a table's rows. Each partition has its own copies, and may have more. */
    Set<ForeignKey> into(TableId id) {
        Catalog catalog = plan.catalog();
        Set<ForeignKey> keys = new LinkedHashSet<>(catalog.cascades().getOrDefault(id, List.of()));
        catalog.relatives()
                .getOrDefault(id, Set.of())
                .forEach(relative -> keys.addAll(catalog.cascades().getOrDefault(relative, List.of())));
        Set<ForeignKey> all = Set.copyOf(keys);
        keys.removeIf(key -> catalog.ancestors().getOrDefault(key.child(), Set.of()).stream()
                .anyMatch(above -> all.contains(new ForeignKey(
                        above, key.childColumns(), key.parentColumns(), key.onDelete(), key.onUpdate()))));
        return keys;
    }

    /** Returns what the key does to its own table when the changed rows meet this event; null if nothing. */
    @Nullable
    RowChange effect(ForeignKey key, RowChange change, WriteKind event) {
        Table parent = change.table();
        List<String> referenced =
                key.parentColumns().contains("") && parent != null ? parent.primaryKey() : key.parentColumns();
        boolean known = !key.childColumns().isEmpty()
                && referenced.size() == key.childColumns().size()
                && !referenced.contains("");
        boolean moved = event == WriteKind.UPDATE && (!known || change.assigns(referenced));
        Action action = event == WriteKind.DELETE ? key.onDelete() : moved ? key.onUpdate() : Action.NONE;
        if (action == Action.NONE) {
            return null;
        }
        WriteKind kind = action == Action.CASCADE && !moved ? WriteKind.DELETE : WriteKind.UPDATE;
        Table child = plan.catalog().tables().get(key.child());
        Triggers triggers = new Triggers(plan);
        Set<String> hidden = child == null || !known ? null : WriteBinder.setByDatabase(triggers, child);
        Map<String, DmlValue> before = new HashMap<>();
        Map<String, DmlValue> after = new HashMap<>();
        for (int i = 0; known && i < referenced.size(); i++) {
            String column = key.childColumns().get(i);
            before.put(column, new DmlValue.Compared(new DmlValue.RowValue(Image.OLD, referenced.get(i))));
            if (action == Action.CASCADE && hidden != null && !hidden.contains(column)) {
                after.put(column, new DmlValue.RowValue(Image.NEW, referenced.get(i)));
            }
        }
        Set<String> columns = hidden == null || kind == WriteKind.DELETE
                ? null
                : Stream.concat(hidden.stream(), key.childColumns().stream()).collect(Collectors.toSet());
        return new RowChange(
                key.child(),
                child,
                kind,
                columns,
                List.of(before),
                List.of(after),
                triggers.maySkip(key.child(), kind),
                new RowChange.Cascaded(change));
    }
}
