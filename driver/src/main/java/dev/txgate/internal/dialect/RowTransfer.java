package dev.txgate.internal.dialect;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.connection.BoundQuery;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the values that rows had are read out of a database, and later handed back to it as a table. A value must come back
 * as it was stored, whatever its type, so it travels in an encoding of the database's own and is never taken apart in Java.
 */
public interface RowTransfer {

    /** Returns what a query selects to get a column's value in its encoding. NULL stays NULL. */
    String encode(String spelled, Column column);

    /**
     * Reads what {@link #encode} has selected.
     *
     * @throws java.sql.SQLDataException if the database could not encode it
     */
    default @Nullable Object read(ResultSet row, int index, Column column) throws SQLException {
        return row.getString(index);
    }

    /** Returns the encoding of a key that a statement gave. */
    Object encodeKey(Object key, Column column);

    /** Returns the key as it is read back once it is stored; null if that is not certain. */
    default @Nullable Object asStored(Object key, Column column) {
        return key;
    }

    /** Returns text that is never NULL, and that is equal for two values only if they are the same to the last byte. */
    String fingerprint(String spelled, Column column);

    /** Returns a hash of the columns' values, in lower-case hexadecimal digits; empty where the session would blur them. */
    String digest(String prefix, List<Column> columns);

    /** Returns a query that gives the rows. Each has the encoded values of the columns, and then a digest, which is called {@code txgate_digest}. */
    BoundQuery table(List<Column> columns, List<List<@Nullable Object>> rows);

    /** Returns the keyword of an inner join that is best driven from its left side. */
    default String joinFromLeft() {
        return "JOIN";
    }

    /** Returns the most rows that a {@link #table} is to have. */
    default int maxRows() {
        return Integer.MAX_VALUE;
    }

    /** Returns a key other than bytes as SQL writes it. */
    static String text(Object key) {
        if (key instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
        }
        if (key instanceof OffsetDateTime time) {
            return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time);
        }
        return key instanceof BigDecimal number ? number.toPlainString() : key.toString();
    }

    static String hex(ByteBuffer bytes) {
        byte[] copy = new byte[bytes.remaining()];
        bytes.duplicate().get(copy);
        return HexFormat.of().formatHex(copy);
    }

    /** Returns the rows as a JSON array of arrays of strings, in ASCII. */
    static String json(List<List<@Nullable Object>> rows) {
        StringBuilder json = new StringBuilder("[");
        for (List<@Nullable Object> row : rows) {
            json.append(json.length() == 1 ? "[" : ",[");
            for (Object value : row) {
                if (value == null) {
                    json.append("null,");
                    continue;
                }
                json.append('"');
                value.toString().chars().forEach(c -> {
                    if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                        json.append("\\u%04x".formatted(c));
                    } else {
                        json.append((char) c);
                    }
                });
                json.append("\",");
            }
            json.setCharAt(json.length() - 1, ']');
        }
        return json.append(']').toString();
    }
}
