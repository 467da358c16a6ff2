package dev.txgate.internal.session;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.SessionSettings;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.sql.statement.WriteSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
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
    private SharedCatalogs.@Nullable Slot slot;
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
        slot = null;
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
        CatalogSnapshot shared = hasOwnDdl || slot == null ? null : slot.current();
        return snapshot == null || snapshot.isDueForRefresh() || (shared != null && shared != snapshot);
    }

    /** Returns the plan for these settings, and first reads the catalog if that is due. */
    CheckPlan plan(SqlRunner runner, SessionSettings settings, SearchPath home, long generationAtStart)
            throws SQLException {
        long generation = database.generation();
        SharedCatalogs.Slot own = database.catalogs.slot(settings.searchPath(), home);
        CatalogSnapshot shared = shares() ? own.current() : null;
        if (shared != null) {
            snapshot = shared;
            generationSeen = shared.generation;
        }
        if (snapshot == null
                || stale
                || generationSeen != generation
                || (shared == null && !own.equals(slot))
                || snapshot.claimRefresh()) {
            snapshot = read(runner, settings, settings.searchPath(), home, generationAtStart);
            generationSeen = generation;
            stale = false;
        }
        slot = database.catalogs.slot(
                settings.searchPath(), home); // the read may have shown that all schemas are needed
        plan = snapshot.plan(settings.searchPath(), home);
        return plan;
    }

    /** Returns the plan for a search path that the session has left. */
    CheckPlan planAt(
            SqlRunner runner, SessionSettings settings, SearchPath path, SearchPath home, long generationAtStart)
            throws SQLException {
        CatalogSnapshot own = snapshot;
        if (own != null
                && (own.catalog.schemas().read() == null
                        || (!path.schemas().isEmpty()
                                && path.schemas().stream().allMatch(own.catalog.schemas()::covers)))) {
            return own.plan(path, home);
        }
        CatalogSnapshot shared = shares() ? database.catalogs.slot(path, home).current() : null;
        return (shared != null && !shared.claimRefresh()
                        ? shared
                        : read(runner, settings, path, home, generationAtStart))
                .plan(path, home);
    }

    private boolean shares() {
        return database.context().dialect().catalogReader().sharesCatalog() && !hasOwnDdl;
    }

    /** What is read in a transaction may be as old as the transaction. */
    private CatalogSnapshot read(
            SqlRunner runner, SessionSettings settings, SearchPath path, SearchPath home, long generationAtStart)
            throws SQLException {
        boolean current = generationAtStart == database.generation();
        Catalog catalog = database.catalogs.read(runner, settings, path, home);
        SharedCatalogs.Slot own = database.catalogs.slot(path, home);
        CatalogSnapshot read = new CatalogSnapshot(
                database.context(),
                catalog,
                settings.role(),
                generationAtStart,
                own.equals(slot) ? snapshot : own.last());
        if (shares() && current) {
            own.share(read);
        }
        loads++;
        return read;
    }

    /** Returns whether DDL on this table alone can change nothing that a plan rests on. */
    boolean ignores(String table, WriteSet text) {
        CheckPlan known = isValid() ? plan : null;
        if (known == null
                || known.context().checks().tableNames().contains(table)
                || !known.catalog().schemas().unreadAmong(text.words()).isEmpty()) {
            return false;
        }
        Catalog catalog = known.catalog();
        return catalog.entriesNamed(table).stream()
                        .allMatch(entry -> entry.flags().contains(Catalog.EntryFlag.TEMPORARY))
                && text.calls().stream().noneMatch(catalog::isRoutine)
                && Collections.disjoint(text.words(), catalog.typesWithCode())
                && !text.words().contains(WriteSet.ANY_NAME)
                && !text.words().contains("inherits")
                && !text.words().contains("partition")
                // It may copy a column whose default or type calls a function.
                && text.words().stream()
                        .flatMap(word -> catalog.entriesNamed(word).stream())
                        .flatMap(entry -> catalog.triggers().getOrDefault(entry.id(), List.of()).stream())
                        .noneMatch(trigger -> trigger.timing() == Catalog.Timing.EXPRESSION);
    }
}
