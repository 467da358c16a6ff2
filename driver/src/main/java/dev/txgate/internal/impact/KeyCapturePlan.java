package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Column.Fill;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.Table.Index;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.sql.statement.DmlValue;
import dev.txgate.internal.sql.statement.SimpleDml;
import dev.txgate.internal.sql.statement.SimpleDml.WhereClause;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a write's text tells of its rows, and which of their values the checks need. {@code KeyCollector} collects them. */
public final class KeyCapturePlan {

    /**
     * Values to collect.
     *
     * @param columns the written table's columns that hold them
     * @param assigned for an update, the columns that may change
     * @param before whether their values before the write are needed
     * @param after whether those after it are
     */
    public record KeyTask(
            KeyRequirement requirement,
            List<String> columns,
            WriteKind kind,
            @Nullable Set<String> assigned,
            boolean before,
            boolean after) {
        public boolean changes(List<String> some) {
            return kind == WriteKind.UPDATE
                    && (assigned == null || some.stream().anyMatch(assigned::contains));
        }
    }

    private final SimpleDml write;
    private final Table table;
    private final List<KeyTask> tasks;

    /** The primary key, if its values can be handled; else empty. */
    private final List<String> primaryKey;

    /** For an insert, what each row gives for each column that it names. */
    private final List<Map<String, DmlValue>> rows = new ArrayList<>();

    /** The columns to ask the driver for, where only generated keys can tell the new rows; else empty. */
    private final List<Column> keysToAsk;

    /** Whether row-level security applies to the table. */
    private final boolean secured;

    KeyCapturePlan(SimpleDml write, Table table, List<KeyTask> tasks, boolean secured) {
        this.write = write;
        this.secured = secured;
        this.table = table;
        this.tasks = List.copyOf(tasks);
        primaryKey = table.primaryKey().stream().allMatch(column -> table.domain(column) != null)
                ? table.primaryKey()
                : List.of();
        boolean asks = false;
        if (write instanceof SimpleDml.Insert insert) {
            boolean positional = insert.columns().isEmpty() && !table.traits().contains(TableTrait.HIDDEN_COLUMNS);
            List<String> columns = positional ? table.columnNames() : insert.columns();
            for (List<DmlValue> values : insert.rows()) {
                Map<String, DmlValue> row = new HashMap<>();
                for (String column : table.columnNames()) {
                    int index = columns.indexOf(column);
                    DmlValue given = values.size() != columns.size()
                            ? DmlValue.Unresolved.EXPRESSION
                            : index < 0 ? DmlValue.Unresolved.DEFAULT : values.get(index);
                    boolean nothing = given == DmlValue.Unresolved.DEFAULT
                            && table.column(column).fill() == Fill.NOTHING;
                    row.put(column, nothing ? new DmlValue.Literal(null) : given);
                }
                row.keySet()
                        .removeIf(column -> !primaryKey.contains(column)
                                && tasks.stream()
                                        .noneMatch(task -> task.columns().contains(column)));
                rows.add(row);
            }
            // Row-level security could refuse to return a row that it lets in.
            asks = insert.returning() == null
                    && !secured
                    && !table.traits().contains(TableTrait.CANNOT_RETURN)
                    && hasUnknownValue(primaryKey)
                    && tasks.stream().anyMatch(task -> hasUnknownValue(task.columns()));
        }
        keysToAsk = asks ? primaryKey.stream().map(table::column).toList() : List.of();
    }

    public List<Column> keysToAsk() {
        return keysToAsk;
    }

    public List<Map<String, DmlValue>> rows() {
        return rows;
    }

    public List<String> primaryKey() {
        return primaryKey;
    }

    public List<KeyTask> tasks() {
        return tasks;
    }

    public SimpleDml write() {
        return write;
    }

    public Table table() {
        return table;
    }

    public boolean secured() {
        return secured;
    }

    private boolean hasUnknownValue(List<String> columns) {
        return rows.stream()
                .anyMatch(row -> columns.stream()
                        .anyMatch(column -> row.get(column) instanceof DmlValue.Unresolved
                                || table.column(column).fill() == Fill.COMPUTED
                                || (row.get(column) instanceof DmlValue.Literal literal
                                        && literal.value() == null
                                        && table.column(column).fill() != Fill.NOTHING)));
    }

    public @Nullable WhereClause filter() {
        return write instanceof SimpleDml.Update update
                ? update.filter()
                : write instanceof SimpleDml.Delete delete ? delete.filter() : null;
    }

    /** Returns whether an upsert can only update the row that has the primary key which it gives. */
    public boolean upsertsByPrimaryKey() {
        SimpleDml.Upsert upsert = write instanceof SimpleDml.Insert insert ? insert.upsert() : null;
        if (upsert == null || primaryKey.isEmpty() || table.traits().contains(TableTrait.LOOSE_PRIMARY_KEY)) {
            return false;
        }
        // A second index on the same columns may compare them in another way.
        List<Index> arbiters = table.indexes().stream()
                .filter(index -> index.unique()
                        && (upsert.target().isEmpty() || upsert.target().equals(Set.copyOf(index.columns()))))
                .toList();
        return arbiters.size() == 1 && arbiters.get(0).primary();
    }
}
