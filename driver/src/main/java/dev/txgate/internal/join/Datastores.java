package dev.txgate.internal.join;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.txgate.internal.config.Configuration.Datastore;
import dev.txgate.internal.connection.ConnectionSource;
import dev.txgate.internal.connection.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** A small pool for each of the other databases, opened on first use. Thread-safe. */
public final class Datastores {
    private static final int POOL_SIZE = 4;
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(30);

    private final Map<Datastore, HikariDataSource> pools = new HashMap<>();

    /** Starts work in a read-only transaction, on a thread of its own. The subject names what it is reading. */
    public <T> DatastoreRead<T> visit(
            Datastore store, Deadline deadline, String subject, DatastoreRead.DatastoreCall<T> work) {
        DatastoreRead<T> visit = new DatastoreRead<>(store, deadline, subject);
        visit.start(this, work);
        return visit;
    }

    /** Waits for a busy pool until the deadline, and for a database that is down no longer than one attempt. */
    Connection connect(Datastore store, Deadline deadline) throws SQLException {
        HikariDataSource pool = pool(store);
        while (true) {
            try {
                return pool.getConnection();
            } catch (SQLException e) {
                if (deadline.hasPassed()
                        || pool.isClosed()
                        || pool.getHikariPoolMXBean().getActiveConnections() < POOL_SIZE) {
                    Throwable cause = e.getCause() == null ? e : e.getCause();
                    throw new SQLException("cannot connect: " + cause.getMessage(), "08001");
                }
            }
        }
    }

    private synchronized HikariDataSource pool(Datastore store) {
        return pools.computeIfAbsent(store, key -> {
            HikariConfig config = new HikariConfig();
            config.setPoolName("txgate-" + store.name().replaceAll("\\W", "_"));
            config.setDataSource(ConnectionSource.ofExisting(store.url(), store.user(), store.password()));
            config.setMaximumPoolSize(POOL_SIZE);
            config.setMinimumIdle(0);
            config.setIdleTimeout(IDLE_TIMEOUT.toMillis());
            config.setConnectionTimeout(CONNECT_TIMEOUT.toMillis());
            config.setValidationTimeout(CONNECT_TIMEOUT.toMillis() / 2);
            config.setInitializationFailTimeout(-1);
            return new HikariDataSource(config);
        });
    }

    /** Closes the pools until they are needed again. */
    public synchronized void release() {
        pools.values().forEach(HikariDataSource::close);
        pools.clear();
    }
}
