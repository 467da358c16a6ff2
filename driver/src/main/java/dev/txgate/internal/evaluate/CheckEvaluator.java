package dev.txgate.internal.evaluate;

import dev.txgate.api.Check;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Metric;
import dev.txgate.api.Threshold;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.evaluate.CheckOutcome.Measurement;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.ParsedCheck;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the value of one check's query into its outcome. A subclass says where the check's other queries run. */
public abstract class CheckEvaluator {
    private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);

    protected final EvaluationContext context;
    protected final CompiledCheck check;

    protected CheckEvaluator(EvaluationContext context, CompiledCheck check) {
        this.context = context;
        this.check = check;
    }

    /** Runs the count of the check's table, of which its value is a percentage. */
    protected abstract @Nullable Object total(BoundQuery count) throws SQLException;

    protected abstract ColumnMasker masker();

    /** Adds the violating rows to an outcome that did not pass. */
    protected abstract CheckOutcome withRows(CheckOutcome failed) throws SQLException;

    protected final CheckOutcome evaluate(CheckRun run, @Nullable Object given) throws SQLException {
        ParsedCheck parsed = check.parsed();
        BigDecimal value = given != null ? decimal(given) : parsed.query().nullIsZero() ? BigDecimal.ZERO : null;
        Long failedRows = value != null && parsed.countsViolations() ? value.longValue() : null;
        BoundQuery total = value == null || value.signum() == 0 ? null : check.total();
        if (value != null && total != null) {
            value = percentage(value, total(total));
        }
        VolumeBaseline baseline = parsed.check().metric() instanceof Metric.Volume volume
                ? VolumeBaseline.of(parsed.check(), volume, Objects.requireNonNull(context.audit()))
                : null;
        Threshold moving = baseline == null ? null : baseline.threshold();
        boolean passes = value == null
                ? parsed.check().onNull() == Check.OnNull.PASS
                : Objects.requireNonNullElse(moving, parsed.check().threshold()).accepts(value);
        Threshold milder = parsed.check().warnUnless();
        boolean warns = passes && value != null && milder != null && !milder.accepts(value);
        // A sum or a maximum that a role has read can tell what a hidden row holds.
        boolean hasRole = parsed.check().role() != null;
        boolean hidden = value != null && !parsed.query().counts() && (hasRole || masker().hidesValue());
        CheckOutcome outcome = new CheckOutcome(
                run,
                !passes ? run.failure() : warns ? Status.WARN : Status.PASS,
                new Measurement(hidden ? null : value, failedRows, warns ? milder : moving, null));
        if ((passes && !warns) || baseline != null) {
            return baseline == null ? outcome : outcome.withNote(baseline.note());
        }
        outcome = withRows(outcome);
        if (hidden && hasRole) {
            return outcome.as(
                    outcome.status(), "The value is hidden, since it may come from rows that this user may not see.");
        }
        return value != null && !hidden
                ? outcome
                : outcome.as(
                        outcome.status(),
                        hidden ? "The value is masked." : "The value is NULL; `onNull: pass` would accept that.");
    }

    private static BigDecimal percentage(BigDecimal count, @Nullable Object rows) throws SQLException {
        BigDecimal all = rows == null ? BigDecimal.ZERO : decimal(rows);
        if (all.signum() == 0) {
            throw new SQLException(
                    "the count is " + count + " and its table is empty, which makes no percentage", "42000");
        }
        BigDecimal share =
                count.multiply(HUNDRED).divide(all, MathContext.DECIMAL128).stripTrailingZeros();
        return share.scale() < 0 ? share.setScale(0) : share;
    }

    private static BigDecimal decimal(Object value) throws SQLException {
        if (value instanceof Long || value instanceof Integer) {
            return BigDecimal.valueOf(((Number) value).longValue());
        }
        if (value instanceof Boolean truth) {
            return truth ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        try {
            return new BigDecimal(value.toString().strip());
        } catch (NumberFormatException e) {
            throw new SQLException("the query's value is neither a number nor a boolean", "42000");
        }
    }
}
