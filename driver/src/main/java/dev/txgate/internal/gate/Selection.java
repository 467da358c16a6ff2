package dev.txgate.internal.gate;

import dev.txgate.internal.dialect.Deadline;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.Query;
import dev.txgate.internal.dialect.Table;
import dev.txgate.internal.dialect.TableId;
import dev.txgate.internal.dialect.Wire;
import dev.txgate.internal.gate.Changes.Touch;
import dev.txgate.internal.gate.Impact.Whole;
import dev.txgate.internal.sql.Narrowing.Hop;
import java.sql.SQLException;
import java.util.ArrayList;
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
final class Selection {
    private final Wire wire;
    private final Database database;
    private final Dialect dialect;
    private final Deadline deadline;
    private final Map<PlannedCheck, Run> runs = new LinkedHashMap<>();

    Selection(Wire wire, Database database, Deadline deadline) {
        this.wire = wire;
        this.database = database;
        this.deadline = deadline;
        dialect = database.dialect;
    }

    /** Returns a whole run of every check. */
    static List<Run> everything(Plan plan) {
        return plan.checks.stream()
                .map(check -> new Run(check, null, "all checks were asked for", true))
                .toList();
    }

    /**
     * Returns the runs, in the configuration's order.
     *
     * @param unseen why tables may have been written that the changes do not show, or null
     *
     */
    List<Run> of(Changes changes, Plan plan, @Nullable String unseen) throws SQLException {
        Set<Plan> plans = new LinkedHashSet<>(List.of(plan));
        changes.plans.values().stream()
                .filter(other -> !other.namespace.equals(plan.namespace))
                .forEach(plans::add);
        if (unseen != null) {
            addUnseen(plans, unseen, dialect.written(wire));
        }
        Map<Table, Map<Need, Set<List<Object>>>> lookups = new HashMap<>();
        changes.touched.forEach((check, touch) -> {
            if (!plan.all.contains(check) && plans.stream().noneMatch(known -> known.all.contains(check))) {
                whole(
                        plan.checks.get(check.rule.position),
                        new Whole(
                                "the schema changed during the transaction",
                                touch.whole == null || touch.whole.writesRows()));
            } else if (touch.whole != null) {
                whole(check, touch.whole);
            } else if (!touch.awaited.isEmpty()) {
                whole(check, new Whole(touch.awaited.values().iterator().next(), true));
            } else if (runs.containsKey(check)) {
                whole(check, new Whole("", true));
            } else {
                narrowed(check, touch, lookups);
            }
        });
        for (Map.Entry<Table, Map<Need, Set<List<Object>>>> lookup : lookups.entrySet()) {
            lookUp(lookup.getKey(), lookup.getValue());
        }
        List<Run> all = new ArrayList<>(runs.values());
        all.sort(Comparator.comparingInt(run -> run.check.rule.position));
        return all;
    }

    private void addUnseen(Set<Plan> plans, String why, @Nullable Map<TableId, Boolean> written) {
        for (Plan plan : plans) {
            if (written == null) {
                plan.watchersOfAnything().forEach(check -> whole(check, new Whole(why, true)));
                continue;
            }
            written.forEach((table, rows) -> {
                Set<TableId> family = new HashSet<>(plan.catalog.relatives().getOrDefault(table, Set.of()));
                family.add(table);
                family.forEach(member -> plan.watchers(member).forEach(check -> whole(check, new Whole(why, rows))));
            });
        }
        if (!runs.isEmpty()) {
            database.warnOnce("Checks run over whole tables, because " + why);
        }
    }

    private void whole(PlannedCheck check, Whole whole) {
        Run known = runs.get(check);
        String reason = known != null && known.keys == null ? known.reason : whole.reason();
        runs.put(check, new Run(check, null, reason, whole.writesRows() || (known != null && known.rowsWereWritten)));
    }

    private void narrowed(PlannedCheck check, Touch touch, Map<Table, Map<Need, Set<List<Object>>>> lookups) {
        Run run = new Run(check, new LinkedHashSet<>(touch.keys), check.keyInWords, true);
        touch.joins.forEach((need, values) -> run.joins.put(need, new LinkedHashSet<>(values)));
        touch.lookups.forEach((need, ids) -> lookups.computeIfAbsent(need.table(), table -> new LinkedHashMap<>())
                .put(need, ids));
        runs.put(check, run);
    }

    /** Reads, in one query, what each check needs of the rows that were remembered by their primary keys. */
    private void lookUp(Table table, Map<Need, Set<List<Object>>> needs) throws SQLException {
        Set<String> wanted = new LinkedHashSet<>();
        Set<List<Object>> ids = new LinkedHashSet<>();
        needs.forEach((need, some) -> {
            wanted.addAll(need.columns());
            ids.addAll(some);
        });
        List<String> columns = List.copyOf(wanted);
        if (ids.isEmpty()) {
            return;
        }
        Query keys = KeyFilter.select(dialect, table, columns, table.primaryKey(), ids);
        boolean read = read(new Query(keys.sql() + dialect.unlimited(), keys.parameters()), row -> {
            for (Need need : needs.keySet()) {
                Run run = runs.get(need.check());
                if (run != null) {
                    add(run, need.hop() == null ? null : need, Values.read(row, table, columns, need.columns()));
                }
            }
        });
        for (Need need : read ? Set.<Need>of() : needs.keySet()) {
            whole(
                    need.check(),
                    new Whole("the keys of the rows written to " + table.id() + " could not be read", true));
        }
    }

    /**
     * Follows the joins from written rows to their keys.
     *
     * @param lockingClause what makes the read fresh, where the protocol needs that; else empty
     */
    void followJoins(Run run, String lockingClause) throws SQLException {
        for (Map.Entry<Need, Set<List<Object>>> join : List.copyOf(run.joins.entrySet())) {
            Hop hop = join.getKey().hop();
            if (hop == null || !join.getKey().leads() || join.getValue().isEmpty() || run.keys == null) {
                continue;
            }
            Table via = (Table) hop.via();
            Query keys = KeyFilter.select(dialect, via, hop.viaKey(), List.of(hop.viaColumn()), join.getValue());
            int limit = 10 * database.configuration.maxKeys() + 1;
            int[] rows = {0};
            boolean read = read(new Query(keys.sql() + " LIMIT " + limit + lockingClause, keys.parameters()), row -> {
                rows[0]++;
                add(run, null, Values.read(row, via, hop.viaKey(), hop.viaKey()));
            });
            if (!read || rows[0] == limit) {
                run.widen("the keys behind the join to " + via.id() + " were too many, or could not be read");
            }
        }
    }

    private void add(Run run, @Nullable Need join, @Nullable List<Object> value) {
        if (run.keys == null) {
            return;
        }
        Set<List<Object>> values =
                join == null ? run.keys : run.joins.computeIfAbsent(join, need -> new LinkedHashSet<>());
        if (value == null) {
            run.widen("a written row has a key that txgate cannot handle");
        } else if (values.add(value) && values.size() > database.configuration.maxKeys()) {
            run.widen(Changes.tooMany(database.configuration.maxKeys()));
        }
    }

    private boolean read(Query query, Wire.RowHandler handler) throws SQLException {
        try {
            return dialect.read(wire, query, 0, deadline, rows -> {
                while (rows.next()) {
                    handler.accept(rows);
                }
                return true;
            });
        } catch (SQLException e) {
            if (dialect.endsTrial(wire, e) && !dialect.survives(wire, e)) {
                throw e;
            }
            return false;
        }
    }
}
