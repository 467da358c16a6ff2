package dev.txgate.internal.gate;

import dev.txgate.api.CheckViolationException;
import dev.txgate.api.GateException;
import dev.txgate.internal.dialect.Column;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.ErrorKind;
import dev.txgate.internal.dialect.Table.Quirk;
import dev.txgate.internal.dialect.Wire;
import dev.txgate.internal.gate.Execution.Call;
import dev.txgate.internal.gate.Transaction.Ending;
import dev.txgate.internal.sql.RowWrite;
import dev.txgate.internal.sql.Script;
import dev.txgate.internal.sql.Script.Commit;
import dev.txgate.internal.sql.Script.Control;
import dev.txgate.internal.sql.Script.Trait;
import dev.txgate.internal.sql.Syntax.Behaviour;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes a statement the way that its kind demands: refused, through the commit path, or with its changes recorded. */
final class Router {
    private final Transaction transaction;
    private final Outlook outlook;
    private final Wire wire;
    private final Dialect dialect;

    /** The statements that SQL's PREPARE has named in this session. */
    private final Map<String, Sql> prepared = new HashMap<>();

    Router(Transaction transaction) {
        this.transaction = transaction;
        outlook = transaction.outlook;
        wire = transaction.wire;
        dialect = outlook.database.dialect;
    }

