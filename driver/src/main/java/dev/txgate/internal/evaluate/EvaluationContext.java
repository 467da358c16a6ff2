package dev.txgate.internal.evaluate;

import dev.txgate.internal.audit.AuditTrail;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.connection.ConnectionSource;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.PlanContext;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that running checks on one connection needs.
 *
 * @param connectionSource gives more connections like this one, if that is known
 * @param runTimeout null except in a pipeline's run
 */
public record EvaluationContext(
        SqlRunner runner,
        PlanContext plans,
        @Nullable AuditTrail audit,
        @Nullable ConnectionSource connectionSource,
        Function<EvaluationContext, ExternalEvaluator> externalEvaluators,
        @Nullable Duration runTimeout) {

    /** Returns it for a pipeline's run of these checks, which has a timeout of its own. */
    public EvaluationContext forRun(PlanContext checks, Duration timeout) {
        return new EvaluationContext(runner, checks, audit, connectionSource, externalEvaluators, timeout);
    }

    public Configuration configuration() {
        return plans.configuration();
    }

    public Dialect dialect() {
        return plans.dialect();
    }

    /** Returns the moment by which a query that starts now must be done. */
    public Deadline newDeadline() {
        return runTimeout == null
                ? Deadline.after(configuration().timeout())
                : Deadline.after(runTimeout, "runTimeout");
    }

    public ColumnMasker masker(CompiledCheck check) {
        return ColumnMasker.of(configuration().mask(), check.dependencies());
    }

    /** Returns whether the error of these checks' query must fail the commit. One that cannot refuse fails none by a wait. */
    public boolean failsCommit(List<CheckRun> runs, SQLException e) throws SQLException {
        ErrorClassifier errors = dialect().errors();
        return runs.stream().allMatch(CheckRun::isEnforced)
                ? errors.isTransactionError(runner, e)
                : errors.endsTransaction(runner, e);
    }
}
