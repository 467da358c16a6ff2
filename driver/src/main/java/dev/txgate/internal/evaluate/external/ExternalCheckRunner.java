package dev.txgate.internal.evaluate.external;

import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Reconciliation;
import dev.txgate.internal.audit.AuditTrail;
import dev.txgate.internal.config.DatastoresAndJoins.Join;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.evaluate.CheckOutcome;
import dev.txgate.internal.evaluate.CheckRun;
import dev.txgate.internal.evaluate.EvaluationContext;
import dev.txgate.internal.evaluate.ExternalEvaluator;
import dev.txgate.internal.join.Datastores;
import dev.txgate.internal.join.ExternalCheckException;
import dev.txgate.internal.join.OpenJoin;
import dev.txgate.internal.join.SourceReader;
import dev.txgate.internal.message.SafeText;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of one commit or run that leaves the guarded database. A join's sources are read once for all its checks, and are
 * let go when this is closed. Whatever fails elsewhere is the check's error, and never the transaction's.
 */
public final class ExternalCheckRunner implements ExternalEvaluator {
    private static final int MAX_NOTE_LENGTH = 500;

    private final EvaluationContext context;
    private final Datastores datastores;
    private final boolean dry;
    private final Map<Join, OpenJoin> joins = new HashMap<>();
    private final Map<Join, ExternalCheckException> failed = new HashMap<>();

    /** A dry one reads no rows for its joins. */
    public ExternalCheckRunner(EvaluationContext context, Datastores datastores, boolean dry) {
        this.context = context;
        this.datastores = datastores;
        this.dry = dry;
    }

    @Override
    public CheckOutcome evaluate(CheckRun run, boolean lockingRead, @Nullable Deadline commit) throws SQLException {
        long start = System.nanoTime();
        Reconciliation sides = run.definition().reconciliation();
        CheckOutcome outcome;
        try {
            outcome = sides == null
                    ? on(run.check(), lockingRead, commit).judge(run)
                    : new Reconciler(
                                    context,
                                    datastores,
                                    feed(run.check(), lockingRead, commit != null ? commit : context.newDeadline()),
                                    run.check(),
                                    sides)
                            .judge(run);
        } catch (SQLException e) {
            if (!(e instanceof ExternalCheckException) && context.failsCommit(List.of(run), e)) {
                throw e;
            }
            ExternalCheckException failure = ExternalCheckException.of("the check", e, null);
            outcome = CheckOutcome.withoutValue(
                            run, Status.ERROR, SafeText.sentence(failure.discreet(), MAX_NOTE_LENGTH))
                    .withNote(describe(failure));
        }
        return outcome.took(System.nanoTime() - start);
    }

    public String describe(ExternalCheckException failure) {
        return SafeText.sentence(
                context.configuration().mask().isEmpty() ? String.valueOf(failure.getMessage()) : failure.discreet(),
                MAX_NOTE_LENGTH);
    }

    public SourceReader feed(CompiledCheck check, boolean lockingRead, Deadline deadline) {
        return new SourceReader(
                context.runner(), context.dialect(), check.dependencies().resolved(), lockingRead, deadline);
    }

    /** Reads the sources of the check's join, unless that has been done or has failed. */
    public JoinCheckEvaluator on(CompiledCheck check, boolean lockingRead, @Nullable Deadline commit)
            throws SQLException {
        Join join = Objects.requireNonNull(check.parsed().join());
        if (failed.containsKey(join)) {
            throw failed.get(join);
        }
        OpenJoin open = joins.get(join);
        if (open == null) {
            try {
                SourceReader reader = feed(
                        check, lockingRead, commit != null ? commit : Deadline.after(join.timeout(), "joins.timeout"));
                open = OpenJoin.of(join, datastores, reader, dry, mark(join));
            } catch (ExternalCheckException e) {
                failed.put(join, e);
                throw e;
            }
            joins.put(join, open);
        }
        return new JoinCheckEvaluator(
                context, open, check, commit != null ? commit : Deadline.after(join.timeout(), "joins.timeout"));
    }

    private @Nullable String mark(Join join) throws ExternalCheckException {
        AuditTrail audit = context.audit();
        try {
            return join.incremental() == null || audit == null
                    ? null
                    : audit.mark(join.name(), join.incremental()).orElse(null);
        } catch (SQLException e) {
            throw new ExternalCheckException("the mark of " + join.name() + " cannot be read. " + e.getMessage());
        }
    }

    /**
     * After a run that passed, moves the mark of each incremental join whose checks have all had their say. Returns a
     * note for each that could not be moved.
     */
    public List<String> moveMarks(CheckPlan plan, List<CheckOutcome> outcomes) {
        List<String> notes = new ArrayList<>();
        joins.forEach((join, open) -> {
            long all = plan.checks().stream()
                    .filter(check -> join.equals(check.parsed().join()))
                    .count();
            long judged = outcomes.stream()
                    .filter(outcome ->
                            join.equals(outcome.run().check().parsed().join()))
                    .filter(outcome -> outcome.status() != Status.ERROR && outcome.status() != Status.SKIPPED)
                    .count();
            try {
                String field = join.incremental();
                String mark = field != null && judged == all
                        ? open.newest(Deadline.after(join.timeout(), "joins.timeout"))
                                .orElse(null)
                        : null;
                if (field != null && mark != null) {
                    Objects.requireNonNull(context.audit()).moveMark(join.name(), field, mark);
                }
            } catch (SQLException e) {
                notes.add("The mark of " + join.name() + " was not moved, so the next run judges these rows again: "
                        + describe(
                                e instanceof ExternalCheckException failure
                                        ? failure
                                        : new ExternalCheckException(String.valueOf(e.getMessage()))));
            }
        });
        return notes;
    }

    @Override
    public void close() {
        joins.values().forEach(OpenJoin::close);
        joins.clear();
        failed.clear();
    }
}
