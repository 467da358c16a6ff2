package dev.txgate.internal.query;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.Narrowing.ComputedKey;
import dev.txgate.internal.query.Narrowing.DirectKey;
import dev.txgate.internal.query.Narrowing.JoinedKey;
import dev.txgate.internal.query.Narrowing.KeyLink;
import dev.txgate.internal.query.QueryBlock.ColumnRef;
import dev.txgate.internal.query.QueryBlock.RowSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * One key by which a check could be narrowed, with the way from each table to it. Every candidate gives the right
 * verdict, so the choice among them is only about cost.
 *
 * <p>For example, a check sums a customer's lines over the orders, and each join also compares the tenant. The tenant
 * is a key that all three tables hold. Tenant and customer together are a finer one, which the lines reach by their
 * join to the orders.
 */
final class KeyCandidate {
    /** The tables that a restriction of one column reaches, by which column, and where it enters a block. */
    record Restriction(Map<RowSource, ColumnRef> columns, Set<RowSource> entries) {
        ColumnRef in(RowSource source) {
            return Objects.requireNonNull(columns.get(source));
        }
    }

    /** A join from a table to one that is tied to the key already. */
    private record Hop(RowSource source, RowSource via, JoinedKey link, boolean enters) {}

    final Map<RowSource, KeyLink> links = new LinkedHashMap<>();

    /** The tables on which the key's filter is written. */
    final Set<RowSource> entries = new HashSet<>();

    /** The tables to which others are joined on their way to the key. */
    final Set<RowSource> vias = new HashSet<>();

    private final Set<RowSource> holders;
    private final List<Restriction> parts;
    private final Set<ColumnRef> determined;
    private final Function<ColumnRef, Restriction> reach;

    /**
     * Ties every table that it can to a key.
     *
     * @param anchor reaches the tables that hold the key, and no others
     * @param parts one for each of the key's columns; each reaches all the holders
     * @param reach gives the restriction that follows from one of a table's columns
     */
    KeyCandidate(Restriction anchor, List<Restriction> parts, Function<ColumnRef, Restriction> reach) {
        holders = anchor.columns().keySet();
        this.parts = parts;
        this.reach = reach;
        entries.addAll(anchor.entries());
        parts.stream()
                .filter(part -> part.columns().size() == holders.size())
                .forEach(part -> entries.addAll(part.entries()));
        for (RowSource holder : holders) {
            List<KeyExpression> expressions =
                    parts.stream().map(part -> part.in(holder).expression()).toList();
            boolean plain = expressions.stream().allMatch(KeyExpression::isNone);
            links.put(holder, plain ? new DirectKey(partsIn(holder)) : new ComputedKey(partsIn(holder), expressions));
            // Not every database carries a filter over an equality of expressions.
            if (!plain && !holder.nullable) {
                entries.add(holder);
            }
        }
        List<Hop> open = new ArrayList<>();
        holders.forEach(holder -> open.addAll(hopsTo(holder)));
        // The join that leads to the fewest rows goes first, even if the way to the key is then longer.
        Comparator<Hop> selectivity = Comparator.comparing(
                        (Hop hop) -> !partsIn(hop.source).containsAll(hop.link.columns()))
                .thenComparing(hop -> hop.link.leadsToOneRow())
                .thenComparing(hop -> hop.source.stored().isUniqueBy(hop.link.columns()))
                .thenComparing(hop -> hop.link.columns().size());
        while (!open.isEmpty()) {
            Hop best = open.stream().max(selectivity).orElseThrow();
            links.put(best.source, best.link);
            vias.add(best.via);
            if (best.enters) {
                entries.add(best.source);
            }
            open.removeIf(hop -> hop.source == best.source);
            open.addAll(hopsTo(best.source));
        }
        determined = closure();
    }

    /** Returns the table's columns that hold parts of the key. */
    private List<String> partsIn(RowSource source) {
        return parts.stream()
                .map(part -> part.columns().get(source))
                .filter(Objects::nonNull)
                .map(ColumnRef::name)
                .toList();
    }

    /** Returns the joins to a table from those that are not tied to the key yet, each with all its columns. */
    private List<Hop> hopsTo(RowSource via) {
        Map<RowSource, Map<String, String>> joins = new LinkedHashMap<>();
        Set<RowSource> entered = new HashSet<>();
        for (int i = 0; i < via.columns.size(); i++) {
            String viaColumn = via.columns.get(i);
            Restriction next = reach.apply(new ColumnRef(via, i));
            entered.addAll(next.entries());
            next.columns()
                    .forEach((source, column) -> joins.computeIfAbsent(source, key -> new LinkedHashMap<>())
                            .putIfAbsent(column.name(), viaColumn));
        }
        joins.keySet().removeAll(links.keySet());
        List<Hop> hops = new ArrayList<>();
        joins.forEach((source, pairs) -> hops.add(new Hop(
                source,
                via,
                new JoinedKey(List.copyOf(pairs.keySet()), via.stored(), List.copyOf(pairs.values()), link(via)),
                entered.contains(source))));
        return hops;
    }

