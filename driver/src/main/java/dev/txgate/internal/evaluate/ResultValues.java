package dev.txgate.internal.evaluate;

import dev.txgate.internal.message.SafeText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.temporal.Temporal;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads a result's values as plain Java values, which need no driver to be shown or serialized. */
public final class ResultValues {
    private ResultValues() {}

    /** Returns a column's value, or its text where Java has no such value, as with MariaDB's year 0000. */
    public static @Nullable Object object(ResultSet row, int column) throws SQLException {
        try {
            return row.getObject(column);
        } catch (IllegalArgumentException | DateTimeException e) {
            return row.getString(column);
        } catch (SQLException e) {
            // pgjdbc takes money for a double, and cannot read its separators.
            if (row.getMetaData().getColumnTypeName(column).equals("money")) {
                return row.getString(column);
            }
            throw e;
        }
    }

    public static @Nullable Object read(ResultSet row, int column, int maxLength) throws SQLException {
        Object value = object(row, column);
        if (value == null
                || value instanceof Boolean
                || value instanceof UUID
                || value instanceof Temporal
                || isPlainNumber(value)) {
            return value;
        }
        if (value instanceof java.sql.Timestamp timestamp) {
            return timestamp.toLocalDateTime();
        }
        if (value instanceof java.sql.Date date) {
            return date.toLocalDate();
        }
        byte[] bytes = value instanceof Blob blob
                ? blob.getBytes(1, (int) Math.min(blob.length(), maxLength))
                : value instanceof byte[] raw ? raw : null;
        String text = bytes != null
                ? "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, maxLength))
                : value instanceof Clob clob
                        ? clob.getSubString(1, (int) Math.min(clob.length(), maxLength + 1))
                        : row.getString(column);
        return SafeText.shortened(text, maxLength);
    }

    private static boolean isPlainNumber(Object value) {
        return value instanceof BigDecimal
                || value instanceof BigInteger
                || (value instanceof Number && value.getClass().getPackageName().equals("java.lang"));
    }
}
