package dev.txgate.internal.session;

import dev.txgate.internal.capture.CaptureContext;
import dev.txgate.internal.capture.KeyCollector;
import dev.txgate.internal.capture.KeyRequest;
import dev.txgate.internal.capture.RowCounters;
import dev.txgate.internal.capture.StatementExecution;
import dev.txgate.internal.capture.TouchedKeys;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.SqlCall;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ErrorKind;
import dev.txgate.internal.dialect.ReturnedColumn;
import dev.txgate.internal.impact.AnalyzedStatement;
import dev.txgate.internal.impact.KeyCapturePlan;
import dev.txgate.internal.impact.StatementImpact;
import dev.txgate.internal.impact.WrittenTables;
import dev.txgate.internal.oldrows.OldRowLog;
import dev.txgate.internal.sql.dml.DmlStatement;
import dev.txgate.internal.sql.statement.Classification;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds which checks a statement can break, and records that in the transaction before the statement is sent. */
public final class WriteRecorder {
    private final Transaction transaction;
    private final SessionState session;
    private final SqlRunner runner;
    private final Dialect dialect;

    public WriteRecorder(Transaction transaction) {
        this.transaction = transaction;
        session = transaction.session();
        runner = transaction.runner();
        dialect = session.dialect();
    }

    /** Returns the statement's impact; null if it can have none. */
    @Nullable
    StatementImpact impact(AnalyzedStatement sql, StatementExecution execution, boolean autoCommit)
            throws SQLException {
        StatementImpact impact = transaction.isBypassed() ? null : impact(sql, autoCommit);
        return impact != null && session.hasLeft(execution.searchPathAtPrepare())
                ? new StatementImpact(session.plan(runner, autoCommit), sql)
                        .orUnder(session.planAt(runner, execution.searchPathAtPrepare()), sql)
                : impact;
    }

    private @Nullable StatementImpact impact(AnalyzedStatement sql, boolean autoCommit) throws SQLException {
        if (!sql.needsCatalog() || !session.hasChecks()) {
            return null;
        }
        StatementImpact known = session.knownImpact(sql, true);
        return known != null && !known.awaitsTable() ? known : sql.impact(session.plan(runner, sql, autoCommit));
    }

    /**
     * Returns how to ask for a write's rows as generated keys; null if not to. In an aborted transaction nothing can be
     * read, and preparing must still succeed.
     */
    public @Nullable KeyRequest keyRequest(AnalyzedStatement sql, boolean prepared) throws SQLException {
        if (!session.context().configuration().rewrite()) {
            return null;
        }
        try {
            // Preparing must not open the transaction, whose level the application may yet set.
            StatementImpact impact = prepared ? session.knownImpact(sql, false) : null;
            if (impact == null && !dialect.errors().hasAborted(runner)) {
                impact = impact(sql, transaction.commitsEachStatement());
            }
            KeyCapturePlan capture = impact == null ? null : impact.capture();
            DmlStatement statement = capture == null ? null : capture.statement();
            List<ReturnedColumn> columns = capture == null ? List.of() : readable(capture);
            if (capture == null || statement == null || columns.isEmpty()) {
                return null;
            }
            String text = dialect.keys().askForKeys(runner, sql.text(), statement, columns, prepared);
            return text == null
                    ? null
                    : new KeyRequest(
                            text,
                            columns.stream()
                                    .map(ReturnedColumn::name)
                                    .distinct()
                                    .toList(),
                            dialect.keys().streamsKeys() && !capture.writesFewRows());
        } catch (SQLException e) {
            if (dialect.errors().classify(e) == ErrorKind.ALREADY_ABORTED) {
                return null;
            }
            throw e;
        }
    }

    /** Returns the columns to ask for, if the user may read them. */
    private List<ReturnedColumn> readable(KeyCapturePlan capture) throws SQLException {
        List<ReturnedColumn> columns = capture.keysToAsk();
        Table table = capture.named();
        if (columns.isEmpty() || table == null) {
            return List.of();
        }
        Set<TableTrait> lacking = session.traits(runner, table);
        if (lacking.contains(TableTrait.CANNOT_READ_KEY)) {
            return List.of();
        }
        return !lacking.contains(TableTrait.CANNOT_READ_ALL)
                ? columns
                : columns.stream()
                        .filter(column -> table.primaryKey().contains(column.label()))
                        .toList();
    }

    /** Records a statement's changes, and sends it. */
    <T> T recorded(
            AnalyzedStatement sql, @Nullable StatementImpact impact, StatementExecution execution, SqlCall<T> call)
            throws SQLException {
        boolean counting = prepare(sql, impact);
        KeyCollector collector = record(sql, impact, execution, true);
        RowCounters counters = transaction.changes().counters();
        WrittenTables written = counting && impact != null ? impact.writtenTables() : null;
        boolean measures =
                written != null && written.uncounted() && impact != null && impact.unknownWriteReason() == null;
        TableId counted = written == null || measures ? null : written.counted();
        T result;
        try {
            result = measures ? counters.expecting(runner, session.lastPlan(), call) : call.run();
        } catch (SQLException | RuntimeException | Error e) {
            failed(e, collector, execution);
            throw e;
        } finally {
            session.ran(sql, changesSessionUnseen(impact));
        }
        long count = collector == null && counted == null ? -1 : execution.updateCount(result);
        if (counted != null && count < 0 && collector != null) {
            collector.whenCounted(rows -> counters.expect(counted, rows));
        } else if (counted != null) {
            counters.expect(counted, count);
        }
        if (collector != null) {
            collector.after(count);
        }
        return result;
    }

