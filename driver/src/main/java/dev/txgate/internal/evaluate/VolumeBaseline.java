package dev.txgate.internal.evaluate;

import dev.txgate.api.Audit;
import dev.txgate.api.AuditRecord;
import dev.txgate.api.Check;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Metric.Volume;
import dev.txgate.api.Threshold;
import dev.txgate.api.Threshold.Operator;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * The row counts that a volume check accepts, given the audit. A run that the check failed is no baseline: otherwise a
 * bad load would pass at its second try.
 *
 * @param note where the limits come from
 */
record VolumeBaseline(Threshold threshold, String note) {
    private static final int RUNS_SEARCHED = 1000;

    static VolumeBaseline of(Check check, Volume volume, Audit audit) throws SQLException {
        List<AuditRecord> runs;
        try {
            runs = audit.runs(check.name(), RUNS_SEARCHED);
        } catch (SQLException e) {
            // Its SQLState is about the audit's connection, and must not be taken for this transaction's.
            throw new SQLException(e.getMessage(), "42000", e);
        }
        for (AuditRecord run : runs) {
            BigDecimal count = run.value();
            if (count != null && (run.status() == Status.PASS || run.status() == Status.WARN)) {
                BigDecimal change = (volume.percent()
                                ? count.multiply(volume.maxChange()).movePointLeft(2)
                                : volume.maxChange())
                        .setScale(0, RoundingMode.DOWN);
                return new VolumeBaseline(
                        Threshold.of(
                                Operator.MUST_BE_BETWEEN,
                                count.subtract(change).max(BigDecimal.ZERO),
                                count.add(change)),
                        "The audited run of " + run.checkedAt().truncatedTo(ChronoUnit.SECONDS) + " counted "
                                + count.toPlainString() + " rows.");
            }
        }
        if (runs.size() == RUNS_SEARCHED) {
            throw new SQLException(
                    "none of its last " + RUNS_SEARCHED + " runs passed; rename the check to start afresh", "42000");
        }
        return new VolumeBaseline(
                Threshold.of(Operator.MUST_BE_GREATER_OR_EQUAL_TO, 0), "There is no audited run to compare with yet.");
    }
}
