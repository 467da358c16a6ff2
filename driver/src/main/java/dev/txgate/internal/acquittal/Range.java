package dev.txgate.internal.acquittal;

import java.math.BigDecimal;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a number can be: within two bounds, or NULL, or either.
 *
 * @param low null if there is no such bound
 * @param high the same
 */
record Range(@Nullable BigDecimal low, @Nullable BigDecimal high, boolean mayBeNumber, boolean mayBeNull) {
    static final Range ZERO = of(BigDecimal.ZERO);
    static final Range NULL = new Range(BigDecimal.ZERO, BigDecimal.ZERO, false, true);
    static final Range ANY_NUMBER = new Range(null, null, true, false);
    static final Range ANYTHING = new Range(null, null, true, true);

    static Range of(BigDecimal number) {
        return new Range(number, number, true, false);
    }

    boolean mayBeNegative() {
        return mayBeNumber && (low == null || low.signum() < 0);
    }

    boolean mayBePositive() {
        return mayBeNumber && (high == null || high.signum() > 0);
    }

    boolean mayBeZero() {
        return mayBeNumber && (low == null || low.signum() <= 0) && (high == null || high.signum() >= 0);
    }

    boolean isUnbounded() {
        return low == null && high == null;
    }

    /** Returns the one number that it can be, or null. */
    @Nullable
    BigDecimal single() {
        return low != null && high != null && low.compareTo(high) == 0 ? low : null;
    }

    Range plus(Range other) {
        return !mayBeNumber || !other.mayBeNumber
                ? NULL
                : new Range(
                        both(low, other.low, BigDecimal::add),
                        both(high, other.high, BigDecimal::add),
                        true,
                        mayBeNull || other.mayBeNull);
    }

    Range times(Range other) {
        if (!mayBeNumber || !other.mayBeNumber) {
            return NULL;
        }
        BigDecimal factor = other.single();
        if (factor == null) {
            return single() != null ? other.times(this) : new Range(null, null, true, mayBeNull || other.mayBeNull);
        }
        BigDecimal one = both(low, factor, BigDecimal::multiply);
        BigDecimal two = both(high, factor, BigDecimal::multiply);
        return new Range(
                factor.signum() < 0 ? two : one, factor.signum() < 0 ? one : two, true, mayBeNull || other.mayBeNull);
    }

    Range negated() {
        return times(of(BigDecimal.ONE.negate()));
    }

    /** Returns the range that holds both. */
    Range or(Range other) {
        Range numbers = !other.mayBeNumber
                ? this
                : !mayBeNumber
                        ? other
                        : new Range(
                                both(low, other.low, BigDecimal::min),
                                both(high, other.high, BigDecimal::max),
                                true,
                                false);
        return new Range(numbers.low, numbers.high, numbers.mayBeNumber, mayBeNull || other.mayBeNull);
    }

    /** Returns it with the fallback in the place of NULL. */
    Range orElse(Range fallback) {
        return mayBeNull ? new Range(low, high, mayBeNumber, false).or(fallback) : this;
    }

    /** Returns the sum of any number of such values, or of none. */
    Range repeated() {
        return new Range(
                mayBeNegative() ? null : BigDecimal.ZERO, mayBePositive() ? null : BigDecimal.ZERO, true, false);
    }

    private static @Nullable BigDecimal both(
            @Nullable BigDecimal one, @Nullable BigDecimal other, BinaryOperator<BigDecimal> operator) {
        return one == null || other == null ? null : operator.apply(one, other);
    }
}
