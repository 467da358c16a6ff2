package dev.txgate.internal.gate;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.txgate.api.Check;
import dev.txgate.api.GateException;
import dev.txgate.api.GateListener;
import dev.txgate.api.Mode;
import dev.txgate.api.Verdict;
import dev.txgate.internal.audit.AuditTrail;
import dev.txgate.internal.audit.Origin;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.dialect.Dialects;
import dev.txgate.internal.dialect.Wire;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One configuration and its listeners, shared by all the connections that use it. Thread-safe. */
public final class Gate {
    private static final Logger LOG = LoggerFactory.getLogger(Gate.class);

    private final Configuration first;
    private volatile Configuration configuration;
    private volatile Reloading reloading = () -> {};
    private final Set<GateListener> listeners = new CopyOnWriteArraySet<>();
    private final Map<List<@Nullable String>, Editions> databases = new ConcurrentHashMap<>();

    /** What is known of each physical connection, which a pool below the gate hands out again and again. */
    private final Cache<Connection, Outlook> outlooks =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    /** Reads the configuration again, and hands it to {@link #replace}. */
    @FunctionalInterface
    public interface Reloading {
        void reload() throws GateException;
    }

    public Gate(Configuration configuration) throws GateException {
        requireUniqueNames(configuration);
        first = configuration;
        this.configuration = configuration;
    }

    public void reloadWith(Reloading how) {
        reloading = how;
    }

    public void reload() throws GateException {
        reloading.reload();
    }

    /** Makes an edited configuration the one for transactions that start from now on. */
    public void replace(Configuration edited) throws GateException {
        requireUniqueNames(edited);
        // Transactions under two locking protocols would not keep each other out.
        if (edited.mode() != Mode.OFF && !fixedParts(edited).equals(fixedParts(first))) {
            throw new GateException(
                    "concurrency.lockTable and the audit are set up once, and not in the mode off. To change them, restart",
                    GateException.BAD_CONFIGURATION);
        }
        configuration = edited;
    }

    private static List<@Nullable Object> fixedParts(Configuration configuration) {
        Configuration effective = configuration.mode() == Mode.OFF ? Configuration.DEFAULTS : configuration;
        return Arrays.asList(effective.concurrency().lockTable(), effective.audit());
    }

    private static void requireUniqueNames(Configuration configuration) throws GateException {
        Set<String> names = new HashSet<>();
        for (Check check : configuration.checks()) {
            if (!names.add(check.name())) {
                throw unsound(check, new IllegalArgumentException("another check has this name; rename one"));
            }
        }
    }

    /** Throws an {@link IllegalArgumentException} with the cause and the fix unless the check is sound. */
    public static void validate(Check check) {
        Rule.validate(check);
    }

    public static GateException unsound(Check check, IllegalArgumentException problem) {
        String where = check.origin() == null ? "" : check.origin() + ": ";
        return new GateException(
                Text.oneLine(where + "check '" + check.name() + "': " + problem.getMessage()),
                GateException.BAD_CONFIGURATION);
    }

    public Configuration configuration() {
        return configuration;
    }

    /** Takes charge of a connection that has no transaction open. The origin, if known, gives more like it. */
    public Guard guard(Connection connection, @Nullable Origin origin) throws SQLException {
        Connection physical = physical(connection);
        Outlook known = outlooks.getIfPresent(physical);
        Outlook outlook = known != null ? known : new Outlook(editions(connection, origin));
        Wire wire = new Wire(connection, outlook::deallocations);
        if (known == null) {
            // With no connection open, anything may have happened to the database since it was last seen.
            if (!outlook.database.rules.isEmpty()) {
                outlook.connect(wire, outlook.database.connections.get() == 0);
            }
            outlooks.put(physical, outlook);
        }
        outlook.origin = origin;
        outlook.database.connections.incrementAndGet();
        return new Guard(this, wire, outlook, origin != null && origin.endsWithItsConnections());
    }

    private static Connection physical(Connection connection) {
        try {
            Connection inner = connection.unwrap(Connection.class);
            return inner == null ? connection : inner;
        } catch (SQLException e) {
            return connection;
        }
    }

    private Editions editions(Connection connection, @Nullable Origin origin) throws SQLException {
        DatabaseMetaData about = connection.getMetaData();
        List<@Nullable String> identity = Arrays.asList(
                about.getDatabaseProductName(), about.getURL(), about.getUserName(), connection.getCatalog());
        Editions known = databases.get(identity);
        if (known != null) {
            return known;
        }
        Editions created = new Editions(new Database(configuration, Dialects.of(connection), origin));
        return databases.computeIfAbsent(identity, key -> created);
    }

    /** Stores the results that wait, and closes the connections of the audit and the datastores until they are needed. */
    public void closeAudit() {
        databases.values().forEach(editions -> editions.current().datastores.release());
        databases.values().stream()
                .map(editions -> editions.current().audit)
                .filter(Objects::nonNull)
                .forEach(AuditTrail::close);
    }

    public void addListener(GateListener listener) {
        listeners.add(listener);
    }

    public void removeListener(GateListener listener) {
        listeners.remove(listener);
    }

    boolean hasListeners() {
        return !listeners.isEmpty();
    }

    void publish(Verdict verdict) {
        for (GateListener listener : listeners) {
            try {
                listener.onVerdict(verdict);
            } catch (Throwable e) { // the outcome is settled, and the application must be told that and nothing else
                LOG.error("The listener {} threw", listener.getClass().getName(), e);
            }
        }
    }
}
