package dev.txgate.internal.gate;

import dev.txgate.api.GateException;
import dev.txgate.api.Verdict;
import dev.txgate.api.Verdict.Outcome;
import dev.txgate.internal.dialect.CommitFailure;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.ErrorKind;
import dev.txgate.internal.dialect.Wire;
import dev.txgate.internal.gate.Execution.Call;
import dev.txgate.internal.gate.Trial.Purpose;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection's transaction, and the one path by which it commits.
 *
 * <p><b>States.</b> The connection is in manual mode; or in auto-commit mode with a transaction that SQL opened; or in
 * auto-commit mode with none. In the last state a write that can break a check gets a transaction of its own, from
 * {@link #around}. Where it is not certain which state holds, the database is asked: taking a statement that commits
 * by itself for one inside a transaction is the mistake that must not be made.
 *
 * <p><b>The path.</b> Whatever commits is handed to {@link #commit}: the JDBC call, a change of mode, or a statement.
 * That judges the {@link Changes} under locks, and then either rolls back and throws, or runs what commits. The locks
 * are released after that, whatever has happened, and only then are listeners told.
 *
 * <p><b>Invariants.</b> Changes are recorded before a write is sent, and forgotten only when the transaction has ended
 * for certain; if it only may have, they are judged again at the next commit. A lost connection is never reported as a
 * rollback. Where one of txgate's own statements has cost the transaction its work, the commit throws.
 *
 * <p><b>Threads.</b> {@link Guard} holds a lock around every use that can write or commit, so no write can come between
 * a check and its commit.
 */
final class Transaction {
    private static final Logger LOG = LoggerFactory.getLogger(Transaction.class);

    final Changes changes = new Changes();
    final Wire wire;
    final Outlook outlook;
    final Reporter reporter;
    private final Connection connection;
    private final Dialect dialect;

    /** The savepoints of a transaction that its first savepoint opened; else empty. */
    final List<Object> openingSavepoints = new ArrayList<>();

    /** The thread for which the gate is open. A pool may hand the connection to another before the scope ends. */
    @Nullable
    Thread bypassFor;

    /** The XA branch that the connection works for, whatever its auto-commit mode says. */
    @Nullable
    Branch branch;

    /** The trial of a prepared branch, whose locks are still held. */
    private @Nullable Trial prepared;

    private boolean openedBySql;
    private boolean inDoubt;

    /** What is known to have happened once the call that commits has returned. */
    enum Ending {
        /** It is a plain commit, which finds nothing left to do if the checks were sent with one. */
        COMMIT,
        COMMITTED,
        PREPARED,
        UNCERTAIN
    }

    Transaction(Wire wire, Outlook outlook, Reporter reporter) {
        this.wire = wire;
        this.outlook = outlook;
        this.reporter = reporter;
        connection = wire.connection();
        dialect = outlook.database.dialect;
    }

    /** Returns whether a statement would commit by itself. */
    boolean commitsEachStatement() throws SQLException {
        if (branch != null) {
            return false;
        }
        reopenIfNeeded();
        if (inDoubt) {
            openedBySql = dialect.transactions().inTransaction(wire);
            inDoubt = false;
            if (!openedBySql) {
                changes.clear();
                openingSavepoints.clear();
                wire.transactionEnded();
            }
        }
        return !openedBySql && connection.getAutoCommit();
    }

    boolean isInDoubt() {
        return inDoubt;
    }

    boolean isOpenedBySql() {
        return openedBySql;
    }

    void reopenIfNeeded() throws SQLException {
        if (inDoubt && !connection.getAutoCommit()) {
            dialect.transactions().reopen(wire);
            inDoubt = false;
        }
    }

    void openedBySql() throws SQLException {
        openedBySql = connection.getAutoCommit();
    }

    /** Notes that the transaction may have ended, or a new one begun. */
    void doubt() {
        inDoubt = true;
    }

    /** Notes an error, with which a database may have rolled back some or all of the transaction. */
    void failed() {
        outlook.undone();
        try {
            inDoubt |= openedBySql || !connection.getAutoCommit();
        } catch (SQLException closed) {
            inDoubt = false;
        }
    }

    void ended() {
        changes.clear();
        openingSavepoints.clear();
        openedBySql = false;
        wire.transactionEnded();
        outlook.ended();
    }

    boolean isBypassed() {
        return bypassFor == Thread.currentThread() || Bypass.isOpen();
    }

    boolean hasUnjudgedWork() {
        return isBypassed()
                ? changes.mustBeJudged
                : !changes.isEmpty() || (outlook.exposed && !outlook.database.rules.isEmpty());
    }

    void requireLocal() throws SQLException {
        if (branch != null) {
            throw Branch.localControl();
        }
    }

    /** Runs the gate's own queries in the open transaction, or else in one of their own. */
    <T> T reading(Call<T> queries) throws SQLException {
        return commitsEachStatement() ? around(queries) : queries.run();
    }

    /** Runs a write in a transaction of its own, and leaves the connection in auto-commit mode. */
    <T> T around(Call<T> write) throws SQLException {
        outlook.restart();
        outlook.start();
        try {
            boolean bySql = dialect.transactions().opensOwnTransactionBySql(wire);
            if (bySql) {
                wire.execute("BEGIN");
                openedBySql = true;
            } else {
                connection.setAutoCommit(false);
            }
            T result = write.run();
            Boolean unused =
                    bySql ? commit(Guard.asCall(() -> wire.execute("COMMIT")), Ending.COMMITTED) : commitBySwitching();
            return result;
        } catch (SQLException | RuntimeException | Error e) {
            abandon(e);
            throw e;
        }
    }

    /** If the commit fails, the mode still changes: a pool would else keep the connection in manual mode. */
    void switchToAutoCommit() throws SQLException {
        try {
            Boolean unused = commitBySwitching();
        } catch (SQLException | RuntimeException | Error e) {
            abandon(e);
            throw e;
        }
    }

    private Boolean commitBySwitching() throws SQLException {
        return commit(Guard.asCall(() -> connection.setAutoCommit(true)), Ending.COMMIT);
    }

    private void abandon(Throwable cause) {
        try {
            rollBack();
            connection.setAutoCommit(true);
        } catch (SQLException e) {
            LOG.debug(
                    "Could not return to auto-commit mode after {}",
                    cause.getClass().getName(),
                    e);
            discard(); // in manual mode, the application's next writes would never be committed
        }
    }

    /** Judges the transaction and, if it passes, runs the call and returns its result. */
    <T> T commit(Call<T> call, Ending ending) throws SQLException {
        requireIntact();
        // If the application's own statement has aborted the transaction, the driver says so in its own way.
        if (!hasUnjudgedWork() || commitsEachStatement() || dialect.errors().hasAborted(wire)) {
            T result = call.run();
            settle(ending);
            return result;
        }
        Trial trial = new Trial(wire, outlook);
        Outcome outcome = null;
        try {
            try {
                trial.judge(
                        changes,
                        outlook.planForCommit(wire),
                        ending == Ending.COMMIT ? Purpose.COMMITTING : Purpose.CLEARING);

                if (ending == Ending.PREPARED && branch != null && !trial.refuses()) {
                    trial.outlastPrepare();
                }
            } catch (SQLException e) {
                SQLException cause = e instanceof CommitFailure failure ? failure.original() : e;
                outcome = Outcome.UNKNOWN;
                if (dialect.errors().isLost(wire, cause)) {
                    throw dialect.errors().classify(cause) == ErrorKind.CONNECTION_LOST
                            ? cause
                            : Refusals.connectionLost();
                }
                rollBack();
                outcome = Outcome.ROLLED_BACK;
                throw e instanceof CommitFailure ? cause : reporter.logged(refusal(e));
            } catch (RuntimeException | Error e) {
                rollBack();
                throw e;
            }
            if (trial.refuses()) {
                rollBack();
                release(trial);
                throw Refusals.of(reporter.report(trial, Outcome.ROLLED_BACK));
            }
            outcome = Outcome.ROLLED_BACK;
            requireIntact();
            outcome = Outcome.UNKNOWN;
            T result = call.run();
            settle(ending);
            outcome = ending == Ending.PREPARED
                    ? Outcome.OPEN
                    : ending == Ending.UNCERTAIN ? Outcome.UNKNOWN : Outcome.COMMITTED;
            return result;
        } finally {
            if (branch != null && outcome == Outcome.OPEN) {
                prepared = trial;
            } else {
                conclude(trial, outcome);
            }
        }
    }

    /** Some drivers acknowledge the commit of an aborted transaction, so one that txgate has aborted is refused. */
    private void requireIntact() throws SQLException {
        SQLException failure = wire.firstFailure();
        if (failure != null
                && ((dialect.errors().hasAborted(wire) && dialect.errors().classify(failure) != ErrorKind.ABORTED)
                        || wire.commitIsForbidden())) {
            rollBack();
            throw reporter.logged(ownStatementFailed(failure));
        }
    }

    /** Called when a prepared branch has ended, or its connection has. */
    void completed(Outcome outcome) {
        Trial trial = prepared;
        prepared = null;
        if (trial != null) {
            conclude(trial, outcome);
        }
    }

    private void conclude(Trial trial, @Nullable Outcome outcome) {
        release(trial);
        if (outcome != null && reporter.caresAbout(trial)) {
            Verdict unused = reporter.report(trial, outcome);
        }
    }

    private void settle(Ending ending) {
        if (ending == Ending.UNCERTAIN) {
            changes.mustBeJudged &= !isBypassed();
            doubt();
        } else {
            ended();
        }
    }

    private SQLException refusal(SQLException e) {
        if (e instanceof GateException own) {
            return Refusals.commit(own);
        }
        return dialect.errors().classify(e) == ErrorKind.RACE
                ? Refusals.race(e, outlook.database.configuration.mask().isEmpty())
                : ownStatementFailed(e);
    }

    private GateException ownStatementFailed(SQLException e) {
        return Refusals.ownStatementFailed(outlook.database.dialect.errors().describe(e, false));
    }

    /** Rolls back, or failing that closes the connection, so that nothing can commit the work later. */
    void rollBack() throws SQLException {
        try {
            if (branch != null) {
                branch.doom();
            } else if (!connection.getAutoCommit()) {
                dialect.transactions().reopen(wire);
                connection.rollback();
            } else if (openedBySql || dialect.transactions().inTransaction(wire)) {
                wire.execute("ROLLBACK");
            }
            inDoubt = branch == null
                    && connection.getAutoCommit()
                    && dialect.transactions().mayChainTransactions();
            ended();
        } catch (SQLException e) {
            discard();
            throw e;
        }
    }

    /** A lock that cannot be released would outlive its transaction, unless the session ends. */
    private void release(Trial trial) {
        try {
            trial.release();
        } catch (SQLException e) {
            LOG.warn(
                    "Could not release the locks of a commit (SQLState {}), so the connection is closed",
                    e.getSQLState());
            discard();
        }
    }

    private void discard() {
        try {
            connection.abort(Runnable::run);
            connection.close();
        } catch (SQLException e) {
            LOG.debug("Could not close a broken connection", e);
        }
    }
}