    <T> T run(Sql given, Execution execution, Call<T> call) throws SQLException {
        boolean alone = transaction.commitsEachStatement();
        Sql sql = meant(given);
        Script script = sql.script;
        Impact impact = impact(sql, execution, alone);
        requireGuardable(sql, impact, alone);
        outlook.start();
        Call<T> write = () -> recorded(sql, impact, execution, call);
        Call<T> guarded =
                impact == null || impact.isFree() ? write : () -> ownTransaction(script, execution, write, call);
        try {
            T result = controlled(sql, alone, execution, alone ? guarded : write);
            if (alone && script.control() == Control.NONE && !script.has(Trait.CHANGES_MODE)) {
                transaction.changes.clear();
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
    <T> T batch(List<String> texts, Execution execution, Call<T> call) throws SQLException {
        boolean alone = transaction.commitsEachStatement();
        boolean free = true;
        for (String text : texts) {
            Sql sql = outlook.sql(text, wire);
            Impact impact = impact(sql, execution, alone);
            requireGuardable(sql, impact, alone);
            free &= impact == null || impact.isFree();
        }
        boolean ownTransaction = alone && !free;
        outlook.start();
        Call<T> write = () -> {
            for (String text : alone && !ownTransaction ? List.<String>of() : texts) {
                Sql sql = outlook.sql(text, wire);
                Impact impact = impact(sql, execution, false);
                Harvest harvest = record(sql, impact, execution);
                if (harvest != null) {
                    harvest.withoutOutcome();
                }
                outlook.ran(sql.script, changesSessionUnseen(impact));
            }
            return keepingWarnings(execution, call);
        };
        try {
            return ownTransaction ? inOwnTransaction(execution, write) : write.run();
        } catch (SQLException e) {
            transaction.failed();
            throw e;
        }
    }

    /** Runs a call that sends several statements, so that under auto-commit they commit together if they can. */
    <T> T together(List<String> texts, Call<T> call) throws SQLException {
        boolean writes = false;
        boolean transactional = transaction.commitsEachStatement() && !outlook.database.rules.isEmpty();
        for (String text : texts) {
            Sql sql = outlook.sql(text, wire);
            writes |= sql.script.pending().hasWrites();
            transactional &= sql.isTransactional();
        }
        return writes && transactional ? transaction.around(call) : call.run();
    }

    private @Nullable Impact impact(Sql sql, Execution execution, boolean alone) throws SQLException {
        Impact impact = transaction.isBypassed() ? null : impact(sql, alone);
        return impact != null && outlook.hasLeft(execution.birthplace())
                ? new Impact(outlook.plan(wire, alone), sql).orUnder(outlook.planAt(execution.birthplace()), sql)
                : impact;
    }

    /** Returns the statement's impact; null if it can have none. */
    @Nullable
    Impact impact(Sql sql, boolean alone) throws SQLException {
        if (!sql.needsCatalog || outlook.database.rules.isEmpty()) {
            return null;
        }
        Impact known = outlook.knownImpact(sql, true);
        return known != null && !known.awaitsTable ? known : sql.impact(outlook.plan(wire, sql, alone));
    }

    /** See {@link Guard#keyRequest}. In an aborted transaction nothing can be read, and preparing must still succeed. */
    @Nullable
    KeyRequest keyRequest(Sql sql, boolean prepared) throws SQLException {
        if (!outlook.database.configuration.rewrite()) {
            return null;
        }
        try {
            // Preparing must not open the transaction, whose level the application may yet set.
            Impact impact = prepared ? outlook.knownImpact(sql, false) : null;
            if (impact == null && !dialect.errors().hasAborted(wire)) {
                impact = impact(sql, transaction.commitsEachStatement());
            }
            Capture capture = impact == null ? null : impact.capture;
            if (capture == null
                    || capture.keysToAsk.isEmpty()
                    || !(capture.write instanceof RowWrite.Insert insert)
                    || outlook.quirks(wire, capture.table).contains(Quirk.CANNOT_READ_KEY)) {
                return null;
            }
            String text = dialect.keys().askForKeys(wire, sql.text, insert.end(), capture.keysToAsk, prepared);
            return text == null || (!text.equals(sql.text) && !outlook.database.configuration.rewrite())
                    ? null
                    : new KeyRequest(
                            text, capture.keysToAsk.stream().map(Column::name).toList());
        } catch (SQLException e) {
            if (dialect.errors().classify(e) == ErrorKind.ABORTED) {
                return null;
            }
            throw e;
        }
    }

    /** Returns the statement that an EXECUTE stands for, or the given one. */
    private Sql meant(Sql sql) throws SQLException {
        Script script = sql.script;
        if (script.control() == Control.BURIED) {
            prepared.clear();
        }
        if (script.control() != Control.PREPARE && script.control() != Control.EXECUTE) {
            return sql;
        }
        String text = script.source() == null
                ? null
                : wire.first("SELECT COALESCE(" + script.source() + ", '')", row -> row.getString(1));
        Sql inner = text == null ? null : new Sql(text, sql.texts, false);
        if (script.control() == Control.PREPARE) {
            prepared.compute(script.name(), (name, earlier) -> inner);
            return sql;
        }
        Sql meant = inner != null ? inner : prepared.get(script.name());
        return meant == null ? sql : meant;
    }

    private void requireGuardable(Sql sql, @Nullable Impact impact, boolean alone) throws SQLException {
        if (transaction.branch != null) {
            transaction.branch.requireWithin(sql.script);
        }
        if (transaction.isBypassed() && !transaction.changes.mustBeJudged) {
            return;
        }
        Control control = sql.script.control();
        boolean enforces = outlook.database.rules.enforces;
        String why = impact == null ? null : impact.refusal;
        if (enforces && control == Control.EXECUTE) {
            why =
                    "txgate cannot read the SQL that it would execute, which may commit. Give that as a string or a variable, or use a PreparedStatement";
        } else if (enforces && control == Control.BURIED && !alone && transaction.hasUnjudgedWork()) {
            why =
                    "it has transaction control among other statements or in an executable comment, which could commit the pending writes unchecked. "
                            + Refusals.BURIED_FIX;
        } else if (enforces
                && control == Control.BEGIN
                && alone
                && !dialect.transactions().followsSqlTransactions()) {
            why =
                    "on this database txgate cannot follow a transaction that SQL opens. Use Connection.setAutoCommit(false)";
        }
        if (why != null) {
            throw transaction.reporter.logged(Refusals.statement(why));
        }
    }

    private <T> T controlled(Sql sql, boolean alone, Execution execution, Call<T> call) throws SQLException {
        Script script = sql.script;
        Control control = script.control();
        List<Object> savepoints = transaction.openingSavepoints;
        boolean releasesAll = control == Control.RELEASE && savepoints.lastIndexOf(script.name()) == 0;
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
            Ending ending = !certain
                    ? Ending.UNCERTAIN
                    : control == Control.PREPARE_COMMIT ? Ending.PREPARED : Ending.COMMITTED;
            if (!certain
                    && outlook.database.rules.enforces
                    && script.pending().hasWrites()
                    && !script.has(Trait.SINGLE)
                    && wire.connection().getAutoCommit()) {
                throw transaction.reporter.logged(Refusals.statement(
                        "it ends the transaction that SQL opened, and then writes. " + Refusals.BURIED_FIX));
            }
            result = committing(execution, () -> transaction.commit(() -> keepingWarnings(execution, call), ending));
        }
        follow(sql, alone);
        return result;
    }

    /** Gives the statement the warnings of the deferred triggers that its commit runs. */
    private <T> T committing(Execution execution, Call<T> call) throws SQLException {
        try {
            return call.run();
        } finally {
            execution.addWarnings(wire.takeWarnings());
        }
    }

    /** On the bare driver, a batch that the database will not commit fails as a batch. */
    private <T> T inOwnTransaction(Execution execution, Call<T> write) throws SQLException {
        int[] batchSize = {-1};
        try {
            return committing(
                    execution,
                    () -> transaction.around(() -> {
                        T result = write.run();
                        batchSize[0] = result instanceof int[] small
                                ? small.length
                                : result instanceof long[] large ? large.length : -1;
                        return result;
                    }));
        } catch (CheckViolationException | GateException | SQLTransactionRollbackException e) {
            throw e;
        } catch (SQLException e) {
            if (batchSize[0] < 0) {
                throw e;
            }
            long[] counts = new long[batchSize[0]];
            Arrays.fill(counts, Statement.EXECUTE_FAILED);
            SQLException failure =
                    new BatchUpdateException(e.getMessage(), e.getSQLState(), e.getErrorCode(), counts, e);
            failure.setNextException(e);
            throw failure;
        }
    }

    private static <T> T keepingWarnings(Execution execution, Call<T> call) throws SQLException {
        T result = call.run();
        execution.keepWarnings();
        return result;
    }

    /** Brings the transaction's state in line with a statement that has succeeded. */
    private void follow(Sql sql, boolean alone) throws SQLException {
        Script script = sql.script;
        List<Object> savepoints = transaction.openingSavepoints;
        int savepoint = savepoints.lastIndexOf(script.name());
        switch (script.control()) {
            case BEGIN -> transaction.openedBySql();
            case COMMIT, ROLLBACK, PREPARE_COMMIT -> {
                if (script.commit() != Commit.MAYBE) {
                    transaction.ended();
                }
                if (!wire.connection().getAutoCommit() || dialect.transactions().mayChainTransactions()) {
                    transaction.doubt();
                }
            }
            case SAVEPOINT -> {
                if (!savepoints.isEmpty() || (alone && sql.syntax.has(Behaviour.SAVEPOINTS_BEGIN))) {
                    savepoints.add(script.name());
                    transaction.openedBySql();
                }
            }
            case RELEASE ->
                savepoints
                        .subList(savepoint < 0 ? savepoints.size() : savepoint, savepoints.size())
                        .clear();
            case ROLLBACK_TO -> {
                savepoints
                        .subList(savepoint < 0 ? savepoints.size() : savepoint + 1, savepoints.size())
                        .clear();
                outlook.undone();
            }
            case NONE, BURIED, PREPARE, EXECUTE -> {}
        }
    }

    private void afterwards(Script script, Execution execution, boolean alone) throws SQLException {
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
        } else if (script.has(Trait.CALLS_PROCEDURE) && transaction.isOpenedBySql()) {
            transaction.doubt(); // if it ended the transaction, each later write would commit by itself
        }
    }

    /** Runs an auto-commit write in a transaction of its own, with its results as they would have been without. */
    private <T> T ownTransaction(Script script, Execution execution, Call<T> write, Call<T> bare) throws SQLException {
        boolean[] sent = {false};
        Call<T> attempt = () -> inOwnTransaction(execution, () -> {
            execution.makeResultOutliveCommit(result -> dialect.transactions().outliveCommit(wire, result));
            // A result that streams would block the checks, or end with the commit.
            T result = execution.unstreamed(() -> keepingWarnings(execution, write));
            sent[0] = true;
            return result;
        });
        try {
            return attempt.run();
        } catch (SQLException e) {
            if (!sent[0] && dialect.errors().classify(e) == ErrorKind.STALE_STATEMENT && !execution.isBatch()) {
                return attempt.run();
            }
            if (sent[0] || dialect.errors().classify(e) != ErrorKind.NEEDS_AUTO_COMMIT) {
                throw e;
            }
            if (!outlook.database.rules.enforces) {
                return bare.run();
            }
            if (!script.has(Trait.CALLS_PROCEDURE) || !script.has(Trait.SINGLE)) {
                SQLException refusal = Refusals.statement(
                        "it may write a watched table, and will not run inside a transaction. " + Refusals.BURIED_FIX);
                refusal.initCause(e);
                throw transaction.reporter.logged(refusal);
            }
            outlook.database.warnOnce(
                    "A procedure commits inside itself, so what it writes is not checked. It is among "
                            + script.pending().calls());
            return bare.run();
        }
    }

    /** Records a statement's changes, and sends it. */
    private <T> T recorded(Sql sql, @Nullable Impact impact, Execution execution, Call<T> call) throws SQLException {
        Harvest harvest = record(sql, impact, execution);
        if (harvest != null) {
            harvest.readCounter();
        }
        T result;
        try {
            result = call.run();
        } catch (SQLException | RuntimeException | Error e) {
            if (harvest != null) {
                harvest.withoutOutcome();
            }
            if (execution.keysAskedBy() == Execution.Asker.GATE
                    && e instanceof SQLException failure
                    && (dialect.errors().classify(failure).isAboutSql() || "0A000".equals(failure.getSQLState()))) {
                outlook.suspectCatalog();
            }
            throw e;
        } finally {
            outlook.ran(sql.script, changesSessionUnseen(impact));
        }
        if (harvest != null) {
            harvest.after(result);
        }
        return result;
    }

    private static boolean changesSessionUnseen(@Nullable Impact impact) {
        return impact != null && impact.changesSessionUnseen;
    }

    /** Records what is known before the statement is sent, and returns what collects the rest of its keys. */
    private @Nullable Harvest record(Sql sql, @Nullable Impact impact, Execution execution) throws SQLException {
        Changes changes = transaction.changes;
        if (impact == null || impact.isFree()) {
            if (transaction.isBypassed() && sql.needsCatalog && outlook.mayWrite(sql.script)) {
                changes.anything = "the transaction was left open at the end of a bypass";
            }
            return null;
        }
        changes.record(outlook.lastPlan(), impact);
        Capture capture = impact.capture;
        List<@Nullable Object[]> bindings = execution.parameters();
        if (capture == null) {
            return null;
        }
        Set<Quirk> quirks = outlook.quirks(wire, capture.table);
        if (bindings == null || quirks.contains(Quirk.CANNOT_READ_KEY)) {
            String why = bindings == null
                    ? "a batch was too long to keep its values"
                    : "the user may not read the primary key of " + capture.table.id();
            capture.tasks.forEach(task -> changes.whole(task.need().check(), why));
            return null;
        }
        Harvest harvest = new Harvest(capture, changes, execution, bindings, wire, outlook.database);
        try {
            harvest.before(!quirks.contains(Quirk.CANNOT_LOCK), !sql.usesDiagnostics);
        } catch (SQLException e) {
            if (dialect.errors().classify(e).isAboutSql()) {
                outlook.suspectCatalog();
            }
            throw e;
        }
        return harvest;
    }
}
