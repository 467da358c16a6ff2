package dev.txgate.internal.acquittal;

import dev.txgate.internal.capture.ChangedRows;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.Formula;
import dev.txgate.internal.sql.dml.DmlValue.Image;
import java.math.BigDecimal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Works out by how much a change moves a number, without knowing the number. A result that is bounded on some side also
 * says that the number is NULL afterwards only if it was before, and the reverse; but a sum counts as zero while it is NULL.
 *
 * @param before what is known of the values before the change
 * @param ofColumn gives the difference of a column; null if it has not changed
 * @param ofSum the same for a sum
 */
record Differences(
        Values before, Function<String, @Nullable Range> ofColumn, Function<Formula.Sum, @Nullable Range> ofSum) {
    /** Returns the differences within a row that is updated. */
    static Differences of(Table table, ChangedRows rows) {
        Values before = Values.of(table, rows, Image.OLD);
        return new Differences(
                before,
                column -> {
                    if (rows.keeps(column)) {
                        return null;
                    }
                    BigDecimal increment = rows.increment(column);
                    Formula value = new Formula.ColumnValue(column);
                    Range difference = increment != null
                            ? Range.of(increment)
                            : Values.of(table, rows, Image.NEW)
                                    .range(value)
                                    .plus(before.range(value).negated());
                    return difference.mayBeNull() ? Range.ANY_NUMBER : difference;
                },
                sum -> null);
    }

    boolean touches(Formula formula) {
        if (formula instanceof Formula.Sum sum) {
            return ofSum.apply(sum) != null;
        }
        for (String column : formula.ownColumns()) {
            if (ofColumn.apply(column) != null) {
                return true;
            }
        }
        for (Formula operand : formula.operands()) {
            if (touches(operand)) {
                return true;
            }
        }
        return false;
    }

    /** Returns the difference of a number where it is not NULL. */
    Range of(Formula number) {
        if (number instanceof Formula.Plus plus) {
            return of(plus.left()).plus(of(plus.right()));
        }
        if (!touches(number)) {
            return Range.ZERO;
        }
        Range difference = null;
        if (number instanceof Formula.ColumnValue column) {
            difference = ofColumn.apply(column.name());
        } else if (number instanceof Formula.Sum sum) {
            difference = ofSum.apply(sum);
        } else if (number instanceof Formula.Times times && !(touches(times.left()) && touches(times.right()))) {
            boolean left = touches(times.left());
            difference = of(left ? times.left() : times.right())
                    .times(before.range(left ? times.right() : times.left()).orElse(Range.ZERO));
        } else if (number instanceof Formula.Coalesce coalesce && !touches(coalesce.fallback())) {
            difference = coalesced(coalesce);
        } else if (number instanceof Formula.Case choice && !touches(choice.when())) {
            difference = switch (before.truth(choice.when())) {
                case YES -> of(choice.then());
                case NO -> of(choice.otherwise());
                case MAYBE -> of(choice.then()).or(of(choice.otherwise()));
            };
        }
        return difference == null ? Range.ANY_NUMBER : difference;
    }

    private @Nullable Range coalesced(Formula.Coalesce coalesce) {
        if (coalesce.value() instanceof Formula.Sum) {
            return coalesce.fallback() instanceof Formula.Constant zero
                            && zero.value().signum() == 0
                    ? of(coalesce.value())
                    : null;
        }
        return coalesce.value().walk().anyMatch(Formula.Sum.class::isInstance)
                ? null
                : withNullAsZero(coalesce.value());
    }

    /** Returns the difference of a number that counts as zero while it is NULL. */
    Range withNullAsZero(Formula number) {
        return before.range(number).mayBeNull() ? of(number).or(Range.ZERO) : of(number);
    }
}
