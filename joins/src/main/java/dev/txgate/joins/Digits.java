package dev.txgate.joins;

import dev.txgate.api.JoinEngine.Field;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Locale;

/** Finds the type that holds all of a column's decimals exactly. An engine's limits are errors, and never rounding. */
final class Digits {
    static final int MAX = 38;
    static final int MAX_IN_LONG = 18;

    private final Field field;
    private int whole;
    private int scale;

    Digits(Field field) {
        this.field = field;
        scale = Math.min(field.scale(), field.precision() > MAX ? 0 : MAX);
    }

    void add(BigDecimal value) throws SQLException {
        BigDecimal least = value.scale() > scale ? value.stripTrailingZeros() : value;
        whole = Math.max(whole, least.precision() - least.scale());
        scale = Math.max(scale, least.scale());
        if (whole + scale > MAX) {
            throw new SQLException(
                    "its column " + field.name() + " needs more than " + MAX + " digits; round it in a view", "42000");
        }
    }

    int whole() {
        return whole;
    }

    int scale() {
        return scale;
    }

    boolean isInteger() {
        return scale == 0
                && whole <= MAX_IN_LONG
                && field.type().toLowerCase(Locale.ROOT).contains("int");
    }

    /** Returns a time in microseconds since 1970. The ends of time, which stand for infinity, stay the extremes. */
    static long micros(Object time, Field field) throws SQLException {
        OffsetDateTime moment =
                time instanceof LocalDateTime local ? local.atOffset(ZoneOffset.UTC) : (OffsetDateTime) time;
        if (Math.abs(moment.getYear()) > 290_000) {
            return moment.getYear() > 0 ? Long.MAX_VALUE : -Long.MAX_VALUE;
        }
        if (moment.getNano() % 1000 != 0) {
            throw new SQLException(
                    "its column " + field.name() + " is finer than a microsecond; truncate it in a view", "42000");
        }
        return moment.toEpochSecond() * 1_000_000 + moment.getNano() / 1000;
    }
}
