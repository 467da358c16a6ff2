package dev.txgate.internal.lock;

import dev.txgate.api.GateException;
import dev.txgate.internal.connection.Deadline;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One commit's way of keeping other transactions from breaking a check together with it.
 *
 * <p>For example, a room may have one booking. Two transactions each insert one for room 7. Neither sees the other's
 * row, so both checks would pass. Every protocol therefore makes sure of two things:
 *
 * <ol>
 *   <li>From its check to its commit, a transaction keeps out all others that have the same check and key.
 *   <li>Its check sees what the earlier holders of that key committed. At READ COMMITTED a new query does. A
 *       transaction that reads a snapshot must read past it, or fail with a serialization error if the key has changed.
 * </ol>
 *
 * <p>The dialect picks the protocol from the {@link IsolationContext}, and refuses the commit where none is safe. An
 * instance serves one commit. Locks are taken in one order, so that commits do not deadlock with each other.
 */
public interface LockProtocol {
    LockProtocol NONE = none("none");

    /** Says what it locks, in words. */
    String describe();

    /**
     * Takes the locks, which are sorted by check. It may be called again with more.
     *
     * @throws SQLException a race, or a timeout, if they cannot be had
     */
    void acquire(List<CheckLock> locks, Deadline deadline) throws SQLException;

    /** Releases what the end of the transaction does not. Called once that has ended, or the attempt has. */
    default void release() throws SQLException {}

    /**
     * Makes the locks last from an XA prepare to its commit. Returns null if they do so already. Otherwise it returns a
     * second protocol, which the caller acquires once the checks have passed, and whose release frees both.
     *
     * @throws SQLException a {@code GateException} if nothing makes them last
     */
    default @Nullable LockProtocol forPrepare() throws SQLException {
        return null;
    }

    /** Returns whether the checks must themselves read and lock the latest rows. */
    default boolean locksByReading() {
        return false;
    }

    /**
     * Returns whether a stored function that a check calls must be shown to read the latest rows. A locking read does
     * not reach into a function, which may still see the transaction's snapshot.
     */
    default boolean needsLatestInFunctions() {
        return false;
    }

    /** Returns whether the keys matter to it. */
    default boolean usesKeys() {
        return true;
    }

    static LockProtocol none(String why) {
        return new LockProtocol() {
            @Override
            public String describe() {
                return why;
            }

            @Override
            public void acquire(List<CheckLock> locks, Deadline deadline) {}

            @Override
            public boolean usesKeys() {
                return false;
            }
        };
    }

    static GateException functionReadsSnapshot() {
        return new GateException(
                "at REPEATABLE READ a stored function of a check reads the transaction's snapshot, as SELECT … INTO and cursors do, so two transactions could each pass the check and break it together. Use READ COMMITTED; or write the function with RETURN (SELECT …); or set concurrency.lockTable; or accept the risk with concurrency.bestEffort: true",
                GateException.CANNOT_GUARD);
    }

    static SQLException notHadInTime(SQLException cause) {
        return new SQLTransactionRollbackException("a lock was not had in time", "40001", cause);
    }

    static SQLException lostRace() {
        return new SQLTransactionRollbackException(
                "another transaction changed the same keys after this one took its snapshot", "40001");
    }
}
