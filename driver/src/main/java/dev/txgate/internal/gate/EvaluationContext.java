package dev.txgate.internal.gate;

import dev.txgate.internal.audit.AuditTrail;
import dev.txgate.internal.audit.Origin;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.dialect.Deadline;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.Wire;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that running checks on one connection needs.
 *
 * @param origin gives more connections like this one, if that is known
 */
record EvaluationContext(
        Wire wire,
        PlanContext plans,
        @Nullable AuditTrail audit,
        @Nullable Origin origin,
        Function<EvaluationContext, ExternalEvaluator> externalEvaluators) {
    Configuration configuration() {
        return plans.configuration;
    }

    Dialect dialect() {
        return plans.dialect;
    }

    /** Returns the moment by which a query that starts now must be done. */
    Deadline newDeadline() {
        return Deadline.after(configuration().timeout());
    }

    Masking masking(PlannedCheck check) {
        return Masking.of(configuration().mask(), check.footing);
    }

    /** Returns whether the error of these checks' query must fail the commit. One that cannot refuse fails none by a wait. */
    boolean failsCommit(List<CheckRun> runs, SQLException e) throws SQLException {
        ErrorClassifier errors = dialect().errors();
        return runs.stream().allMatch(CheckRun::isEnforced)
                ? errors.concernsTransaction(wire, e)
                : errors.endsTransaction(wire, e);
    }
}
