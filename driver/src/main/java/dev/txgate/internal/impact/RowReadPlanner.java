package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog.EntryFlag;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.impact.KeySource.Evidence;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.impact.KeySource.ReadBefore;
import dev.txgate.internal.impact.KeySource.UpdateCount;
import dev.txgate.internal.impact.KeySourcePlanner.Demand;
import dev.txgate.internal.impact.RowChange.Stated;
import dev.txgate.internal.sql.dml.DmlValue;
import dev.txgate.internal.sql.dml.RowWrite;
import dev.txgate.internal.sql.dml.RowWrite.Stability;
import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans the queries that read changed rows before or after their statement. Each method returns null where such a read
 * could give wrong values. The needs of one change share their reads.
 */
final class RowReadPlanner {
    private final StatementFacts facts;
    private final TextSource text;
    private final IdentityHashMap<RowChange, Map<Object, KeySource>> shared = new IdentityHashMap<>();

    /** Gives the source that takes some columns from what the text says of some rows. */
    interface TextSource {
        @Nullable
        KeySource of(RowChange change, List<Map<String, DmlValue>> rows, List<String> columns, Demand demand);
    }

    RowReadPlanner(StatementFacts facts, TextSource text) {
        this.facts = facts;
        this.text = text;
    }

    /**
     * Returns a read afterwards, by the values that the text gives for a unique key, or else for any indexed columns.
     */
    @Nullable
    KeySource afterByRows(RowChange change, List<String> columns, Demand demand, boolean unique) {
        List<KeyNeed> locators = locators(change, change.newRows(), demand.locating(false), unique);
        List<KeySource> parts = new ArrayList<>();
        for (KeyNeed locator : locators == null ? List.<KeyNeed>of() : locators) {
            KeySource part = after(change, columns, locator, demand);
            if (part == null) {
                return null;
            }
            parts.add(part);
        }
        return locators == null ? null : new KeySource.Union(parts);
    }

    @Nullable
    KeySource after(RowChange change, List<String> columns, KeyNeed locator, Demand demand) {
        Table checked = demand.checked();
        // Whatever later moves such a row, or gives it another primary key, has its keys collected too.
        if (checked != null
                && locator.columns().equals(checked.primaryKey())
                && locator.columns().stream()
                        .allMatch(column -> checked.column(column).type().key().isTakenAsGiven())) {
            return new KeySource.ReadAtCommit(locator);
        }
        if (isSecured(change)) {
            return null;
        }
        KeySource read = share(change, locator, () -> new KeySource.ReadAfter(locator));
        return undisturbed(read, change, columns, locator.columns(), demand);
    }

    /**
     * Returns a read beforehand, by the values that the text gives. Other writers can add rows, unless the key is unique.
     *
     * @param needed whether it is worth locking rows that a trigger may well leave alone
     */
    @Nullable
    KeySource beforeByRows(RowChange change, List<String> columns, Demand demand, boolean unique, boolean needed) {
        List<KeyNeed> locators = unique || facts.hasOneWriter()
                ? locators(change, change.oldRows(), demand.locating(true), unique)
                : null;
        boolean needless =
                !needed && change.cause() instanceof RowChange.Fired fired && !fired.surely() && !facts.hasOneWriter();
        if (locators == null || needless) {
            return null;
        }
        boolean conflict =
                change.cause() instanceof Stated stated && stated.write().filter() instanceof RowWrite.Conflict;
        Evidence evidence = evidence(
                change,
                demand,
                facts.hasOneWriter(),
                unique,
                isSecured(change) && updatesAllThatItNames(change),
                // Read again, a row that a policy has come to hide would pass for one that the write changed.
                !isSecured(change)
                        && (conflict
                                || change.kind() == WriteKind.DELETE
                                || facts.keys().rowVersion() != null));
        List<String> used =
                locators.stream().flatMap(locator -> locator.columns().stream()).toList();
        return undisturbed(before(change, locators, null, evidence), change, columns, used, demand);
    }

    @Nullable
    KeySource beforeByLockedParents(RowChange change, List<String> columns, KeyNeed foreignKey, Demand demand) {
        KeySource read = before(change, List.of(foreignKey), null, evidence(change, demand, true, false, false, false));
        return isSecured(change) ? null : undisturbed(read, change, columns, foreignKey.columns(), demand);
    }

