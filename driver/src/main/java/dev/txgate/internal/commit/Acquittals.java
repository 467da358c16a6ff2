package dev.txgate.internal.commit;

import dev.txgate.internal.acquittal.Acquitter;
import dev.txgate.internal.capture.ChangedRows;
import dev.txgate.internal.capture.TouchedKeys;
import dev.txgate.internal.evaluate.CheckRun;
import dev.txgate.internal.plan.Acquittal;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.RunScope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The short cuts of one commit, sorted into those that go before the locks and those that go under them. */
final class Acquittals {
    private static final RunScope NO_KEYS = new RunScope.ByKeys(Set.of(), Map.of());

    private final Map<CompiledCheck, Acquitter> acquitters = new HashMap<>();
    private final Map<CompiledCheck, Acquittal> underLocks = new HashMap<>();
    private final List<CheckRun> beforeLocks = new ArrayList<>();

    /** With {@code mayDropLocks}, the database lets a check that is acquitted without reading go unlocked. */
    void find(TouchedKeys changes, CheckPlan plan, boolean mayDropLocks) {
        List<ChangedRows> log = changes.log().changes(plan);
        if (log == null) {
            return;
        }
        for (CompiledCheck check : changes.byCheck().keySet()) {
            Acquitter acquitter = new Acquitter(check, log);
            Acquittal acquittal = acquitter.acquittal();
            if (mayDropLocks) {
                acquitters.put(check, acquitter);
            }
            if (acquittal == null) {
                continue;
            }
            // If a query fails to acquit, the check needs its locks after all, and those are taken in one order.
            boolean early = check.needsLock()
                    ? mayDropLocks && !acquittal.locks()
                    : acquittal.queries().isEmpty();
            if (early) {
                beforeLocks.add(new CheckRun(check, NO_KEYS, true, acquittal));
            } else {
                underLocks.put(check, acquittal);
            }
        }
    }

    List<CheckRun> beforeLocks() {
        return beforeLocks;
    }

    /** Returns the changes without the checks that have passed, and without the lookups that can lead to no violation. */
    TouchedKeys remaining(TouchedKeys changes, List<CheckRun> passed) {
        return changes.without(check -> passed.stream().anyMatch(run -> run.check() == check), requirement -> {
            Acquitter acquitter = acquitters.get(requirement.check());
            return acquitter != null && acquitter.clears(requirement.table());
        });
    }

    /** Returns the run with the short cut to try first, if it has one. */
    CheckRun addTo(CheckRun run) {
        return run.with(underLocks.get(run.check()));
    }
}
