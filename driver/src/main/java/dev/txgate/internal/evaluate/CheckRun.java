package dev.txgate.internal.evaluate;

import dev.txgate.api.Check;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Severity;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.oldrows.OldRowLog;
import dev.txgate.internal.plan.Acquittal;
import dev.txgate.internal.plan.ChangeRule;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.RunScope;
import dev.txgate.internal.plan.RunStrategy;
import org.jspecify.annotations.Nullable;

/**
 * A check, and how much of the data it is to cover.
 *
 * @param mayTolerate false in a run over all the data, where every violation is an old one
 * @param acquittal a short cut to try in the place of its query, or null
 * @param oldRows what a rule about change compares with; null where there is no transaction to judge
 */
public record CheckRun(
        CompiledCheck check,
        RunScope scope,
        boolean mayTolerate,
        @Nullable Acquittal acquittal,
        OldRowLog.@Nullable Knowledge oldRows) {

    public CheckRun(CompiledCheck check, RunScope scope, boolean mayTolerate, @Nullable Acquittal acquittal) {
        this(check, scope, mayTolerate, acquittal, null);
    }

    public CheckRun(CompiledCheck check, RunScope scope, boolean mayTolerate) {
        this(check, scope, mayTolerate, null);
    }

    public CheckRun with(@Nullable Acquittal other) {
        return new CheckRun(check, scope, mayTolerate, other, oldRows);
    }

    /** A change is never an old violation. */
    public CheckRun comparingWith(OldRowLog.Knowledge before) {
        return new CheckRun(check, scope, false, null, before);
    }

    /** Returns a run that was asked for, as opposed to one that a write calls for. */
    public static CheckRun overAllData(CompiledCheck check) {
        return new CheckRun(check, new RunScope.Whole("all checks were asked for", true), false);
    }

    /** Returns the query that decides. */
    BoundQuery scalar() {
        return oldRows instanceof OldRowLog.Known known ? check.scalar(known.rows()) : check.scalar(scope);
    }

    /** Returns the query for the violating rows, or null if there is none. */
    @Nullable
    BoundQuery rows() {
        return oldRows instanceof OldRowLog.Known known ? check.rows(known.rows()) : check.rows(scope);
    }

    boolean hidesOldRows() {
        return oldRows instanceof OldRowLog.Known known && known.readAsRole();
    }

    /** Returns why it is skipped; null if it is not. */
    @Nullable
    String whySkipped() {
        return check.changeRule() != null && oldRows == null && check.parsed().obstacle() == null
                ? "it judges what a transaction changes, so it runs only at a commit"
                : null;
    }

    /** Returns why a rule about change cannot be judged, with the fix; null if it can. */
    public @Nullable String whyUnknown() {
        return oldRows instanceof OldRowLog.Unknown unknown
                ? "the old and new rows are not known: " + unknown.why()
                : null;
    }

    public Check definition() {
        return check.parsed().check();
    }

    boolean isEnforced() {
        return check.parsed().isEnforced();
    }

    boolean isNarrowed() {
        return acquittal != null || oldRows != null || scope instanceof RunScope.ByKeys;
    }

    boolean rowsWereWritten() {
        return !(scope instanceof RunScope.Whole whole) || whole.writesRows();
    }

    /** Returns why it is whole, by which key it is narrowed, or by which short cut. */
    String reason() {
        if (check.changeRule() != null) {
            return ChangeRule.IN_WORDS;
        }
        if (acquittal != null) {
            return acquittal.shortCut().inWords();
        }
        return scope instanceof RunScope.Whole whole
                ? whole.reason()
                : check.strategy() instanceof RunStrategy.ByKey byKey ? byKey.inWords() : "";
    }

    /** Returns the status of this check when it does not pass. */
    public Status failure() {
        return definition().severity() == Severity.ERROR ? Status.FAIL : Status.WARN;
    }
}
