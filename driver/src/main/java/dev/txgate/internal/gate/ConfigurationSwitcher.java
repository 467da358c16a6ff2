package dev.txgate.internal.gate;

import dev.txgate.api.GateException;
import dev.txgate.internal.audit.AuditTrail;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.connection.ConnectionSource;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.diagnostics.CheckVerifier;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.evaluate.external.ExternalCheckRunner;
import dev.txgate.internal.join.Datastores;
import dev.txgate.internal.plan.NamedColumns;
import dev.txgate.internal.plan.ParsedCheck;
import dev.txgate.internal.plan.PlanContext;
import dev.txgate.internal.session.CommitPath;
import dev.txgate.internal.session.GuardedDatabase;
import dev.txgate.internal.session.SessionState;
import dev.txgate.internal.session.Transaction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Which configuration is in force on one database. A reloaded one is first tried against the schema, by the connection
 * that meets it first. Each connection moves to it between two transactions. Thread-safe.
 */
@SuppressWarnings("ReferenceEquality") // each reading of the files is an edition of its own
final class ConfigurationSwitcher {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigurationSwitcher.class);

    /** The schema may catch up with an edit that came before its migration. */
    private static final Duration RETRY = Duration.ofSeconds(30);

    final Datastores datastores = new Datastores();

    private final Supplier<Configuration> newest;
    private final AtomicInteger connections = new AtomicInteger();
    private final ReentrantLock lock = new ReentrantLock();
    private volatile GuardedDatabase current;
    private volatile @Nullable Rejection rejection;

    private record Rejection(Configuration configuration, long retryAt) {}

    ConfigurationSwitcher(Supplier<Configuration> newest, Dialect dialect, @Nullable ConnectionSource connectionSource)
            throws GateException {
        this.newest = newest;
        current = new GuardedDatabase(
                new PlanContext(newest.get(), dialect),
                connectionSource,
                context -> new ExternalCheckRunner(context, datastores, false));
    }

    boolean hasConnections() {
        return connections.get() > 0;
    }

    void connectionOpened() {
        connections.incrementAndGet();
    }

    void connectionClosed(boolean lastReleases) {
        if (connections.decrementAndGet() == 0 && lastReleases) {
            release();
        }
    }

    /** Stores the results that wait, and closes the connections of the audit and the datastores until they are needed. */
    void release() {
        datastores.release();
        AuditTrail audit = current.audit();
        if (audit != null) {
            audit.close();
        }
    }

    GuardedDatabase current() {
        return current;
    }

    /** Returns whether the connection has nothing to do about the gate's latest configuration. */
    boolean isSettled(SessionState session) {
        return session.database() == current && !isUntried(newest.get());
    }

    private boolean isUntried(Configuration latest) {
        Rejection last = rejection;
        return latest != current.context().configuration()
                && (last == null || last.configuration != latest || System.nanoTime() - last.retryAt >= 0);
    }

    /**
     * Moves a connection on, unless its transaction has begun.
     *
     * @param mayQuery whether a query is about to be sent anyway. Else none may be: it would come before SET TRANSACTION
     */
    void advance(Transaction transaction, CommitPath commitPath, boolean mayQuery) throws SQLException {
        SessionState session = transaction.session();
        boolean autoCommit = transaction.commitsEachStatement();
        if (!transaction.changes().isEmpty() || !(autoCommit || session.isUntouched())) {
            return;
        }
        if (mayQuery && isUntried(newest.get())) {
            lock.lock();
            try {
                Configuration latest = newest.get();
                if (isUntried(latest)) {
                    tryOut(latest, transaction, commitPath, autoCommit);
                }
            } finally {
                lock.unlock();
                session.adopt(current, transaction.runner());
            }
        }
        session.adopt(current, transaction.runner());
    }

    /**
     * Tries an edit just after a commit, since a connection whose transactions all open with BEGIN or a savepoint has no
     * other moment for it. The commit stands, so nothing is thrown.
     */
    void afterCommit(Transaction transaction, CommitPath commitPath) {
        if (!isUntried(newest.get()) || !transaction.session().isUntouched()) {
            return;
        }
        try {
            try {
                advance(transaction, commitPath, true);
            } finally {
                transaction.rollBack(); // the trial's queries must not open the application's next transaction
            }
        } catch (SQLException e) {
            LOG.debug("The edited configuration could not be tried yet", e);
        }
    }

    private void tryOut(Configuration latest, Transaction transaction, CommitPath commitPath, boolean autoCommit)
            throws SQLException {
        SessionState session = transaction.session();
        try {
            GuardedDatabase candidate = new GuardedDatabase(latest, current);
            session.adopt(candidate, transaction.runner());
            List<String> problems =
                    candidate.context().checks().isEmpty() ? List.of() : problems(transaction, commitPath, autoCommit);
            if (!problems.isEmpty()) {
                throw new GateException(
                        "It does not fit the database:\n" + String.join("\n", problems),
                        GateException.BAD_CONFIGURATION);
            }
            current = candidate;
        } catch (GateException e) {
            Rejection last = rejection;
            if (last == null || last.configuration != latest) {
                LOG.error("The edited configuration is not used, and the old checks stay. {}", e.getMessage());
            }
            rejection = new Rejection(latest, System.nanoTime() + RETRY.toNanos());
        } finally {
            if (!autoCommit && !session.unwrapped()) {
                current.context().dialect().catalogReader().afterIdleRead(transaction.runner());
            }
        }
    }

    private List<String> problems(Transaction transaction, CommitPath commitPath, boolean autoCommit)
            throws SQLException {
        SessionState session = transaction.session();
        SqlRunner runner = transaction.runner();
        CheckVerifier verifier =
                new CheckVerifier(runner, session.plan(runner, autoCommit), session.isolationContext(runner));
        List<ParsedCheck> old = current.context()
                .checks()
                .on(verifier.plan().catalog(), verifier.plan().searchPath());
        return commitPath.reading(() ->
                verifier.problems(parsed -> old.stream().noneMatch(was -> isNoWorse(parsed, was))));
    }

    /** A check that is broken already must not stand in the way of an edit, such as the one that disarms it. */
    private static boolean isNoWorse(ParsedCheck parsed, ParsedCheck was) {
        return was.check().query().equals(parsed.check().query())
                && Objects.equals(was.check().metric(), parsed.check().metric())
                && Objects.equals(was.check().role(), parsed.check().role())
                && Objects.equals(was.check().filter(), parsed.check().filter())
                && was.names().equals(parsed.names())
                && new NamedColumns(parsed.check()).areAmong(new NamedColumns(was.check()))
                && (was.isEnforced() || !parsed.isEnforced());
    }
}
