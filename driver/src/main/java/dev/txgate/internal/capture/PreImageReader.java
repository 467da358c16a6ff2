package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.dialect.SqlWriter;
import dev.txgate.internal.impact.KeySource.Evidence;
import dev.txgate.internal.impact.KeySource.ReadBefore;
import dev.txgate.internal.impact.KeySource.UpdateCount;
import dev.txgate.internal.lock.CheckLock;
import dev.txgate.internal.oldrows.OldRowLog;
import dev.txgate.internal.plan.KeyPredicateBuilder;
import dev.txgate.internal.sql.dml.RowWrite.Selection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and locks the rows that a write is about to change, for the values that they have now.
 *
 * <p>The write may then pick a row that was not read: another transaction can add one, and a subquery can give another
 * answer. So the values count only with {@link Evidence} that it did not. The last resort is to read the locked rows
 * again. If as many of them have changed as the write counts, it changed no other.
 */
final class PreImageReader {
    final SharedRead read;

    private final ReadBefore source;
    private final Evidence evidence;
    private final CaptureContext context;
    private final Table table;
    private final SqlWriter writer;

    /** For each row that was read, by its primary key, a hash of its witnesses. */
    private final Map<List<Object>, Long> seen = new HashMap<>();

    private final List<OldRowSinks> imaged = new ArrayList<>(1);
    private long found;
    private long countedBefore = -1;
    private boolean foundAll = true;

    PreImageReader(ReadBefore source, CaptureContext context) {
        this.source = source;
        this.context = context;
        evidence = source.evidence();
        table = source.table();
        writer = context.dialect().writer();
        read = new SharedRead(context, table);
    }

    /** Returns whether the read can be made for this execution. */
    static boolean isPossible(ReadBefore source, CaptureContext context, boolean locks) throws SQLException {
        Selection selection = source.selection();
        return context.mayReadFirst()
                && isAllowed(source, context, locks)
                && (selection == null
                        || source.evidence().complete()
                        || source.deletes()
                        || context.dialect().keys().countsMatchedRows(context.runner()))
                && (selection == null
                        || (context.bound(selection.with()) != null && context.bound(selection.from()) != null));
    }

    /** A routine or a view can write what its user may neither lock nor read. */
    private static boolean isAllowed(ReadBefore source, CaptureContext context, boolean locks) throws SQLException {
        for (Table table : List.of(source.table(), source.named())) {
            if ((locks && context.lacks(table, Table.TableTrait.CANNOT_LOCK))
                    || context.lacks(table, Table.TableTrait.CANNOT_READ_KEY)
                    || context.lacks(table, Table.TableTrait.CANNOT_READ_ALL)) {
                return false;
            }
        }
        return true;
    }

    /** Has the whole rows given to a write's part of the {@link OldRowLog}. */
    void keepImages(OldRowSinks sinks) {
        imaged.add(sinks);
    }

    void readFirst() throws SQLException {
        // Only now are all the checks known that it serves.
        if (read.isReady() && !isAllowed(source, context, read.isEnforced())) {
            read.fail(uncertain());
        }
        if (!read.isReady()) {
            return;
        }
        context.dialect().keys().beforeReadingToWrite(context.runner(), table.id());
        List<String> columns = read.columnsWith(evidence.witnesses() == null ? List.of() : withWitnesses());
        Selection selection = source.selection();
        if (selection != null) {
            String list = columns.stream()
                    .map(column -> writer.readKey(
                            source.qualifier() + "."
                                    + writer.quote(source.names().getOrDefault(column, "")),
                            table.column(column)))
                    .collect(Collectors.joining(
                            ", ", "", version(source.qualifier() + ".") + images(source.qualifier() + ".")));
            for (BoundQuery from : picked(selection)) {
                collect(query(selection, list, from), columns, selection);
            }
        }
        for (Map.Entry<List<String>, Set<List<Object>>> locator :
                read.locators().entrySet()) {
            long before = found;
            for (BoundQuery query : KeyPredicateBuilder.select(
                    context.dialect(),
                    table,
                    columns,
                    version("") + images(""),
                    locator.getKey(),
                    existing(locator.getKey(), locator.getValue()))) {
                collect(query, columns, null);
            }
            foundAll &= found - before == locator.getValue().size();
        }
        if (evidence.count() == UpdateCount.BY_COUNTERS && !isCertain() && read.isReady()) {
            countedBefore = RowCounters.changed(context.runner(), context.plans(), source.family());
        }
    }