    /** Returns a read beforehand with the write's own tables and condition. */
    @Nullable
    KeySource beforeBySelection(RowChange change, List<String> columns, Demand demand) {
        if (!(change.cause() instanceof Stated stated && stated.write().filter() instanceof RowWrite.Where where)
                || where.selection() == null
                || !facts.mayRepeatQueries()
                || meetsOtherPolicies(change)
                || !stated.names().keySet().containsAll(columns)) {
            return null;
        }
        Stability stability = facts.stability(where.selection().stability());
        boolean complete = facts.hasOneWriter() && stability != Stability.VARYING && !facts.changesWhatItReads(change);
        boolean growing = stability == Stability.GROWING
                && !change.maySkip()
                && (!stated.main()
                        || Objects.requireNonNull(facts.statement()).main().size() == 1);
        Evidence evidence =
                evidence(change, demand, complete, false, growing, !complete && !growing && !isSecured(change));
        boolean provable =
                complete || (evidence.count() != UpdateCount.NOTHING && (growing || evidence.witnesses() != null));
        return provable
                ? undisturbed(
                        before(change, List.of(), where.selection(), evidence), change, columns, List.of(), demand)
                : null;
    }

    /** Other policies apply to a read than to a write. */
    boolean isSecured(RowChange change) {
        return facts.plan().catalog().has(change.id(), EntryFlag.ROW_SECURITY);
    }

    /** A locking read meets the policies for reading and updating, and so does only the user's own update. */
    private boolean meetsOtherPolicies(RowChange change) {
        return isSecured(change)
                && !(change.kind() == WriteKind.UPDATE
                        && change.cause() instanceof Stated stated
                        && stated.named().equals(change.table())
                        && stated.write().filter() instanceof RowWrite.Where);
    }

    private boolean updatesAllThatItNames(RowChange change) {
        return !meetsOtherPolicies(change)
                && change.isMain()
                && !change.maySkip()
                && Objects.requireNonNull(facts.statement()).main().size() == 1
                && isExact(change);
    }

    /** Returns whether a unique key alone picks its rows. A read by that key would else lock a row that the rest of the condition spares. */
    static boolean isExact(RowChange change) {
        return !(change.cause() instanceof Stated own && own.write().filter() instanceof RowWrite.Where where)
                || (where.exact()
                        && change.oldRows().stream()
                                .allMatch(row -> Objects.requireNonNull(change.table()).indexes().stream()
                                        .anyMatch(index -> index.unique()
                                                && index.columns().containsAll(row.keySet()))));
    }

    private KeySource before(
            RowChange change, List<KeyNeed> locators, RowWrite.@Nullable Selection selection, Evidence evidence) {
        Stated stated = change.cause() instanceof Stated own ? own : null;
        Table table = Objects.requireNonNull(change.table());
        boolean scans = change.kind() == WriteKind.UPDATE
                && stated != null
                && stated.named().equals(table)
                && table.canBeKey(table.primaryKey())
                && change.oldRows().stream().noneMatch(row -> table.isIndexedBy(row.keySet()));
        return share(
                change,
                List.of(locators, evidence),
                () -> new ReadBefore(
                        table,
                        stated == null ? table : stated.named(),
                        facts.plan().catalog().withRelatives(List.of(change.id())),
                        change.kind() == WriteKind.DELETE,
                        scans,
                        locators,
                        selection,
                        stated == null ? "" : stated.write().target().qualifier(),
                        stated == null ? Map.of() : stated.names(),
                        evidence,
                        meetsOtherPolicies(change)));
    }

    private KeySource share(RowChange change, Object key, Supplier<KeySource> read) {
        return shared.computeIfAbsent(change, own -> new HashMap<>()).computeIfAbsent(key, unused -> read.get());
    }

