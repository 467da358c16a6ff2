package dev.txgate.internal.evaluate.external;

import dev.txgate.api.JoinEngine.Kind;
import dev.txgate.api.Reconciliation.Tolerance;
import dev.txgate.internal.join.PortableValueCursor;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.temporal.Temporal;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Compares values from two databases, which may have other types for the same thing. */
final class ValueComparator {
    private ValueComparator() {}

    static boolean agree(@Nullable Object source, @Nullable Object target, @Nullable Tolerance tolerance) {
        if (source == null || target == null) {
            return source == null && target == null;
        }
        if (source instanceof UUID || target instanceof UUID) {
            return source.toString().equalsIgnoreCase(target.toString());
        }
        boolean time = source instanceof Temporal || target instanceof Temporal;
        BigDecimal from = time ? seconds(source) : number(source);
        BigDecimal to = time ? seconds(target) : number(target);
        if (from == null || to == null || (source instanceof String && target instanceof String)) {
            return source.toString().equals(target.toString());
        }
        BigDecimal allowed = tolerance == null || (time && tolerance.percent())
                ? BigDecimal.ZERO
                : tolerance.percent() ? from.abs().multiply(tolerance.amount()).movePointLeft(2) : tolerance.amount();
        return from.subtract(to).abs().compareTo(allowed) <= 0;
    }

    private static @Nullable BigDecimal number(Object value) {
        if (value instanceof Boolean truth) {
            return truth ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        String text = value.toString();
        return text.matches("-?\\d+(\\.\\d+)?(E[+-]?\\d{1,3})?") ? new BigDecimal(text) : null;
    }

    /** Returns the seconds since 1970, where a time without an offset is in UTC; null if it is no time. */
    static @Nullable BigDecimal seconds(Object value) {
        try {
            Object time = value instanceof LocalDate || value instanceof LocalDateTime || value instanceof String
                    ? PortableValueCursor.convert(value.toString(), Kind.INSTANT)
                    : value;
            return time instanceof OffsetDateTime moment
                    ? BigDecimal.valueOf(moment.toEpochSecond()).add(BigDecimal.valueOf(moment.getNano(), 9))
                    : null;
        } catch (DateTimeException e) {
            return null;
        }
    }
}
