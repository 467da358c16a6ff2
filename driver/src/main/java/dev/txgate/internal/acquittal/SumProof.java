package dev.txgate.internal.acquittal;

import dev.txgate.internal.acquittal.Values.Truth;
import dev.txgate.internal.capture.ChangedRows;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.plan.Acquittal.ShortCut;
import dev.txgate.internal.plan.AcquittalPlan.Use;
import dev.txgate.internal.query.Formula;
import dev.txgate.internal.query.Formula.Sum;
import dev.txgate.internal.query.QueryOutline.SumRule;
import dev.txgate.internal.sql.dml.DmlValue.Image;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Shows that no key of a {@link SumRule} has come to violate it, from how the changed rows move its sums.
 *
 * <p>For example, the rule is {@code balance <> SUM(amount)}, and a transaction has inserted an entry of 5 and run {@code
 * balance = balance + 5}. The difference of the two sides has moved by zero, so the rule is violated only if it was before.
 * Under {@code SUM(amount) < 0} the entry alone is enough, since it moves the sum away from the limit.
 *
 * <p>The proof reads nothing, so it holds whatever other transactions commit before this one, and needs no lock. What is
 * not known widens a difference to a {@link Range}, and a row whose key is not known may belong to any.
 *
 * <p>A sum of no rows is NULL, and violates nothing. Where that matters, the proof assumes an {@link OldRow}, which a query
 * must then find.
 */
final class SumProof {
    private static final int MAX_OLD_ROWS = 16;

    private final SumRule rule;
    private final @Nullable Table parent;
    private final Map<List<Object>, Moves> byKey = new HashMap<>();
    private final Moves anywhere = new Moves();
    private final IdentityHashMap<Sum, Long> added = new IdentityHashMap<>(4);
    private final Set<OldRow> oldRows = new LinkedHashSet<>();
    private boolean balanced;

    /** A row that a sum must have had before, which it had if it now has more than were added to it. */
    record OldRow(Sum sum, List<Object> key, long added) {}

    /** How the sums and the parent's columns of one key have moved. */
    private static final class Moves {
        final Map<String, Range> columns = new HashMap<>(4);
        final IdentityHashMap<Sum, Range> sums = new IdentityHashMap<>(4);

        /** The sums that may have been NULL, and be so no longer. */
        final IdentityHashMap<Sum, Boolean> filled = new IdentityHashMap<>(4);

        @Nullable
        List<Object> key;

        void add(Moves other) {
            other.columns.forEach((column, range) -> columns.merge(column, range, Range::plus));
            other.sums.forEach((sum, range) -> sums.merge(sum, range, Range::plus));
            filled.putAll(other.filled);
        }
    }

    SumProof(SumRule rule, List<Use> uses) {
        this.rule = rule;
        parent = rule.parent() < 0 ? null : uses.get(rule.parent()).read().table();
    }

    /** Adds a change, and returns false if the rule does not tell what it means. */
    boolean add(ChangedRows rows, Use use) {
        if (use.index() == rule.parent()) {
            return addToParent(rows, use);
        }
        boolean summed = false;
        for (Sum sum : rule.sums()) {
            if (sum.use() == use.index()) {
                addToSum(rows, use.read().table(), sum);
                summed = true;
            }
        }
        return summed;
    }

    private boolean addToParent(ChangedRows rows, Use use) {
        if (!rows.exist(Image.NEW)) {
            return true;
        }
        // A new parent, or one with a new key, meets whatever rows have that key already.
        if (!keepsKey(rows, rule.parentKey())) {
            return false;
        }
        Table table = use.read().table();
        List<Object> key = rows.key(Image.OLD, rule.parentKey());
        boolean onlyParent = key != null && table.isStrictlyUniqueBy(rule.parentKey());
        Differences differences = Differences.of(table, rows);
        for (String column : rule.parentColumns()) {
            Range difference = differences.ofColumn().apply(column);
            if (difference != null) {
                moves(key)
                        .columns
                        .merge(
                                column,
                                onlyParent && rows.count() == 1 ? difference : difference.repeated(),
                                Range::plus);
            }
        }
        return true;
    }

    private static boolean keepsKey(ChangedRows rows, List<String> key) {
        if (!rows.areUpdated() || rows.keepsAll(key)) {
            return rows.areUpdated();
        }
        List<Object> old = rows.key(Image.OLD, key);
        return old != null && old.equals(rows.key(Image.NEW, key));
    }

