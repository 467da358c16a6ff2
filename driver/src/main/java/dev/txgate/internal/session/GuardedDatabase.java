package dev.txgate.internal.session;

import dev.txgate.api.GateException;
import dev.txgate.internal.audit.AuditTrail;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.config.Configuration.Auditing;
import dev.txgate.internal.config.Configuration.Datastore;
import dev.txgate.internal.connection.ConnectionSource;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.evaluate.EvaluationContext;
import dev.txgate.internal.evaluate.ExternalEvaluator;
import dev.txgate.internal.impact.StatementCache;
import dev.txgate.internal.lock.Contention;
import dev.txgate.internal.lock.LockTableProtocol;
import dev.txgate.internal.plan.PlanContext;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One configuration on one database as one user sees it: what all those connections share. Thread-safe. */
public final class GuardedDatabase {
    private final PlanContext context;

    /** Null without an {@code audit} key, and when no check runs. */
    private final @Nullable AuditTrail audit;

    final Function<EvaluationContext, ExternalEvaluator> externalEvaluators;

    /** Moves on whenever a connection has changed the catalog. */
    private final AtomicLong generation;

    private final Map<SqlSyntax, StatementCache> statements = new ConcurrentHashMap<>();
    final SharedCatalogs catalogs;
    final Contention contention;
    private volatile boolean lockTableIsReady;

    public GuardedDatabase(
            PlanContext context,
            @Nullable ConnectionSource connectionSource,
            Function<EvaluationContext, ExternalEvaluator> externalEvaluators)
            throws GateException {
        this.context = context;
        this.externalEvaluators = externalEvaluators;
        generation = new AtomicLong();
        contention = new Contention();
        catalogs = new SharedCatalogs(context, generation);
        Auditing auditing = context.configuration().audit();
        audit = auditing == null || context.checks().isEmpty()
                ? null
                : trail(auditing, context.dialect(), connectionSource);
    }

    /** Makes the same database under an edited configuration, with the audit and the lock table that it had. */
    public GuardedDatabase(Configuration configuration, GuardedDatabase earlier) throws GateException {
        context = new PlanContext(configuration, earlier.context.dialect());
        externalEvaluators = earlier.externalEvaluators;
        generation = earlier.generation;
        contention = earlier.contention;
        catalogs = new SharedCatalogs(context, generation);
        audit = earlier.audit;
        lockTableIsReady = earlier.lockTableIsReady;
    }

    public @Nullable AuditTrail audit() {
        return audit;
    }

    public PlanContext context() {
        return context;
    }

    private static AuditTrail trail(Auditing auditing, Dialect dialect, @Nullable ConnectionSource guarded)
            throws GateException {
        Datastore store = auditing.datastore();
        ConnectionSource connectionSource =
                store == null ? guarded : ConnectionSource.of(store.url(), store.user(), store.password());
        if (connectionSource == null) {
            throw new GateException(
                    "The audit needs a connection of its own, and txgate cannot open one from a connection that it is handed. Set audit.datastore, or guard a data source or a URL",
                    GateException.BAD_CONFIGURATION);
        }
        return new AuditTrail(
                auditing.table(),
                connectionSource,
                auditing.keepsPasses(),
                store == null && dialect.transactions().hasOneWriter());
    }

    StatementCache statements(SqlSyntax syntax) {
        return statements.computeIfAbsent(syntax, StatementCache::new);
    }

    long generation() {
        return generation.get();
    }

    void catalogChanged() {
        generation.incrementAndGet();
    }

    /** Creates the lock table if one is configured, and no connection has done that yet. */
    void prepareLockTable(SqlRunner runner) throws SQLException {
        String lockTable = context.configuration().concurrency().lockTable();
        if (lockTable != null && context.dialect().protocol().usesLockTable() && !lockTableIsReady) {
            boolean autoCommit = runner.connection().getAutoCommit();
            runner.connection().setAutoCommit(true);
            LockTableProtocol.prepare(
                    runner,
                    lockTable,
                    context.dialect().writer().tableOptions(),
                    context.dialect().writer().unlimited());
            runner.connection().setAutoCommit(autoCommit);
            lockTableIsReady = true;
            catalogChanged();
        }
    }
}
