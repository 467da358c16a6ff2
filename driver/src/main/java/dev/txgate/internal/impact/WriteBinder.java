package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.Column.Fill;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.sql.dml.DmlValue;
import dev.txgate.internal.sql.dml.DmlValue.Unresolved;
import dev.txgate.internal.sql.dml.RowWrite;
import dev.txgate.internal.sql.dml.SimpleView;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins what the text of a write says with what the catalog says of its table, to tell the values of the rows. */
final class WriteBinder {
    private final Triggers triggers;
    private final Table named;
    private final Table table;

    /** For each column of the named table or view, the stored table's; empty for an expression. */
    private final Map<String, String> stored = new HashMap<>();

    private final UnaryOperator<DmlValue> scope;

    private WriteBinder(
            CheckPlan plan, Table named, Table table, List<String> storedColumns, UnaryOperator<DmlValue> scope) {
        this.named = named;
        this.table = table;
        this.scope = scope;
        triggers = new Triggers(plan);
        for (int i = 0; i < storedColumns.size(); i++) {
            stored.put(
                    named.columnNames().get(i),
                    table.columns().containsKey(storedColumns.get(i)) ? storedColumns.get(i) : "");
        }
    }

    /**
     * Returns the binder for a table, or for a simple view of one; null for anything else.
     *
     * @param scope puts a routine's arguments in place
     */
    static @Nullable WriteBinder of(CheckPlan plan, TableId id, UnaryOperator<DmlValue> scope) {
        Catalog catalog = plan.catalog();
        Table named = catalog.tables().get(id);
        Catalog.View view = catalog.views().get(id);
        if (named == null || view == null) {
            return named == null ? null : new WriteBinder(plan, named, named, named.columnNames(), scope);
        }
        SimpleView simple =
                SimpleView.read(view.definition(), plan.context().dialect().syntax());
        List<TableId> shown = view.reads().stream()
                .filter(read ->
                        simple != null && read.key().equals(simple.table().key()))
                .toList();
        Table table = shown.size() == 1 && !catalog.views().containsKey(shown.get(0))
                ? catalog.tables().get(shown.get(0))
                : null;
        boolean plain = new Triggers(plan).firedBy(id, WriteKind.INSERT).isEmpty()
                && new Triggers(plan).firedBy(id, WriteKind.UPDATE).isEmpty()
                && new Triggers(plan).firedBy(id, WriteKind.DELETE).isEmpty();
        return simple == null
                        || table == null
                        || !plain
                        || simple.columns().size() != named.columnNames().size()
                ? null
                : new WriteBinder(plan, named, table, simple.columns(), scope);
    }

    static WriteKind kind(RowWrite write) {
        return write instanceof RowWrite.Insert
                ? WriteKind.INSERT
                : write instanceof RowWrite.Update ? WriteKind.UPDATE : WriteKind.DELETE;
    }

    boolean hasColumn(String name) {
        return stored.containsKey(name);
    }

    /** Returns the cause of a change that the statement's own text makes. */
    RowChange.Stated stated(RowWrite write, boolean main) {
        Map<String, String> names = new HashMap<>();
        stored.forEach((name, column) -> names.put(column, named.column(name).name()));
        return new RowChange.Stated(write, main, names, named);
    }

    /** Returns the change; null if the write names a column that the catalog lacks, or is not done as it is written. */
    @Nullable
    RowChange bind(RowWrite write, RowChange.Cause cause) {
        WriteKind kind = kind(write);
        if (triggers.replace(table.id(), kind)) {
            return null;
        }
        boolean maySkip = triggers.maySkip(table.id(), kind) || write.filter() instanceof RowWrite.Conflict;
        if (write instanceof RowWrite.Insert insert) {
            return knows(insert.columns())
                    ? new RowChange(
                            table.id(),
                            table,
                            kind,
                            null,
                            List.of(),
                            inserted(insert),
                            maySkip || insert.skips(),
                            cause)
                    : null;
        }
        List<Map<String, DmlValue>> oldRows = new ArrayList<>();
        List<Map<String, DmlValue>> proposed = new ArrayList<>();
        if (write.filter() instanceof RowWrite.Conflict conflict) {
            for (Map<String, DmlValue> row :
                    knows(conflict.insert().columns()) ? inserted(conflict.insert()) : RowChange.ANY_ROWS) {
                for (Map<String, DmlValue> inTheWay : conflicting(row, conflict.columns())) {
                    oldRows.add(inTheWay);
                    proposed.add(row);
                }
            }
        } else if (write.filter() instanceof RowWrite.Where where) {
            where.alternatives().forEach(pinned -> oldRows.add(renamed(pinned)));
        }
        return write instanceof RowWrite.Update update
                ? updated(update, oldRows, proposed, maySkip, cause)
                : new RowChange(table.id(), table, kind, null, oldRows, List.of(), maySkip, cause);
    }

    private boolean knows(Collection<String> columns) {
        return columns.stream()
                .noneMatch(column -> stored.getOrDefault(column, "").isEmpty());
    }

    /** Returns the values by the stored table's columns. */
    private Map<String, DmlValue> renamed(Map<String, DmlValue> values) {
        Map<String, DmlValue> renamed = new HashMap<>();
        values.forEach((name, value) -> {
            if (knows(Set.of(name))) {
                renamed.put(stored.get(name), resolved(value, true));
            }
        });
        return renamed;
    }