    private void addToSum(ChangedRows rows, Table table, Sum sum) {
        Range old = rows.exist(Image.OLD) ? Values.of(table, rows, Image.OLD).range(sum.term()) : Range.NULL;
        Range now = rows.exist(Image.NEW) ? Values.of(table, rows, Image.NEW).range(sum.term()) : Range.NULL;
        if (!keepsKey(rows, sum.key())) {
            if (old.mayBeNumber()) {
                move(rows, Image.OLD, sum, old.orElse(Range.ZERO).negated(), false);
            }
            if (now.mayBeNumber()) {
                move(rows, Image.NEW, sum, now.orElse(Range.ZERO), true);
            }
            return;
        }
        Differences differences = Differences.of(table, rows);
        if (differences.touches(sum.term())) {
            Range difference = differences.withNullAsZero(sum.term());
            if (difference.isUnbounded()) {
                move(
                        rows,
                        Image.OLD,
                        sum,
                        now.orElse(Range.ZERO).plus(old.orElse(Range.ZERO).negated()),
                        old.mayBeNull() && now.mayBeNumber());
            } else {
                move(rows, Image.OLD, sum, difference, false);
            }
        }
    }

    private void move(ChangedRows rows, Image image, Sum sum, Range each, boolean fills) {
        List<Object> key = rows.key(image, sum.key());
        Moves moves = moves(key);
        moves.sums.merge(
                sum,
                key == null || rows.count() == ChangedRows.ANY_NUMBER
                        ? each.repeated()
                        : each.times(Range.of(BigDecimal.valueOf(rows.count()))),
                Range::plus);
        if (fills) {
            moves.filled.put(sum, true);
            added.merge(sum, rows.count(), (one, other) -> one < 0 || other < 0 ? ChangedRows.ANY_NUMBER : one + other);
        }
    }

    private Moves moves(@Nullable List<Object> key) {
        Moves moves = key == null ? anywhere : byKey.computeIfAbsent(key, unused -> new Moves());
        moves.key = key;
        return moves;
    }

    /** Returns what the conclusion takes for granted. Only a query under the key's lock can tell. */
    Set<OldRow> oldRows() {
        return oldRows;
    }

    private boolean assumeOldRow(Sum sum, Moves moves) {
        // Keys that differ here may be equal in the database, so the rows that were added under any key count.
        long rows = added.getOrDefault(sum, ChangedRows.ANY_NUMBER);
        if (moves.key == null || rows < 0 || oldRows.size() >= MAX_OLD_ROWS || sum.countedColumns() == null) {
            return false;
        }
        oldRows.add(new OldRow(sum, moves.key, rows));
        return true;
    }

    /** Returns how the changes keep the rule, or null if they may not. */
    @Nullable
    ShortCut conclude() {
        for (Moves moves : byKey.values()) {
            moves.add(anywhere);
            if (!keepsRule(moves)) {
                return null;
            }
        }
        return !keepsRule(anywhere) ? null : balanced ? ShortCut.EQUAL_CHANGES : ShortCut.DIRECTION;
    }

    /** A key that had no group was no violation, whatever its sums would have been. So it must be none with sums of nothing. */
    private boolean keepsRule(Moves moves) {
        for (Sum group : rule.groups()) {
            if (moves.filled.containsKey(group)
                    && assuming(sum -> sum.use() == group.use()).truth(rule.violation()) != Truth.NO
                    && !assumeOldRow(group, moves)) {
                return false;
            }
        }
        return staysFalse(
                rule.violation(), new Differences(assuming(sum -> false), moves.columns::get, moves.sums::get), moves);
    }

    private Values assuming(Predicate<Sum> isZero) {
        return new Values(parent, column -> null, isZero);
    }

    /** Returns whether the condition is true now only if it was before. */
    private boolean staysFalse(Formula condition, Differences differences, Moves moves) {
        if (condition instanceof Formula.All || condition instanceof Formula.Any) {
            for (Formula operand : condition.operands()) {
                if (!staysFalse(operand, differences, moves)) {
                    return false;
                }
            }
            return true;
        }
        if (!differences.touches(condition)) {
            return true;
        }
        if (!(condition instanceof Formula.Comparison test) || !survivesFilling(test, test, moves)) {
            return false;
        }
        Range difference =
                differences.of(test.left()).plus(differences.of(test.right()).negated());
        boolean fallingIsSafe = (test.above() || !test.equal()) && !test.below();
        boolean risingIsSafe = (test.below() || !test.equal()) && !test.above();
        balanced |= !fallingIsSafe && !risingIsSafe;
        return (fallingIsSafe || !difference.mayBeNegative()) && (risingIsSafe || !difference.mayBePositive());
    }

    /** A comparison with a sum that was NULL was not true. So it must not be true with that sum at zero either. */
    private boolean survivesFilling(Formula.Comparison test, Formula part, Moves moves) {
        if (part instanceof Sum sum) {
            return !moves.filled.containsKey(sum)
                    || assuming(sum::equals).truth(test) == Truth.NO
                    || assumeOldRow(sum, moves);
        }
        if (part instanceof Formula.Coalesce coalesce && coalesce.value() instanceof Sum) {
            return survivesFilling(test, coalesce.fallback(), moves);
        }
        for (Formula operand : part.operands()) {
            if (!survivesFilling(test, operand, moves)) {
                return false;
            }
        }
        return true;
    }
}