    private BoundQuery query(Selection selection, String list, BoundQuery from) {
        return new BoundQuery.QueryBuilder()
                .add(Objects.requireNonNull(context.bound(selection.with())))
                .add((selection.with().text().isEmpty() ? "SELECT " : " SELECT ") + list + " FROM ")
                .add(from)
                .build();
    }

    /**
     * Returns the write's tables and condition. Below REPEATABLE READ, InnoDB's update passes over a locked row that
     * does not match, where a locking read would wait. So a plain read finds the rows first, and only those are locked.
     */
    private List<BoundQuery> picked(Selection selection) throws SQLException {
        BoundQuery from = Objects.requireNonNull(context.bound(selection.from()));
        List<String> key = table.primaryKey();
        if (!source.scans()
                || selection.where() < 0
                || !context.readsCommitted()
                || !context.dialect().keys().locksGaps()
                || !read.isEnforced()) {
            return List.of(from);
        }
        Set<List<Object>> ids = new LinkedHashSet<>();
        String list =
                key.stream().map(column -> writer.readKey(table.column(column))).collect(Collectors.joining(", "));
        boolean unused = new KeyReader(context.runner(), context.dialect(), context.deadline())
                .read(
                        List.of(query(selection, list, from)),
                        context.limit(),
                        "",
                        row -> Optional.ofNullable(KeyExtractor.read(row, table, key, key))
                                .ifPresent(ids::add));
        BoundQuery condition = new BoundQuery(
                " AND (" + from.sql().substring(selection.where() + "WHERE".length()) + ")", from.parameters());
        return KeyPredicateBuilder.conditions(context.dialect(), table, key, ids).stream()
                .map(byKey -> new BoundQuery.QueryBuilder()
                        .add(from.sql().substring(0, selection.where()) + "WHERE ")
                        .add(byKey)
                        .add(condition)
                        .build())
                .toList();
    }

    /** Returns what ends a select list, so that its last column is the row's version. */
    private String version(String prefix) {
        return evidence.rowVersion() == null ? "" : ", " + prefix + evidence.rowVersion();
    }

    private String images(String prefix) {
        return imaged.stream()
                .map(sinks -> sinks.layout().selectList(context.dialect(), prefix))
                .collect(Collectors.joining());
    }

    private void deliverImages(ResultSet row, List<String> columns) throws SQLException {
        int first = columns.size() + (evidence.rowVersion() == null ? 1 : 2);
        for (OldRowSinks sinks : imaged) {
            sinks.takeImage(KeyExtractor.read(row, table, columns, table.primaryKey()), row, first);
            first += sinks.layout().columns().size() + 1;
        }
    }

    /** Past the rows that a rule about change can keep, its commit is refused, and need not wait for more. */
    private int limit() {
        return imaged.isEmpty() ? context.limit() : OldRowLog.MAX_ROWS;
    }

    private List<String> withWitnesses() {
        return Stream.concat(table.primaryKey().stream(), Objects.requireNonNull(evidence.witnesses()).stream())
                .distinct()
                .toList();
    }

    /** Two upserts that each lock the gap where their row would be, and then insert it, deadlock. */
    private Set<List<Object>> existing(List<String> columns, Set<List<Object>> values) throws SQLException {
        if (evidence.inserted() == 0 || !context.dialect().keys().locksGaps() || !read.isEnforced()) {
            return values;
        }
        Set<List<Object>> existing = new LinkedHashSet<>();
        new KeyReader(context.runner(), context.dialect(), context.deadline())
                .read(
                        KeyPredicateBuilder.select(context.dialect(), table, columns, columns, values),
                        context.limit(),
                        "",
                        row -> Optional.ofNullable(KeyExtractor.read(row, table, columns, columns))
                                .ifPresent(existing::add));
        return existing;
    }

