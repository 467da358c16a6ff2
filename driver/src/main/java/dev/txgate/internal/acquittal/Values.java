package dev.txgate.internal.acquittal;

import dev.txgate.internal.capture.ChangedRows;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.KeyColumnType;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.Formula;
import dev.txgate.internal.sql.dml.DmlValue.Image;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Works out formulas for a row of which some values are known.
 *
 * @param table null if the formulas name no column
 * @param known gives a column's value, or null
 * @param isZero tells the sums that are taken to be zero or NULL; nothing is known of the others
 */
record Values(@Nullable Table table, Function<String, @Nullable Object> known, Predicate<Formula.Sum> isZero) {
    private static final BigDecimal SMALLEST_INTEGER_LIMIT = BigDecimal.valueOf(Byte.MAX_VALUE);

    /** Whether a condition is true. SQL's unknown is not. */
    enum Truth {
        YES,
        MAYBE,
        NO;

        static Truth of(boolean possible, boolean certain) {
            return !possible ? NO : certain ? YES : MAYBE;
        }
    }

    static Values of(Table table, ChangedRows rows, Image image) {
        return new Values(table, column -> rows.value(image, column), sum -> false);
    }

    Truth truth(Formula condition) {
        if (condition instanceof Formula.All || condition instanceof Formula.Any) {
            Truth decisive = condition instanceof Formula.All ? Truth.NO : Truth.YES;
            Truth result = condition instanceof Formula.All ? Truth.YES : Truth.NO;
            for (Formula operand : condition.operands()) {
                Truth own = truth(operand);
                if (own == decisive) {
                    return own;
                }
                result = own == Truth.MAYBE ? own : result;
            }
            return result;
        }
        if (condition instanceof Formula.Comparison test) {
            Range range = range(test.left()).plus(range(test.right()).negated());
            boolean mayFail = (range.mayBeNegative() && !test.below())
                    || (range.mayBeZero() && !test.equal())
                    || (range.mayBePositive() && !test.above());
            return Truth.of(
                    (range.mayBeNegative() && test.below())
                            || (range.mayBeZero() && test.equal())
                            || (range.mayBePositive() && test.above()),
                    !mayFail && !range.mayBeNull());
        }
        if (condition instanceof Formula.IsNull test) {
            Range range = range(test.value());
            return test.negated()
                    ? Truth.of(range.mayBeNumber(), !range.mayBeNull())
                    : Truth.of(range.mayBeNull(), !range.mayBeNumber());
        }
        return condition instanceof Formula.TextEquals test ? textEquals(test) : Truth.MAYBE;
    }

    private Truth textEquals(Formula.TextEquals test) {
        Object value = known.apply(test.column());
        if (value == Column.Null.NULL) {
            return Truth.NO;
        }
        boolean same = test.text().equals(value);
        // Under a collation, strings that differ can be equal.
        if (value == null
                || table == null
                || (!same && table.column(test.column()).type().collated())) {
            return Truth.MAYBE;
        }
        return same != test.negated() ? Truth.YES : Truth.NO;
    }

    Range range(Formula number) {
        if (number instanceof Formula.Constant constant) {
            return Range.of(constant.value());
        } else if (number instanceof Formula.ColumnValue column) {
            return column(column.name());
        } else if (number instanceof Formula.Plus plus) {
            return unlessOverflowing(plus, range(plus.left()).plus(range(plus.right())));
        } else if (number instanceof Formula.Times times) {
            return unlessOverflowing(times, range(times.left()).times(range(times.right())));
        } else if (number instanceof Formula.Coalesce coalesce) {
            return range(coalesce.value()).orElse(range(coalesce.fallback()));
        } else if (number instanceof Formula.Case choice) {
            return switch (truth(choice.when())) {
                case YES -> range(choice.then());
                case NO -> range(choice.otherwise());
                case MAYBE -> range(choice.then()).or(range(choice.otherwise()));
            };
        } else if (number instanceof Formula.Sum sum && isZero.test(sum)) {
            return Range.ZERO.or(Range.NULL);
        }
        return number instanceof Formula.NullConstant ? Range.NULL : Range.ANYTHING;
    }

    /** Where integers overflow, the check's query fails, and only running it can tell. */
    private Range unlessOverflowing(Formula arithmetic, Range result) {
        BigDecimal value = result.single();
        if (table == null || value == null || value.abs().compareTo(SMALLEST_INTEGER_LIMIT) <= 0) {
            return result;
        }
        Table own = table;
        List<KeyColumnType> types = arithmetic.columns().stream()
                .map(column -> own.column(column).type())
                .toList();
        return types.isEmpty()
                        || types.stream()
                                .anyMatch(type -> type.key() == KeyType.DECIMAL
                                        || value.abs().compareTo(BigDecimal.valueOf(type.max())) <= 0)
                ? result
                : Range.ANYTHING;
    }

    /** A value that is no number is only ever asked whether it is NULL. */
    private Range column(String name) {
        Object value = known.apply(name);
        if (value != null) {
            return value == Column.Null.NULL
                    ? Range.NULL
                    : value instanceof Long whole
                            ? Range.of(BigDecimal.valueOf(whole))
                            : value instanceof BigDecimal decimal ? Range.of(decimal) : Range.ANY_NUMBER;
        }
        // MySQL takes a date of zeros for NULL, also in a column that allows none.
        Column column = table == null ? null : table.column(name);
        boolean neverNull = column != null
                && !column.nullable()
                && (column.type().key() == KeyType.INTEGER || column.type().key() == KeyType.DECIMAL);
        return neverNull ? Range.ANY_NUMBER : Range.ANYTHING;
    }
}
