package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.lock.CheckLock;
import dev.txgate.internal.lock.LockProtocol;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The protocol of MySQL and MariaDB above READ COMMITTED. There a plain check would see only its snapshot, so it runs as
 * {@code SET @v = (check)}, which reads the latest rows and locks them and the gaps between them. For example, the check
 * of a booking of room 7 waits for any other uncommitted booking of that room.
 *
 * <p>Named locks are taken as well only where the level is not certain: the server finds no deadlock between the two
 * kinds of lock, so one would last until the timeout.
 */
final class LockingReadProtocol implements LockProtocol {
    private final SqlRunner runner;
    private final LockProtocol namedLocks;
    private final boolean needsLatestInFunctions;

    LockingReadProtocol(SqlRunner runner, boolean withNamedLocks, boolean needsLatestInFunctions) {
        this.runner = runner;
        this.needsLatestInFunctions = needsLatestInFunctions;
        namedLocks = withNamedLocks
                ? new GetLockProtocol(runner, true)
                : LockProtocol.none("shared locks on the rows and gaps that it reads");
    }

    @Override
    public String describe() {
        return namedLocks.describe();
    }

    @Override
    public boolean locksByReading() {
        return true;
    }

    @Override
    public boolean needsLatestInFunctions() {
        return needsLatestInFunctions;
    }

    @Override
    public boolean usesKeys() {
        return namedLocks.usesKeys();
    }

    @Override
    public void acquire(List<CheckLock> locks, Deadline deadline) throws SQLException {
        namedLocks.acquire(locks, deadline);
    }

    /**
     * A prepare may let go of shared row locks. Those who read with locks still wait for the written rows, and named
     * locks keep out the rest. Taken after the check, they meet no row lock in a deadlock.
     */
    @Override
    public @Nullable LockProtocol forPrepare() {
        return usesKeys() ? null : new GetLockProtocol(runner, true);
    }

    @Override
    public void release() throws SQLException {
        namedLocks.release();
    }
}
