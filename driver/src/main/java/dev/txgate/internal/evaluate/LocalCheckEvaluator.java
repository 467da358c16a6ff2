package dev.txgate.internal.evaluate;

import dev.txgate.api.Check;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Metric;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.dialect.CommitProtocol;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ScalarQuery;
import dev.txgate.internal.plan.CompiledCheck;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates a check on the guarded database, inside the application's transaction. */
final class LocalCheckEvaluator extends CheckEvaluator {
    private final boolean lockingRead;

    LocalCheckEvaluator(EvaluationContext context, CompiledCheck check, boolean lockingRead) {
        super(context, check);
        this.lockingRead = lockingRead;
    }

    @Override
    protected @Nullable Object total(BoundQuery count) throws SQLException {
        // Where no violation is allowed, the total only words the result, and need not be locked.
        ScalarQuery scalar =
                new ScalarQuery(count, lockingRead && !check.parsed().allowsNoViolation(), false, false, null);
        return context.dialect()
                .protocol()
                .values(context.runner(), List.of(scalar), context.newDeadline())
                .get(0);
    }

    @Override
    protected ColumnMasker masker() {
        return context.masker(check);
    }

    @Override
    protected CheckOutcome withRows(CheckOutcome failed) throws SQLException {
        boolean tolerates = failed.run().mayTolerate()
                && check.parsed().check().existing() == Check.Existing.TOLERATE
                && failed.measurement().failedRows() != null;
        if (!tolerates || failed.status() != Status.FAIL) {
            return withAllRows(failed);
        }
        try {
            return new ExistingViolations(context, failed).evaluate(lockingRead);
        } catch (CommittedState.Unavailable e) {
            return withAllRows(failed.as(
                    Status.FAIL,
                    "No offender is tolerated, since the old ones cannot be told: " + e.getMessage() + "."));
        }
    }

    private CheckOutcome withAllRows(CheckOutcome failed) throws SQLException {
        BoundQuery query = failed.run().rows();
        if (query == null) {
            return check.parsed().check().metric() instanceof Metric.Freshness
                    ? failed
                    : failed.withNote(
                            check.parsed().query().counts()
                                    ? "No rows are listed: under a lower limit, the counted rows are the good ones."
                                    : "No rows can be derived from this query; `rowsQuery` can list them.");
        }
        int max = context.configuration().maxFailedRows();
        ColumnMasker masker = masker();
        ErrorClassifier errors = context.dialect().errors();
        try {
            return max == 0
                    ? failed
                    : failed.withRows(context.dialect()
                            .protocol()
                            .readRows(
                                    context.runner(),
                                    query,
                                    max,
                                    lockingRead
                                            ? CommitProtocol.RowVersions.LATEST_IF_POSSIBLE
                                            : CommitProtocol.RowVersions.SNAPSHOT,
                                    context.newDeadline(),
                                    rows -> masker.labelled(rows, max)));
        } catch (SQLException e) {
            // A transaction that is refused anyway keeps its verdict, whatever becomes of it here.
            if (failed.refuses() ? errors.isLost(context.runner(), e) : errors.endsTransaction(context.runner(), e)) {
                throw e;
            }
            return failed.withNote("The row query failed: " + errors.describe(e, !masker.hidesAnything()));
        }
    }
}
