package dev.txgate.internal.session;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.PlanContext;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A catalog, when it was read, and the plans on it. */
final class CatalogSnapshot {
    private final PlanContext context;
    final Catalog catalog;
    final long generation;

    /** The role that read the catalog, and whose privileges it shows. */
    private final String role;

    private final Cache<List<Object>, Set<TableTrait>> lackedByOtherRoles =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();
    private final AtomicLong expires;
    private final Cache<List<SearchPath>, CheckPlan> plans;

    /** Takes over the plans of the previous snapshot if nothing has changed. */
    CatalogSnapshot(
            PlanContext context, Catalog catalog, String role, long generation, @Nullable CatalogSnapshot previous) {
        this.context = context;
        this.role = role;
        boolean same = previous != null && previous.catalog.equals(catalog);
        this.catalog = previous != null && same ? previous.catalog : catalog;
        this.generation = generation;
        plans = previous != null && same
                ? previous.plans
                : Caffeine.newBuilder()
                        .maximumSize(5000)
                        .executor(Runnable::run)
                        .build();
        expires = new AtomicLong(
                System.nanoTime() + context.configuration().catalogRefresh().toNanos());
    }

    CheckPlan plan(SearchPath searchPath, SearchPath home) {
        return plans.get(List.of(searchPath, home), key -> new CheckPlan(context, catalog, searchPath, home));
    }

    /** Returns a set that tells which privileges on the table a role lacks. */
    Set<TableTrait> traits(SqlRunner runner, Table table, String sessionRole) throws SQLException {
        if (sessionRole.equals(role)) {
            return table.traits();
        }
        List<Object> key = List.of(sessionRole, table.id());
        Set<TableTrait> lacking = lackedByOtherRoles.getIfPresent(key);
        if (lacking == null) {
            lacking = context.dialect().catalogReader().lackingPrivileges(runner, table);
            lackedByOtherRoles.put(key, lacking);
        }
        return lacking;
    }

    boolean isDueForRefresh() {
        return System.nanoTime() - expires.get() >= 0;
    }

    /** Returns true to the one caller who is to read the catalog again. */
    boolean claimRefresh() {
        long at = expires.get();
        long now = System.nanoTime();
        return now - at >= 0
                && expires.compareAndSet(
                        at, now + context.configuration().catalogRefresh().toNanos());
    }
}
