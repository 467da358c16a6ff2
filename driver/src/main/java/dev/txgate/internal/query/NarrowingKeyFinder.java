package dev.txgate.internal.query;

import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.KeyCandidate.Restriction;
import dev.txgate.internal.query.Narrowing.FilterInjection;
import dev.txgate.internal.query.Narrowing.KeyLink;
import dev.txgate.internal.query.Narrowing.TableReference;
import dev.txgate.internal.query.QueryBlock.ColumnRef;
import dev.txgate.internal.query.QueryBlock.RowSource;
import dev.txgate.internal.query.QueryTemplate.FilteredTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the key by which a check is narrowed, so that a commit checks only the keys that it wrote.
 *
 * <p>Narrowing pushes a filter down the query. One column of the violating rows, the anchor, is restricted to some
 * values, and the restriction follows the edges of the {@link ColumnEqualityGraph}. A table that it reaches holds the
 * key: a row of it can affect only the violating rows with its own value. Other tables are joined to those, and
 * {@link KeyCandidate} picks among the keys. For example:
 *
 * <pre>{@code
 * SELECT * FROM orders o
 * WHERE o.total <> (SELECT SUM(l.amount) FROM lines l WHERE l.order_id = o.id)
 * }</pre>
 *
 * <p>The anchor {@code o.id} reaches {@code l.order_id}, so a write to either table gives a key, and the commit adds
 * {@code o.id IN (?, ?)}. If the check held before the transaction, that gives the same verdict as the whole query.
 *
 * <p>The filter is written only where the restriction enters a block; within one, the database carries it over the
 * joins. It is added to the block's WHERE clause. A subquery in the table's place would lose what the database knows of
 * the table, such as the columns that its primary key determines.
 */
final class NarrowingKeyFinder {
    private final ColumnEqualityGraph graph;

    private final Map<ColumnRef, Restriction> joins = new HashMap<>();

    NarrowingKeyFinder(ColumnEqualityGraph graph) {
        this.graph = graph;
    }

    Narrowing find() {
        boolean rowByRow = graph.onlyUnions
                && graph.top.stream().allMatch(NarrowingKeyFinder::isRowByRow)
                && graph.tables.stream().allMatch(NarrowingKeyFinder::isInFrom);
        Optional<KeyCandidate> key = rowByRow ? primaryKey().or(this::best) : best();
        Map<RowSource, KeyLink> links = key.map(found -> found.links).orElse(Map.of());
        Set<RowSource> vias = key.map(found -> found.vias).orElse(Set.of());
        // A new row that others are joined to gives their rows a key. Even where that breaks nothing, it must wait for
        // a transaction that has followed the join and found no key.
        List<TableReference> references = graph.tables.stream()
                .map(source -> new TableReference(
                        source.stored(),
                        links.get(source),
                        source.effect() >= 0 || vias.contains(source),
                        source.effect() <= 0,
                        drives(source)))
                .toList();
        return new Narrowing(
                references,
                key.map(this::cuts).orElse(List.of()),
                rowByRow,
                graph.readsUnnamedColumns,
                key.isPresent() ? null : whyNoKey());
    }

    private String whyNoKey() {
        List<QueryBlock> blocks = new ArrayList<>(graph.top);
        for (int i = 0; i < blocks.size(); i++) {
            blocks.get(i).sources.forEach(source -> blocks.addAll(source.branches));
        }
        Optional<String> tie = blocks.stream()
                .map(block -> block.tiedBy)
                .filter(Objects::nonNull)
                .findFirst();
        if (tie.isPresent()) {
            return tie.get() + " ties its rows together";
        }
        List<ColumnRef> grouped = blocks.stream()
                .flatMap(block -> block.groupings.stream())
                .flatMap(Set::stream)
                .toList();
        if (!grouped.isEmpty() && grouped.stream().allMatch(ref -> ref.domain() == null)) {
            return "it groups by " + grouped.get(0).name() + ", whose type cannot be a key";
        }
        return blocks.stream().flatMap(block -> block.sources.stream()).anyMatch(source -> source.nullable)
                ? "an outer join can fill the columns that would be its key with NULLs"
                : "no column that can be a key keeps its rows apart";
    }

    private static boolean isRowByRow(QueryBlock block) {
        return block.groupings.isEmpty()
                && block.sources.size() == 1
                && block.sources.get(0).branches.stream().allMatch(NarrowingKeyFinder::isRowByRow);
    }

    private static boolean isInFrom(RowSource source) {
        return source.block.sources.contains(source) && (source.block.owner == null || isInFrom(source.block.owner));
    }

