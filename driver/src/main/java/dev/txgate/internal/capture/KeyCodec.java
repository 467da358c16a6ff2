package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Column.Fill;
import dev.txgate.internal.catalog.Column.Null;
import dev.txgate.internal.catalog.KeyColumnType;
import dev.txgate.internal.catalog.KeyType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Turns a column's values into keys, where they are certain to be what the database stores and compares. A key is a {@link
 * Long}, {@link String}, {@link UUID}, {@link LocalDate}, {@link ByteBuffer}, {@link Double} or {@link Null#NULL}.
 *
 * <p>A new kind of key also needs {@code Bindings} to record its bound values, and {@code SqlRunner.bind} to send it.
 */
record KeyCodec(KeyColumnType type, String typeName, boolean nullable, Fill fill) {
    static KeyCodec of(Column column) {
        return new KeyCodec(column.type(), column.typeName(), column.nullable(), column.fill());
    }

    /**
     * Returns the key that the column holds after a statement gave it this value, or null if that is not certain:
     * the database may round, cut, convert or replace it.
     *
     * @param cast the name of a type that the statement casts the value to, or null
     */
    @Nullable
    Object stored(Object given, @Nullable String cast) {
        if (fill == Fill.COMPUTED) {
            return null;
        }
        if (given == Null.NULL) {
            return nullable && fill == Fill.NOTHING ? given : null;
        }
        Object key = compared(given, cast);
        return fill == Fill.COUNTER && Long.valueOf(0).equals(key) ? null : key;
    }

    /** Returns the key of the rows for which {@code column = value} holds, or null if that is not certain. */
    @Nullable
    Object compared(Object given, @Nullable String cast) {
        boolean date = type.key() == KeyType.DATE || type.key() == KeyType.ZONED_DATE;
        if (cast != null && !(cast.equals("uuid") && type.key() == KeyType.UUID) && !(cast.equals("date") && date)) {
            return null;
        }
        return switch (type.key()) {
            case INTEGER -> integer(given);
            case UUID -> given instanceof String text ? uuid(text) : given instanceof UUID ? given : null;
            case TEXT -> given instanceof String text && isStoredUnchanged(text) ? text : null;
            case BYTES -> given instanceof ByteBuffer bytes && fits(bytes.remaining()) ? bytes : null;
            case DATE -> given instanceof java.sql.Date day ? date(day.toString()) : date(given);
            case ZONED_DATE -> date(given);
            case DYNAMIC -> dynamic(given);
            case NONE -> null;
        };
    }

    /** Returns the key in a result's column, or null if that value cannot serve as one. */
    @Nullable
    Object read(ResultSet row, int index) throws SQLException {
        if (type.key() == KeyType.BYTES) {
            byte[] bytes = row.getBytes(index);
            return bytes == null ? Null.NULL : ByteBuffer.wrap(bytes);
        }
        Object value = type.key() == KeyType.DYNAMIC ? row.getObject(index) : row.getString(index);
        if (value == null) {
            return Null.NULL;
        }
        return switch (type.key()) {
            case INTEGER -> parseLong((String) value);
            case UUID -> uuid((String) value);
            case DATE, ZONED_DATE -> date(value);
            case DYNAMIC ->
                value instanceof byte[] bytes
                        ? ByteBuffer.wrap(bytes)
                        : value instanceof Double ? value : dynamic(value);
            // A driver can be told to pad a value that the database compares without padding.
            case TEXT ->
                (typeName.equals("char") && ((String) value).endsWith(" ")) || !roundTrips((String) value)
                        ? null
                        : value;
            case BYTES, NONE -> null;
        };
    }

    private boolean fits(long size) {
        return size >= type.min() && size <= type.max();
    }

    private boolean isStoredUnchanged(String text) {
        return fits(text.length()) && !text.endsWith(" ") && roundTrips(text); // trailing spaces are cut or padded
    }

    /** Returns whether the text is the same in the JVM and in the column, and has no sign that it was changed between. */
    private boolean roundTrips(String text) {
        int max = type.maxCharacter();
        return text.codePoints()
                .allMatch(c -> c < 0x80
                        ? c != 0 && (c != '?' || max >= Character.MAX_VALUE)
                        : c <= max && c >= 0xa0 && c != 0xfffd && Character.getType(c) != Character.SURROGATE);
    }

    private @Nullable Long integer(Object given) {
        Long value = null;
        if (given instanceof Long || given instanceof Integer || given instanceof Short || given instanceof Byte) {
            value = ((Number) given).longValue();
        } else if (given instanceof BigDecimal decimal && decimal.scale() == 0) {
            value = parseLong(decimal.toString());
        }
        return value != null && fits(value) ? value : null;
    }

    private static @Nullable Long parseLong(String integer) {
        try {
            return Long.valueOf(integer);
        } catch (NumberFormatException e) {
            return null;
        }
    }

    private @Nullable Object dynamic(Object given) {
        if (given instanceof String || given instanceof UUID || given instanceof LocalDate) {
            String text = given.toString();
            return roundTrips(text) ? text : null;
        }
        return given instanceof ByteBuffer ? given : given instanceof BigDecimal ? null : integer(given);
    }

    private static @Nullable UUID uuid(String text) {
        try {
            UUID uuid = UUID.fromString(text);
            return uuid.toString().equalsIgnoreCase(text) ? uuid : null;
        } catch (IllegalArgumentException e) {
            return null;
        }
    }

    private static @Nullable LocalDate date(Object given) {
        try {
            LocalDate date =
                    given instanceof String text ? LocalDate.parse(text) : given instanceof LocalDate day ? day : null;
            // Drivers disagree on the calendar before its reform.
            return date != null && date.getYear() >= 1600 && date.getYear() <= 9999 ? date : null;
        } catch (DateTimeParseException e) {
            return null;
        }
    }
}
