package dev.txgate.internal.session;

import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.CatalogReader;
import dev.txgate.internal.dialect.SessionSettings;
import dev.txgate.internal.plan.CheckPlan;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The catalog and the plan that one connection works with. Connections share a snapshot of the catalog, except while
 * one has DDL of its own that is not committed. Each DDL statement moves the database's generation on, and so makes the
 * others read the catalog again.
 */
final class CatalogView {
    private GuardedDatabase database;
    private @Nullable CatalogSnapshot snapshot;
    private @Nullable CheckPlan plan;
    private boolean stale;
    private boolean hasOwnDdl;
    private long loads;

    /** The generation that the snapshot was last found good for. */
    private long generationSeen = -1;

    CatalogView(GuardedDatabase database) {
        this.database = database;
    }

    GuardedDatabase database() {
        return database;
    }

    void switchTo(GuardedDatabase other) {
        database = other;
        snapshot = null;
        plan = null;
    }

    @Nullable
    CatalogSnapshot snapshot() {
        return snapshot;
    }

    @Nullable
    CheckPlan lastPlan() {
        return plan;
    }

    /** Returns how often this connection has read the catalog. */
    long loads() {
        return loads;
    }

    void markStale() {
        stale = true;
    }

    void forgetPlan() {
        plan = null;
    }

    void ranDdl() {
        hasOwnDdl = true;
        stale = true;
        database.catalogChanged();
    }

    void mayHaveRolledBack() {
        stale |= hasOwnDdl;
    }

    void transactionEnded() {
        if (hasOwnDdl) {
            database.catalogChanged();
        }
        hasOwnDdl = false;
        if (snapshot != null) {
            generationSeen = snapshot.generation;
        }
    }

    boolean missesOwnDdl() {
        return hasOwnDdl && stale;
    }

    /** Returns whether no change is known to have happened since the snapshot was read. */
    boolean isValid() {
        return snapshot != null && !stale && generationSeen == database.generation();
    }

    /** Returns whether the snapshot is old, or another connection has read a newer one. */
    boolean isDueForRefresh() {
        CatalogSnapshot shared = hasOwnDdl ? null : database.sharedCatalog();
        return snapshot == null || snapshot.isDueForRefresh() || (shared != null && shared != snapshot);
    }

    /** Returns the plan for these settings, and first reads the catalog if that is due. */
    CheckPlan plan(SqlRunner runner, SessionSettings settings, SearchPath home, long generationAtStart)
            throws SQLException {
        CatalogReader reader = database.context().dialect().catalogReader();
        boolean shares = reader.sharesCatalog() && !hasOwnDdl;
        long generation = database.generation();
        CatalogSnapshot shared = shares ? database.sharedCatalog() : null;
        if (shared != null) {
            snapshot = shared;
            generationSeen = shared.generation;
        }
        if (snapshot == null || stale || generationSeen != generation || snapshot.claimRefresh()) {
            // What is read in a transaction may be as old as the transaction.
            snapshot = new CatalogSnapshot(
                    database.context(),
                    reader.catalog(runner, settings, database.context().checks().tableNames()),
                    settings.role(),
                    generationAtStart,
                    snapshot);
            if (shares && generationAtStart == generation) {
                database.share(snapshot);
            }
            generationSeen = generation;
            stale = false;
            loads++;
        }
        plan = snapshot.plan(settings.searchPath(), home);
        return plan;
    }
}
