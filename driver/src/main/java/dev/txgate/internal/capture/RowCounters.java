package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlCall;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.TableActivity;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.PlanContext;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Shows that code which txgate cannot read has written nothing that is watched, where the database counts a session's
 * written rows. The counters are read before such code can mingle with the known writes, and again at commit. If a
 * table's has grown by exactly the rows that the known writes account for, nothing else wrote it.
 *
 * <p>For example, a transaction updates two orders, and a trigger on them runs dynamic SQL. At commit the counter of
 * {@code orders} is up by two, and so the checks on it stay narrowed. Had the trigger touched a third order, they would
 * run whole.
 */
public final class RowCounters {
    private final Map<TableId, Long> expected = new HashMap<>();
    private Set<TableId> tables = Set.of();
    private @Nullable TableActivity start;
    private boolean hasKnownWrites;

    boolean isUnused() {
        return !hasKnownWrites && start == null;
    }

    /** Notes that the transaction writes a table by a statement that txgate understands. */
    public void noteWrite() {
        hasKnownWrites = true;
    }

    public boolean isOpen() {
        return start != null;
    }

    /**
     * Takes the first reading, unless the locks that the transaction holds will tell enough.
     *
     * @param late whether unknown code may have written already
     */
    public void open(SqlRunner runner, CheckPlan plan, boolean late) throws SQLException {
        if (start == null && hasKnownWrites && plan.context().dialect().keys().countsRows()) {
            tables = plan.catalog()
                    .withRelatives(plan.all().stream()
                            .flatMap(check -> check.dependencies().watched().stream())
                            .toList());
            start = read(runner, plan.context(), tables, late);
        }
    }

    /** Adds rows that a known write has written. */
    public void expect(TableId table, long rows) {
        expected.merge(table, Math.max(0, rows), Long::sum);
    }

    /** Runs a statement that runs no unknown code, and adds whatever it writes. */
    public <T> T expecting(SqlRunner runner, CheckPlan plan, SqlCall<T> statement) throws SQLException {
        TableActivity before = read(runner, plan.context(), tables, false);
        T result = statement.run();
        TableActivity after = read(runner, plan.context(), tables, false);
        if (before != null && after != null) {
            before.rows().forEach((table, rows) -> expect(table, after.rows().getOrDefault(table, rows) - rows));
        }
        return result;
    }

    /** Returns the tables that unknown code may have written, as {@link KeyCapture#written} does. */
    public @Nullable Map<TableId, Boolean> unexplained(SqlRunner runner, CheckPlan plan) throws SQLException {
        TableActivity first = start;
        TableActivity now = first == null ? null : read(runner, plan.context(), tables, true);
        if (first == null || now == null) {
            return plan.context().dialect().keys().written(runner);
        }
        Map<TableId, Boolean> written = new HashMap<>(now.written());
        Set<TableId> judged = new HashSet<>();
        for (TableId table :
                first.transaction().equals(now.transaction()) ? now.written().keySet() : Set.<TableId>of()) {
            // A write to a partitioned table counts in its partitions.
            Set<TableId> family =
                    judged.contains(table) ? Set.of() : plan.catalog().withRelatives(List.of(table));
            judged.addAll(family);
            if (isExplained(family, first, now)) {
                written.keySet().removeAll(family);
            }
        }
        return written;
    }

    private boolean isExplained(Set<TableId> family, TableActivity first, TableActivity now) {
        long difference = 0;
        for (TableId table : family) {
            Long before = first.rows().get(table);
            Long after = now.rows().get(table);
            if (before == null
                    || after == null
                    || !tables.contains(table)
                    || first.written().containsKey(table)) {
                return false;
            }
            difference += after - before - expected.getOrDefault(table, 0L);
        }
        return difference == 0;
    }

    /** Returns a number that grows with each row of these tables that is updated or deleted; -1 if there is none. */
    static long changed(SqlRunner runner, PlanContext context, Set<TableId> tables) throws SQLException {
        TableActivity now = read(runner, context, tables, false);
        return now == null || !now.changed().keySet().containsAll(tables)
                ? -1
                : tables.stream()
                        .mapToLong(table -> now.changed().getOrDefault(table, 0L))
                        .sum();
    }

    private static @Nullable TableActivity read(
            SqlRunner runner, PlanContext context, Set<TableId> tables, boolean written) throws SQLException {
        Dialect dialect = context.dialect();
        try {
            return dialect.keys()
                    .activity(
                            runner,
                            tables,
                            written,
                            Deadline.after(context.configuration().timeout()));
        } catch (SQLException e) {
            if (dialect.errors().endsTransaction(runner, e)) {
                throw e;
            }
            return null;
        }
    }
}
