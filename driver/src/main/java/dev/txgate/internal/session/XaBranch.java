package dev.txgate.internal.session;

import dev.txgate.api.Verdict.Outcome;
import dev.txgate.internal.message.RefusalMessages;
import dev.txgate.internal.session.CommitPath.Ending;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.Classification.Trait;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A connection's part in a distributed transaction. Prepare and a one-phase commit go through {@link CommitPath#commit}, and a prepared branch keeps its locks until it is committed or rolled back.
 *
 * <p>Some databases allow no query after {@code end}, and at {@code end} it is not known whether more work will join.
 * So the real branch stays active until it is completed, and is ended only then. One connection therefore serves one
 * branch at a time, and no other connection joins it.
 */
public final class XaBranch implements XAResource {
    private enum BranchState {
        ACTIVE,
        PREPARED,
        /** txgate has rolled it back, and the transaction manager does not know yet. */
        DOOMED
    }

    private final XAResource real;
    private final Transaction transaction;
    private final CommitPath commitPath;
    private final Lock lock;

    /** The branch that is under way, or null. */
    private @Nullable Xid xid;

    private volatile BranchState state = BranchState.ACTIVE;
    private boolean ended;
    private boolean failed;

    /** The last branch that txgate rolled back by itself, which the manager may still ask to roll back. */
    private @Nullable Xid rolledBack;

    @FunctionalInterface
    private interface Step {
        int run() throws XAException;
    }

    /** Carries the real resource's exception through the commit path. */
    private static final class Failure extends SQLException {
        private static final long serialVersionUID = 1L;

        Failure(XAException cause) {
            super("The XA resource failed with code " + cause.errorCode, cause);
        }
    }

    public XaBranch(XAResource real, Transaction transaction, CommitPath commitPath, Lock lock) {
        this.commitPath = commitPath;
        this.real = real;
        this.transaction = transaction;
        this.lock = lock;
    }

    // As the connection sees it

    boolean isActive() {
        return state == BranchState.ACTIVE;
    }

    /** Refuses a statement after which later ones might commit by themselves. */
    void requireWithin(Classification classification) throws SQLException {
        if (!isActive()) {
            throw RefusalMessages.statement(
                    "the connection's XA branch takes no more work; let the transaction end first");
        }
        boolean leaves = switch (classification.control()) {
            case BEGIN, COMMIT, ROLLBACK, PREPARE_COMMIT, EMBEDDED_TRANSACTION_CONTROL -> true;
            default -> classification.has(Trait.CHANGES_MODE);
        };
        if (leaves) {
            throw localControl();
        }
    }

    static SQLException localControl() {
        return RefusalMessages.statement(
                "inside an XA branch only the transaction manager may begin or end a transaction");
    }

    /** Rolls the branch back for the gate. */
    void doom() throws SQLException {
        try {
            if (isActive()) {
                undo();
                state = BranchState.DOOMED;
            }
        } catch (XAException e) {
            throw new Failure(e);
        }
    }

    // As the transaction manager sees it

    @Override
    public void start(Xid id, int flags) throws XAException {
        locked(() -> {
            if (same(id, xid) && (flags & (TMJOIN | TMRESUME)) != 0 && isActive()) {
                return XA_OK;
            }
            if (xid != null && isOver()) {
                finish(Outcome.UNKNOWN);
            }
            if (xid != null || (flags & (TMJOIN | TMRESUME)) != 0) {
                throw error(
                        XAException.XAER_PROTO,
                        "a guarded connection serves one XA branch at a time, and joins no other connection's");
            }
            try {
                if (transaction.commitsEachStatement()) {
                    transaction.session().restart();
                }
            } catch (SQLException e) {
                throw error(XAException.XAER_RMFAIL, e);
            }
            real.start(id, flags);
            xid = id;
            ended = false;
            failed = false;
            transaction.joinBranch(this);
            return XA_OK;
        });
    }

    /** Recovery can complete a prepared branch through another connection. */
    private boolean isOver() throws XAException {
        return state == BranchState.DOOMED
                || (state == BranchState.PREPARED
                        && Arrays.stream(real.recover(TMSTARTRSCAN | TMENDRSCAN))
                                .noneMatch(prepared -> same(prepared, xid)));
    }

    @Override
    public void end(Xid id, int flags) throws XAException {
        locked(() -> {
            requireOwn(id);
            failed |= (flags & TMFAIL) != 0;
            return XA_OK;
        });
    }

    @Override
    public int prepare(Xid id) throws XAException {
        return locked(() -> {
            int vote = judged(id, Ending.PREPARED, () -> real.prepare(id));
            state = BranchState.PREPARED;
            if (vote == XA_RDONLY) {
                finish(Outcome.COMMITTED);
            }
            return vote;
        });
    }

    @Override
    public void commit(Xid id, boolean onePhase) throws XAException {
        locked(() -> {
            Step commit = () -> {
                real.commit(id, onePhase);
                return XA_OK;
            };
            if (onePhase) {
                judged(id, Ending.COMMITTING_CALL, commit);
                finish(Outcome.COMMITTED);
                return XA_OK;
            }
            return completePrepared(id, Outcome.COMMITTED, commit);
        });
    }

