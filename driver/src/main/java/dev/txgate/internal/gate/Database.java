package dev.txgate.internal.gate;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.txgate.api.GateException;
import dev.txgate.internal.audit.AuditTrail;
import dev.txgate.internal.audit.Origin;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.config.Configuration.Auditing;
import dev.txgate.internal.config.Configuration.Datastore;
import dev.txgate.internal.dialect.Catalog;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.Session.Namespace;
import dev.txgate.internal.dialect.Table;
import dev.txgate.internal.dialect.Table.Quirk;
import dev.txgate.internal.dialect.TableId;
import dev.txgate.internal.dialect.Wire;
import dev.txgate.internal.join.Datastores;
import dev.txgate.internal.metric.MetricQuery.Obstacle;
import dev.txgate.internal.sql.Syntax;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One configuration on one database as one user sees it: what all those connections share. Thread-safe. */
final class Database {
    private static final Logger LOG = LoggerFactory.getLogger(Database.class);
    private static final int CACHE_BYTES = 16 << 20;
    private static final int MAX_CACHED_LENGTH = 32 << 10;
    private static final int MAX_REMEMBERED = 10_000;

    final Configuration configuration;
    final Dialect dialect;
    final Rules rules;

    /** Moves on whenever a connection has changed the catalog. */
    final AtomicLong generation;

    final AtomicInteger connections;

    /** Null without an {@code audit} key, and when no check runs. */
    final @Nullable AuditTrail audit;

    final Datastores datastores;

    volatile @Nullable Snapshot shared;
    volatile boolean lockTableIsReady;

    private final Map<Syntax, Texts> texts = new ConcurrentHashMap<>();
    private final Cache<Footing, PlannedCheck> planned =
            Caffeine.newBuilder().maximumSize(100_000).executor(Runnable::run).build();
    private final Cache<Object, Boolean> seen = Caffeine.newBuilder()
            .maximumSize(MAX_REMEMBERED)
            .executor(Runnable::run)
            .build();

    /** The texts that were run in one syntax. */
    static final class Texts {
        final Syntax syntax;
        private final Cache<String, Sql> cache = Caffeine.newBuilder()
                .maximumWeight(CACHE_BYTES)
                .weigher((String text, Sql sql) -> sql.weight())
                .executor(Runnable::run)
                .build();

        private Texts(Syntax syntax) {
            this.syntax = syntax;
        }

        Sql get(String text) {
            Sql sql = text.length() > MAX_CACHED_LENGTH ? null : cache.getIfPresent(text);
            if (sql == null) {
                sql = new Sql(text, this, true);
                if (text.length() <= MAX_CACHED_LENGTH) {
                    cache.put(text, sql);
                }
            }
            return sql;
        }
    }

    /** A catalog, when it was read, and the plans on it. */
    final class Snapshot {
        final Catalog catalog;
        final long generation;

        /** The role that read the catalog, and whose privileges it shows. */
        private final String role;

        private final Cache<List<Object>, Set<Quirk>> lackedByOtherRoles = Caffeine.newBuilder()
                .maximumSize(MAX_REMEMBERED)
                .executor(Runnable::run)
                .build();
        private final AtomicLong expires;
        private final Cache<List<Namespace>, Plan> plans;

        /** Takes over the plans of the previous snapshot if nothing has changed. */
        Snapshot(Catalog catalog, String role, long generation, @Nullable Snapshot previous) {
            this.role = role;
            boolean same = previous != null && previous.catalog.equals(catalog);
            this.catalog = previous != null && same ? previous.catalog : catalog;
            this.generation = generation;
            plans = previous != null && same
                    ? previous.plans
                    : Caffeine.newBuilder()
                            .maximumSize(1000)
                            .executor(Runnable::run)
                            .build();
            expires = new AtomicLong(
                    System.nanoTime() + configuration.catalogRefresh().toNanos());
        }

        Plan plan(Namespace namespace, Namespace home) {
            return plans.get(List.of(namespace, home), key -> new Plan(Database.this, catalog, namespace, home));
        }

        /** Returns a set that tells which privileges on the table a role lacks. */
        Set<Quirk> quirks(Wire wire, Table table, String sessionRole) throws SQLException {
            if (sessionRole.equals(role)) {
                return table.quirks();
            }
            List<Object> key = List.of(sessionRole, table.id());
            Set<Quirk> lacking = lackedByOtherRoles.getIfPresent(key);
            if (lacking == null) {
                lacking = dialect.catalogReader().lackingPrivileges(wire, table);
                lackedByOtherRoles.put(key, lacking);
            }
            return lacking;
        }

