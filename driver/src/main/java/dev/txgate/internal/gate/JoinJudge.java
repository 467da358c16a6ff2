package dev.txgate.internal.gate;

import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.JoinEngine.Cursor;
import dev.txgate.api.JoinEngine.Field;
import dev.txgate.api.Metric;
import dev.txgate.api.Rows;
import dev.txgate.internal.config.Federation.Join;
import dev.txgate.internal.dialect.Deadline;
import dev.txgate.internal.dialect.Query;
import dev.txgate.internal.join.Fault;
import dev.txgate.internal.join.OpenJoin;
import dev.txgate.internal.sql.CheckQuery;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs one check's queries on a join whose sources have been read. */
record JoinJudge(Database database, Join join, OpenJoin open, PlannedCheck check, Deadline deadline) {
    private static final int MAX_VALUE_LENGTH = 1000;

    /**
     * Returns which of the fields that the check uses the join lacks, in words; null if it lacks none. A check is never
     * skipped for a field that only its rows would show.
     */
    @Nullable
    String lack() throws Fault {
        List<String> missing =
                open.missingFields(Stream.of(check.scalar(null), join.forceDropFields() ? null : check.rows(null))
                        .filter(Objects::nonNull)
                        .map(Query::sql)
                        .toList());
        return missing.isEmpty()
                ? null
                : "the join " + join.name() + " has no field " + String.join(", no field ", missing);
    }

    static Fault lacking(String lack) {
        return new Fault(lack + "; mend the join or the check, or set `forceDropFields: true` on the join to skip it");
    }

    void judge(Run run) throws SQLException {
        String lack = lack();
        if (lack != null && !join.forceDropFields()) {
            throw lacking(lack);
        } else if (lack != null) {
            database.warnOnce("Check " + check.rule.check + " is skipped: " + lack);
            run.end(Status.SKIPPED, "missing field: " + lack + ".");
            return;
        }
        Rule rule = check.rule;
        if (open.isFiltered() && !(rule.check.metric() instanceof Metric.Freshness)) {
            run.note = "Rows whose " + join.incremental() + " is at or below the mark were left out.";
        }
        Object given = value(check.scalar(null));
        BigDecimal value = given == null
                ? rule.query.nullIsZero() ? BigDecimal.ZERO : null
                : rule.check.metric() instanceof Metric.Freshness ? age(given) : Evaluation.decimal(given);
        run.failedRows = value != null && rule.countsOffenders() ? value.longValue() : null;
        Query total = check.total();
        if (value != null && value.signum() != 0 && total != null) {
            value = Evaluation.percentage(value, value(total));
        }
        if (rule.check.metric() instanceof Metric.Volume volume) {
            Baseline baseline = Baseline.of(rule.check, volume, Objects.requireNonNull(database.audit));
            run.threshold = baseline.threshold();
            run.note = baseline.note();
        }
        boolean hidden = !rule.query.counts()
                && secrecy().hidden(rule.query, true, List.of("")).get(0);
        if (run.decide(value, hidden) || run.threshold != null) {
            return;
        }
        int max = database.configuration.maxFailedRows();
        if (value == null || hidden) {
            run.explainMissingValue(hidden);
        }
        if (check.rows(null) != null && max > 0) {
            fetchRows(run, max);
        }
    }

    private void fetchRows(Run run, int max) {
        List<String> names = new ArrayList<>();
        List<List<@Nullable Object>> rows = new ArrayList<>();
        try {
            stream(max, columns -> {
                names.addAll(columns);
                return row -> {
                    row.replaceAll(cell -> cell instanceof String text ? Text.shortened(text, MAX_VALUE_LENGTH) : cell);
                    rows.add(row);
                };
            });
            run.rows = new Rows(names, rows);
        } catch (Fault e) {
            run.note = "The row query failed: " + e.discreet() + ".";
        }
    }

    /** Hands over the names of the columns, and then the offending rows with their masks applied. */
    void stream(long max, Function<List<String>, Consumer<List<@Nullable Object>>> receiver) throws Fault {
        CheckQuery given = check.rule.rowsQuery;
        CheckQuery query = given != null ? given : check.rule.query;
        open.read(Objects.requireNonNull(check.rows(null)).sql(), deadline, rows -> {
            List<String> labels = rows.fields().stream().map(Field::name).toList();
            List<Boolean> hidden = secrecy().hidden(query, query.listsRows(), labels);
            Consumer<List<@Nullable Object>> sink = receiver.apply(distinct(labels));
            for (long n = 0; n < max && rows.next(); n++) {
                sink.accept(masked(rows, hidden));
            }
            return true;
        });
    }

    private static List<@Nullable Object> masked(Cursor rows, List<Boolean> hidden) throws SQLException {
        List<@Nullable Object> row = new ArrayList<>(hidden.size());
        for (int i = 0; i < hidden.size(); i++) {
            row.add(hidden.get(i) ? Rows.MASKED : rows.get(i));
        }
        return row;
    }

    private static List<String> distinct(List<String> labels) {
        List<String> names = new ArrayList<>();
        for (String label : labels) {
            names.add(names.contains(label) ? label + " (" + (names.size() + 1) + ")" : label);
        }
        return names;
    }

    Secrecy secrecy() {
        return new Secrecy(database.configuration.mask(), check.footing, open.definition());
    }

    private @Nullable Object value(Query query) throws Fault {
        return open.read(query.sql(), deadline, rows -> {
                    Optional<Object> value = Optional.ofNullable(rows.next() ? rows.get(0) : null);
                    if (rows.fields().size() > 1 || rows.next()) {
                        throw new SQLException("the query gives more than one value", "42000");
                    }
                    return value;
                })
                .orElse(null);
    }

    /** A join has no session, so a time without a zone is on this machine's clock. */
    private static BigDecimal age(Object latest) throws Fault {
        Object time = latest instanceof LocalDate day ? day.atStartOfDay() : latest;
        BigDecimal seconds = Comparison.seconds(
                time instanceof LocalDateTime local
                        ? local.atZone(ZoneId.systemDefault()).toOffsetDateTime()
                        : time);
        if (seconds == null) {
            throw new Fault("freshness needs a field of dates or timestamps");
        }
        return BigDecimal.valueOf(Instant.now().toEpochMilli(), 3)
                .subtract(seconds)
                .setScale(0, RoundingMode.FLOOR);
    }
}