    private DmlValue resolved(DmlValue value, boolean seesColumns) {
        return value.map(part -> part instanceof DmlValue.Variable variable
                ? seesColumns && hasColumn(variable.name()) ? Unresolved.EXPRESSION : resolved(variable.value(), false)
                : scope.apply(part));
    }

    private List<Map<String, DmlValue>> inserted(RowWrite.Insert insert) {
        boolean positional = insert.columns().isEmpty() && !named.traits().contains(TableTrait.HIDDEN_COLUMNS);
        List<String> columns = (positional ? named.columnNames() : insert.columns())
                .stream().map(stored::get).toList();
        Set<String> byTriggers = triggers.assigned(table.id(), WriteKind.INSERT);
        List<Map<String, DmlValue>> rows = new ArrayList<>();
        for (List<DmlValue> values : insert.rows()) {
            Map<String, DmlValue> row = new HashMap<>();
            for (String column : table.columnNames()) {
                int index = columns.indexOf(column);
                boolean fits = values.size() == columns.size() && !values.isEmpty();
                DmlValue given = index < 0 && !columns.isEmpty()
                        ? Unresolved.DEFAULT
                        : fits ? resolved(values.get(index), false) : Unresolved.EXPRESSION;
                // A view can have defaults of its own.
                boolean nothing = given == Unresolved.DEFAULT
                        && table.column(column).fill() == Fill.NOTHING
                        && named.equals(table);
                if (byTriggers != null && !byTriggers.contains(column)) {
                    row.put(column, nothing ? new DmlValue.Literal(null) : given);
                }
            }
            rows.add(row);
        }
        return rows;
    }

    /** Returns, for each unique key on which a new row can meet another, the values that the other then has. */
    private List<Map<String, DmlValue>> conflicting(Map<String, DmlValue> row, Set<String> key) {
        List<Table.Index> unique =
                table.indexes().stream().filter(Table.Index::unique).toList();
        List<String> columns =
                key.stream().map(name -> stored.getOrDefault(name, "")).toList();
        // A second index on the same columns may compare them in another way.
        if (unique.stream()
                .anyMatch(index -> index.loose()
                        && (key.isEmpty()
                                || columns.containsAll(index.columns())
                                || index.columns().contains("")))) {
            return RowChange.ANY_ROWS;
        }
        List<Map<String, DmlValue>> inTheWay = new ArrayList<>();
        for (List<String> arbiter :
                key.isEmpty() ? unique.stream().map(Table.Index::columns).toList() : List.of(columns)) {
            if (arbiter.stream().noneMatch(column -> meetsNothing(column, row.get(column)))) {
                Map<String, DmlValue> values = new HashMap<>();
                arbiter.stream()
                        .filter(row::containsKey)
                        .forEach(column ->
                                values.put(column, new DmlValue.Conflicting(Objects.requireNonNull(row.get(column)))));
                inTheWay.add(values);
            }
        }
        return inTheWay;
    }

    private boolean meetsNothing(String column, @Nullable DmlValue value) {
        return value != null
                && (table.column(column).fill() == Fill.COUNTER
                        ? value == Unresolved.DEFAULT
                        : value.equals(new DmlValue.Literal(null))
                                && table.isNullable(column)
                                && table.column(column).fill() != Fill.COMPUTED);
    }

    private @Nullable RowChange updated(
            RowWrite.Update update,
            List<Map<String, DmlValue>> oldRows,
            List<Map<String, DmlValue>> proposed,
            boolean maySkip,
            RowChange.Cause cause) {
        Set<String> names = new HashSet<>(update.assignments().get(0).keySet());
        names.removeIf(name -> update.shared().contains(name) && !hasColumn(name));
        if (!knows(names)) {
            return null;
        }
        Set<String> hidden = setByDatabase(triggers, table);
        List<Map<String, DmlValue>> newRows = new ArrayList<>();
        for (int i = 0; i < oldRows.size() && hidden != null; i++) {
            Map<String, DmlValue> inserted = i < proposed.size() ? proposed.get(i) : Map.of();
            Map<String, DmlValue> row = new HashMap<>(oldRows.get(i));
            renamed(update.assignments().get(Math.min(i, update.assignments().size() - 1)))
                    .forEach((column, value) -> row.put(
                            column,
                            value.map(part -> part instanceof DmlValue.Proposed own
                                    ? inserted.getOrDefault(stored.get(own.column()), Unresolved.EXPRESSION)
                                    : part)));
            row.keySet().removeAll(hidden);
            newRows.add(row);
        }
        Set<String> columns = hidden == null
                ? null
                : Stream.concat(hidden.stream(), names.stream().map(stored::get))
                        .collect(Collectors.toSet());
        return new RowChange(
                table.id(),
                table,
                WriteKind.UPDATE,
                columns,
                oldRows,
                hidden == null ? RowChange.ANY_ROWS : newRows,
                maySkip,
                cause);
    }

    /** Returns the columns that an update may change without naming them; null for all. */
    static @Nullable Set<String> setByDatabase(Triggers triggers, Table table) {
        Set<String> columns = triggers.assigned(table.id(), WriteKind.UPDATE);
        return columns == null
                ? null
                : Stream.concat(
                                columns.stream(),
                                table.columnNames().stream()
                                        .filter(column -> table.column(column).fill() == Fill.COMPUTED))
                        .collect(Collectors.toSet());
    }
}