        /** Returns true to the one caller who is to read the catalog again. */
        boolean claimRefresh() {
            long at = expires.get();
            long now = System.nanoTime();
            return now - at >= 0
                    && expires.compareAndSet(
                            at, now + configuration.catalogRefresh().toNanos());
        }
    }

    Database(Configuration configuration, Dialect dialect, @Nullable Origin origin) throws GateException {
        this(configuration, dialect, origin, null);
    }

    /** Makes the same database under an edited configuration, with the audit and the lock table that it had. */
    Database(Configuration configuration, Database earlier) throws GateException {
        this(configuration, earlier.dialect, null, earlier);
    }

    private Database(Configuration configuration, Dialect dialect, @Nullable Origin origin, @Nullable Database earlier)
            throws GateException {
        generation = earlier == null ? new AtomicLong() : earlier.generation;
        connections = earlier == null ? new AtomicInteger() : earlier.connections;
        datastores = earlier == null ? new Datastores() : earlier.datastores;
        lockTableIsReady = earlier != null && earlier.lockTableIsReady;
        this.configuration = configuration;
        this.dialect = dialect;
        rules = new Rules(configuration, dialect);
        if (configuration.concurrency().lockTable() != null
                && !dialect.protocol().usesLockTable()) {
            warnOnce(
                    "concurrency.lockTable has no effect on this database, which lets one transaction write at a time. Remove it");
        }
        if (!configuration.trust().rowSecurity().names().isEmpty()
                && !dialect.catalogReader().hasRowSecurity()) {
            warnOnce(
                    "trust.rowSecurity has no effect on this database, since txgate looks for row-level security only on PostgreSQL. Remove it");
        }
        Auditing auditing = configuration.audit();
        audit = earlier != null
                ? earlier.audit
                : auditing == null || rules.isEmpty() ? null : trail(auditing, dialect, origin);
    }

    private static AuditTrail trail(Auditing auditing, Dialect dialect, @Nullable Origin guarded) throws GateException {
        Datastore store = auditing.datastore();
        Origin origin = store == null ? guarded : Origin.of(store.url(), store.user(), store.password());
        if (origin == null) {
            throw new GateException(
                    "The audit needs a connection of its own, and txgate cannot open one from a connection that it is handed. Set audit.datastore, or guard a data source or a URL",
                    GateException.BAD_CONFIGURATION);
        }
        return new AuditTrail(
                auditing.table(),
                origin,
                auditing.keepsPasses(),
                store == null && dialect.transactions().hasOneWriter());
    }

    Texts texts(Syntax syntax) {
        return texts.computeIfAbsent(syntax, Texts::new);
    }

    PlannedCheck planned(Footing footing) {
        Obstacle obstacle = footing.rule().obstacle;
        if (obstacle != null) {
            warnOnce("Check " + footing.rule().check + (footing.rule().isSkipped() ? " is skipped: " : " cannot pass: ")
                    + obstacle.reason());
        }
        if (!footing.missing().isEmpty() && !footing.rule().isSkipped()) {
            warnOnce("Check " + footing.rule().check
                    + " sleeps, because a table that it reads does not exist yet. Until all do, a commit that writes rows to a table that it watches is refused. It reads "
                    + footing.rule().reads());
        }
        if (footing.watchesEverything()) {
            warnOnce("Check " + footing.rule().check + " runs whole after every write, because " + footing.opaque()
                    + ". List its tables under `watch`");
        }
        return planned.get(footing, key -> new PlannedCheck(footing, dialect));
    }

    /** Returns true the first time that it is asked about something. */
    boolean isNew(Object thing) {
        return seen.getIfPresent(thing) == null && seen.asMap().putIfAbsent(thing, true) == null;
    }

    void warnOnce(String message) {
        if (isNew(message)) {
            LOG.warn("{}", Text.oneLine(message));
        }
    }

    /** Returns the grant that would show what is hidden, to be followed by an alternative. */
    String remedy(TableId table, boolean view) {
        String grant = dialect.catalogReader().grantToSee(table, view);
        return grant.isEmpty() ? "" : grant + " to this user, or ";
    }
}
