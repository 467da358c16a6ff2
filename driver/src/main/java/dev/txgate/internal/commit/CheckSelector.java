package dev.txgate.internal.commit;

import dev.txgate.internal.capture.KeyExtractor;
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
import dev.txgate.internal.query.Narrowing.JoinedKey;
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
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a transaction's changes into the checks to run, each with its keys. It leaves the changes as they are. */
final class CheckSelector {
    private static final String NOT_CARRIED = "the session's encoding or padding may change the text of a key";

    /** So few keys fit in any statement. */
    private static final int FEW_KEYS = 16;

    private final EvaluationContext context;
    private final SqlRunner runner;
    private final Dialect dialect;
    private final TextKeys textKeys;
    private final Deadline deadline;
    private final TouchedKeys selected = new TouchedKeys();

    CheckSelector(EvaluationContext context, TextKeys textKeys, Deadline deadline) {
        this.context = context;
        this.textKeys = textKeys;
        this.deadline = deadline;
        runner = context.runner();
        dialect = context.dialect();
    }

    /**
     * Selects the checks, and reads the keys of the rows that are known only by their primary keys.
     *
     * @param unseen why tables may have been written that the changes do not show, or null
     */
    void select(TouchedKeys changes, CheckPlan plan, @Nullable String unseen) throws SQLException {
        Set<CheckPlan> plans = new LinkedHashSet<>(List.of(plan));
        changes.plans().stream()
                .filter(other -> !other.searchPath().equals(plan.searchPath()))
                .forEach(plans::add);
        selected.under(plan);
        if (unseen != null) {
            addUnseen(plans, unseen, dialect.keys().written(runner));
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
                selected.runWhole(check, whole != null ? whole : new Whole(NOT_CARRIED, true));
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
            boolean oversized = scope instanceof RunScope.ByKeys some
                    && some.keys().size() > FEW_KEYS
                    && check.scalar(scope).parameters().size()
                            > dialect.writer().maxParameters();
            runs.add(new CheckRun(
                    check,
                    oversized ? new Whole("its keys are more than one statement can carry", true) : scope,
                    true));
        });
        runs.sort(Comparator.comparingInt(run -> run.check().parsed().position()));
        return runs;
    }

    void widen(CompiledCheck check, String reason) {
        selected.runWhole(check, reason);
    }

    private void addUnseen(Set<CheckPlan> plans, String why, @Nullable Map<TableId, Boolean> written) {
        for (CheckPlan plan : plans) {
            if (written == null) {
                plan.watchersOfAnything().forEach(check -> selected.runWhole(check, why));
                continue;
            }
            written.forEach((table, rows) -> {
                Set<TableId> family = new HashSet<>(plan.catalog().relatives().getOrDefault(table, Set.of()));
                family.add(table);
                family.forEach(member ->
                        plan.watchers(member).forEach(check -> selected.runWhole(check, new Whole(why, rows))));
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
                ids.size(),
                "",
                "of the rows written to ");
    }

    /** Reads the same of the rows whose generated ids are known only by the first. */
    private void lookUpFrom(Table table, Map<KeyRequirement, Long> requirements) throws SQLException {
        BoundQuery rows = BoundQuery.of(
                "SELECT " + KeyPredicateBuilder.keyList(dialect, table, columnsOf(requirements.keySet())) + " FROM "
                        + dialect.writer().quote(table.id()) + " WHERE "
                        + KeyPredicateBuilder.list(dialect, table, table.primaryKey()) + " >= ?",
                Collections.min(requirements.values()));
        readKeys(requirements.keySet(), List.of(rows), 0, "", "of the rows written to ");
    }

    /**
     * Follows the joins from a run's written rows to their keys, and returns whether it has any.
     *
     * @param lockingClause what makes the read see the latest rows, where the protocol needs that; else empty
     */
    boolean followJoins(CheckRun run, String lockingClause) throws SQLException {
        boolean any = false;
        if (run.scope() instanceof RunScope.ByKeys scope) {
            for (Map.Entry<KeyRequirement, Set<List<Object>>> join :
                    scope.joinValues().entrySet()) {
                JoinedKey joined = join.getKey().joined();
                if (joined != null && join.getKey().leads() && !selected.isWhole(run.check())) {
                    any = true;
                    List<BoundQuery> keys = KeyPredicateBuilder.select(
                            dialect, joined.via(), joined.viaKey(), List.of(joined.viaColumn()), join.getValue());
                    readKeys(
                            Set.of(new KeyRequirement(run.check(), joined.via(), joined.viaKey(), null, false)),
                            keys,
                            0,
                            lockingClause,
                            "behind the join to ");
                }
            }
        }
        return any;
    }

    private static List<String> columnsOf(Set<KeyRequirement> requirements) {
        return requirements.stream()
                .flatMap(requirement -> requirement.columns().stream())
                .distinct()
                .toList();
    }

    private void readKeys(
            Set<KeyRequirement> requirements,
            List<BoundQuery> queries,
            int expected,
            String lockingClause,
            String where)
            throws SQLException {
        List<String> columns = columnsOf(requirements);
        boolean read = read(queries, expected, lockingClause, row -> {
            for (KeyRequirement requirement : requirements) {
                List<Object> key = KeyExtractor.read(row, requirement.table(), columns, requirement.columns());
                if (key != null && key.stream().allMatch(textKeys::carries)) {
                    selected.add(requirement, Set.of(key));
                } else {
                    widen(
                            requirement.check(),
                            key == null ? "a written row has a key that txgate cannot handle" : NOT_CARRIED);
                }
            }
        });
        for (KeyRequirement requirement : read ? Set.<KeyRequirement>of() : requirements) {
            widen(
                    requirement.check(),
                    "the keys " + where + requirement.table().id() + " were too many, or could not be read");
        }
    }

    /** Returns false if a query failed, or gave far more rows than were expected or could be keys. */
    private boolean read(List<BoundQuery> queries, int expected, String lockingClause, SqlRunner.RowHandler handler)
            throws SQLException {
        // The limit stays the same for small transactions, so that their prepared statement is used again.
        int limit = Math.max(expected, 10 * context.configuration().maxKeys()) + 1;
        try {
            for (BoundQuery query : queries) {
                BoundQuery limited = dialect.writer().limit(query, limit, lockingClause);
                int count = dialect.protocol().read(runner, limited, 0, deadline, rows -> {
                    int n = 0;
                    for (; rows.next(); n++) {
                        handler.accept(rows);
                    }
                    return n;
                });
                if (count == limit) {
                    return false;
                }
            }
            return true;
        } catch (SQLException e) {
            if (dialect.errors().endsTransaction(runner, e)) {
                throw e;
            }
            return false;
        }
    }
}