    private boolean drives(RowSource source) {
        QueryBlock block = source.block;
        boolean sole = (block.owner == null ? graph.top : block.owner.branches).size() == 1;
        return sole
                && block.sources.contains(source)
                && !source.nullable
                && !block.scalar
                && (block.owner == null || drives(block.owner));
    }

    private Optional<KeyCandidate> primaryKey() {
        Table table = graph.tables.get(0).stored();
        if (graph.tables.stream().anyMatch(source -> !table.equals(source.table))) {
            return Optional.empty();
        }
        Set<RowSource> all = new LinkedHashSet<>(graph.tables);
        List<Restriction> parts = new ArrayList<>();
        for (String column : table.primaryKey()) {
            if (table.domain(column) != null) {
                Map<RowSource, ColumnRef> columns = new LinkedHashMap<>();
                all.forEach(source -> columns.put(source, new ColumnRef(source, source.columns.indexOf(column))));
                parts.add(new Restriction(columns, all));
            }
        }
        return parts.isEmpty() ? Optional.empty() : Optional.of(key(parts.get(0), parts));
    }

    /** Each set of tables that some anchor reaches gives a candidate, whose key is all anchors that reach them all. */
    private Optional<KeyCandidate> best() {
        List<Restriction> reaches = anchors().stream()
                .map(anchor -> reach(anchor, true))
                .sorted(Comparator.comparing(reach -> !namesLocks(reach)))
                .toList();
        Map<Set<RowSource>, Restriction> byTables = new LinkedHashMap<>();
        reaches.forEach(reach -> byTables.putIfAbsent(reach.columns().keySet(), reach));
        return KeyCandidate.best(byTables.values().stream()
                .flatMap(anchor -> candidate(anchor, reaches).stream())
                .toList());
    }

    /**
     * Processes of two versions must lock a key by the same columns. So it is made of the columns that
     * {@link KeyType#namesLocks name locks}, if there are any, and the others only refine it.
     */
    private Optional<KeyCandidate> candidate(Restriction anchor, List<Restriction> reaches) {
        Set<RowSource> holders = anchor.columns().keySet();
        Map<List<ColumnRef>, Restriction> distinct = new LinkedHashMap<>();
        for (Restriction reach : reaches) {
            if (reach.columns().keySet().containsAll(holders)) {
                distinct.putIfAbsent(holders.stream().map(reach::in).toList(), reach);
            }
        }
        List<Restriction> all = withEachColumnOnce(holders, distinct.values());
        List<Restriction> naming =
                all.stream().filter(NarrowingKeyFinder::namesLocks).toList();
        List<Restriction> parts = withoutRedundant(holders, naming.isEmpty() ? all : naming);
        boolean primary = holders.stream().anyMatch(source -> primaryKeyAmong(source, parts) != null);
        return (primary || naming.isEmpty() ? Stream.of(parts) : Stream.of(all, parts))
                .map(some -> key(anchor, some))
                .filter(this::agreesOnSharedText)
                .findFirst();
    }

    /** An expression of a column that is in the key already splits nothing more. */
    private static List<Restriction> withEachColumnOnce(Set<RowSource> holders, Collection<Restriction> parts) {
        List<Restriction> kept = new ArrayList<>(parts);
        for (Restriction part : parts) {
            for (RowSource holder : holders) {
                ColumnRef own = part.in(holder);
                if (!own.expression().isNone()
                        && kept.stream()
                                .anyMatch(other ->
                                        !other.equals(part) && other.in(holder).index() == own.index())) {
                    kept.remove(part);
                }
            }
        }
        return kept;
    }

    /** Keeps only a table's primary key where the parts contain it, since the other columns then split nothing. */
    private static List<Restriction> withoutRedundant(Set<RowSource> holders, List<Restriction> parts) {
        List<Restriction> primary =
                holders.size() == 1 ? primaryKeyAmong(holders.iterator().next(), parts) : null;
        return primary != null ? primary : parts;
    }

    /** Returns the parts that make up the table's primary key; null if some of it is missing. */
    private static @Nullable List<Restriction> primaryKeyAmong(RowSource source, List<Restriction> parts) {
        List<String> primary = source.stored().primaryKey();
        List<Restriction> kept = parts.stream()
                .filter(part -> part.in(source).expression().isNone()
                        && primary.contains(part.in(source).name()))
                .toList();
        return !primary.isEmpty()
                        && kept.stream().map(part -> part.in(source)).distinct().count() == primary.size()
                ? kept
                : null;
    }