    @Override
    public void rollback(Xid id) throws XAException {
        locked(() -> {
            if (same(id, xid) && state != BranchState.PREPARED) {
                abandon();
            } else if (same(id, xid) || !same(id, rolledBack)) {
                completePrepared(id, Outcome.ROLLED_BACK, () -> {
                    real.rollback(id);
                    return XA_OK;
                });
            }
            return XA_OK;
        });
    }

    /** Takes the branch through the commit path. If that fails, the branch is over. */
    private int judged(Xid id, Ending ending, Step step) throws XAException {
        requireOwn(id);
        if (state == BranchState.PREPARED) {
            throw error(XAException.XAER_PROTO, "the branch is prepared already");
        }
        if (failed || state == BranchState.DOOMED) {
            abandon();
            throw error(XAException.XA_RBROLLBACK, "the branch had failed, and is rolled back");
        }
        try {
            return commitPath.commit(() -> afterEnd(id, step), ending);
        } catch (SQLException e) {
            boolean refused = state == BranchState.DOOMED;
            XAException thrown = e instanceof Failure && e.getCause() instanceof XAException own
                    ? own
                    : error(refused ? codeOfRefusal(e) : XAException.XAER_RMFAIL, e);
            try {
                abandon();
            } catch (XAException gone) {
                thrown.addSuppressed(gone);
            }
            throw thrown;
        }
    }

    private int afterEnd(Xid id, Step step) throws SQLException {
        try {
            ended = true;
            real.end(id, TMSUCCESS);
            return step.run();
        } catch (XAException e) {
            throw new Failure(e);
        }
    }

    private static int codeOfRefusal(SQLException e) {
        if (String.valueOf(e.getSQLState()).startsWith("23")) {
            return XAException.XA_RBINTEGRITY;
        }
        return "40001".equals(e.getSQLState()) ? XAException.XA_RBTRANSIENT : XAException.XA_RBOTHER;
    }

    /** Completes this connection's prepared branch or, in recovery, another's. */
    private int completePrepared(Xid id, Outcome outcome, Step step) throws XAException {
        boolean own = same(id, xid);
        // Drivers switch to auto-commit for this, which would commit other work unchecked.
        if (own ? state != BranchState.PREPARED : xid != null || transaction.hasUncheckedWork()) {
            throw own
                    ? error(XAException.XAER_PROTO, "the branch is not prepared")
                    : error(XAException.XAER_RMFAIL, "the connection has other work under way; use an idle one");
        }
        try {
            step.run();
        } catch (XAException e) {
            // After these two the branch may still be prepared, and needs its locks.
            if (own && e.errorCode != XAException.XAER_RMFAIL && e.errorCode != XAException.XA_RETRY) {
                finish(Outcome.UNKNOWN);
            }
            throw e;
        }
        if (own) {
            finish(outcome);
        }
        return XA_OK;
    }

    /** Leaves a branch that is not prepared. If the rollback fails, its changes are kept for the next commit. */
    private void abandon() throws XAException {
        try {
            if (isActive()) {
                undo();
            }
            transaction.ended();
        } finally {
            finish(Outcome.ROLLED_BACK);
            transaction.failed();
        }
    }

    private void undo() throws XAException {
        Xid id = Objects.requireNonNull(xid);
        transaction.aboutToEnd();
        try {
            if (!ended) {
                ended = true;
                real.end(id, TMFAIL);
            }
        } catch (XAException rollbackOnly) {
            // A branch that the database has marked, after a deadlock, cannot be ended and can be rolled back.
        }
        real.rollback(id);
        rolledBack = id;
    }

    private void finish(Outcome outcome) {
        xid = null;
        state = BranchState.ACTIVE;
        transaction.leaveBranch();
        commitPath.completed(outcome);
    }

    private void requireOwn(Xid id) throws XAException {
        if (!same(id, xid)) {
            throw error(
                    XAException.XAER_NOTA, "the branch was not started on this connection, so it cannot be checked");
        }
    }

    @Override
    public void forget(Xid id) throws XAException {
        real.forget(id);
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        return real.recover(flags);
    }

    /** Only this resource knows what its connection wrote, so no other may prepare in its stead. */
    @Override
    public boolean isSameRM(XAResource other) {
        return other == this;
    }

    @Override
    public int getTransactionTimeout() throws XAException {
        return real.getTransactionTimeout();
    }

    @Override
    public boolean setTransactionTimeout(int seconds) throws XAException {
        return real.setTransactionTimeout(seconds);
    }

    private int locked(Step step) throws XAException {
        lock.lock();
        try {
            return step.run();
        } finally {
            lock.unlock();
        }
    }

    private static boolean same(Xid one, @Nullable Xid other) {
        return other != null
                && one.getFormatId() == other.getFormatId()
                && Arrays.equals(one.getGlobalTransactionId(), other.getGlobalTransactionId())
                && Arrays.equals(one.getBranchQualifier(), other.getBranchQualifier());
    }

    private static XAException error(int code, String message) {
        XAException error = new XAException("txgate: " + message);
        error.errorCode = code;
        return error;
    }

    private static XAException error(int code, SQLException cause) {
        XAException error = error(
                code, String.valueOf(cause.getMessage()).lines().findFirst().orElse(""));
        error.initCause(cause);
        return error;
    }
}
