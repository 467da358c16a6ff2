package dev.txgate.internal.capture;

import dev.txgate.internal.capture.StatementExecution.GeneratedKeysRequester;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Column.Fill;
import dev.txgate.internal.catalog.Column.Null;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.connection.SqlRunner.RowHandler;
import dev.txgate.internal.dialect.CounterValues;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.impact.KeyCapturePlan;
import dev.txgate.internal.impact.KeyCapturePlan.KeyTask;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.plan.PlanContext;
import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.statement.DmlValue;
import dev.txgate.internal.sql.statement.SimpleDml;
import dev.txgate.internal.sql.statement.SimpleDml.WhereClause;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Learns the keys of the rows that one execution of a statement writes, so that the commit can check those keys alone.
 *
 * <p>The {@link KeyCapturePlan} says which columns each check needs, and whether before the write, after it, or both.
 * Each need is met from the cheapest source that is certain:
 *
 * <ol>
 *   <li>the statement's own literals and bound values;
 *   <li>the rows' primary keys, by which the columns are read at commit;
 *   <li>the generated keys that the driver reports;
 *   <li>a locking read before the write, by the {@link PreImageReader}.
 * </ol>
 *
 * <p>With none of them, the check runs over whole tables. A missing key could let a bad row through, and a needless one
 * only costs time, so every doubt is settled that way.
 *
 * <p>For example, a check is narrowed by {@code lines.order_id}. {@code INSERT INTO lines VALUES (?, ?, ?)} binds the
 * key. {@code UPDATE lines SET amount = ? WHERE id = ?} names the row, whose key is read at commit. {@code DELETE FROM
 * lines WHERE id = ?} leaves nothing to read then, so its key is read first.
 *
 * <p>Call {@link #before}, send the statement, and then call {@link #after} or {@link #withoutOutcome}.
 */
public final class KeyCollector {
    private final KeyCapturePlan capture;
    private final Table table;
    private final TouchedKeys changes;
    private final StatementExecution execution;
    private final SqlRunner runner;
    private final PlanContext context;
    private final KeyExtractor values;
    private final List<KeyTask> readFirst = new ArrayList<>();
    private final List<KeyTask> unknownAfter = new ArrayList<>();
    private final List<KeyTask> generated = new ArrayList<>();
    private @Nullable PreImageReader preImage;
    private @Nullable CounterValues counted;

    public KeyCollector(
            KeyCapturePlan capture,
            TouchedKeys changes,
            StatementExecution execution,
            List<@Nullable Object[]> bindings,
            SqlRunner runner,
            PlanContext context) {
        this.capture = capture;
        this.changes = changes;
        this.execution = execution;
        this.runner = runner;
        this.context = context;
        table = capture.table();
        values = new KeyExtractor(table, bindings, context.configuration().maxKeys());
    }

    public void before(boolean mayLock, boolean mayRead) throws SQLException {
        WhereClause filter = capture.filter();
        for (KeyTask task : capture.tasks()) {
            if (changes.isWhole(task.requirement().check())) {
                continue;
            }
            if (task.kind() == WriteKind.INSERT) {
                inserted(task);
            } else if (filter != null) {
                matched(task, filter);
            } else {
                upserted(task);
            }
        }
        if (!readFirst.isEmpty()) {
            Set<List<Object>> named = filter == null
                    ? values.stored(capture.rows(), capture.primaryKey())
                    : values.matching(filter.equalityPredicates(), capture.primaryKey());
            preImage = new PreImageReader(capture, readFirst, unknownAfter, changes, values, named);
            if (mayRead) {
                preImage.read(runner, context, mayLock, execution.statement().getQueryTimeout());
            }
        }
    }

    /** Just before an insert that will return no keys, notes where its counter stands. */
    public void readCounter() throws SQLException {
        if (!generated.isEmpty()
                && execution.keysAskedBy() == GeneratedKeysRequester.NOBODY
                && capture.write() instanceof SimpleDml.Insert insert
                && insert.returning() == null
                && leavesKeyToDatabase(insert)) {
            try {
                Long next = context.dialect()
                        .keys()
                        .nextCounterValue(
                                runner,
                                table,
                                table.column(capture.primaryKey().get(0)),
                                Deadline.after(context.configuration().timeout()));
                counted = next == null ? null : new CounterValues.AtLeast(next);
            } catch (SQLException e) {
                if (context.dialect().errors().isTransactionError(runner, e)) {
                    throw e;
                }
            }
        }
    }

    private void inserted(KeyTask task) {
        if (!changes.add(task.requirement(), values.stored(capture.rows(), task.columns()))
                && !changes.lookUp(task.requirement(), values.stored(capture.rows(), capture.primaryKey()))) {
            generated.add(task);
        }
    }

    private void matched(KeyTask task, WhereClause filter) {
        KeyRequirement requirement = task.requirement();
        Set<List<Object>> pinned = values.matching(filter.equalityPredicates(), task.columns());
        boolean renumbers = task.changes(capture.primaryKey());
        boolean moves = task.changes(task.columns());
        Set<List<Object>> rows = renumbers || task.kind() == WriteKind.DELETE
                ? null
                : values.matching(filter.equalityPredicates(), capture.primaryKey());
        if (!moves) {
            if (!changes.add(requirement, pinned) && !changes.lookUp(requirement, rows)) {
                readFirst.add(task);
            }
            return;
        }
        Map<String, DmlValue> assignments = ((SimpleDml.Update) capture.write()).assignments();
        boolean knowsNew = !task.after()
                || changes.add(requirement, values.stored(List.of(assignments), task.columns()))
                || changes.lookUp(requirement, rows);
        if (!knowsNew && (renumbers || capture.primaryKey().isEmpty())) {
            changes.runWhole(requirement.check(), "an update of " + table.id() + " computes the new keys");
        } else if (!knowsNew) {
            unknownAfter.add(task);
            readFirst.add(task);
        } else if (task.before() && !changes.add(requirement, pinned)) {
            readFirst.add(task);
        }
    }

    private void upserted(KeyTask task) {
        boolean known = capture.upsertsByPrimaryKey()
                && !task.changes(capture.primaryKey())
                && (capture.primaryKey().containsAll(task.columns())
                        ? changes.add(task.requirement(), values.stored(capture.rows(), task.columns()))
                        : changes.lookUp(task.requirement(), values.stored(capture.rows(), capture.primaryKey())));
        if (!known) {
            changes.runWhole(
                    task.requirement().check(),
                    "an upsert of " + table.id() + " does not name its rows by their primary key");
        } else if (task.before() && task.changes(task.columns())) {
            readFirst.add(task);
        }
    }

    /** Called in place of {@link #after} where it will not be known which of the rows were written. */
    public void withoutOutcome() {
        if (preImage != null) {
            preImage.confirm(-1);
        }
        generated.forEach(task -> changes.runWhole(
                task.requirement().check(), "the generated keys of " + table.id() + " were not available"));
    }

    /** Called with what the execution returned. */
    public void after(Object result) throws SQLException {
        if (preImage != null) {
            preImage.confirm(count(result));
        }
        if (generated.isEmpty()) {
            return;
        }
        // Until every generated key has been seen, the checks must run whole.
        String why = "the generated keys of " + table.id() + " were not all available";
        List<Runnable> settle = generated.stream()
                .map(task -> changes.awaitKeys(task.requirement().check(), why))
                .toList();
        if (capture.primaryKey().isEmpty() || !(capture.write() instanceof SimpleDml.Insert insert)) {
            return;
        }
        Dialect dialect = context.dialect();
        Runnable done = () -> settle.forEach(Runnable::run);
        try {
            counted = dialect.keys().reportsOnlyCounters() ? counterValues(insert, result) : counted;
            if (counted != null) {
                record(counted);
                done.run();
            } else if (mayCutResults()) {
                return;
            } else if (insert.returning() != null) {
                execution.watchRows(false, handler(insert.returning(), done), done);
            } else if (!dialect.keys().reportsOnlyCounters()
                    && execution.keysAskedBy() == GeneratedKeysRequester.GATE) {
                RowHandler handler = handler(null, done);
                ResultSet keys = execution.statement().getGeneratedKeys();
                while (keys.next()) {
                    handler.accept(keys);
                }
                done.run();
            } else if (!dialect.keys().reportsOnlyCounters()
                    && execution.keysAskedBy() == GeneratedKeysRequester.APPLICATION) {
                execution.watchRows(true, handler(null, done), done);
            }
        } catch (SQLException e) {
            if (dialect.errors().isTransactionError(runner, e)) {
                throw e;
            }
        }
    }

    /** Returns whether the application's limits on the statement can drop some of the new rows, or shorten a key. */
    private boolean mayCutResults() throws SQLException {
        Statement statement = execution.statement();
        int maxRows = execution.keysAskedBy() == GeneratedKeysRequester.GATE ? 0 : statement.getMaxRows();
        return (maxRows != 0 && maxRows < attempted()) || statement.getMaxFieldSize() != 0;
    }

    /** Returns the number of rows that were written, or -1 if the driver did not tell. */
    private long count(Object result) throws SQLException {
        long[] counts = result instanceof int[] small
                ? Arrays.stream(small).asLongStream().toArray()
                : result instanceof long[] large ? large : null;
        if (counts != null) {
            return Arrays.stream(counts).anyMatch(count -> count < 0)
                    ? -1
                    : Arrays.stream(counts).sum();
        }
        return result instanceof Number count
                ? count.longValue()
                : result.equals(false) ? execution.statement().getUpdateCount() : -1;
    }

    private long attempted() {
        return (long) capture.rows().size() * values.bindings().size();
    }

    /** Returns whether the primary key is one column, for which no row gives a value. */
    private boolean leavesKeyToDatabase(SimpleDml.Insert insert) {
        if (capture.primaryKey().size() != 1 || insert.upsert() != null || attempted() > values.limit()) {
            return false;
        }
        for (@Nullable Object[] bound : values.bindings()) {
            for (Map<String, DmlValue> row : capture.rows()) {
                DmlValue given = row.get(capture.primaryKey().get(0));
                if (given != DmlValue.Unresolved.DEFAULT && KeyExtractor.given(given, bound) != Null.NULL) {
                    return false;
                }
            }
        }
        return true;
    }

    private @Nullable CounterValues counterValues(SimpleDml.Insert insert, Object result) throws SQLException {
        Column counter = table.column(capture.primaryKey().get(0));
        if (counter.fill() != Fill.COUNTER || !leavesKeyToDatabase(insert)) {
            return null;
        }
        boolean asked = execution.keysAskedBy() != GeneratedKeysRequester.NOBODY && insert.returning() == null;
        // A driver that rewrites a batch into one statement cannot give a count for each row.
        boolean rowEach =
                capture.rows().size() == 1 && !insert.skips() && (attempted() == 1 || count(result) == attempted());
        return context.dialect()
                .keys()
                .counterValues(
                        runner, asked ? execution.statement() : null, table, counter, (int) attempted(), rowEach);
    }

    private void record(CounterValues ids) {
        for (KeyTask task : generated) {
            if (ids instanceof CounterValues.AtLeast range) {
                changes.lookUpFrom(task.requirement(), range.first());
            } else if (ids instanceof CounterValues.Exactly exact) {
                exact.ids().forEach(id -> identified(task, List.of(id)));
            }
        }
    }

    /** Returns what takes each new row. Its columns are the given ones, or else are known by their labels. */
    private RowHandler handler(@Nullable List<String> returned, Runnable done) {
        List<String> available = new ArrayList<>();
        long[] remaining = {attempted()};
        long transaction = changes.transaction();
        return row -> {
            if (changes.transaction() != transaction) {
                return;
            }
            ResultSetMetaData columns = available.isEmpty() ? row.getMetaData() : null;
            for (int i = 0; columns != null && i < columns.getColumnCount(); i++) {
                boolean labelled = returned == null || returned.equals(List.of("*"));
                available.add(
                        labelled
                                ? Identifier.key(columns.getColumnLabel(i + 1))
                                : returned != null && i < returned.size() ? returned.get(i) : "");
            }
            List<Object> id = KeyExtractor.read(row, table, available, capture.primaryKey());
            for (KeyTask task : generated) {
                List<Object> key = KeyExtractor.read(row, table, available, task.columns());
                if (key != null) {
                    changes.add(task.requirement(), Set.of(key));
                } else if (id != null) {
                    identified(task, id);
                } else {
                    changes.runWhole(
                            task.requirement().check(),
                            "the primary keys of the new rows of " + table.id() + " were not among those returned");
                }
            }
            if (--remaining[0] == 0) {
                done.run();
            }
        };
    }

    private void identified(KeyTask task, List<Object> id) {
        if (task.columns().equals(capture.primaryKey())) {
            changes.add(task.requirement(), Set.of(id));
        } else {
            changes.lookUp(task.requirement(), Set.of(id));
        }
    }
}