    private void collect(BoundQuery query, List<String> columns, @Nullable Selection selection) throws SQLException {
        boolean locks = read.isEnforced();
        String clause = locks
                ? writer.lockingClause(
                        source.deletes(), selection != null && selection.joined() ? source.qualifier() : null)
                : "";
        BoundQuery limited = selection != null && selection.limited()
                ? new BoundQuery(query.sql() + clause, query.parameters())
                : writer.limit(query, limit() + 1, clause);
        Boolean whole = !read.isReady()
                ? null
                : context.readFirst(limited, locks, source.meetsOtherPolicies(), rows -> {
                    while (rows.next() && ++found <= limit()) {
                        read.deliver(rows, columns);
                        deliverImages(rows, columns);
                        List<Object> id = evidence.witnesses() == null
                                ? null
                                : KeyExtractor.read(rows, table, columns, table.primaryKey());
                        if (id != null) {
                            seen.put(id, witnessed(rows, columns));
                        }
                    }
                    return found <= limit();
                });
        if (found > limit()) {
            imaged.forEach(sinks -> sinks.write().overflow());
        }
        if (whole == null || !whole) {
            read.fail(whole == null ? uncertain() : context.changes().tooMany());
        }
    }

    /** Values that differ may have one hash. The row then counts as unchanged, which only weakens the evidence. */
    private long witnessed(ResultSet row, List<String> columns) throws SQLException {
        long hash = evidence.rowVersion() == null ? 0 : CheckLock.hash(row.getString(columns.size() + 1));
        for (String column : Objects.requireNonNull(evidence.witnesses())) {
            hash = CheckLock.mix(hash, Objects.hashCode(row.getString(columns.indexOf(column) + 1)));
        }
        return hash;
    }

    private String uncertain() {
        return "the rows that a statement changed in " + table.id() + " could not be read for certain before it";
    }

    /** Returns whether the values count whatever the write reports. */
    boolean isCertain() {
        return evidence.complete() || (evidence.unique() && foundAll);
    }

    /** Called when the write has run. The supplier gives its count, or -1 for as long as that is not known. */
    void confirm(LongSupplier count) {
        if (!isCertain() && !isShownBy(changed(count.getAsLong()))) {
            read.putOff(uncertain(), () -> {
                long now = countedBefore < 0
                        ? -1
                        : RowCounters.changed(context.runner(), context.plans(), source.family());
                long changed = now < 0 ? changed(count.getAsLong()) : now - countedBefore;
                return isShownBy(changed) || (changed > 0 && changed <= seen.size() && countChanged() == changed);
            });
        }
    }

    void withoutOutcome() {
        if (!isCertain()) {
            read.fail(uncertain());
        }
    }

    private boolean isShownBy(long changed) {
        return changed == 0 || (evidence.growing() && changed == found);
    }

    /** Returns how many existing rows the write has changed at most, or a negative number. */
    private long changed(long count) {
        // Triggers also fire for the rows that such a count leaves out.
        boolean plainDelete = source.deletes() && evidence.inserted() == 0;
        if (count < 0
                || evidence.count() == UpdateCount.NOTHING
                || evidence.count() == UpdateCount.BY_COUNTERS
                || !(plainDelete || context.dialect().keys().countsMatchedRows(context.runner()))) {
            return -1;
        }
        return evidence.count() == UpdateCount.AT_MOST
                ? count
                : count - (long) evidence.inserted() * context.bindings().size();
    }

    /** Returns how many of the rows that were read are gone or different, or -1. */
    private long countChanged() throws SQLException {
        List<String> columns = withWitnesses();
        Set<List<Object>> same = new HashSet<>();
        boolean[] readable = {true};
        boolean complete = new KeyReader(context.runner(), context.dialect(), context.deadline())
                .read(
                        KeyPredicateBuilder.select(
                                context.dialect(), table, columns, version(""), table.primaryKey(), seen.keySet()),
                        context.limit(),
                        read.isEnforced() ? writer.lockingReadClause() : "",
                        row -> {
                            List<Object> id = KeyExtractor.read(row, table, columns, table.primaryKey());
                            readable[0] &= id != null;
                            if (id != null && Objects.equals(seen.get(id), witnessed(row, columns))) {
                                same.add(id);
                            }
                        });
        boolean carried = seen.keySet().stream().flatMap(List::stream).allMatch(context.textKeys()::carries);
        return complete && readable[0] && carried ? seen.size() - same.size() : -1;
    }
}
