package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.dialect.ReturnedColumn;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.sql.dml.DmlStatement;
import dev.txgate.internal.sql.dml.DmlValue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which values of a statement's rows the checks need, and where to get them. {@code KeyCollector} collects them. */
public final class KeyCapturePlan {
    /** Values to collect for a check. */
    public record KeyTask(KeyRequirement requirement, DmlValue.Image image, KeyNeed need) {}

    private final List<KeyTask> tasks;
    private final ChangeLogPlan log;
    private final @Nullable DmlStatement statement;
    private final @Nullable Table named;
    private final boolean writesFewRows;
    private final Set<ReturnedColumn> returnable = new LinkedHashSet<>();
    private final List<ReturnedColumn> keysToAsk;
    private final boolean followsOldRows;
    private boolean asks;

    KeyCapturePlan(
            List<KeyTask> tasks,
            ChangeLogPlan log,
            List<OldRowTask> oldRowTasks,
            @Nullable DmlStatement statement,
            @Nullable RowChange main) {
        this.tasks = List.copyOf(tasks);
        this.log = log;
        this.statement = statement;
        named = main != null && main.cause() instanceof RowChange.Stated stated ? stated.named() : null;
        Table table = main == null ? null : main.table();
        writesFewRows = (statement != null && statement.listsItsRows())
                || (main != null
                        && table != null
                        && !table.primaryKey().isEmpty()
                        && !main.oldRows().isEmpty()
                        && main.oldRows().stream().allMatch(row -> row.keySet().containsAll(table.primaryKey())));
        tasks.forEach(task -> visit(task.need(), true));
        log.tasks().forEach(task -> visit(task.need(), true));
        oldRowTasks.stream()
                .flatMap(task -> Stream.concat(task.locators().stream(), Stream.ofNullable(task.newKeys())))
                .forEach(need -> visit(need, true));
        followsOldRows = !oldRowTasks.isEmpty();
        keysToAsk = asks && statement != null && statement.returning() == null ? List.copyOf(returnable) : List.of();
    }

    /** Notes the columns that could be returned, and whether any need's first choice is to ask for them. */
    private void visit(KeyNeed need, boolean first) {
        boolean unmet = first;
        for (KeySource source : need.sources()) {
            visit(source, need, unmet);
            unmet &= source instanceof KeySource.Returned returned && !returned.certain();
        }
    }

    private void visit(KeySource source, KeyNeed need, boolean first) {
        if (source instanceof KeySource.Returned returned && returned.asked()) {
            returnable.addAll(returned.columns());
            asks |= first;
        } else if (source instanceof KeySource.Counter counter && counter.own()) {
            Column column = need.table().column(need.columns().get(0));
            returnable.add(new ReturnedColumn(column.name(), column, false));
            asks |= first;
        } else if (source instanceof KeySource.Inherited inherited) {
            visit(inherited.parent(), first);
        } else if (source instanceof KeySource.ReadAtCommit read) {
            visit(read.primaryKey(), first);
        } else if (source instanceof KeySource.ReadAfter read) {
            visit(read.locator(), first);
        } else if (source instanceof KeySource.Unbatched unbatched) {
            visit(unbatched.source(), need, first);
        } else if (source instanceof KeySource.Union union) {
            union.parts().forEach(part -> visit(part, need, first));
        }
    }

    public List<KeyTask> tasks() {
        return tasks;
    }

    /** Returns whether a rule about change wants its rows. */
    public boolean followsOldRows() {
        return followsOldRows;
    }

    public ChangeLogPlan log() {
        return log;
    }

    /** Returns the statement's writes; null if it only calls routines, or its text was not understood. */
    public @Nullable DmlStatement statement() {
        return statement;
    }

    /** Returns the table or view that the statement itself writes, if the catalog describes it. */
    public @Nullable Table named() {
        return named;
    }

    /** Returns whether the text bounds the number of rows that one execution writes. */
    public boolean writesFewRows() {
        return writesFewRows;
    }

    /** Returns the columns to ask the driver for; none if other sources serve better. */
    public List<ReturnedColumn> keysToAsk() {
        return keysToAsk;
    }
}
