package dev.txgate.internal.session;

import dev.txgate.internal.capture.KeyCollector;
import dev.txgate.internal.capture.KeyRequest;
import dev.txgate.internal.capture.StatementExecution;
import dev.txgate.internal.capture.TouchedKeys;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.connection.SqlCall;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.ErrorKind;
import dev.txgate.internal.impact.AnalyzedStatement;
import dev.txgate.internal.impact.KeyCapturePlan;
import dev.txgate.internal.impact.StatementImpact;
import dev.txgate.internal.sql.statement.SimpleDml;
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
                        .orUnder(session.planAt(execution.searchPathAtPrepare()), sql)
                : impact;
    }

    private @Nullable StatementImpact impact(AnalyzedStatement sql, boolean autoCommit) throws SQLException {
        if (!sql.needsCatalog() || !session.hasChecks()) {
            return null;
        }
        StatementImpact known = session.knownImpact(sql, true);
        return known != null && !known.awaitsTable() ? known : sql.impact(session.plan(runner, sql, autoCommit));
    }

    /** Returns how to ask for an insert's generated keys; null if not to. In an aborted transaction nothing can be read, and preparing must still succeed. */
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
            if (capture == null
                    || capture.keysToAsk().isEmpty()
                    || !(capture.write() instanceof SimpleDml.Insert insert)
                    || session.traits(runner, capture.table()).contains(TableTrait.CANNOT_READ_KEY)) {
                return null;
            }
            String text = dialect.keys().askForKeys(runner, sql.text(), insert.end(), capture.keysToAsk(), prepared);
            return text == null
                    ? null
                    : new KeyRequest(
                            text, capture.keysToAsk().stream().map(Column::name).toList());
        } catch (SQLException e) {
            if (dialect.errors().classify(e) == ErrorKind.ALREADY_ABORTED) {
                return null;
            }
            throw e;
        }
    }

    /** Records a statement's changes, and sends it. */
    <T> T recorded(
            AnalyzedStatement sql, @Nullable StatementImpact impact, StatementExecution execution, SqlCall<T> call)
            throws SQLException {
        KeyCollector collector = record(sql, impact, execution);
        if (collector != null) {
            collector.readCounter();
        }
        T result;
        try {
            result = call.run();
        } catch (SQLException | RuntimeException | Error e) {
            if (collector != null) {
                collector.withoutOutcome();
            }
            if (execution.keysAskedBy() == StatementExecution.GeneratedKeysRequester.GATE
                    && e instanceof SQLException failure
                    && (dialect.errors().classify(failure).isAboutSql() || "0A000".equals(failure.getSQLState()))) {
                session.suspectCatalog();
            }
            throw e;
        } finally {
            session.ran(sql.classification(), changesSessionUnseen(impact));
        }
        if (collector != null) {
            collector.after(result);
        }
        return result;
    }

    /** Records one of a batch's statements, whose own update count will not be known. */
    void recordInBatch(AnalyzedStatement sql, StatementExecution execution) throws SQLException {
        StatementImpact impact = impact(sql, execution, false);
        KeyCollector collector = record(sql, impact, execution);
        if (collector != null) {
            collector.withoutOutcome();
        }
        session.ran(sql.classification(), changesSessionUnseen(impact));
    }

    private static boolean changesSessionUnseen(@Nullable StatementImpact impact) {
        return impact != null && impact.changesSessionUnseen();
    }

    /** Records what is known before the statement is sent, and returns what collects the rest of its keys. */
    private @Nullable KeyCollector record(
            AnalyzedStatement sql, @Nullable StatementImpact impact, StatementExecution execution) throws SQLException {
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
        Set<TableTrait> traits = session.traits(runner, capture.table());
        if (bindings == null || traits.contains(TableTrait.CANNOT_READ_KEY)) {
            String why = bindings == null
                    ? "a batch was too long to keep its values"
                    : "the user may not read the primary key of "
                            + capture.table().id();
            capture.tasks().forEach(task -> changes.runWhole(task.requirement().check(), why));
            return null;
        }
        KeyCollector collector = new KeyCollector(capture, changes, execution, bindings, runner, session.context());
        try {
            collector.before(!traits.contains(TableTrait.CANNOT_LOCK), !sql.usesDiagnostics());
        } catch (SQLException e) {
            if (dialect.errors().classify(e).isAboutSql()) {
                session.suspectCatalog();
            }
            throw e;
        }
        return collector;
    }
}
