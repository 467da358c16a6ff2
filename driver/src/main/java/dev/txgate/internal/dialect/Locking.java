package dev.txgate.internal.dialect;

import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One commit's way of keeping other transactions from breaking a check together with it. */
public interface Locking {
    /** Says what it locks, in words. */
    String describe();

    /**
     * Takes the locks, which are sorted by check. It may be called again with more.
     *
     * @throws SQLException one that {@link Dialect#isRace} knows, or a timeout, if they cannot be had
     */
    void acquire(List<Lock> locks, Deadline deadline) throws SQLException;

    /** Releases what the end of the transaction does not. Called once that has ended, or the attempt has. */
    default void release() throws SQLException {}

    /**
     * Returns the protocol to acquire as well, once the checks have passed, if the transaction is to be prepared; null
     * if these locks last to its commit. Releasing that one releases both.
     *
     * @throws SQLException a {@code GateException} if nothing makes them last
     */
    default @Nullable Locking forPrepare() throws SQLException {
        return null;
    }

    /** Returns whether the checks must themselves read and lock the latest rows. */
    default boolean locksByReading() {
        return false;
    }

    /** Returns whether the keys matter to it. */
    default boolean usesKeys() {
        return true;
    }

    static Locking none(String why) {
        return new Locking() {
            @Override
            public String describe() {
                return why;
            }

            @Override
            public void acquire(List<Lock> locks, Deadline deadline) {}

            @Override
            public boolean usesKeys() {
                return false;
            }
        };
    }

    static SQLException notHadInTime(SQLException cause) {
        return new SQLTransactionRollbackException("a lock was not had in time", "40001", cause);
    }

    static SQLException lostRace() {
        return new SQLTransactionRollbackException(
                "another transaction changed the same keys after this one took its snapshot", "40001");
    }
}
