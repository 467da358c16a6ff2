package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.Column.Null;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ErrorKind;
import dev.txgate.internal.impact.KeyCapturePlan;
import dev.txgate.internal.impact.KeyCapturePlan.KeyTask;
import dev.txgate.internal.plan.KeyPredicateBuilder;
import dev.txgate.internal.plan.PlanContext;
import dev.txgate.internal.sql.statement.DmlValue;
import dev.txgate.internal.sql.statement.SimpleDml;
import dev.txgate.internal.sql.statement.SimpleDml.WhereClause;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads and locks the rows that a write is about to change, for the keys that they have now.
 *
 * <p>A row can start to match between the read and the write. So the keys count only if the write names its rows by
 * primary key and none was missing, or if it then writes exactly as many rows as were read.
 */
final class PreImageReader {
    private final KeyCapturePlan capture;
    private final Table table;
    private final List<KeyTask> tasks;
    private final List<KeyTask> unknownAfter;
    private final TouchedKeys changes;
    private final KeyExtractor values;
    private final @Nullable Set<List<Object>> named;
    private final List<String> columns;
    private long found = -1;

    /**
     * Prepares the read.
     *
     * @param unknownAfter those of the tasks whose new keys are to be looked up at commit
     * @param named the primary keys by which the write names its rows, if it does
     */
    PreImageReader(
            KeyCapturePlan capture,
            List<KeyTask> tasks,
            List<KeyTask> unknownAfter,
            TouchedKeys changes,
            KeyExtractor values,
            @Nullable Set<List<Object>> named) {
        this.capture = capture;
        this.tasks = tasks;
        this.unknownAfter = unknownAfter;
        this.changes = changes;
        this.values = values;
        this.named = named;
        table = capture.table();
        Set<String> wanted = new LinkedHashSet<>(unknownAfter.isEmpty() ? List.of() : capture.primaryKey());
        tasks.forEach(task -> wanted.addAll(task.columns()));
        columns = List.copyOf(wanted);
    }

    void read(SqlRunner runner, PlanContext context, boolean mayLock, int timeoutSeconds) throws SQLException {
        Dialect dialect = context.dialect();
        List<BoundQuery> queries = queries(runner, dialect);
        boolean locks = tasks.stream()
                .anyMatch(task -> task.requirement().check().parsed().isEnforced());
        if (queries == null || (locks && !mayLock)) {
            return;
        }

        try {
            dialect.keys().beforeReadingToWrite(runner, table.id());
            long total = 0;
            for (BoundQuery part : queries) {
                BoundQuery query = dialect.writer()
                        .limit(
                                part,
                                values.limit() + 1,
                                locks ? dialect.writer().lockingClause() : "");
                long count = locks
                        ? runner.run(query, null, statement -> {
                            statement.setQueryTimeout(timeoutSeconds); // it waits for the locks that the write would
                            statement.setMaxRows(0);
                            try (ResultSet rows = statement.executeQuery()) {
                                return collect(rows);
                            }
                        })
                        : dialect.protocol()
                                .read(
                                        runner,
                                        query,
                                        0,
                                        Deadline.after(context.configuration().timeout()),
                                        this::collect);
                if (count < 0) {
                    return;
                }
                total += count;
            }
            found = total;
        } catch (SQLException e) {
            ErrorKind kind = dialect.errors().classify(e);
            if (locks && (kind == ErrorKind.RACE || kind.isAboutSql() || ErrorClassifier.hasState(e, "22"))) {
                runner.blameApplication(e);
            }
            // The write would have met the same error, or can no longer run.
            if (dialect.errors().isTransactionError(runner, e)
                    || (locks && (dialect.errors().errorsAbort() || !kind.isAboutSql()))) {
                throw e;
            }
        }
    }

    private @Nullable List<BoundQuery> queries(SqlRunner runner, Dialect dialect) {
        if (named != null) {
            return named.size() > values.limit()
                    ? null
                    : KeyPredicateBuilder.select(dialect, table, columns, capture.primaryKey(), named);
        }
        WhereClause filter = capture.filter();
        if (filter == null || filter.selection() == null || values.bindings().size() != 1) {
            return null;
        }
        // The count proves nothing if it leaves out unchanged rows, or if other policies apply to the read.
        if (capture.secured()
                || (capture.write() instanceof SimpleDml.Update
                        && !dialect.keys().countsMatchedRows(runner))) {
            return null;
        }
        List<Object> parameters = new ArrayList<>();
        for (int index : filter.parameters()) {
            Object given = KeyExtractor.given(
                    new DmlValue.Parameter(index), values.bindings().get(0));
            if (given == null || given == Null.NULL) {
                return null;
            }
            parameters.add(given instanceof ByteBuffer ? given : new SqlRunner.AsGiven(given));
        }
        return List.of(new BoundQuery(
                "SELECT " + KeyPredicateBuilder.keyList(dialect, table, columns) + " FROM " + filter.selection(),
                parameters));
    }

    /** Returns the number of rows, or -1 if some of their keys could not be had. */
    private long collect(ResultSet rows) throws SQLException {
        long count = 0;
        while (rows.next()) {
            for (KeyTask task : tasks) {
                boolean moves = task.changes(task.columns());
                if (!moves || task.before()) {
                    List<Object> key = KeyExtractor.read(rows, table, columns, task.columns());
                    if (key == null) {
                        return -1;
                    }
                    changes.add(task.requirement(), Set.of(key));
                }
                if (unknownAfter.contains(task)) {
                    List<Object> id = KeyExtractor.read(rows, table, columns, capture.primaryKey());
                    if (!changes.lookUp(task.requirement(), id == null ? null : Set.of(id))) {
                        return -1;
                    }
                }
            }
            count++;
        }
        return count > values.limit() ? -1 : count;
    }

    /** Called with the number of rows that the write reported, or -1. */
    void confirm(long written) {
        boolean upsert = capture.filter() == null;
        boolean certain =
                found >= 0 && (named != null ? found == named.size() || (written == 0 && !upsert) : found == written);
        if (!certain) {
            tasks.forEach(task -> changes.runWhole(
                    task.requirement().check(),
                    "the rows that a statement changed in " + table.id() + " could not be read for certain before it"));
        }
    }
}
