package dev.txgate.internal.lock;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;

/**
 * The named locks at which one session's writes wait for their turn. They belong to the session, and no verdict rests on
 * them. Their statements leave alone what the application can ask of its own.
 */
public interface QueueLocks {
    /** How long the wait for one lock lasts. MySQL counts whole seconds. */
    Duration WAIT = Duration.ofSeconds(1);

    /** Takes those that the session does not hold yet, in order, as far as it can. Returns false if a wait may have run out. */
    boolean take(Collection<String> names) throws SQLException;

    /** Releases those that the session holds. */
    void release(Collection<String> names) throws SQLException;
}
