package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.plan.AcquittalPlan.Use;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.sql.dml.DmlValue;
import dev.txgate.internal.sql.dml.DmlValue.Image;
import dev.txgate.internal.sql.dml.RowWrite;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one statement adds to the transaction's change log, for the checks that have short cuts.
 *
 * @param tasks values that its text lacks. Unlike keys they are optional: without them a short cut fails, and no more
 */
public record ChangeLogPlan(List<LoggedChange> changes, List<ValueTask> tasks) {
    public static final ChangeLogPlan NONE = new ChangeLogPlan(List.of(), List.of());

    /**
     * One kind of change to one table.
     *
     * @param table null if the catalog does not describe it
     * @param assigned for an update, the columns that may change; null for all
     * @param rows each changed row fits one of these
     * @param uses for each check, where it reads the table; none if the change may bear on it in some other way
     */
    public record LoggedChange(
            @Nullable Table table,
            WriteKind kind,
            @Nullable Set<String> assigned,
            List<RowText> rows,
            Map<String, RowWrite.Increment> increments,
            Counting counting,
            Map<CompiledCheck, List<Use>> uses) {}

    /** What the text says of a row's values. */
    public record RowText(Map<String, DmlValue> before, Map<String, DmlValue> after) {}

    /** How to tell, once the statement has succeeded, how many rows fit each {@link RowText}. */
    public enum Counting {
        /** One each, as in a plain insert, unless the update count says otherwise. */
        ONE_EACH,
        /** At most one each, so the update count can show that none was left out. */
        AT_MOST_ONE_EACH,
        /** Any number, which is the update count if the statement runs once. */
        UPDATE_COUNT,
        NOT_AT_ALL
    }

    /**
     * Values to collect from the rows of a change.
     *
     * @param change its index among the {@link #changes}
     * @param enforced whether a check that can refuse a commit wants them
     * @param forProbe whether they only serve to find the rows
     */
    public record ValueTask(int change, Image image, KeyNeed need, boolean enforced, boolean forProbe) {}
}
