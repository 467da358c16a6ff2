package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.IsolationLevel;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.lock.CheckLock;
import dev.txgate.internal.lock.InProcessLocks;
import dev.txgate.internal.lock.IsolationContext;
import dev.txgate.internal.lock.LockProtocol;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * PostgreSQL's transaction-level advisory locks: a check's lock shared and each key's exclusive, or the check's
 * exclusive for all keys.
 *
 * <p>At SERIALIZABLE the database keeps transactions of that level apart, and no others. So commits at a lower level
 * are announced in this process, and a serializable one gives way if any touched its keys since its snapshot.
 */
final class AdvisoryLockProtocol implements LockProtocol {
    /** The locks come from one server-wide pool, which a commit must not drain. */
    private static final int MAX_KEY_LOCKS = 128;

    private final SqlRunner runner;
    private final InProcessLocks commits;
    private final IsolationContext isolationContext;
    private final List<Runnable> announced = new ArrayList<>();

    AdvisoryLockProtocol(SqlRunner runner, InProcessLocks commits, IsolationContext isolationContext) {
        this.runner = runner;
        this.commits = commits;
        this.isolationContext = isolationContext;
    }

    @Override
    public String describe() {
        return "an advisory lock for each key, or one for the check past " + MAX_KEY_LOCKS + " keys";
    }

    /** Returns whether the checks can follow in the same message. */
    boolean needNoReply() {
        return !isolationContext.isOnly(IsolationLevel.SERIALIZABLE);
    }

    @Override
    public void acquire(List<CheckLock> locks, Deadline deadline) throws SQLException {
        BoundQuery.QueryBuilder query = new BoundQuery.QueryBuilder().add("SELECT ");
        addCalls(locks, deadline, query);
        try {
            runner.run(query.build(), null, PreparedStatement::execute);
        } catch (SQLException e) {
            throw ErrorClassifier.hasState(e, "57014")
                    ? LockProtocol.notHadInTime(e)
                    : e; // the session's own statement_timeout
        }
        if (!needNoReply()) {
            commits.requireQuietSince(isolationContext.startedAt(), locks);
        }
    }

    /** Adds the calls to a select list, which the server evaluates from left to right. */
    void addCalls(List<CheckLock> locks, Deadline deadline, BoundQuery.QueryBuilder query) {
        if (needNoReply()) {
            announced.add(commits.announce(locks));
        }
        query.add("pg_catalog.set_config('lock_timeout', ?, true)", Long.toString(deadline.millisLeft()));
        SortedSet<Long> keys = new TreeSet<>();
        for (CheckLock lock : locks) {
            Set<Long> own = lock.keys();
            boolean keyed = own != null && keys.size() + own.size() <= MAX_KEY_LOCKS;
            if (own != null && keyed) {
                keys.addAll(own);
            }
            query.add(
                    keyed ? ", pg_catalog.pg_advisory_xact_lock_shared(?)" : ", pg_catalog.pg_advisory_xact_lock(?)",
                    lock.check());
        }
        keys.forEach(key -> query.add(", pg_catalog.pg_advisory_xact_lock(?)", key));
    }

    @Override
    public void release() {
        announced.forEach(Runnable::run);
        announced.clear();
    }
}