    private Evidence evidence(
            RowChange change, Demand demand, boolean complete, boolean unique, boolean growing, boolean rereads) {
        UpdateCount byDatabase = facts.keys().countsRows() ? UpdateCount.BY_COUNTERS : UpdateCount.NOTHING;
        if (demand.attempted() && change.maySkip()) {
            return new Evidence(complete, unique, UpdateCount.NOTHING, false, null, null, 0);
        }
        if (!(change.cause() instanceof Stated stated)) {
            return new Evidence(complete, unique, byDatabase, false, null, null, 0);
        }
        RowWrite.Conflict conflict = stated.write().filter() instanceof RowWrite.Conflict own ? own : null;
        boolean countsInserts =
                Objects.requireNonNull(facts.statement()).main().stream().anyMatch(RowWrite.Insert.class::isInstance);
        UpdateCount count;
        if (conflict != null && facts.keys().countsUpsertedRowsTwice()) {
            count = conflict.counted() ? UpdateCount.BEYOND_INSERTED : UpdateCount.NOTHING;
        } else {
            count = !stated.main() || (countsInserts && byDatabase != UpdateCount.NOTHING)
                    ? byDatabase
                    : UpdateCount.AT_MOST;
        }
        Table table = Objects.requireNonNull(change.table());
        boolean telling = rereads
                && table.canBeKey(table.primaryKey())
                && stated.names().keySet().containsAll(table.primaryKey())
                && facts.others(change).stream().allMatch(other -> other.isMain() || other.kind() == WriteKind.INSERT);
        Set<String> assigned = stated.write() instanceof RowWrite.Update update
                ? update.assignments().get(0).keySet()
                : Set.of();
        String version = stated.named().equals(table) ? facts.keys().rowVersion() : null;
        // A replaced row is still there, with other values.
        List<String> witnesses = table.columnNames().stream()
                .filter(column -> stated.names().containsKey(column)
                        && (assigned.contains(Identifier.key(
                                        Objects.requireNonNull(stated.names().get(column))))
                                || (conflict != null && change.kind() == WriteKind.DELETE)))
                .toList();
        return new Evidence(
                complete,
                unique,
                count,
                growing,
                telling ? (version == null ? witnesses : List.of()) : null,
                telling ? version : null,
                conflict == null ? 0 : conflict.insert().rows().size());
    }

    /**
     * A read sees the rows as they are before the whole statement, or after it. That is all that a check needs, as long
     * as the rows can be found. A trigger or a cascade also passes on the values in between.
     */
    private @Nullable KeySource undisturbed(
            KeySource read, RowChange change, List<String> columns, List<String> locator, Demand demand) {
        boolean net = demand.checked() != null;
        boolean twice = change.assigns(columns);
        // A later row of an upsert can move a row that an earlier one has inserted.
        boolean escapes = false;
        for (RowChange other : facts.others(change)) {
            boolean disturbs =
                    other.assigns(columns) || other.assigns(locator) || (!net && other.kind() != WriteKind.UPDATE);
            if (disturbs && !(other.isMain() && change.isMain())) {
                return null;
            }
            twice |= other.assigns(columns);
            escapes |= other.assigns(locator);
        }
        if (!escapes && (net || !twice)) {
            return read;
        }
        boolean oneRow = change.cause() instanceof Stated stated
                && !(stated.write() instanceof RowWrite.Insert insert
                        && (insert.rows().size() > 1 || !insert.listed()))
                && !(stated.write().filter() instanceof RowWrite.Conflict conflict
                        && (conflict.insert().rows().size() > 1
                                || !conflict.insert().listed()));
        return oneRow ? new KeySource.Unbatched(read) : null;
    }

    /** Returns the needs that find all the rows, one for each set of columns that the text gives. */
    private @Nullable List<KeyNeed> locators(
            RowChange change, List<Map<String, DmlValue>> rows, Demand demand, boolean unique) {
        Table table = Objects.requireNonNull(change.table());
        Map<Set<String>, List<Map<String, DmlValue>>> shapes = new LinkedHashMap<>();
        for (Map<String, DmlValue> row : rows) {
            Set<String> known = row.entrySet().stream()
                    .filter(value -> table.domain(value.getKey()) != null
                            && (unique
                                    || table.column(value.getKey()).type().key().isTakenAsGiven())
                            && !value.getValue().equals(new DmlValue.Literal(null))
                            && value.getValue().parts().stream().noneMatch(DmlValue.Unresolved.class::isInstance))
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toSet());
            shapes.computeIfAbsent(known, key -> new ArrayList<>()).add(row);
        }
        List<KeyNeed> locators = new ArrayList<>();
        for (Map.Entry<Set<String>, List<Map<String, DmlValue>>> shape : shapes.entrySet()) {
            KeyNeed locator = table.indexes().stream()
                    .filter(index -> !unique || (index.unique() && (index.primary() || !index.loose())))
                    .sorted(Comparator.comparing(index -> !index.primary()))
                    .map(index -> unique
                            ? index.columns()
                            : index.columns().stream()
                                    .takeWhile(shape.getKey()::contains)
                                    .toList())
                    .filter(columns -> !columns.isEmpty() && shape.getKey().containsAll(columns))
                    .flatMap(columns -> Stream.ofNullable(text.of(change, shape.getValue(), columns, demand))
                            .map(source -> new KeyNeed(table, columns, true, List.of(source))))
                    .findFirst()
                    .orElse(null);
            if (locator == null) {
                return null;
            }
            locators.add(locator);
        }
        return locators;
    }
}
