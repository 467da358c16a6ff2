package dev.txgate.internal.gate;

import dev.txgate.internal.dialect.Deadline;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.Query;
import dev.txgate.internal.dialect.Table;
import dev.txgate.internal.dialect.TableId;
import dev.txgate.internal.dialect.TextKeys;
import dev.txgate.internal.dialect.Wire;
import dev.txgate.internal.gate.Changes.Touch;
import dev.txgate.internal.gate.Impact.Whole;
import dev.txgate.internal.sql.Narrowing.Hop;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a transaction's changes into the checks to run, each with its keys. It leaves the changes as they are. */
final class Selection {
    private static final String NOT_CARRIED = "the session's encoding or padding may change the text of a key";

    private final Wire wire;
    private final Database database;
    private final Dialect dialect;
    private final Deadline deadline;
    private final TextKeys textKeys;
    private final Map<PlannedCheck, Run> runs = new LinkedHashMap<>();

    Selection(Wire wire, Database database, TextKeys textKeys, Deadline deadline) {
        this.textKeys = textKeys;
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
            addUnseen(plans, unseen, dialect.keys().written(wire));
        }
        Map<Table, Map<Need, Set<List<Object>>>> lookups = new HashMap<>();
        Map<Table, Map<Need, Long>> firstIds = new HashMap<>();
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
            } else if (!carries(touch)) {
                whole(check, new Whole(NOT_CARRIED, true));
            } else {
                narrowed(check, touch, lookups);
                touch.firstIds.forEach(
                        (need, id) -> firstIds.computeIfAbsent(need.table(), table -> new LinkedHashMap<>())
                                .put(need, id));
            }
        });
        for (Map.Entry<Table, Map<Need, Long>> range : firstIds.entrySet()) {
            lookUpFrom(range.getKey(), range.getValue());
        }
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

    private boolean carries(Touch touch) {
        return textKeys == TextKeys.ALL
                || Stream.of(List.of(touch.keys), touch.joins.values(), touch.lookups.values())
                        .flatMap(Collection::stream)
                        .flatMap(Set::stream)
                        .flatMap(List::stream)
                        .allMatch(textKeys::carries);
    }

    /** Reads, for all checks at once, what they need of the rows that were remembered by their primary keys. */
    private void lookUp(Table table, Map<Need, Set<List<Object>>> needs) throws SQLException {
        Set<List<Object>> ids = new LinkedHashSet<>();
        needs.values().forEach(ids::addAll);
        List<String> columns = columnsOf(needs.keySet());
        readKeys(
                table,
                needs.keySet(),
                columns,
                KeyFilter.select(dialect, table, columns, table.primaryKey(), ids),
                ids.size());
    }

    /** Reads the same of the rows whose generated ids are known only by the first. */
    private void lookUpFrom(Table table, Map<Need, Long> needs) throws SQLException {
        List<String> columns = columnsOf(needs.keySet());
        Query rows = Query.of(
                "SELECT " + KeyFilter.keyList(dialect, table, columns) + " FROM "
                        + dialect.writer().quote(table.id()) + " WHERE "
                        + KeyFilter.list(dialect, table, table.primaryKey()) + " >= ?",
                Collections.min(needs.values()));
        readKeys(table, needs.keySet(), columns, List.of(rows), 0);
    }

    private static List<String> columnsOf(Set<Need> needs) {
        return needs.stream()
                .flatMap(need -> need.columns().stream())
                .distinct()
                .toList();
    }

    private void readKeys(Table table, Set<Need> needs, List<String> columns, List<Query> queries, int expected)
            throws SQLException {
        boolean read = read(queries, expected, "", row -> {
            for (Need need : needs) {
                Run run = runs.get(need.check());
                if (run != null) {
                    add(run, need.hop() == null ? null : need, Values.read(row, table, columns, need.columns()));
                }
            }
        });
        for (Need need : read ? Set.<Need>of() : needs) {
            whole(
                    need.check(),
                    new Whole(
                            "the keys of the rows written to " + table.id() + " were too many, or could not be read",
                            true));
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
            Table via = hop.via();
            List<Query> keys = KeyFilter.select(dialect, via, hop.viaKey(), List.of(hop.viaColumn()), join.getValue());
            if (!read(
                    keys, 0, lockingClause, row -> add(run, null, Values.read(row, via, hop.viaKey(), hop.viaKey())))) {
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
        } else if (!value.stream().allMatch(textKeys::carries)) {
            run.widen(NOT_CARRIED);
        } else if (values.add(value) && values.size() > database.configuration.maxKeys()) {
            run.widen(Changes.tooMany(database.configuration.maxKeys()));
        }
    }

    /** Returns false if a query failed, or gave far more rows than were expected or could be keys. */
    private boolean read(List<Query> queries, int expected, String lockingClause, Wire.RowHandler handler)
            throws SQLException {
        // The limit stays the same for small transactions, so that their prepared statement is used again.
        int limit = Math.max(expected, 10 * database.configuration.maxKeys()) + 1;
        try {
            for (Query query : queries) {
                Query limited = dialect.writer().limit(query, limit, lockingClause);
                int count = dialect.protocol().read(wire, limited, 0, deadline, rows -> {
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
            if (dialect.errors().endsTransaction(wire, e)) {
                throw e;
            }
            return false;
        }
    }
}
