package dev.txgate.internal.gate;

import dev.txgate.api.Check;
import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Extent;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Rows;
import dev.txgate.api.Severity;
import dev.txgate.api.Threshold;
import dev.txgate.internal.metric.MetricQuery.Obstacle;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One check's part in a commit: what it is to judge, and then what it found. */
final class Run {
    final PlannedCheck check;

    /** Whether a missing table is an error, since rows were written, or only means that the check still sleeps. */
    final boolean rowsWereWritten;

    /** The values of the joins that lie between written rows and their keys. */
    final Map<Need, Set<List<Object>>> joins = new LinkedHashMap<>();

    /** The keys to judge; null for all. */
    @Nullable
    Set<List<Object>> keys;

    String reason;

    @Nullable
    Status status;

    @Nullable
    BigDecimal value;

    @Nullable
    Long failedRows;

    @Nullable
    String note;

    /** What may be logged of the note. */
    @Nullable
    String loggableNote;

    /** The limits of this run, where they are not the check's own. */
    @Nullable
    Threshold threshold;

    /** False in a run over all the data, where every offender is an old one and tolerating them would pass anything. */
    boolean mayTolerate = true;

    /** The description with its placeholders filled, which may show values and so is not logged. */
    @Nullable
    String description;

    /** Whether its narrowed query was refused as SQL, which may be the narrowing's fault. */
    boolean narrowingFailed;

    Rows rows = Rows.NONE;
    long nanos;

    Run(PlannedCheck check, @Nullable Set<List<Object>> keys, String reason, boolean rowsWereWritten) {
        this.check = check;
        this.keys = keys;
        this.reason = reason;
        this.rowsWereWritten = rowsWereWritten;
        if (check.rule.obstacle != null) {
            settle(check.rule.obstacle);
        }
    }

    private void settle(Obstacle obstacle) {
        Status how = switch (obstacle.kind()) {
            case UNENFORCED -> Status.SKIPPED;
            case UNFIT -> rowsWereWritten ? Status.ERROR : Status.SKIPPED;
            case ABSENT -> rowsWereWritten ? failure() : Status.SKIPPED;
            case BROKEN -> failure();
        };
        value = how == failure() ? BigDecimal.ONE : null; // one column is wrong
        end(how, obstacle.reason());
    }

    /** Returns the status of this check when it does not pass. */
    Status failure() {
        return check.rule.check.severity() == Severity.ERROR ? Status.FAIL : Status.WARN;
    }

    void widen(String why) {
        keys = null;
        reason = why;
        joins.clear();
    }

    void end(Status how, String why) {
        status = how;
        note = why;
        loggableNote = why;
    }

    /** Judges the value, and returns whether it passes. */
    boolean decide(@Nullable BigDecimal given, boolean hidden) {
        Check own = check.rule.check;
        boolean passes = given == null
                ? own.onNull() == Check.OnNull.PASS
                : Objects.requireNonNullElse(threshold, own.threshold()).accepts(given);
        status = passes ? Status.PASS : failure();
        value = hidden ? null : given;
        return passes;
    }

    void explainMissingValue(boolean hidden) {
        end(
                Objects.requireNonNull(status),
                hidden ? "The value is masked." : "The value is NULL; `onNull: pass` would accept that.");
    }

    boolean refuses() {
        return check.rule.isEnforced() && (status == Status.FAIL || status == Status.ERROR);
    }

    CheckResult result() {
        Check own = check.rule.check;
        return result(
                description == null
                        ? own
                        : own.toBuilder().description(description).build());
    }

    CheckResult loggableResult() {
        return result(check.rule.check);
    }

    private CheckResult result(Check shown) {
        return new CheckResult(
                threshold == null
                        ? shown
                        : shown.toBuilder().threshold(threshold).build(),
                check.rule.mode,
                status == null ? Status.SKIPPED : status,
                value,
                failedRows,
                rows,
                note,
                new Extent(keys != null, reason),
                Duration.ofNanos(nanos));
    }
}
