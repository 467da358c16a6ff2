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
import java.util.stream.Collectors;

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

    /** One commit of a database at a time may take more: half of what is left in the pool. */
    private static final long BULK = CheckLock.hash("txgate/bulk");

    private static final String SPARE_LOCKS = """
        SELECT (CAST(pg_catalog.current_setting('max_locks_per_transaction') AS bigint)
            * CAST(pg_catalog.current_setting('max_connections') AS bigint) - COUNT(*)) / 2 FROM pg_catalog.pg_locks""";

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
        return "an advisory lock for each key, or one for the check if the server has too few to spare";
    }

    /** Returns whether the checks can follow in the same message. */
    boolean needNoReply(List<CheckLock> locks) {
        return !isSerializable() && !areMany(locks);
    }

    private boolean isSerializable() {
        return isolationContext.isOnly(IsolationLevel.SERIALIZABLE);
    }

    private static boolean areMany(List<CheckLock> locks) {
        int count = 0;
        for (CheckLock lock : locks) {
            Set<Long> keys = lock.keys();
            count += keys == null ? 0 : keys.size();
        }
        return count > MAX_KEY_LOCKS;
    }

    @Override
    public void acquire(List<CheckLock> locks, Deadline deadline) throws SQLException {
        BoundQuery.QueryBuilder query = new BoundQuery.QueryBuilder().add("SELECT ");
        try {
            addCalls(locks, areMany(locks) ? spareLocks(deadline) : MAX_KEY_LOCKS, deadline, query);
            runner.run(query.build(), null, PreparedStatement::execute);
        } catch (SQLException e) {
            throw ErrorClassifier.hasState(e, "57014")
                    ? LockProtocol.notHadInTime(e)
                    : e; // the session's own statement_timeout
        }
        if (isSerializable()) {
            commits.requireQuietSince(isolationContext.startedAt(), locks);
        }
    }

    /** Waiting for another large commit could deadlock with the locks that are held already. */
    private long spareLocks(Deadline deadline) throws SQLException {
        BoundQuery spare = BoundQuery.of(
                "SELECT CASE WHEN pg_catalog.pg_try_advisory_xact_lock(?) THEN (" + SPARE_LOCKS + ") ELSE 0 END", BULK);
        return runner.query(spare, 0, deadline, row -> Math.max(MAX_KEY_LOCKS, row.next() ? row.getLong(1) : 0));
    }

    /** Adds the calls to a select list, which the server evaluates from left to right. */
    void addCalls(List<CheckLock> locks, Deadline deadline, BoundQuery.QueryBuilder query) {
        addCalls(locks, MAX_KEY_LOCKS, deadline, query);
    }

    private void addCalls(List<CheckLock> locks, long most, Deadline deadline, BoundQuery.QueryBuilder query) {
        if (!isSerializable()) {
            announced.add(commits.announce(locks));
        }
        query.add("pg_catalog.set_config('lock_timeout', ?, true)", Long.toString(deadline.millisLeft()));
        SortedSet<Long> keys = new TreeSet<>();
        for (CheckLock lock : locks) {
            Set<Long> own = lock.keys();
            boolean keyed = own != null && keys.size() + own.size() <= most;
            if (own != null && keyed) {
                keys.addAll(own);
            }
            query.add(
                    keyed ? ", pg_catalog.pg_advisory_xact_lock_shared(?)" : ", pg_catalog.pg_advisory_xact_lock(?)",
                    lock.check());
        }
        if (keys.size() <= MAX_KEY_LOCKS) {
            keys.forEach(key -> query.add(", pg_catalog.pg_advisory_xact_lock(?)", key));
        } else {
            query.add(
                    ", (SELECT COUNT(pg_catalog.pg_advisory_xact_lock(k)) FROM pg_catalog.unnest(CAST(CAST(? AS text) AS bigint[])) k)",
                    keys.stream().map(String::valueOf).collect(Collectors.joining(",", "{", "}")));
        }
    }

    @Override
    public void release() {
        announced.forEach(Runnable::run);
        announced.clear();
    }
}