    /** Returns the columns that can be restricted in full: each is one column, or one for each branch at the top. */
    private List<List<ColumnRef>> anchors() {
        List<List<ColumnRef>> anchors = new ArrayList<>();
        QueryBlock first = graph.top.get(0);
        if (graph.top.size() == 1) {
            addAnchors(first, anchors);
            return anchors;
        }
        for (int i = 0; i < first.outputs.size(); i++) {
            List<ColumnRef> refs = new ArrayList<>();
            for (QueryBlock branch : graph.top) {
                ColumnRef ref =
                        i < branch.outputs.size() ? branch.outputs.get(i).ref() : null;
                if (ref != null
                        && restricts(branch, ref)
                        && (refs.isEmpty()
                                || Objects.equals(ref.domain(), refs.get(0).domain()))) {
                    refs.add(ref);
                }
            }
            if (refs.size() == graph.top.size()) {
                anchors.add(refs);
            }
        }
        return anchors;
    }

    private void addAnchors(QueryBlock block, List<List<ColumnRef>> anchors) {
        for (RowSource source : block.sources) {
            for (int i = 0; i < source.columns.size(); i++) {
                if (restricts(block, new ColumnRef(source, i))) {
                    anchors.add(List.of(new ColumnRef(source, i)));
                }
            }
            graph.names.computed().stream()
                    .filter(ref -> ref.source() == source && restricts(block, ref))
                    .forEach(ref -> anchors.add(List.of(ref)));
            // Where a subquery's rows pass through one by one, its key need not be among its columns.
            if (block.groupings.isEmpty() && !source.nullable && source.branches.size() == 1) {
                addAnchors(source.branches.get(0), anchors);
            }
        }
    }

    private static boolean restricts(QueryBlock block, @Nullable ColumnRef ref) {
        return ref != null
                && block.admits(ref)
                && ref.domain() != null
                && ref.source().branches.stream().allMatch(branch -> restricts(branch, ref.in(branch)));
    }

    private Restriction reach(List<ColumnRef> start, boolean startsEnter) {
        Restriction reach = new Restriction(new LinkedHashMap<>(), new HashSet<>());
        Set<ColumnRef> entering = new HashSet<>(startsEnter ? start : List.of());
        Set<ColumnRef> seen = new HashSet<>();
        Deque<ColumnRef> open = new ArrayDeque<>(start);
        while (!open.isEmpty()) {
            ColumnRef ref = open.remove();
            if (!seen.add(ref)) {
                continue;
            }
            if (ref.source().table != null) {
                reach.columns().putIfAbsent(ref.source(), ref);
                if (entering.contains(ref)) {
                    reach.entries().add(ref.source());
                }
            }
            for (QueryBlock branch : ref.source().branches) {
                ColumnRef inner = ref.in(branch);
                if (inner != null && branch.admits(inner)) {
                    entering.add(inner);
                    open.add(inner);
                }
            }
            open.addAll(graph.edgesFrom(ref));
        }
        return reach;
    }

    private KeyCandidate key(Restriction anchor, List<Restriction> parts) {
        return new KeyCandidate(
                anchor, parts, column -> joins.computeIfAbsent(column, ref -> reach(withOutputs(ref), false)));
    }

    /** Returns a column, and the columns of the derived tables around it that show it, since those are joined too. */
    private static List<ColumnRef> withOutputs(ColumnRef column) {
        List<ColumnRef> refs = new ArrayList<>(List.of(column));
        for (int next = 0; next < refs.size(); next++) {
            ColumnRef ref = refs.get(next);
            QueryBlock block = ref.source().block;
            if (block.owner != null && block.owner.branches.size() == 1 && block.admits(ref)) {
                for (int i = 0; i < block.outputs.size(); i++) {
                    if (ref.equals(block.outputs.get(i).ref())) {
                        refs.add(new ColumnRef(block.owner, i));
                    }
                }
            }
        }
        return refs;
    }

    /** A CTE's text is shared by its references, so each must want the same filter in it. */
    private boolean agreesOnSharedText(KeyCandidate key) {
        Map<Integer, Optional<KeyLink>> filters = new HashMap<>();
        for (RowSource source : graph.tables) {
            Optional<KeyLink> filter = Optional.ofNullable(key.entries.contains(source) ? key.links.get(source) : null);
            if (!filters.computeIfAbsent(source.position, position -> filter).equals(filter)) {
                return false;
            }
        }
        return true;
    }

    private List<FilterInjection> cuts(KeyCandidate key) {
        Map<Integer, FilterInjection> cuts = new LinkedHashMap<>();
        key.links.forEach((source, link) -> {
            if (key.entries.contains(source)) {
                FilteredTable slice = new FilteredTable(source.spelling, source.stored(), link);
                cuts.put(source.position, new FilterInjection(graph.tree.filterSpot(source.block.select), slice));
            }
        });
        return List.copyOf(cuts.values());
    }

    private static boolean namesLocks(Restriction reach) {
        return reach.columns().values().stream()
                .allMatch(ref ->
                        ref.source().stored().column(ref.name()).type().key().namesLocks());
    }
}
