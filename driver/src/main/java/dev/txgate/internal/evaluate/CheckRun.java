package dev.txgate.internal.evaluate;

import dev.txgate.api.Check;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Severity;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.RunScope;
import dev.txgate.internal.plan.RunStrategy;

/**
 * A check, and how much of the data it is to cover.
 *
 * @param mayTolerate false in a run over all the data, where every violation is an old one
 */
public record CheckRun(CompiledCheck check, RunScope scope, boolean mayTolerate) {
    /** Returns a run that was asked for, as opposed to one that a write calls for. */
    public static CheckRun overAllData(CompiledCheck check) {
        return new CheckRun(check, new RunScope.Whole("all checks were asked for", true), false);
    }

    public Check definition() {
        return check.parsed().check();
    }

    boolean isEnforced() {
        return check.parsed().isEnforced();
    }

    boolean isNarrowed() {
        return scope instanceof RunScope.ByKeys;
    }

    boolean rowsWereWritten() {
        return !(scope instanceof RunScope.Whole whole) || whole.writesRows();
    }

    /** Returns why it is whole, or by which key it is narrowed. */
    String reason() {
        return scope instanceof RunScope.Whole whole
                ? whole.reason()
                : check.strategy() instanceof RunStrategy.ByKey byKey ? byKey.inWords() : "";
    }

    /** Returns the status of this check when it does not pass. */
    public Status failure() {
        return definition().severity() == Severity.ERROR ? Status.FAIL : Status.WARN;
    }
}
