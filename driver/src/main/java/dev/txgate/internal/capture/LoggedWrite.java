package dev.txgate.internal.capture;

import dev.txgate.internal.dialect.TextKeys;
import dev.txgate.internal.impact.ChangeLogPlan;
import dev.txgate.internal.impact.ChangeLogPlan.LoggedChange;
import dev.txgate.internal.impact.ChangeLogPlan.RowText;
import dev.txgate.internal.impact.ChangeLogPlan.ValueTask;
import dev.txgate.internal.sql.dml.DmlValue.Image;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One execution of a statement in the {@link ChangeLog}, or one batch of executions. */
final class LoggedWrite {
    private static final List<@Nullable Object[]> UNBOUND = Collections.singletonList(new Object[0]);

    private final ChangeLogPlan plan;
    private final List<CollectedValues> collected = new ArrayList<>();
    private List<@Nullable Object[]> bindings = UNBOUND;
    private Progress progress = Progress.UNKNOWN;
    private long count = -1;

    private enum Progress {
        UNKNOWN,
        SUCCEEDED,
        UNDONE
    }

    LoggedWrite(ChangeLogPlan plan) {
        this.plan = plan;
    }

    void bind(List<@Nullable Object[]> given) {
        // The statement goes on to use the array of a single execution.
        bindings = given.size() == 1 ? Collections.singletonList(given.get(0).clone()) : given;
    }

    CollectedValues collect(ValueTask task, int limit, TextKeys text) {
        CollectedValues values = new CollectedValues(task, limit, text);
        collected.add(values);
        return values;
    }

    /** Takes the update count, or -1. */
    void succeeded(long updateCount) {
        progress = Progress.SUCCEEDED;
        count = updateCount;
    }

    void undone() {
        progress = Progress.UNDONE;
    }

    boolean isBatch() {
        return bindings.size() > 1;
    }

    /** Returns at least all values that some columns have in the rows of a change; null if they are not known. */
    @Nullable
    Set<List<Object>> collected(int change, Image image, List<String> columns) {
        for (CollectedValues own : collected) {
            if (own.task.change() == change
                    && own.task.image() == image
                    && own.task.need().columns().equals(columns)) {
                return own.all(bindings);
            }
        }
        return null;
    }

    /** Without {@code stands}, the write may since have been undone. */
    void addChanges(boolean stands, List<ChangedRows> into) {
        for (int i = 0; i < plan.changes().size() && progress != Progress.UNDONE; i++) {
            LoggedChange change = plan.changes().get(i);
            long each = rowsEach(change);
            for (int execution = 0; execution < bindings.size() && each != 0; execution++) {
                for (RowText row : change.rows()) {
                    into.add(new ChangedRows(
                            this, i, change, row, bindings.get(execution), stands ? each : ChangedRows.ANY_NUMBER));
                }
            }
        }
    }

    private long rowsEach(LoggedChange change) {
        long listed = (long) change.rows().size() * bindings.size();
        if (progress != Progress.SUCCEEDED) {
            return ChangedRows.ANY_NUMBER;
        }
        return switch (change.counting()) {
            // A driver that sends a batch as one statement gives no counts.
            case ONE_EACH -> (count < 0 && isBatch()) || count == listed ? 1 : ChangedRows.ANY_NUMBER;
            case AT_MOST_ONE_EACH -> count == 0 ? 0 : count == listed ? 1 : ChangedRows.ANY_NUMBER;
            case UPDATE_COUNT -> count == 0 || (count > 0 && listed == 1) ? count : ChangedRows.ANY_NUMBER;
            case NOT_AT_ALL -> ChangedRows.ANY_NUMBER;
        };
    }
}
