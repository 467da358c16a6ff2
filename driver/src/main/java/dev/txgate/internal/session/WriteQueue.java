package dev.txgate.internal.session;

import dev.txgate.api.CheckResult.Status;
import dev.txgate.internal.capture.StatementExecution;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.ErrorKind;
import dev.txgate.internal.evaluate.CheckOutcome;
import dev.txgate.internal.impact.AnalyzedStatement;
import dev.txgate.internal.impact.StatementImpact;
import dev.txgate.internal.lock.Contention;
import dev.txgate.internal.lock.Contention.QueueScope;
import dev.txgate.internal.lock.Contention.QueueWait;
import dev.txgate.internal.lock.QueueLocks;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.sql.statement.Classification.Trait;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One connection's place in the queue that keeps good transactions from deadlocking at REPEATABLE READ on MySQL and MariaDB.
 *
 * <p>There a check locks the rows that it reads, after the writes. Two transactions each insert an entry for account 7.
 * At commit each one's check waits for the other's entry, and the server rolls one back. So the second must wait before
 * its insert. It does so at a named lock, which the first holds from its own insert until its checks have passed.
 *
 * <p>The checks still read with locks, and that alone keeps the rules. So the queue is free to be inexact:
 *
 * <ul>
 *   <li>It exists only for checks that have met a deadlock, and for as long as {@link Contention} says.
 *   <li>{@link QueuePlaces} goes by the keys that a statement shows, and may miss some.
 *   <li>A wait ends once the line stands still, since the server sees no deadlock between a named lock and a row lock.
 * </ul>
 *
 * <p>The locks are released just before the commit or the rollback, when the transaction will wait for no more rows. The
 * application's own call thus stays the last, with its warnings, and a prepared XA branch holds nobody up.
 */
final class WriteQueue {
    private static final Set<String> COUNTS_OF_WARNINGS = Set.of("warning_count", "error_count");

    private final SqlRunner runner;
    private final SessionState session;
    private final Contention contention;

    /** The locks that the session may hold. */
    private final Set<String> held = new HashSet<>();

    private final Map<Long, QueueScope> queuedAt = new HashMap<>();
    private QueueWait wait = QueueWait.FOUND_EMPTY;

    /** Set while any lock may be held. A thread that closes the connection reads it too. */
    private volatile @Nullable QueueLocks locks;

    WriteQueue(SqlRunner runner, SessionState session) {
        this.runner = runner;
        this.session = session;
        contention = session.database().contention;
    }

    /** Notes a statement that can break no check, and returns whether it may have to {@link #enter} all the same. */
    boolean mayConcern(AnalyzedStatement sql) {
        return (sql.classification().pending().hasWrites() || QueuePlaces.isLockingRead(sql)) && isInTime();
    }

    /** A transaction that locked rows before there was a queue would wait with rows that the one ahead needs. */
    private boolean isInTime() {
        return !session.locksRows(contention.tightenings()) && !contention.isEmpty();
    }

    /** Waits for the turn of a statement that is about to run inside a transaction. */
    void enter(AnalyzedStatement sql, @Nullable StatementImpact impact, StatementExecution execution)
            throws SQLException {
        // The end of a transaction may go unseen in a procedure that cannot be read, and on an unwrapped connection.
        if (impact != null
                && impact.unknownWriteReason() != null
                && sql.classification().has(Trait.CALLS_PROCEDURE)) {
            tryToLeave();
            return;
        }
        if (impact == null
                || !(impact.affectsNoCheck() ? mayConcern(sql) : isInTime())
                || !sql.isTransactional()
                || sql.usesDiagnostics()
                || !Collections.disjoint(sql.classification().pending().words(), COUNTS_OF_WARNINGS)
                || session.unwrapped()
                || wait == QueueWait.GAVE_UP) {
            return;
        }
        QueuePlaces places = new QueuePlaces(sql, impact, execution.parameters(), contention);
        places.find(session.lastPlan().checks(), held.size());
        QueueLocks available = places.scopes.isEmpty()
                ? null
                : session.dialect().protocol().queueLocks(runner, session.isolationContext(runner));
        if (available == null) {
            return;
        }
        places.scopes.forEach(queuedAt::putIfAbsent);
        places.locks.removeAll(held);
        if (places.locks.isEmpty()) {
            return;
        }
        locks = available;
        for (String name : places.locks) {
            held.add(name);
            if (contention.join(name)) {
                wait = QueueWait.WAITED;
            }
        }
        if (!take(available, places.locks, execution)) {
            wait = QueueWait.GAVE_UP;
        }
    }

    private boolean take(QueueLocks available, Set<String> names, StatementExecution execution) throws SQLException {
        Duration timeout = session.context().configuration().timeout();
        Duration own = Duration.ofSeconds(execution.statement().getQueryTimeout());
        Deadline lastTry =
                Deadline.after((own.isZero() || own.compareTo(timeout) > 0 ? timeout : own).minus(QueueLocks.WAIT));
        while (true) {
            long departures = contention.departures(names);
            if (available.take(names)) {
                return true;
            }
            if (contention.departures(names) == departures || lastTry.hasPassed()) {
                return false;
            }
        }
    }

    /** Learns from a commit's checks, with the error that ended them, if any. */
    void checked(List<CheckOutcome> outcomes, @Nullable SQLException error) {
        Set<Long> unfinished = new HashSet<>();
        for (CheckOutcome outcome : outcomes) {
            CompiledCheck check = outcome.run().check();
            if (check.needsLock() && outcome.status() == Status.SKIPPED) {
                unfinished.add(check.lockId());
            } else if (check.needsLock()) {
                contention.noteRun(check.lockId(), outcome.nanos() > 0);
            }
        }
        if (error != null && isCurable(error)) {
            contention.deadlocked(unfinished, queuedAt);
        }
    }

    /**
     * Learns from the error of the application's statement. The server rolls back the smaller transaction of a deadlock,
     * and that is seldom the one whose check holds many locks.
     */
    void statementFailed(SQLException error, Collection<CompiledCheck> touched) {
        if (isCurable(error)) {
            contention.deadlocked(
                    touched.stream()
                            .map(CompiledCheck::lockId)
                            .filter(contention::lastRanQuery)
                            .collect(Collectors.toSet()),
                    queuedAt);
            tryToLeave(); // the transaction is over, whether or not the application rolls back
        } else if (holdsLocks()) {
            forgetIfLost(error);
        }
    }

    private boolean isCurable(SQLException error) {
        return session.dialect().protocol().queueAvoids(error);
    }

    /** Leaves if the session takes a statement now. It does not while a result streams, nor in a failed XA branch. */
    void tryToLeave() {
        try {
            leave();
        } catch (SQLException e) {
            forgetIfLost(e); // or else the end of the transaction tries again
        }
    }

    private void forgetIfLost(SQLException error) {
        if (session.dialect().errors().classify(error) == ErrorKind.CONNECTION_LOST) {
            forget();
        }
    }

    void leave() throws SQLException {
        QueueLocks taken = locks;
        if (taken != null) {
            taken.release(held);
        }
        forget();
    }

    /** Called once the locks are gone, or the session is. */
    void forget() {
        if (locks != null || !queuedAt.isEmpty()) {
            contention.leave(held);
            contention.passed(queuedAt, wait);
            locks = null;
            held.clear();
            queuedAt.clear();
            wait = QueueWait.FOUND_EMPTY;
        }
    }

    boolean holdsLocks() {
        return locks != null;
    }
}
