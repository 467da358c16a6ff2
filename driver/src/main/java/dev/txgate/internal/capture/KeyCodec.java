package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Column.Fill;
import dev.txgate.internal.catalog.Column.Null;
import dev.txgate.internal.catalog.KeyColumnType;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.connection.SqlRunner;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a column's values into keys, where they are certain to be what the database stores and compares. A key is a
 * {@link Long}, {@link String}, {@link UUID}, {@link LocalDate}, {@link LocalDateTime}, {@link OffsetDateTime} in UTC,
 * {@link BigDecimal} without trailing zeros, {@link ByteBuffer}, {@link Double} or {@link Null#NULL}.
 *
 * <p>A new kind of key also needs {@code Bindings} to record its bound values, and {@code SqlRunner.bind} to send it.
 */
record KeyCodec(KeyColumnType type, String typeName, boolean nullable, Fill fill) {

    private static final Pattern INTEGER_TYPE = Pattern.compile("([a-z]*int[a-z0-9]*)(?:\\(\\d+\\))?( unsigned)?");
    private static final Pattern COLLATED_TYPE = Pattern.compile("varchar\\((\\d{1,9})\\) (\\w+)");
    private static final Map<String, Integer> BITS = Map.of(
            "tinyint",
            8,
            "smallint",
            16,
            "int2",
            16,
            "mediumint",
            24,
            "int",
            32,
            "integer",
            32,
            "int4",
            32,
            "bigint",
            64,
            "int8",
            64);
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendLiteral(' ')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .appendOffset("+HH:mm:ss", "+00")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    static KeyCodec of(Column column) {
        return new KeyCodec(column.type(), column.typeName(), column.nullable(), column.fill());
    }

    /**
     * Returns the key that the column holds after a statement gave it this value, or null if that is not certain:
     * the database may round, cut, convert or replace it.
     */
    @Nullable
    Object stored(Object given) {
        if (fill == Fill.COMPUTED) {
            return null;
        }
        if (given == Null.NULL) {
            return nullable && fill == Fill.NOTHING ? given : null;
        }
        Object key = compared(given);
        return fill == Fill.COUNTER && Long.valueOf(0).equals(key) ? null : key;
    }

    /**
     * Returns whether a value for this column is the same, and compares the same, once it has the type of this name.
     */
    boolean survivesCast(Object given, String cast) {
        Matcher integer = INTEGER_TYPE.matcher(cast);
        Matcher collated = COLLATED_TYPE.matcher(cast);
        return switch (type.key()) {
            case INTEGER -> {
                Integer bits = integer.matches() ? BITS.get(integer.group(1)) : null;
                Long value = integer(given);
                yield bits != null
                        && value != null
                        && value
                                >= (integer.group(2) == null
                                        ? KeyColumnType.signed(bits).min()
                                        : 0)
                        && value <= KeyColumnType.signed(bits).max();
            }
            case TEXT ->
                collated.matches()
                        ? collated.group(2).equals(type.domain())
                                && given.toString().length() <= Integer.parseInt(collated.group(1))
                        : Set.of("text", "varchar", "character varying").contains(cast)
                                && type.domain().equals("text");
            case UUID -> cast.equals("uuid");
            case DATE, ZONED_DATE -> cast.equals("date");
            case DECIMAL -> cast.equals("numeric") && type.placeholder().contains("numeric");
            case BYTES, DYNAMIC, TIMESTAMP, INSTANT, ENUM, NONE -> false;
        };
    }

    /** Returns a parameter that finds the rows which were given this value, for a type that is not taken as given. */
    @Nullable
    Object locating(Object given) {
        boolean time = given instanceof Timestamp || given instanceof LocalDateTime || given instanceof OffsetDateTime;
        // Text such as 'now' means something else each time.
        boolean certain = type.key() == KeyType.ENUM
                ? given instanceof String label && label.matches("\\p{Alpha}([\\w -]*\\w)?")
                : time || (given instanceof String text && text.matches("\\d{4}-\\d\\d-\\d\\d[ T\\d:.+-]*"));
        return certain && fill != Fill.COMPUTED ? new SqlRunner.AsGiven(given) : null;
    }

    /** Returns the key of the rows for which {@code column = value} holds, or null if that is not certain. */
    @Nullable
    Object compared(Object given) {
        return switch (type.key()) {
            case INTEGER -> integer(given);
            case UUID -> given instanceof String text ? uuid(text) : given instanceof UUID ? given : null;
            case TEXT -> given instanceof String text && isStoredUnchanged(text) ? text : null;
            case BYTES -> given instanceof ByteBuffer bytes && fits(bytes.remaining()) ? bytes : null;
            case DATE -> given instanceof java.sql.Date day ? date(day.toString()) : date(given);
            case ZONED_DATE -> date(given);
            case DYNAMIC -> dynamic(given);
            case DECIMAL -> decimal(given);
            case TIMESTAMP, INSTANT, ENUM, NONE -> null;
        };
    }

    /** Returns a number that the database adds to the column's values with no rounding; null for any other value. */
    @Nullable
    BigDecimal addend(Object given) {
        // A driver may send a number with an exponent as it is, which MySQL reads as a float.
        BigDecimal number = given instanceof BigDecimal decimal
                ? decimal.toString().contains("E") ? null : decimal
                : given instanceof Long || given instanceof Integer || given instanceof Short
                        ? BigDecimal.valueOf(((Number) given).longValue())
                        : null;
        long scale = type.key() == KeyType.DECIMAL ? type.min() : 0;
        return number != null
                        && (type.key() == KeyType.INTEGER || type.key() == KeyType.DECIMAL)
                        && number.stripTrailingZeros().scale() <= scale
                ? number
                : null;
    }

    /** Returns the key in a result's column, or null if that value cannot serve as one. */
    @Nullable
    Object read(ResultSet row, int index) throws SQLException {
        if (type.key() == KeyType.BYTES) {
            byte[] bytes = row.getBytes(index);
            return bytes == null ? Null.NULL : ByteBuffer.wrap(bytes);
        }
        Object number = type.key() == KeyType.INTEGER ? row.getObject(index) : null;
        if (number instanceof Long || number instanceof Integer) {
            return ((Number) number).longValue();
        }
        Object value = type.key() == KeyType.DYNAMIC
                ? row.getObject(index)
                : number instanceof String ? number : row.getString(index);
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
            case TIMESTAMP, INSTANT -> time((String) value);
            case DECIMAL ->
                ((String) value).matches("-?[\\d.]+(E[+-]?\\d+)?") ? plain(new BigDecimal((String) value)) : null;
            // MySQL can take digits for a label's position, and stores a wrong label as one that equals the empty one.
            case ENUM -> roundTrips((String) value) && !((String) value).matches("[\\s\\d]*") ? value : null;
            case BYTES, NONE -> null;
        };
    }

    private boolean fits(long size) {
        return size >= type.min() && size <= type.max();
    }

    private boolean isStoredUnchanged(String text) {
        return fits(text.length()) && !text.endsWith(" ") && roundTrips(text); // trailing spaces are cut or padded
    }

    /**
     * Returns whether the text is the same in the JVM and in the column, and has no sign that it was changed between.
     */
    private boolean roundTrips(String text) {
        int max = type.maxCharacter();
        return text.codePoints()
                .allMatch(c -> c < 0x80
                        ? c != 0 && (c != '?' || max >= Character.MAX_VALUE)
                        : c <= max && c >= 0xa0 && c != 0xfffd && Character.getType(c) != Character.SURROGATE);
    }

    private @Nullable Long integer(Object given) {
        Long value = null;
        if (given instanceof Long whole) {
            value = whole;
        } else if (given instanceof Integer || given instanceof Short || given instanceof Byte) {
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

    private @Nullable BigDecimal decimal(Object given) {
        boolean exact = given instanceof BigDecimal || given instanceof Long || given instanceof Integer;
        BigDecimal value = exact ? new BigDecimal(given.toString()).stripTrailingZeros() : null;
        return value != null
                        && !(value.signum() < 0 && type.isUnsignedDecimal())
                        && value.scale() <= type.min()
                        && value.precision() - value.scale() <= type.max()
                ? plain(value)
                : null;
    }

    private static BigDecimal plain(BigDecimal value) {
        BigDecimal shortest = value.stripTrailingZeros();
        return shortest.setScale(Math.max(0, shortest.scale()));
    }

    private @Nullable Object time(String text) {
        try {
            LocalDateTime local = LocalDateTime.parse(text, TIME);
            return local.getYear() < 1600 || local.getYear() > 9998
                    ? null
                    : type.key() == KeyType.TIMESTAMP
                            ? local
                            : OffsetDateTime.parse(text, TIME).withOffsetSameInstant(ZoneOffset.UTC);
        } catch (DateTimeParseException e) {
            return null;
        }
    }
}
