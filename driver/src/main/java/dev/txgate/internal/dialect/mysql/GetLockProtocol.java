package dev.txgate.internal.dialect.mysql;

import dev.txgate.api.GateException;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.lock.CheckLock;
import dev.txgate.internal.lock.LockProtocol;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The protocol of MySQL and MariaDB at READ COMMITTED. A commit takes {@code GET_LOCK} on its keys' stripes, and then
 * runs plain checks, which see every commit that held those locks before. For example, two bookings of room 7 both
 * need {@code txgate:<check>:<stripe of 7>}, so the second one's check sees the first one's row.
 *
 * <p>The locks belong to the session and not to the transaction, so they must be released.
 */
final class GetLockProtocol implements LockProtocol {
    private final SqlRunner runner;
    private final boolean mayPrepare;
    private final Set<String> held = new LinkedHashSet<>();

    GetLockProtocol(SqlRunner runner, boolean mayPrepare) {
        this.runner = runner;
        this.mayPrepare = mayPrepare;
    }

    @Override
    public String describe() {
        return "one of " + CheckLock.STRIPES + " named locks for each key";
    }

    @Override
    public void acquire(List<CheckLock> locks, Deadline deadline) throws SQLException {
        StringBuilder sql = new StringBuilder();
        // The statement canceller ends the wait; the server's limit is for a client that is gone.
        long seconds = deadline.millisLeft() / 1000 + 1;
        for (CheckLock lock : locks) {
            for (int stripe : lock.stripes(CheckLock.STRIPES).stream().toArray()) {
                String name = "'txgate:" + Long.toHexString(lock.check()) + ":" + stripe + "'";
                if (held.add(name)) {
                    sql.append(" WHEN COALESCE(GET_LOCK(" + name + ", " + seconds + "), 0) = 0 THEN 0");
                }
            }
        }
        if (!sql.isEmpty()
                && !runner.query(
                        BoundQuery.of("SELECT CASE" + sql + " ELSE 1 END LIMIT 1"),
                        0,
                        deadline,
                        row -> row.next() && row.getBoolean(1))) {
            throw deadline.exceeded();
        }
    }

    @Override
    public @Nullable LockProtocol forPrepare() throws GateException {
        if (!mayPrepare) {
            throw new GateException(
                    "at READ COMMITTED its locks end with the session, and a prepared XA branch can outlive that. Use"
                            + " REPEATABLE READ, or accept the risk with concurrency.bestEffort: true",
                    GateException.CANNOT_GUARD);
        }
        return null;
    }

    @Override
    public void release() throws SQLException {
        if (!held.isEmpty()) {
            String sql = held.stream().collect(Collectors.joining("), RELEASE_LOCK(", "DO RELEASE_LOCK(", ")"));
            held.clear();
            runner.execute(sql);
        }
    }
}
