package dev.txgate.internal.gate;

import dev.txgate.api.Check;
import dev.txgate.api.GateException;
import dev.txgate.api.Mode;
import dev.txgate.internal.config.Configuration.Trust;
import dev.txgate.internal.config.Federation.Join;
import dev.txgate.internal.dialect.Catalog;
import dev.txgate.internal.dialect.Catalog.View;
import dev.txgate.internal.dialect.Session.Namespace;
import dev.txgate.internal.dialect.TableId;
import dev.txgate.internal.sql.Identifier;
import dev.txgate.internal.sql.Syntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All checks on one catalog, for sessions that resolve names in one way. Immutable, and shared between them. */
final class Plan {
    /** Stands for this plan in caches, which must not keep an old catalog alive. */
    final Object token = new Object();

    final PlanContext context;
    final Catalog catalog;
    final Namespace namespace;

    /** The checks as the session's names resolve, in the configuration's order. */
    final List<PlannedCheck> checks = new ArrayList<>();

    /** Those, and the checks as they resolved when it connected: it can still write those tables by their full names. */
    final Set<PlannedCheck> all = new LinkedHashSet<>();

    /** For each name whose mere mention can run code that may write, the reason. */
    final Map<String, String> riskyWords = new HashMap<>();

    private final Map<TableId, List<PlannedCheck>> byTable = new HashMap<>();
    private final Map<String, List<PlannedCheck>> byName = new HashMap<>();
    private final List<PlannedCheck> watchingEverything = new ArrayList<>();

    Plan(PlanContext context, Catalog catalog, Namespace namespace, Namespace home) {
        this.context = context;
        this.catalog = catalog;
        this.namespace = namespace;
        List<Rule> rules = context.rules.on(catalog, namespace);
        List<Rule> rulesAtHome = home.equals(namespace) ? rules : context.rules.on(catalog, home);
        for (Rule rule : rules) {
            PlannedCheck here = context.planned(Footing.of(rule, catalog, namespace));
            PlannedCheck atHome = home.equals(namespace)
                    ? here
                    : context.planned(Footing.of(rulesAtHome.get(rule.position), catalog, home));
            boolean homeIsComplete = atHome.footing.unresolved().isEmpty();
            checks.add(homeIsComplete && !here.footing.unresolved().isEmpty() ? atHome : here);
            all.add(checks.get(checks.size() - 1));
            if (homeIsComplete) {
                all.add(atHome);
            }
        }
        for (PlannedCheck check : all) {
            check.footing
                    .watched()
                    .forEach(id -> byTable.computeIfAbsent(id, key -> new ArrayList<>())
                            .add(check));
            check.footing
                    .unresolved()
                    .forEach(name -> byName.computeIfAbsent(name, key -> new ArrayList<>())
                            .add(check));
            if (check.footing.watchesEverything()) {
                watchingEverything.add(check);
            }
        }
        findRiskyWords();
        checks.forEach(this::warnIfIdle);
    }

    /** Names the mistakes after which a check would never run, and no commit would show it. */
    private void warnIfIdle(PlannedCheck check) {
        Join join = check.rule.join();
        if (join != null && hidesTable(join)) {
            context.warnOnce("Check " + check.rule.check + " reads the join " + join.name()
                    + " and does not guard the table of that name. Rename the join");
        }
        for (String name : check.footing.unresolved()) {
            if (catalog.lacks(name) && !check.footing.missing().contains(name)) {
                context.warnOnce("Check " + check.rule.check + " watches " + name
                        + ", and the guarded database has no such table yet. Correct `watch` if none is to come");
            }
        }
    }

    /**
     * Returns the lock table that every session finds for the check, whatever its own schema: the one beside the check's
     * tables, or else the only one of that name.
     *
     * @throws GateException if there is no such table among several
     */
    String lockTable(String configured, PlannedCheck check) throws GateException {
        List<TableId> all = catalog.namesakes(Identifier.key(configured)).stream()
                .filter(entry -> !entry.flags().contains(Catalog.Flag.TEMPORARY))
                .map(Catalog.Entry::id)
                .toList();
        if (all.isEmpty() || !catalog.listsEveryTable()) {
            return configured; // it has its schema, or the catalog cannot tell
        }
        return all.stream()
                .filter(id -> all.size() == 1 || id.schema().equals(check.schema))
                .findFirst()
                .map(context.dialect.writer()::quote)
                .orElseThrow(() -> ambiguous(configured));
    }

    static GateException ambiguous(String lockTable) {
        return new GateException(
                "several schemas have a lock table " + lockTable
                        + ", and writers that use different ones do not keep each other out. Give concurrency.lockTable with its schema",
                GateException.CANNOT_GUARD);
    }

    /**
     * Compiles a query that is no check, such as the listing of a table, so that its rows are read and masked like a
     * check's. Throws an {@link IllegalArgumentException} if it is not sound.
     */
    PlannedCheck listing(String name, String query) {
        Check check = Check.builder(name, query)
                .returns(Check.Returns.ROWS)
                .watch(List.of())
                .build();
        Syntax syntax = context.dialect.syntax();
        Rule rule = new Rule(
                check, Mode.OBSERVE, 0, syntax, null, Reach.of(check, context.configuration.federation(), syntax));
        return new PlannedCheck(Footing.of(rule, catalog, namespace), context.dialect);
    }

    /** Returns whether a table has the join's name, and so no check can reach it. */
    boolean hidesTable(Join join) {
        return !catalog.namesakes(Identifier.key(join.name())).isEmpty();
    }

    Set<PlannedCheck> watchers(TableId table) {
        Set<PlannedCheck> watchers = new LinkedHashSet<>(byTable.getOrDefault(table, List.of()));
        watchers.addAll(byName.getOrDefault(table.key(), List.of()));
        watchers.addAll(watchingEverything);
        return watchers;
    }

    /** Returns the checks that a write to any existing table could break. */
    List<PlannedCheck> watchersOfAnything() {
        return all.stream()
                .filter(check -> !check.footing.watched().isEmpty() || check.footing.watchesEverything())
                .toList();
    }

    boolean isUntrustedRoutine(String name) {
        return catalog.isRoutine(name)
                && !context.configuration.trust().functions().contains(name);
    }

    private void findRiskyWords() {
        Trust trust = context.configuration.trust();
        for (String name : catalog.rowFunctions()) {
            if (!trust.functions().contains(name)) {
                riskyWords.put(
                        name,
                        name
                                + " runs code that may write any table; if it writes nothing that a check reads, list it under trust.functions");
            }
        }
        Map<TableId, String> risky = new HashMap<>();
        catalog.views().forEach((id, view) -> {
            if (view.hidden() && !trust.functions().isAll()) {
                risky.put(
                        id,
                        "the view " + id + " may call any function, since its definition is hidden; "
                                + context.remedy(id, true) + "set trust.functions to \"*\"");
            }
            view.calls().stream()
                    .filter(this::isUntrustedRoutine)
                    .findFirst()
                    .ifPresent(call -> risky.put(id, calling(call)));
        });
        for (int known = -1; known < risky.size(); ) {
            known = risky.size();
            for (Map.Entry<TableId, View> view : catalog.views().entrySet()) {
                view.getValue().reads().stream()
                        .filter(risky::containsKey)
                        .findFirst()
                        .ifPresent(read -> risky.putIfAbsent(view.getKey(), risky.get(read)));
            }
        }
        risky.forEach((id, reason) -> riskyWords.put(id.key(), reason));
    }

    static String calling(String routine) {
        return "the function or procedure " + routine
                + " may write any table; if it writes nothing that a check reads, list it under trust.functions";
    }
}
