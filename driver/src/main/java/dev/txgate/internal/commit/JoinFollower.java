package dev.txgate.internal.commit;

import dev.txgate.internal.connection.SqlAction;
import dev.txgate.internal.evaluate.CheckRun;
import java.sql.SQLException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Follows the joins that lie between the written rows and their keys.
 *
 * @param lockingClause gives what makes a run's reads see the latest rows, where the protocol needs that; else empty
 * @param lock takes the locks of the selection as it stands; null if the protocol locks no keys
 */
record JoinFollower(
        CheckSelector selector,
        Function<CheckRun, String> lockingClause,
        @Nullable SqlAction lock) {
    void follow() throws SQLException {
        if (followOnce() && lock != null) {
            // Only once the joins' values are locked can no other transaction change where they lead.
            lock.run();
            followOnce();
        }
    }

    /** Returns whether any run has joins to follow. */
    private boolean followOnce() throws SQLException {
        boolean any = false;
        for (CheckRun run : selector.runs()) {
            any |= selector.followJoins(run, lockingClause.apply(run));
        }
        return any;
    }
}
