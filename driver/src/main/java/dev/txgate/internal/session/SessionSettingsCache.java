package dev.txgate.internal.session;

import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.connection.IsolationLevel;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.SessionSettings;
import dev.txgate.internal.dialect.TextKeys;
import dev.txgate.internal.dialect.TransactionBehaviour;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.Classification.Trait;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A session's settings as they were last read, and whether something may have changed them since. */
final class SessionSettingsCache {
    private final TransactionBehaviour behaviour;
    private final IsolationTracker isolation;
    private @Nullable SessionSettings settings;

    /** How names resolved when the settings were first read. */
    private @Nullable SearchPath home;

    private boolean stale = true;

    /** Whether the transaction has changed them, so that a rollback may change them back. */
    private boolean changedInTransaction;

    /** Whether JDBC has changed them, so that a pool below txgate will change them back. */
    private boolean changedThroughJdbc;

    /** The text that the session has carried unchanged throughout the transaction. */
    private TextKeys textKeys = TextKeys.ALL;

    SessionSettingsCache(TransactionBehaviour behaviour) {
        this.behaviour = behaviour;
        isolation = new IsolationTracker(behaviour);
    }

    boolean isStale() {
        return stale;
    }

    @Nullable
    SessionSettings last() {
        return settings;
    }

    @Nullable
    SearchPath home() {
        return home;
    }

    TextKeys textKeys() {
        return textKeys;
    }

    Set<IsolationLevel> levels() {
        return isolation.levels();
    }

    SessionSettings read(SqlRunner runner) throws SQLException {
        SessionSettings read = behaviour.session(runner);
        home = home == null ? read.searchPath() : home;
        isolation.read(read.isolation());
        textKeys = textKeys.narrower(read.textKeys());
        settings = read;
        stale = false;
        return read;
    }

    void ran(Classification classification, boolean ranUnknownCode) {
        if (classification.has(Trait.CHANGES_SESSION) || ranUnknownCode) {
            stale = true;
            changedInTransaction = true;
        }
        isolation.ran(classification);
    }

    void searchPathSetThroughJdbc() {
        stale = true;
        changedInTransaction = true;
        changedThroughJdbc = true;
    }

    void levelSetThroughJdbc(IsolationLevel level, boolean transactionHasStarted) {
        changedThroughJdbc = true;
        isolation.setThroughJdbc(level, transactionHasStarted);
        settings = settings == null ? null : settings.at(level);
    }

    void mayHaveRolledBack() {
        stale |= changedInTransaction;
    }

    void transactionEnded() {
        changedInTransaction = false;
        if (settings != null) {
            textKeys = settings.textKeys();
            isolation.transactionEnded(settings.isolation());
        }
    }

    void returnedToPool() {
        if (changedThroughJdbc) {
            stale = true;
            isolation.forget();
        }
        changedThroughJdbc = false;
    }
}
