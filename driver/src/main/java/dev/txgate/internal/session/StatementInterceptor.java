package dev.txgate.internal.session;

import dev.txgate.internal.capture.StatementExecution;
import dev.txgate.internal.commit.VerdictReporter;
import dev.txgate.internal.connection.SqlCall;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.impact.StatementImpact;
import dev.txgate.internal.impact.AnalyzedStatement;
import dev.txgate.internal.message.RefusalMessages;
import dev.txgate.internal.session.CommitPath.Ending;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.Classification.Commit;
import dev.txgate.internal.sql.statement.Classification.Control;
import dev.txgate.internal.sql.statement.Classification.Trait;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides how each of the application's statements runs. One that could commit unchecked work is refused. One that commits
 * goes through the {@link CommitPath}. One that writes goes through the {@link WriteRecorder}, and in auto-commit mode
 * through {@link AutoCommitWrites} too.
 */
public final class StatementInterceptor {
    private final Transaction transaction;
    private final CommitPath commitPath;
    private final WriteRecorder recorder;
    private final AutoCommitWrites autoCommitWrites;
    private final VerdictReporter reporter;
    private final SessionState outlook;
    private final SqlRunner wire;
    private final Dialect dialect;

    /** The statements that SQL's PREPARE has named in this session. */
    private final Map<String, AnalyzedStatement> prepared = new HashMap<>();

    public StatementInterceptor(Transaction transaction, CommitPath commitPath, WriteRecorder recorder, VerdictReporter reporter) {
        this.transaction = transaction;
        this.commitPath = commitPath;
        this.recorder = recorder;
        this.reporter = reporter;
        autoCommitWrites = new AutoCommitWrites(transaction, commitPath, reporter);
        outlook = transaction.outlook();
        wire = transaction.wire();
        dialect = outlook.dialect();
    }

    public <T> T run(AnalyzedStatement given, StatementExecution execution, SqlCall<T> call) throws SQLException {
        boolean alone = transaction.commitsEachStatement();
        AnalyzedStatement sql = meant(given);
        Classification script = sql.script();
        StatementImpact impact = recorder.impact(sql, execution, alone);
        requireGuardable(sql, impact, alone);
        outlook.start();
        SqlCall<T> write = () -> recorder.recorded(sql, impact, execution, call);
        SqlCall<T> guarded =
                impact == null || impact.isFree() ? write : () -> autoCommitWrites.run(script, execution, write, call);
        try {
            T result = controlled(sql, alone, execution, alone ? guarded : write);
            if (alone && script.control() == Control.NONE && !script.has(Trait.CHANGES_MODE)) {
                transaction.changes().clear();
            }
            return result;
        } catch (SQLException e) {
            transaction.failed();
            if (script.control() != Control.NONE) {
                transaction.doubt();
            }
            throw e;
        } finally {
            afterwards(script, execution, alone);
        }
    }

    /** Runs a batch of plain statements. Their keys count only where no update count is needed to be sure of them. */
    public <T> T batch(List<String> texts, StatementExecution execution, SqlCall<T> call) throws SQLException {
        boolean alone = transaction.commitsEachStatement();
        boolean free = true;
        for (String text : texts) {
            AnalyzedStatement sql = outlook.sql(text, wire);
            StatementImpact impact = recorder.impact(sql, execution, alone);
            requireGuardable(sql, impact, alone);
            free &= impact == null || impact.isFree();
        }
        boolean ownTransaction = alone && !free;
        outlook.start();
        SqlCall<T> write = () -> {
            for (String text : alone && !ownTransaction ? List.<String>of() : texts) {
                recorder.recordInBatch(outlook.sql(text, wire), execution);
            }
            return execution.keepingWarnings(call);
        };
        try {
            return ownTransaction ? autoCommitWrites.inOwnTransaction(execution, write) : write.run();
        } catch (SQLException e) {
            transaction.failed();
            throw e;
        }
    }

    /** Runs a call that sends several statements, so that under auto-commit they commit together if they can. */
    public <T> T together(List<String> texts, SqlCall<T> call) throws SQLException {
        boolean writes = false;
        boolean transactional = transaction.commitsEachStatement() && outlook.hasChecks();
        for (String text : texts) {
            AnalyzedStatement sql = outlook.sql(text, wire);
            writes |= sql.script().pending().hasWrites();
            transactional &= sql.isTransactional();
        }
        return writes && transactional ? commitPath.around(call) : call.run();
    }

