package dev.txgate.internal.gate;

import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Export;
import dev.txgate.api.Export.Sheet;
import dev.txgate.api.Reconciliation;
import dev.txgate.internal.audit.AuditTrail;
import dev.txgate.internal.config.Federation.Join;
import dev.txgate.internal.dialect.Deadline;
import dev.txgate.internal.dialect.Wire;
import dev.txgate.internal.join.Fault;
import dev.txgate.internal.join.Feed;
import dev.txgate.internal.join.OpenJoin;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of one trial that leaves the guarded database. A join's sources are read once for all its checks, and are
 * let go when this is closed. Whatever fails elsewhere is the check's error, and never the transaction's.
 */
final class Excursion implements AutoCloseable {
    private static final int MAX_NOTE_LENGTH = 500;

    private final Wire wire;
    private final Database database;
    private final boolean dry;
    private final Map<Join, OpenJoin> joins = new HashMap<>();
    private final Map<Join, Fault> failed = new HashMap<>();

    /** A dry one reads no rows for its joins. */
    Excursion(Wire wire, Database database, boolean dry) {
        this.wire = wire;
        this.database = database;
        this.dry = dry;
    }

    /**
     * Gives a run its result.
     *
     * @param commit the commit's deadline; null on demand
     */
    void judge(Run run, boolean latest, @Nullable Deadline commit) throws SQLException {
        long start = System.nanoTime();
        Reconciliation sides = run.check.rule.check.reconciliation();
        try {
            if (sides != null) {
                Deadline deadline = commit != null ? commit : Deadline.after(database.configuration.timeout());
                new Reconciler(database, feed(run.check, latest, deadline), run.check, sides).judge(run);
            } else {
                on(run.check, latest, commit).judge(run);
            }
        } catch (SQLException e) {
            if (!(e instanceof Fault) && new Evaluation(wire, database).endsTrial(List.of(run), e)) {
                throw e;
            }
            Fault fault = Fault.of("the check", e, null);
            run.end(Status.ERROR, words(fault.discreet()));
            run.note = describe(fault);
        }
        run.nanos = System.nanoTime() - start;
    }

    String describe(Fault fault) {
        return words(database.configuration.mask().isEmpty() ? String.valueOf(fault.getMessage()) : fault.discreet());
    }

    private static String words(String message) {
        String text = Text.shortened(Text.flowed(message), MAX_NOTE_LENGTH);
        return text.endsWith(".") ? text : text + ".";
    }

    Feed feed(PlannedCheck check, boolean latest, Deadline deadline) {
        return new Feed(wire, database.dialect, check.footing.resolved(), latest, deadline);
    }

    /** Reads the sources of the check's join, unless that has been done or has failed. */
    JoinJudge on(PlannedCheck check, boolean latest, @Nullable Deadline commit) throws SQLException {
        Join join = Objects.requireNonNull(check.rule.join());
        if (failed.containsKey(join)) {
            throw failed.get(join);
        }
        OpenJoin open = joins.get(join);
        if (open == null) {
            try {
                Feed feed = feed(check, latest, commit != null ? commit : Deadline.after(join.timeout()));
                open = OpenJoin.of(join, database.datastores, feed, dry, mark(join));
            } catch (Fault e) {
                failed.put(join, e);
                throw e;
            }
            joins.put(join, open);
        }
        return new JoinJudge(database, join, open, check, commit != null ? commit : Deadline.after(join.timeout()));
    }

    private @Nullable String mark(Join join) throws Fault {
        AuditTrail audit = database.audit;
        try {
            return join.incremental() == null || audit == null
                    ? null
                    : audit.mark(join.name(), join.incremental()).orElse(null);
        } catch (SQLException e) {
            throw new Fault("the mark of " + join.name() + " cannot be read. " + e.getMessage());
        }
    }

    /** Writes all of a failed check's rows, which belong to no stored table. */
    void export(Run run, Export export, Export.Kind kind) throws SQLException, IOException {
        Rule rule = run.check.rule;
        List<Sheet> sheets = new ArrayList<>();
        try {
            if (rule.join() == null) {
                sheets.add(export.open(kind, rule.check.name(), Reconciler.COLUMNS));
                run.rows.values().forEach(row -> write(sheets.get(0), row, rule));
            } else {
                on(run.check, false, null).stream(Long.MAX_VALUE, columns -> {
                    try {
                        sheets.add(export.open(kind, rule.check.name(), columns));
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                    return row -> write(sheets.get(0), row, rule);
                });
            }
            sheets.get(0).complete();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        } finally {
            for (Sheet sheet : sheets) {
                sheet.close();
            }
        }
    }

    private static void write(Sheet sheet, List<@Nullable Object> row, Rule rule) {
        try {
            sheet.row(row, List.of(rule.check));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * After a run that passed, moves the mark of each incremental join whose checks have all had their say. Returns a
     * note for each that could not be moved.
     */
    List<String> moveMarks(Plan plan, List<Run> runs) {
        List<String> notes = new ArrayList<>();
        joins.forEach((join, open) -> {
            long all = plan.checks.stream()
                    .filter(check -> join.equals(check.rule.join()))
                    .count();
            long judged = runs.stream()
                    .filter(run -> join.equals(run.check.rule.join()))
                    .filter(run -> run.status != Status.ERROR && run.status != Status.SKIPPED)
                    .count();
            try {
                String field = join.incremental();
                String mark = field != null && judged == all
                        ? open.newest(Deadline.after(join.timeout())).orElse(null)
                        : null;
                if (field != null && mark != null) {
                    Objects.requireNonNull(database.audit).moveMark(join.name(), field, mark);
                }
            } catch (SQLException e) {
                notes.add("The mark of " + join.name() + " was not moved, so the next run judges these rows again: "
                        + describe(e instanceof Fault fault ? fault : new Fault(String.valueOf(e.getMessage()))));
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
