package dev.txgate.internal.commit;

import dev.txgate.internal.capture.KeyExtractor;
import dev.txgate.internal.capture.KeyReader;
import dev.txgate.internal.capture.TouchedKeys;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.TextKeys;
import dev.txgate.internal.evaluate.CheckRun;
import dev.txgate.internal.evaluate.EvaluationContext;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.KeyPredicateBuilder;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.plan.RunScope;
import dev.txgate.internal.plan.RunScope.Whole;
import dev.txgate.internal.plan.RunStrategy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a transaction's changes into the checks to run, each with its keys. It leaves the changes as they are. */
final class CheckSelector {

    private final EvaluationContext context;
    private final SqlRunner runner;
    private final Dialect dialect;
    private final TextKeys textKeys;
    private final Deadline deadline;
    private final TouchedKeys changes;
    private final ChangeRules changeRules;
    private final TouchedKeys selected = new TouchedKeys();

    CheckSelector(EvaluationContext context, SessionView session, TouchedKeys changes, Deadline deadline) {
        this.changes = changes;
        changeRules = new ChangeRules(context, session, changes, deadline);
        this.context = context;
        textKeys = session.textKeys();
        this.deadline = deadline;
        runner = context.runner();
        dialect = context.dialect();
    }

    /**
     * Selects the checks, and reads the keys of the rows that are known only by their primary keys.
     *
     * @param unseen why tables may have been written that the changes do not show, or null
     */
    void select(CheckPlan plan, @Nullable String unseen) throws SQLException {
        Set<CheckPlan> plans = new LinkedHashSet<>(List.of(plan));
        for (CheckPlan other : changes.plans()) {
            if (!other.searchPath().equals(plan.searchPath())) {
                plans.add(other);
            }
        }
        selected.under(plan);
        if (unseen != null) {
            addUnseen(plans, unseen, changes.counters().unexplained(runner, plan));
        }
        Map<Table, Map<KeyRequirement, Set<List<Object>>>> lookups = new HashMap<>();
        Map<Table, Map<KeyRequirement, Long>> firstIds = new HashMap<>();
        changes.byCheck().forEach((check, keys) -> {
            Whole whole = keys.whyWhole();
            if (plans.stream().noneMatch(known -> known.all().contains(check))) {
                selected.runWhole(
                        plan.checks().get(check.parsed().position()),
                        new Whole("the schema changed during the transaction", whole == null || whole.writesRows()));
            } else if (whole != null || !keys.isCarriedBy(textKeys)) {
                selected.runWhole(check, whole != null ? whole : new Whole(TextKeys.NOT_CARRIED, true));
            } else if (selected.addKeys(check, keys)) {
                groupByTable(keys.lookups(), lookups);
                groupByTable(keys.firstIds(), firstIds);
            }
        });
        for (Map.Entry<Table, Map<KeyRequirement, Long>> range : firstIds.entrySet()) {
            lookUpFrom(range.getKey(), range.getValue());
        }
        for (Map.Entry<Table, Map<KeyRequirement, Set<List<Object>>>> lookup : lookups.entrySet()) {
            lookUp(lookup.getKey(), lookup.getValue());
        }
        for (CompiledCheck check : selected.byCheck().keySet()) {
            changeRules.find(check, plans);
        }
    }

    private static <T> void groupByTable(Map<KeyRequirement, T> some, Map<Table, Map<KeyRequirement, T>> all) {
        some.forEach((requirement, value) -> all.computeIfAbsent(requirement.table(), table -> new LinkedHashMap<>())
                .put(requirement, value));
    }

    /** Returns the runs as they stand, in the configuration's order. */
    List<CheckRun> runs() {
        List<CheckRun> runs = new ArrayList<>();
        selected.byCheck().forEach((check, keys) -> {
            RunScope scope = keys.scope();
            String whyWhole = scope instanceof RunScope.ByKeys some ? whyWhole(check, some.keys()) : null;
            Optional.ofNullable(changeRules.addTo(
                            new CheckRun(check, whyWhole == null ? scope : new Whole(whyWhole, true), true)))
                    .ifPresent(runs::add);
        });
        runs.sort(Comparator.comparingInt(run -> run.check().parsed().position()));
        return runs;
    }

    /** Returns why these keys are no way to run the check; null if they are. */
    private @Nullable String whyWhole(CompiledCheck check, Set<List<Object>> keys) {
        RunStrategy.ByKey computed = check.strategy() instanceof RunStrategy.ByKey key && key.isComputed() ? key : null;
        if (computed != null && !keys.stream().allMatch(computed::isCertainFor)) {
            return KeyExtractor.NO_KEY;
        }
        int most = context.configuration().maxKeys();
        // Each chunk of keys would read the whole table, or count violations that another has counted.
        if (keys.size() <= most || (computed == null && !check.scansTable())) {
            return null;
        }
        return "the transaction touched more than " + most + " keys (maxKeys), and "
                + (computed == null ? "no index finds their rows" : "only the database knows which are equal");
    }

