package dev.txgate.internal.join;

import dev.txgate.api.JoinEngine;
import dev.txgate.api.JoinEngine.Field;
import dev.txgate.api.JoinEngine.Kind;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.sql.lexer.Identifier;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A database's result as exact values, which mean the same whichever database they came from. */
public final class PortableValueCursor implements JoinEngine.Cursor {
    private static final int MAX_SCALE = 1000;
    private static final Pattern WHOLE_DAY = Pattern.compile(".{10}([T ][0:.]+)?");

    private final List<Field> fields;
    private final ResultSet rows;
    private final Deadline deadline;
    private final Getter[] getters;
    private int count;

    @FunctionalInterface
    private interface Getter {
        @Nullable
        Object get() throws SQLException;
    }

    public PortableValueCursor(List<Field> fields, ResultSet rows, Dialect dialect, Deadline deadline)
            throws SQLException {
        this.fields = fields;
        this.rows = rows;
        this.deadline = deadline;
        getters = new Getter[fields.size()];
        for (int i = 0; i < getters.length; i++) {
            Kind kind = fields.get(i).kind();
            int column = i + 1;
            getters[i] = dialect.functions().enforcesTypes() ? typed(kind, column) : () -> loose(kind, column);
        }
    }

    public static List<Field> fields(ResultSet rows, Dialect dialect) throws SQLException {
        ResultSetMetaData about = rows.getMetaData();
        List<Field> fields = new ArrayList<>();
        for (int i = 1; i <= about.getColumnCount(); i++) {
            String label = about.getColumnLabel(i);
            String type = String.valueOf(about.getColumnTypeName(i));
            Kind kind = kind(type.toLowerCase(Locale.ROOT), about.getColumnType(i), dialect);
            boolean folded = label.equals(label.toUpperCase(Locale.ROOT));
            // pgjdbc reports a negative scale as one beyond its greatest.
            boolean scaled = about.getScale(i) >= 0 && about.getScale(i) <= MAX_SCALE;
            boolean fixed = scaled && dialect.functions().enforcesTypes() && !type.equalsIgnoreCase("decfloat");
            int scale = scaled && kind == Kind.DECIMAL ? about.getScale(i) : 0;
            fields.add(new Field(
                    folded ? Identifier.key(label) : label, kind, type, fixed ? about.getPrecision(i) : 0, scale));
        }
        return List.copyOf(fields);
    }

    private static Kind kind(String type, int code, Dialect dialect) {
        boolean strict = dialect.functions().enforcesTypes();
        if (type.equals("uuid")) {
            return Kind.UUID;
        }
        Kind special = dialect.functions().fieldKind(type, code);
        if (special != null) {
            return special;
        }
        return switch (dialect.functions().family(type)) {
            case BOOLEAN -> Kind.BOOLEAN;
            case DATE -> Kind.DATE;
            case TIMESTAMP -> Kind.TIMESTAMP;
            case INSTANT -> Kind.INSTANT;
            default ->
                switch (code) {
                    case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT ->
                        strict && !type.equals("bigint unsigned") ? Kind.INTEGER : Kind.DECIMAL;
                    case Types.NUMERIC, Types.DECIMAL -> Kind.DECIMAL;
                    case Types.REAL, Types.FLOAT, Types.DOUBLE ->
                        type.equals("money") ? Kind.TEXT : type.matches("decimal|numeric") ? Kind.DECIMAL : Kind.FLOAT;
                    case Types.TIMESTAMP -> Kind.TIMESTAMP;
                    case Types.TIMESTAMP_WITH_TIMEZONE -> Kind.INSTANT;
                    default -> Kind.TEXT;
                };
        };
    }

    private Getter typed(Kind kind, int column) throws SQLException {
        int code = rows.getMetaData().getColumnType(column);
        return switch (kind) {
            case BOOLEAN -> () -> orNull(rows.getBoolean(column));
            case INTEGER -> () -> orNull(rows.getLong(column));
            case DECIMAL -> () -> rows.getBigDecimal(column);
            case FLOAT -> () -> orNull(code == Types.REAL ? widened(rows.getFloat(column)) : rows.getDouble(column));
            case DATE -> () -> time(column, LocalDate.class);
            case TIMESTAMP -> () -> time(column, LocalDateTime.class);
            case INSTANT -> () -> rows.getObject(column, OffsetDateTime.class);
            case UUID -> () -> loose(kind, column);
            case TEXT ->
                switch (code) {
                    case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                        () -> hex(rows.getBytes(column));
                    case Types.CHAR -> () -> unpadded(rows.getString(column));
                    default -> () -> rows.getString(column);
                };
        };
    }