    private void failed(Throwable e, @Nullable KeyCollector collector, StatementExecution execution)
            throws SQLException {
        boolean undone = false;
        try {
            undone = e instanceof SQLException
                    && !runner.connection().isClosed()
                    && dialect.errors().hasAborted(runner);
        } finally {
            if (collector != null
                    && e instanceof SQLException failure
                    && ErrorClassifier.hasState(failure, "23")
                    && !execution.isBatch()
                    && !dialect.transactions().hasOneWriter()) {
                collector.brokeConstraint();
            }
            if (collector != null) {
                collector.withoutOutcome(undone
                        || (e instanceof SQLException failure
                                && dialect.errors().undoesStatement(failure)
                                && !execution.isBatch()));
            }
        }
        if (execution.keysAskedBy() == StatementExecution.GeneratedKeysRequester.GATE
                && e instanceof SQLException failure
                && (dialect.errors().classify(failure).isAboutSql() || "0A000".equals(failure.getSQLState()))) {
            session.suspectCatalog();
        }
    }

    /** Records one of a batch's statements, whose own update count will not be known. */
    void recordInBatch(AnalyzedStatement sql, StatementExecution execution) throws SQLException {
        StatementImpact impact = impact(sql, execution, false);
        transaction.queue().enter(sql, impact, execution);
        boolean unused = prepare(sql, impact);
        KeyCollector collector = record(sql, impact, execution, false);
        if (collector != null) {
            collector.withoutOutcome(false);
        }
        session.ran(sql, changesSessionUnseen(impact));
    }

    /** Learns what the statement could put out of reach, and returns whether its rows must be counted. */
    private boolean prepare(AnalyzedStatement sql, @Nullable StatementImpact impact) throws SQLException {
        TouchedKeys changes = transaction.changes();
        boolean writes = impact != null && impact.writtenTables().any();
        boolean opaque = impact != null && impact.unknownWriteReason() != null;
        if (impact != null && writes) {
            changes.noteWrite(impact);
        }
        if (!(changes.followsAllWrites() || opaque || session.unwrapped())
                || sql.classification().control() != Classification.Control.NONE
                || (sql.isPlain() && !writes && !opaque)
                || dialect.errors().hasAborted(runner)) {
            return false;
        }
        changes.catchUp(!sql.usesDiagnostics());
        boolean late = changes.unknownWriteReason() != null || session.unwrapped();
        if (impact != null && sql.isPlain() && (opaque || late) && !transaction.commitsEachStatement()) {
            changes.counters().open(runner, session.lastPlan(), late);
        }
        return sql.isPlain() && changes.counters().isOpen();
    }

    private static boolean changesSessionUnseen(@Nullable StatementImpact impact) {
        return impact != null && impact.changesSessionUnseen();
    }

    /** Records what is known before the statement is sent, and returns what collects the rest of its keys. */
    private @Nullable KeyCollector record(
            AnalyzedStatement sql, @Nullable StatementImpact impact, StatementExecution execution, boolean hearsOutcome)
            throws SQLException {
        TouchedKeys changes = transaction.changes();
        if (impact == null || impact.affectsNoCheck()) {
            if (transaction.isBypassed() && sql.needsCatalog() && session.mayWrite(sql.classification())) {
                changes.mayHaveWrittenAnyTable("the transaction was left open at the end of a bypass");
            }
            return null;
        }
        changes.record(session.lastPlan(), impact);
        KeyCapturePlan capture = impact.capture();
        List<@Nullable Object[]> bindings = execution.parameters();
        if (capture == null) {
            return null;
        }
        if (bindings == null) {
            capture.tasks()
                    .forEach(task ->
                            changes.runWhole(task.requirement().check(), "a batch was too long to keep its values"));
            return null;
        }
        CaptureContext context = new CaptureContext(
                changes,
                execution,
                bindings,
                runner,
                session.context(),
                session.textKeys(),
                !sql.usesDiagnostics(),
                session.readsCommitted(),
                table -> session.traits(runner, table),
                Math.max(changes.limit(), capture.followsOldRows() ? OldRowLog.MAX_ROWS : 0));
        KeyCollector collector = new KeyCollector(capture, context, hearsOutcome);
        try {
            collector.before();
        } catch (SQLException e) {
            if (dialect.errors().classify(e).isAboutSql()) {
                session.suspectCatalog();
            }
            throw e;
        }
        return collector;
    }
}
