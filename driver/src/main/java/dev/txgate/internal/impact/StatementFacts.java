package dev.txgate.internal.impact;

import dev.txgate.internal.dialect.KeyCapture;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.sql.dml.DmlStatement;
import dev.txgate.internal.sql.dml.RowWrite;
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

    /** Returns how a query of the statement behaves, given how its text does. A view can hide anything. */
    RowWrite.Stability stability(RowWrite.Stability ofText) {
        boolean view = words.stream()
                .flatMap(word -> plan.catalog().entriesNamed(word).stream())
                .anyMatch(entry -> plan.catalog().views().containsKey(entry.id()));
        return view ? RowWrite.Stability.VARYING : ofText;
    }
}