    /** MariaDB's driver gives null for a date of zeros, and a NULL key would leave the join unseen. */
    private @Nullable Object time(int column, Class<?> type) throws SQLException {
        Object time = rows.getObject(column, type);
        if (time == null && rows.getString(column) != null) {
            throw new DateTimeException("no date");
        }
        return time;
    }

    private static double widened(float value) {
        return Double.parseDouble(Float.toString(value));
    }

    private @Nullable Object orNull(Object value) throws SQLException {
        return rows.wasNull() ? null : value;
    }

    private static @Nullable String hex(byte @Nullable [] bytes) {
        return bytes == null ? null : "0x" + HexFormat.of().formatHex(bytes);
    }

    private static @Nullable String unpadded(@Nullable String text) {
        return text == null ? null : text.stripTrailing();
    }

    /** Converts by txgate's own rules, since the driver would turn a value of another type into zero. */
    private @Nullable Object loose(Kind kind, int column) throws SQLException {
        Object value = rows.getObject(column);
        if (value == null || value instanceof byte[]) {
            return convert(hex((byte[]) value), kind);
        }
        if (value instanceof Long millis && (kind == Kind.DATE || kind == Kind.TIMESTAMP)) {
            value = LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneId.systemDefault());
        } else if (kind == Kind.DATE && !WHOLE_DAY.matcher(value.toString()).matches()) {
            throw new DateTimeException("more than a date");
        } else if (kind == Kind.FLOAT
                && value instanceof Long whole
                && new BigDecimal(whole.doubleValue()).compareTo(BigDecimal.valueOf(whole)) != 0) {
            throw new IllegalArgumentException("too long for a float");
        }
        return convert(value.toString(), kind);
    }

    /** Throws an unchecked exception if the text is no such value. A time without an offset is in UTC. */
    public static @Nullable Object convert(@Nullable String text, Kind kind) {
        return text == null
                ? null
                : switch (kind) {
                    case BOOLEAN ->
                        text.equalsIgnoreCase("true") || !(text.equalsIgnoreCase("false") || Long.parseLong(text) == 0);
                    case INTEGER -> Long.valueOf(text);
                    case DECIMAL -> new BigDecimal(text);
                    case FLOAT -> Double.valueOf(text);
                    case DATE -> moment(text).toLocalDate();
                    case TIMESTAMP -> moment(text).toLocalDateTime();
                    case INSTANT -> moment(text);
                    case UUID -> UUID.fromString(text);
                    case TEXT -> text;
                };
    }

    private static OffsetDateTime moment(String text) {
        String iso = text.length() == 10 ? text + "T00:00" : text.replace(' ', 'T');
        return iso.matches(".*T.*[Z+-].*")
                ? OffsetDateTime.parse(iso).withOffsetSameInstant(ZoneOffset.UTC)
                : LocalDateTime.parse(iso).atOffset(ZoneOffset.UTC);
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    /** A database that has sent its rows cannot be cancelled, so the time is watched here too. */
    @Override
    public boolean next() throws SQLException {
        if (++count % 1024 == 0 && deadline.hasPassed()) {
            throw deadline.exceeded();
        }
        return rows.next();
    }

    @Override
    public @Nullable Object get(int column) throws SQLException {
        try {
            return getters[column].get();
        } catch (IllegalArgumentException | DateTimeException e) {
            throw unreadable(fields.get(column));
        } catch (SQLException e) {
            throw String.valueOf(e.getSQLState()).startsWith("22") ? unreadable(fields.get(column)) : e;
        }
    }

    private static SQLException unreadable(Field field) {
        return new SQLException(
                "its column " + field.name() + " holds a value that is no " + field.type()
                        + "; mend it, filter it out, or convert it in a view",
                "42000");
    }

    @Override
    public void close() throws SQLException {
        rows.close();
    }
}
