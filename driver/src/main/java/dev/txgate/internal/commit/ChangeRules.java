package dev.txgate.internal.commit;

import dev.txgate.api.GateException;
import dev.txgate.internal.capture.TouchedKeys;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.evaluate.CheckRun;
import dev.txgate.internal.evaluate.EvaluationContext;
import dev.txgate.internal.message.SafeText;
import dev.txgate.internal.oldrows.OldRowLog;
import dev.txgate.internal.oldrows.OldRowLog.Knowledge;
import dev.txgate.internal.plan.ChangeRule;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.rowimage.RowLayout;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives the rules about change of one commit the rows to compare with. */
final class ChangeRules {
    private final EvaluationContext context;
    private final SessionView session;
    private final TouchedKeys changes;
    private final Deadline deadline;
    private final Map<CompiledCheck, Knowledge> known = new HashMap<>();
    private final Map<List<Object>, Knowledge> readAside = new HashMap<>();

    ChangeRules(EvaluationContext context, SessionView session, TouchedKeys changes, Deadline deadline) {
        this.session = session;
        this.context = context;
        this.changes = changes;
        this.deadline = deadline;
    }

    /** Notes that code which txgate cannot see into may have written a table, or any if that is null. */
    void writtenUnseen(CompiledCheck check, @Nullable TableId table, String why) {
        ChangeRule rule = check.changeRule();
        if (rule != null && (table == null || rule.isAbout(table))) {
            known.put(
                    check,
                    new OldRowLog.Unknown(rule.tableName() + " may have been written unseen, because " + why
                            + ". Keep that out of guarded transactions, or run it inside TxGateConnection.bypass"));
        }
    }

    /** Finds the old rows for a check, if it is such a rule. */
    void find(CompiledCheck check, Collection<CheckPlan> plans) throws SQLException {
        ChangeRule rule = check.changeRule();
        if (rule == null || known.containsKey(check)) {
            return;
        }
        TableId id = rule.id();
        RowLayout layout = id == null
                ? null
                : plans.stream()
                        .filter(plan -> plan.all().contains(check))
                        .flatMap(plan -> Stream.ofNullable(plan.layout(id)))
                        .findFirst()
                        .orElse(null);
        Knowledge knowledge = changes.log().oldRows().of(rule, layout);
        if (knowledge instanceof OldRowLog.Uncertain uncertain && layout != null) {
            List<Object> question = List.of(
                    layout,
                    uncertain,
                    Optional.ofNullable(check.parsed().check().role()));
            if (!readAside.containsKey(question)) {
                readAside.put(
                        question,
                        new CommittedRows(context, check, layout, deadline, session.readsCommitted()).read(uncertain));
            }
            knowledge = Objects.requireNonNull(readAside.get(question));
        }
        int most = layout == null
                ? 0
                : Objects.requireNonNull(context.dialect().keys().rowTransfer()).maxRows();
        boolean fits = !(knowledge instanceof OldRowLog.Known before)
                || before.rows().images().size() <= most;
        known.put(check, id == null || fits ? knowledge : new OldRowLog.Unknown(OldRowLog.tooMany(id, most)));
    }

    /** Returns the run with its old rows; null if it is a rule that reads only changed rows, and there are none. */
    @Nullable
    CheckRun addTo(CheckRun run) {
        ChangeRule rule = run.check().changeRule();
        if (rule == null) {
            return run;
        }
        Knowledge knowledge = Objects.requireNonNull(known.get(run.check()));
        boolean idle = !rule.readsStoredTables()
                && run.check().parsed().obstacle() == null
                && knowledge instanceof OldRowLog.Known before
                && before.rows().images().isEmpty();
        return idle ? null : run.comparingWith(knowledge);
    }

    /** Throws if a rule that can refuse the commit cannot be judged. */
    static void requireKnown(List<CheckRun> runs) throws GateException {
        for (CheckRun run : runs) {
            if (run.whyUnknown() != null && run.check().parsed().isEnforced()) {
                throw new GateException(
                        SafeText.oneLine(run.definition() + " is a rule about change, and " + run.whyUnknown()),
                        GateException.CANNOT_GUARD);
            }
        }
    }
}