    void widen(CompiledCheck check, String reason) {
        selected.runWhole(check, reason);
    }

    private void addUnseen(Set<CheckPlan> plans, String why, @Nullable Map<TableId, Boolean> written) {
        for (CheckPlan plan : plans) {
            if (written == null) {
                plan.watchersOfAnything().forEach(check -> {
                    selected.runWhole(check, why);
                    changeRules.writtenUnseen(check, null, why);
                });
                continue;
            }
            written.forEach((table, rows) -> {
                Set<TableId> family = new HashSet<>(plan.catalog().relatives().getOrDefault(table, Set.of()));
                family.add(table);
                family.forEach(member -> plan.watchers(member).forEach(check -> {
                    selected.runWhole(check, new Whole(why, rows));
                    changeRules.writtenUnseen(check, member, why);
                }));
            });
        }
        if (!selected.isEmpty()) {
            context.plans().warnOnce("Checks run over whole tables, because " + why);
        }
    }

    /** Reads, for all checks at once, what they need of the rows that were remembered by their primary keys. */
    private void lookUp(Table table, Map<KeyRequirement, Set<List<Object>>> requirements) throws SQLException {
        Set<List<Object>> ids = new LinkedHashSet<>();
        requirements.values().forEach(ids::addAll);
        List<String> columns = columnsOf(requirements.keySet());
        readKeys(
                requirements.keySet(),
                KeyPredicateBuilder.select(dialect, table, columns, table.primaryKey(), ids),
                "",
                "of the rows written to ");
    }

    /** Reads the same of the rows whose generated ids are known only by the first. */
    private void lookUpFrom(Table table, Map<KeyRequirement, Long> requirements) throws SQLException {
        BoundQuery rows = KeyPredicateBuilder.selectFrom(
                dialect,
                table,
                columnsOf(requirements.keySet()),
                table.primaryKey().get(0),
                Collections.min(requirements.values()));
        readKeys(requirements.keySet(), List.of(rows), "", "of the rows written to ");
    }

    /**
     * Reads the rows that a join leads to, and adds what some checks need of them.
     *
     * @param lockingClause what makes the read see the latest rows, where the protocol needs that; else empty
     */
    void readJoined(
            Table via,
            List<String> viaColumns,
            Set<List<Object>> values,
            Set<KeyRequirement> requirements,
            String lockingClause)
            throws SQLException {
        readKeys(
                requirements,
                KeyPredicateBuilder.select(dialect, via, columnsOf(requirements), viaColumns, values),
                lockingClause,
                "behind the join to ");
    }

    private static List<String> columnsOf(Set<KeyRequirement> requirements) {
        return requirements.stream()
                .flatMap(requirement -> requirement.columns().stream())
                .distinct()
                .toList();
    }

    /** A check's keys are read as its role, since a row that the application cannot see has a key too. */
    private void readKeys(
            Set<KeyRequirement> requirements, List<BoundQuery> queries, String lockingClause, String where)
            throws SQLException {
        Map<Optional<String>, Set<KeyRequirement>> byRole = new LinkedHashMap<>();
        for (KeyRequirement requirement : requirements) {
            String role = requirement.check().parsed().check().role();
            byRole.computeIfAbsent(Optional.ofNullable(role), same -> new LinkedHashSet<>())
                    .add(requirement);
        }
        for (Map.Entry<Optional<String>, Set<KeyRequirement>> some : byRole.entrySet()) {
            KeyReader reader =
                    new KeyReader(runner, dialect, deadline, some.getKey().orElse(null));
            readKeys(reader, some.getValue(), columnsOf(requirements), queries, lockingClause, where);
        }
    }

    private void readKeys(
            KeyReader reader,
            Set<KeyRequirement> requirements,
            List<String> columns,
            List<BoundQuery> queries,
            String lockingClause,
            String where)
            throws SQLException {
        // The limit stays the same for small transactions, so that their prepared statement is used again.
        int limit = selected.limit();
        boolean read = reader.read(queries, limit, lockingClause, row -> {
            for (KeyRequirement requirement : requirements) {
                List<Object> key = KeyExtractor.read(row, requirement.table(), columns, requirement.columns());
                if (key != null && key.stream().allMatch(textKeys::carries)) {
                    selected.add(requirement, Set.of(key));
                } else {
                    widen(requirement.check(), key == null ? KeyExtractor.NO_KEY : TextKeys.NOT_CARRIED);
                }
            }
        });
        for (KeyRequirement requirement : read ? Set.<KeyRequirement>of() : requirements) {
            widen(requirement.check(), "the keys " + where + requirement.table().id() + " could not all be read");
        }
    }
}