    private KeyLink link(RowSource source) {
        return Objects.requireNonNull(links.get(source));
    }

    /** Returns the finest key among those that most tables are tied to. Of equals, the first wins. */
    static Optional<KeyCandidate> best(List<KeyCandidate> all) {
        List<KeyCandidate> left = unbeaten(all, (one, other) -> one.links.size() > other.links.size());
        left = preferring(left, KeyCandidate::isWorthItsJoins);
        left = unbeaten(left, KeyCandidate::refines);
        left = unbeaten(left, (one, other) -> one.manyToManyJoins() < other.manyToManyJoins());
        left = unbeaten(left, (one, other) -> one.determines(other) && !other.determines(one));
        left = preferring(left, KeyCandidate::identifiesRow);
        return left.stream().max(Comparator.comparingInt(key -> key.holders.size()));
    }

    private static List<KeyCandidate> unbeaten(List<KeyCandidate> keys, BiPredicate<KeyCandidate, KeyCandidate> beats) {
        List<KeyCandidate> left = keys.stream()
                .filter(key -> keys.stream().noneMatch(other -> beats.test(other, key)))
                .toList();
        return left.isEmpty() ? keys : left;
    }

    private static List<KeyCandidate> preferring(List<KeyCandidate> keys, Predicate<KeyCandidate> good) {
        return keys.stream().anyMatch(good) ? keys.stream().filter(good).toList() : keys;
    }

    /**
     * A key that names single rows of one table makes every other table's write look those rows up, and saves little.
     * One that names that table's groups is worth a look-up from its parents, as a room and a day are from the room.
     */
    private boolean isWorthItsJoins() {
        RowSource holder = holders.iterator().next();
        return holders.size() > 1
                || (!holder.block.groupings.isEmpty()
                        && !identifiesRow()
                        && links.keySet().stream().allMatch(source -> source == holder || isParent(source)));
    }

    private boolean isParent(RowSource source) {
        return !(link(source) instanceof ComputedKey)
                && source.stored().isUniqueBy(link(source).columns());
    }

    private boolean identifiesRow() {
        return holders.stream().anyMatch(this::isParent);
    }

    private boolean isManyToMany(RowSource source) {
        return link(source) instanceof JoinedKey joined && !joined.leadsToOneRow() && !isParent(source);
    }

    private long manyToManyJoins() {
        return links.keySet().stream().filter(this::isManyToMany).count();
    }

    /** Returns whether it is the other key with more columns, and no write leads to all of the other's rows anyway. */
    private boolean refines(KeyCandidate other) {
        return holders.size() < other.holders.size()
                && other.holders.containsAll(holders)
                && links.keySet().containsAll(other.holders)
                && holders.stream().allMatch(holder -> partsIn(holder).containsAll(other.partsIn(holder)))
                && !other.determines(this)
                && other.holders.stream()
                        .noneMatch(source ->
                                isManyToMany(source) && link(source).columns().size() <= other.parts.size());
    }

    /** Returns whether rows that agree on this key agree on the other too, as an order's lines do on its customer. */
    private boolean determines(KeyCandidate other) {
        return other.parts.stream()
                .allMatch(part -> part.columns().values().stream().anyMatch(determined::contains));
    }

    /** Returns the columns whose values follow from the key's, by unique keys and equalities. */
    private Set<ColumnRef> closure() {
        Set<ColumnRef> known = new HashSet<>();
        parts.forEach(part -> known.addAll(part.columns().values()));
        Set<RowSource> fixed = new HashSet<>();
        for (int before = -1; before < fixed.size(); ) {
            before = fixed.size();
            for (RowSource source : links.keySet()) {
                Table table = source.stored();
                List<String> own = known.stream()
                        .filter(ref ->
                                ref.source() == source && ref.expression().isNone())
                        .map(ColumnRef::name)
                        .toList();
                if (table.isUniqueBy(own) && fixed.add(source)) {
                    for (int i = 0; i < source.columns.size(); i++) {
                        known.addAll(
                                reach.apply(new ColumnRef(source, i)).columns().values());
                    }
                }
            }
        }
        return known;
    }
}
