package dev.txgate.internal.evaluate;

import dev.txgate.api.Check;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Severity;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.plan.Acquittal;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.RunScope;
import dev.txgate.internal.plan.RunStrategy;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A check, and how much of the data it is to cover.
 *
 * @param mayTolerate false in a run over all the data, where every violation is an old one
 * @param acquittal a short cut to try in the place of its query, or null
 */
public record CheckRun(
        CompiledCheck check,
        RunScope scope,
        boolean mayTolerate,
        @Nullable Acquittal acquittal) {
    public CheckRun(CompiledCheck check, RunScope scope, boolean mayTolerate) {
        this(check, scope, mayTolerate, null);
    }

    public CheckRun with(@Nullable Acquittal other) {
        return new CheckRun(check, scope, mayTolerate, other);
    }

    /** Returns a run that was asked for, as opposed to one that a write calls for. */
    public static CheckRun overAllData(CompiledCheck check) {
        return new CheckRun(check, new RunScope.Whole("all checks were asked for", true), false);
    }

    /** Returns the query that decides. */
    BoundQuery scalar() {
        return check.scalar(scope);
    }

    /** Returns the query for the violating rows, or null if there is none. */
    @Nullable
    BoundQuery rows() {
        return check.rows(scope);
    }

    /** Returns why it cannot run here, and is skipped; null if it can. */
    @Nullable
    String whySkipped() {
        return check.parsed().isSkipped()
                ? Objects.requireNonNull(check.parsed().obstacle()).reason()
                : null;
    }

    public Check definition() {
        return check.parsed().check();
    }

    boolean isEnforced() {
        return check.parsed().isEnforced();
    }

    boolean isNarrowed() {
        return acquittal != null || scope instanceof RunScope.ByKeys;
    }

    boolean rowsWereWritten() {
        return !(scope instanceof RunScope.Whole whole) || whole.writesRows();
    }

    /** Returns why it is whole, by which key it is narrowed, or by which short cut. */
    String reason() {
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