    /** Returns the statement that an EXECUTE stands for, or the given one. */
    private AnalyzedStatement meant(AnalyzedStatement sql) throws SQLException {
        Classification script = sql.script();
        if (script.control() == Control.BURIED) {
            prepared.clear();
        }
        if (script.control() != Control.PREPARE && script.control() != Control.EXECUTE) {
            return sql;
        }
        String text = script.source() == null
                ? null
                : wire.first("SELECT COALESCE(" + script.source() + ", '')", row -> row.getString(1));
        AnalyzedStatement inner = text == null ? null : new AnalyzedStatement(text, sql.texts(), false);
        if (script.control() == Control.PREPARE) {
            prepared.compute(script.name(), (name, earlier) -> inner);
            return sql;
        }
        AnalyzedStatement meant = inner != null ? inner : prepared.get(script.name());
        return meant == null ? sql : meant;
    }

    private void requireGuardable(AnalyzedStatement sql, @Nullable StatementImpact impact, boolean alone) throws SQLException {
        transaction.requireWithinBranch(sql.script());
        if (transaction.isBypassed() && !transaction.changes().mustBeJudged()) {
            return;
        }
        Control control = sql.script().control();
        boolean enforces = outlook.context().rules().enforces();
        String why = impact == null ? null : impact.refusal();
        if (enforces && control == Control.EXECUTE) {
            why =
                    "txgate cannot read the SQL that it would execute, which may commit. Give that as a string or a variable, or use a PreparedStatement";
        } else if (enforces && control == Control.BURIED && !alone && transaction.hasUnjudgedWork()) {
            why =
                    "it has transaction control among other statements or in an executable comment, which could commit the pending writes unchecked. "
                            + RefusalMessages.BURIED_FIX;
        } else if (enforces
                && control == Control.BEGIN
                && alone
                && !dialect.transactions().followsSqlTransactions()) {
            why =
                    "on this database txgate cannot follow a transaction that SQL opens. Use Connection.setAutoCommit(false)";
        }
        if (why != null) {
            throw reporter.logged(RefusalMessages.statement(why));
        }
    }

    private <T> T controlled(AnalyzedStatement sql, boolean alone, StatementExecution execution, SqlCall<T> call) throws SQLException {
        Classification script = sql.script();
        Control control = script.control();
        boolean releasesAll = transaction.releasesAll(script);
        T result;
        if (alone || (script.commit() == Commit.NO && !releasesAll)) {
            if (alone && control != Control.NONE) {
                outlook.restart();
                outlook.start();
            }
            result = call.run();
        } else {
            // Writes that follow the commit in the same text belong to the next transaction.
            boolean certain = releasesAll
                    || (script.commit() == Commit.YES
                            && !script.pending().hasWrites()
                            && script.pending().calls().isEmpty());
            Ending certainEnding = control == Control.PREPARE_COMMIT ? Ending.PREPARED : Ending.COMMITTED;
            Ending ending = certain ? certainEnding : Ending.UNCERTAIN;
            if (!certain
                    && outlook.context().rules().enforces()
                    && script.pending().hasWrites()
                    && !script.has(Trait.SINGLE)
                    && wire.connection().getAutoCommit()) {
                throw reporter.logged(RefusalMessages.statement(
                        "it ends the transaction that SQL opened, and then writes. " + RefusalMessages.BURIED_FIX));
            }
            result = execution.committing(wire, () -> commitPath.commit(() -> execution.keepingWarnings(call), ending));
        }
        transaction.follow(sql, alone);
        return result;
    }

    private void afterwards(Classification script, StatementExecution execution, boolean alone) throws SQLException {
        boolean opaque = script.control() == Control.EXECUTE || script.has(Trait.CHANGES_MODE);
        if (opaque && !wire.connection().isClosed()) {
            execution.keepWarnings();
            dialect.transactions().syncAutoCommit(wire);
            transaction.doubt();
            if (alone && script.has(Trait.SINGLE)) {
                outlook.restart();
            }
        } else if (script.has(Trait.DEFINES) && alone) {
            outlook.ended();
        } else if (script.has(Trait.CALLS_PROCEDURE) && transaction.state().isOpenedBySql()) {
            transaction.doubt(); // if it ended the transaction, each later write would commit by itself
        }
    }
}
