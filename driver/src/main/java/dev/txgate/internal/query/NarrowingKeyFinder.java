package dev.txgate.internal.query;

import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.Narrowing.DirectKey;
import dev.txgate.internal.query.Narrowing.FilterInjection;
import dev.txgate.internal.query.Narrowing.JoinedKey;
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
 * key: a row of it can affect only the violating rows with its own value. The anchor that reaches most tables wins. For
 * example:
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

    /** The tables that a restriction reaches, by which column, and where it enters a block. */
    private record Restriction(Map<RowSource, String> columns, Set<RowSource> entries) {
        boolean namesLocks() {
            return columns.entrySet().stream()
                    .allMatch(reached -> NarrowingKeyFinder.namesLocks(reached.getKey(), reached.getValue()));
        }
    }

    private record CandidateKey(Map<RowSource, KeyLink> links, Set<RowSource> entries) {
        long direct() {
            return links.values().stream().filter(DirectKey.class::isInstance).count();
        }
    }

    NarrowingKeyFinder(ColumnEqualityGraph graph) {
        this.graph = graph;
    }

    Narrowing find() {
        boolean rowByRow = graph.onlyUnions
                && graph.top.stream().allMatch(NarrowingKeyFinder::isRowByRow)
                && graph.tables.stream().allMatch(NarrowingKeyFinder::isInFrom);
        Optional<CandidateKey> key = rowByRow ? primaryKey().or(this::best) : best();
        Map<RowSource, KeyLink> links = key.map(CandidateKey::links).orElse(Map.of());
        List<TableReference> references = graph.tables.stream()
                .map(source -> new TableReference(
                        table(source), links.get(source), source.effect() >= 0, source.effect() <= 0, drives(source)))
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

    private Optional<CandidateKey> primaryKey() {
        Table table = table(graph.tables.get(0));
        List<String> columns = table.primaryKey().stream()
                .filter(column -> table.domain(column) != null)
                .toList();
        if (columns.isEmpty() || graph.tables.stream().anyMatch(source -> !table.equals(source.table))) {
            return Optional.empty();
        }
        Map<RowSource, KeyLink> links = new LinkedHashMap<>();
        graph.tables.forEach(source -> links.put(source, new DirectKey(columns)));
        return Optional.of(new CandidateKey(links, links.keySet()));
    }

    /**
     * Processes of two versions must lock a check by the same columns. So the choice is made among the columns that
     * {@link KeyType#namesLocks name locks}, if there are any, and the others only refine it.
     */
    private Optional<CandidateKey> best() {
        // Anchors that reach the same tables make one composite key.
        Map<Set<RowSource>, List<Restriction>> naming = new LinkedHashMap<>();
        Map<Set<RowSource>, List<Restriction>> refining = new LinkedHashMap<>();
        for (List<ColumnRef> anchor : anchors()) {
            Restriction reach = reach(anchor, true);
            List<Restriction> parts = (reach.namesLocks() ? naming : refining)
                    .computeIfAbsent(reach.columns().keySet(), tables -> new ArrayList<>());
            if (parts.stream().noneMatch(part -> part.columns().equals(reach.columns()))) {
                parts.add(reach);
            }
        }
        return best(naming.values())
                .map(parts -> refined(
                        parts, refining.getOrDefault(parts.get(0).columns().keySet(), List.of())))
                .or(() -> best(refining.values()).map(this::key));
    }

    private Optional<List<Restriction>> best(Collection<List<Restriction>> composites) {
        return composites.stream()
                .map(NarrowingKeyFinder::withoutRedundant)
                .filter(parts -> agreesOnSharedText(key(parts)))
                .max(Comparator.comparing(
                        this::key,
                        Comparator.comparingInt(
                                        (CandidateKey key) -> key.links().size())
                                .thenComparingLong(CandidateKey::direct)));
    }

    /** Adds more parts to a key, unless it is a table's primary key already. */
    private CandidateKey refined(List<Restriction> parts, List<Restriction> more) {
        boolean primary = parts.get(0).columns().keySet().stream()
                .anyMatch(source -> !table(source).primaryKey().isEmpty()
                        && parts.stream()
                                .map(part -> part.columns().get(source))
                                .toList()
                                .containsAll(table(source).primaryKey()));
        CandidateKey finer = key(Stream.concat(parts.stream(), more.stream()).toList());
        return !primary && agreesOnSharedText(finer) ? finer : key(parts);
    }

    /** Keeps only a table's primary key where the parts contain it, since the other columns then split nothing. */
    private static List<Restriction> withoutRedundant(List<Restriction> parts) {
        if (parts.get(0).columns().size() == 1) {
            RowSource source = parts.get(0).columns().keySet().iterator().next();
            List<String> primary = table(source).primaryKey();
            List<Restriction> kept = parts.stream()
                    .filter(part -> primary.contains(part.columns().get(source)))
                    .toList();
            if (!primary.isEmpty() && kept.size() == primary.size()) {
                return kept;
            }
        }
        return parts;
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

    private static void addAnchors(QueryBlock block, List<List<ColumnRef>> anchors) {
        for (RowSource source : block.sources) {
            for (int i = 0; i < source.columns.size(); i++) {
                if (restricts(block, new ColumnRef(source, i))) {
                    anchors.add(List.of(new ColumnRef(source, i)));
                }
            }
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
                && ref.source().branches.stream()
                        .allMatch(branch -> restricts(
                                branch, branch.outputs.get(ref.index()).ref()));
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
                reach.columns().putIfAbsent(ref.source(), ref.name());
                if (entering.contains(ref)) {
                    reach.entries().add(ref.source());
                }
            }
            for (QueryBlock branch : ref.source().branches) {
                ColumnRef inner = branch.outputs.get(ref.index()).ref();
                if (inner != null && branch.admits(inner)) {
                    entering.add(inner);
                    open.add(inner);
                }
            }
            open.addAll(graph.edgesFrom(ref));
        }
        return reach;
    }

    private CandidateKey key(List<Restriction> parts) {
        CandidateKey key = new CandidateKey(new LinkedHashMap<>(), new HashSet<>());
        Map<RowSource, List<String>> direct = new LinkedHashMap<>();
        for (Restriction part : parts) {
            part.columns()
                    .forEach((source, column) -> direct.computeIfAbsent(source, s -> new ArrayList<>())
                            .add(column));
            key.entries().addAll(part.entries());
        }
        direct.forEach((source, columns) -> key.links().put(source, new DirectKey(List.copyOf(columns))));
        direct.forEach((via, viaKey) -> {
            for (int i = 0; i < via.columns.size(); i++) {
                ColumnRef viaColumn = new ColumnRef(via, i);
                if (parts.get(0).namesLocks() && !namesLocks(via, viaColumn.name())) {
                    continue;
                }
                Restriction next = reach(List.of(viaColumn), false);
                next.columns().forEach((source, column) -> {
                    KeyLink hop = new JoinedKey(column, table(via), viaColumn.name(), List.copyOf(viaKey));
                    if (key.links().putIfAbsent(source, hop) == null
                            && next.entries().contains(source)) {
                        key.entries().add(source);
                    }
                });
            }
        });
        return key;
    }

    /** A CTE's text is shared by its references, so each must want the same filter in it. */
    private boolean agreesOnSharedText(CandidateKey key) {
        Map<Integer, Optional<KeyLink>> filters = new HashMap<>();
        for (RowSource source : graph.tables) {
            Optional<KeyLink> filter = Optional.ofNullable(
                    key.entries().contains(source) ? key.links().get(source) : null);
            if (!filters.computeIfAbsent(source.position, position -> filter).equals(filter)) {
                return false;
            }
        }
        return true;
    }

    private List<FilterInjection> cuts(CandidateKey key) {
        Map<Integer, FilterInjection> cuts = new LinkedHashMap<>();
        key.links().forEach((source, link) -> {
            if (key.entries().contains(source)) {
                FilteredTable slice = new FilteredTable(source.spelling, table(source), link);
                cuts.put(source.position, new FilterInjection(graph.tree.filterSpot(source.block.select), slice));
            }
        });
        return List.copyOf(cuts.values());
    }

    private static Table table(RowSource source) {
        return Objects.requireNonNull(source.table);
    }

    private static boolean namesLocks(RowSource source, String column) {
        return table(source).column(column).type().key().namesLocks();
    }
}
