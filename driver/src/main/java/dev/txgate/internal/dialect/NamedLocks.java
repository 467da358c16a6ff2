package dev.txgate.internal.dialect;

import dev.txgate.api.GateException;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * MySQL's two protocols. At READ COMMITTED, {@code GET_LOCK} on stripes keeps commits apart. Above it a check would
 * still see its snapshot, so it reads and locks the latest rows instead. Both are used only where the level is not
 * certain, since the server finds no deadlock between the two kinds of lock and one then lasts until the timeout.
 */
final class NamedLocks implements Locking {
    private final Wire wire;
    private final boolean named;
    private final boolean reading;
    private final boolean bestEffort;
    private final boolean needsLatestInFunctions;
    private final Set<String> held = new LinkedHashSet<>();

    NamedLocks(Wire wire, boolean named, boolean reading, boolean bestEffort, boolean needsLatestInFunctions) {
        this.needsLatestInFunctions = needsLatestInFunctions;
        this.bestEffort = bestEffort;
        this.wire = wire;
        this.named = named;
        this.reading = reading;
    }

    @Override
    public String describe() {
        return named
                ? "one of " + Lock.STRIPES + " named locks for each key"
                : "shared locks on the rows and gaps that it reads";
    }

    @Override
    public boolean locksByReading() {
        return reading;
    }

    @Override
    public boolean needsLatestInFunctions() {
        return needsLatestInFunctions;
    }

    @Override
    public boolean usesKeys() {
        return named;
    }

    @Override
    public void acquire(List<Lock> locks, Deadline deadline) throws SQLException {
        StringBuilder sql = new StringBuilder();
        // The watchdog ends the wait; the server's limit is for a client that is gone.
        long seconds = deadline.millisLeft() / 1000 + 1;
        for (Lock lock : named ? locks : List.<Lock>of()) {
            for (int stripe : lock.stripes(Lock.STRIPES).stream().toArray()) {
                String name = "'txgate:" + Long.toHexString(lock.check()) + ":" + stripe + "'";
                if (held.add(name)) {
                    sql.append(" WHEN COALESCE(GET_LOCK(" + name + ", " + seconds + "), 0) = 0 THEN 0");
                }
            }
        }
        if (!sql.isEmpty()
                && !wire.query(
                        Query.of("SELECT CASE" + sql + " ELSE 1 END LIMIT 1"),
                        0,
                        deadline,
                        row -> row.next() && row.getBoolean(1))) {
            throw deadline.exceeded();
        }
    }

    /**
     * A prepare may let go of shared row locks. Those who read with locks still wait for the written rows, and named
     * locks keep out the rest. Taken after the check, they meet no row lock in a deadlock.
     */
    @Override
    public @Nullable Locking forPrepare() throws GateException {
        if (!reading && !bestEffort) {
            throw new GateException(
                    "at READ COMMITTED its locks end with the session, and a prepared XA branch can outlive that. Use"
                            + " REPEATABLE READ, or accept the risk with concurrency.bestEffort: true",
                    GateException.CANNOT_GUARD);
        }
        return named ? null : new NamedLocks(wire, true, true, bestEffort, false);
    }

    @Override
    public void release() throws SQLException {
        if (!held.isEmpty()) {
            String sql = held.stream().collect(Collectors.joining("), RELEASE_LOCK(", "DO RELEASE_LOCK(", ")"));
            held.clear();
            wire.execute(sql);
        }
    }
}
