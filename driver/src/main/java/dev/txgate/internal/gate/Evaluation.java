package dev.txgate.internal.gate;

import dev.txgate.api.Check;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Metric;
import dev.txgate.internal.audit.Origin;
import dev.txgate.internal.dialect.Deadline;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.ErrorKind;
import dev.txgate.internal.dialect.Probe;
import dev.txgate.internal.dialect.Query;
import dev.txgate.internal.dialect.Wire;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns what a check's query gave into its result, and fetches the rows of one that did not pass. */
record Evaluation(Wire wire, Database database) {
    private static final Duration SLOW = Duration.ofMillis(250);
    private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);

    /** Records a count that the database has already found to pass. */
    void passed(Run run, @Nullable Object count, long nanos) {
        took(run, nanos);
        run.status = Status.PASS;
        run.value = count instanceof Number number ? new BigDecimal(number.toString()) : BigDecimal.ZERO;
        run.failedRows = run.check.rule.countsOffenders() ? run.value.longValue() : null;
    }

    void judge(Run run, @Nullable Object given, long nanos, boolean latest, @Nullable Origin origin)
            throws SQLException {
        took(run, nanos);
        Rule rule = run.check.rule;
        Check check = rule.check;
        BigDecimal value;
        try {
            value = given != null ? decimal(given) : rule.query.nullIsZero() ? BigDecimal.ZERO : null;
            run.failedRows = value != null && rule.countsOffenders() ? value.longValue() : null;
            value = value == null ? null : share(run, value, latest);
            if (check.metric() instanceof Metric.Volume volume) {
                Baseline baseline = Baseline.of(check, volume, Objects.requireNonNull(database.audit));
                run.threshold = baseline.threshold();
                run.note = baseline.note();
            }
        } catch (SQLException e) {
            if (endsTrial(List.of(run), e)) {
                throw e;
            }
            erred(run, e, nanos);
            return;
        }
        boolean hidden = value != null && !rule.query.counts() && masking(run).hidesValue();
        if (run.decide(value, hidden) || run.threshold != null) {
            return;
        }
        boolean tolerates = run.mayTolerate && check.existing() == Check.Existing.TOLERATE && run.failedRows != null;
        if (tolerates
                && run.status == Status.FAIL
                && new Tolerance(wire, database, origin, run).judge(masking(run), latest)) {
            return;
        }
        fetchRows(run, latest);
        if (value == null || hidden) {
            run.explainMissingValue(hidden);
        }
    }

    /** Returns whether the error is the transaction's. A check that cannot refuse must not fail one by a wait. */
    boolean endsTrial(List<Run> runs, SQLException e) throws SQLException {
        return database.dialect.errors().concernsTransaction(wire, e)
                && (runs.stream().allMatch(run -> run.check.rule.isEnforced())
                        || !database.dialect.errors().survives(wire, e));
    }

    private BigDecimal share(Run run, BigDecimal count, boolean latest) throws SQLException {
        Query total = count.signum() == 0 ? null : run.check.total();
        if (total == null) {
            return count;
        }
        // With no offender allowed, the total only words the result, and need not be locked.
        Probe probe = new Probe(total, latest && !run.check.rule.allowsNoOffender(), false, false, null);
        return percentage(
                count,
                database.dialect
                        .protocol()
                        .values(wire, List.of(probe), deadline())
                        .get(0));
    }

    static BigDecimal percentage(BigDecimal count, @Nullable Object rows) throws SQLException {
        BigDecimal all = rows == null ? BigDecimal.ZERO : decimal(rows);
        if (all.signum() == 0) {
            throw new SQLException(
                    "the count is " + count + " and its table is empty, which makes no percentage", "42000");
        }
        BigDecimal share =
                count.multiply(HUNDRED).divide(all, MathContext.DECIMAL128).stripTrailingZeros();
        return share.scale() < 0 ? share.setScale(0) : share;
    }

    static BigDecimal decimal(Object value) throws SQLException {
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

    private void fetchRows(Run run, boolean latest) throws SQLException {
        Dialect dialect = database.dialect;
        int max = database.configuration.maxFailedRows();
        Query query = run.check.rows(run.keys);
        if (query == null) {
            run.note = run.check.rule.check.metric() instanceof Metric.Freshness
                    ? null
                    : run.check.rule.query.counts()
                            ? "No rows are listed: under a lower limit, the counted rows are the good ones."
                            : "No rows can be derived from this query; `rowsQuery` can list them.";
            return;
        }
        Masking masking = masking(run);
        try {
            if (max > 0) {
                run.rows = latest
                        ? dialect.protocol()
                                .readLatest(wire, query, max, false, deadline(), rows -> masking.labelled(rows, max))
                        : dialect.protocol()
                                .read(
                                        wire,
                                        query,
                                        max,
                                        deadline(),
                                        rows -> masking.labelled(rows, max).read(rows));
            }
        } catch (SQLException e) {
            // A transaction that is refused anyway keeps its verdict, whatever becomes of it here.
            if (dialect.errors().isLost(wire, e)
                    || (!run.refuses() && dialect.errors().endsTransaction(wire, e))) {
                throw e;
            }
            run.note = "The row query failed: " + database.dialect.errors().describe(e, !masking.hidesAnything());
        }
    }

    void erred(Run run, SQLException e, long nanos) {
        took(run, nanos);
        run.narrowingFailed =
                run.keys != null && database.dialect.errors().classify(e).isAboutSql();
        if (database.dialect.errors().classify(e) == ErrorKind.UNDEFINED_NAME && !run.rowsWereWritten) {
            run.end(Status.SKIPPED, "it sleeps until the tables and columns that it reads exist");
            return;
        }
        String advice = database.dialect.errors().classify(e) == ErrorKind.UNDEFINED_NAME
                ? " If the check is right and the schema is still being built, run migrations inside TxGateConnection.bypass, or with txgate.mode=off."
                : "";
        run.status = Status.ERROR;
        run.note = database.dialect.errors().describe(e, !masking(run).hidesAnything()) + advice;
        run.loggableNote = database.dialect.errors().describe(e, false) + advice;
    }

    private void took(Run run, long nanos) {
        run.nanos = nanos;
        if (run.keys == null && nanos > SLOW.toNanos() && database.isNew(run.check.rule)) {
            database.warnOnce("Check " + run.check.rule.check + " took " + nanos / 1_000_000
                    + " ms over whole tables, because " + run.reason + ". TxGateConnection.explain() tells more");
        }
    }

    private Masking masking(Run run) {
        return new Masking(database.configuration.mask(), run.check.footing);
    }

    private Deadline deadline() {
        return Deadline.after(database.configuration.timeout());
    }
}
