package dev.txgate.internal.impact;

import dev.txgate.internal.dialect.KeyCapture;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.sql.dml.DmlStatement;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a whole statement when the sources of its keys are chosen.
 *
 * @param statement null if its text was not understood
 * @param words the names in its text
 * @param mayRepeatQueries false if a query in it can run code that writes
 * @param enforced whether any check that it wakes can refuse a commit
 */
record StatementFacts(
        CheckPlan plan,
        @Nullable DmlStatement statement,
        List<RowChange> changes,
        Set<String> words,
        boolean mayRepeatQueries,
        boolean enforced) {

    KeyCapture keys() {
        return plan.context().dialect().keys();
    }

    boolean hasOneWriter() {
        return plan.context().dialect().transactions().hasOneWriter();
    }

    /** Returns the statement's other changes to the same rows. */
    @SuppressWarnings("ReferenceEquality")
    List<RowChange> others(RowChange change) {
        return changes.stream()
                .filter(other -> other != change && plan.catalog().overlap(other.id(), change.id()))
                .toList();
    }

    /** Returns whether a trigger or a cascade changes a table that the statement names. */
    boolean changesWhatItReads(RowChange change) {
        return changes.stream()
                .anyMatch(other -> other.isMain() != change.isMain()
                        && words.contains(other.id().key()));
    }
}
