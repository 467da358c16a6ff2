package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.dialect.RowTransfer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Old rows on MySQL and MariaDB. Text and bytes travel as hexadecimal digits, so that no character set comes between. */
final class MySqlRowTransfer implements RowTransfer {
    private static final Pattern SIZE = Pattern.compile("^\\w+(\\([\\d,]+\\))");

    /** A function gives NULL for a result above {@code max_allowed_packet}. */
    private static final String TOO_LONG = "!";

    private enum Encoding {
        INTEGER,
        FLOAT,
        INSTANT,
        TEXT,
        JSON,
        BYTES,
        /** Its text, which a cast to its type reads back. */
        PRINTED;

        static Encoding of(Column column) {
            return switch (column.typeName().toLowerCase(Locale.ROOT)) {
                case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "bit" -> INTEGER;
                case "float", "double" -> FLOAT;
                case "timestamp" -> INSTANT;
                case "decimal", "date", "datetime", "time", "uuid", "inet4", "inet6" -> PRINTED;
                case "json" -> JSON;
                default -> column.declaration().collation().isEmpty() ? BYTES : TEXT;
            };
        }
    }

    @Override
    public String encode(String spelled, Column column) {
        return switch (Encoding.of(column)) {
            case INTEGER -> "CAST(" + spelled + " + 0 AS CHAR)";
            case FLOAT -> "CAST(CAST(" + spelled + " AS DOUBLE) AS CHAR)";
            case INSTANT -> "CAST(UNIX_TIMESTAMP(" + spelled + ") AS CHAR)";
            case PRINTED -> "CAST(" + spelled + " AS CHAR)";
            case TEXT, JSON -> hex(spelled, "CONVERT(" + spelled + " USING utf8mb4)");
            case BYTES -> hex(spelled, spelled);
        };
    }

    private static String hex(String spelled, String value) {
        return "IF(" + spelled + " IS NULL, NULL, COALESCE(HEX(" + value + "), '" + TOO_LONG + "'))";
    }

    @Override
    public @Nullable Object read(ResultSet row, int index, Column column) throws SQLException {
        String value = row.getString(index);
        if (TOO_LONG.equals(value)) {
            throw new SQLDataException("a value of " + column.name() + " is too long for max_allowed_packet");
        }
        return value;
    }

    @Override
    public Object encodeKey(Object key, Column column) {
        if (key instanceof ByteBuffer bytes) {
            return RowTransfer.hex(bytes);
        }
        return Encoding.of(column) == Encoding.TEXT
                ? RowTransfer.hex(StandardCharsets.UTF_8.encode(key.toString()))
                : RowTransfer.text(key);
    }

    @Override
    public String fingerprint(String spelled, Column column) {
        Encoding encoding = Encoding.of(column);
        boolean stored = encoding == Encoding.TEXT || column.typeName().matches("(?i).*(blob|binary)");
        return "COALESCE(SHA2(" + (stored ? spelled : encode(spelled, column)) + ", 256), '-')";
    }

    @Override
    public String digest(String prefix, List<Column> columns) {
        return columns.stream()
                .map(column -> fingerprint(prefix + quote(column), column))
                .collect(Collectors.joining(", ", "CONVERT(SHA2(CONCAT_WS(',', ", "), 256) USING ascii)"));
    }

    @Override
    public BoundQuery table(List<Column> columns, List<List<@Nullable Object>> rows) {
        StringBuilder list = new StringBuilder("SELECT ");
        StringBuilder parts = new StringBuilder();
        for (int i = 0; i < columns.size(); i++) {
            list.append(decode("j.c" + i, columns.get(i)) + " AS " + quote(columns.get(i)) + ", ");
            // The servers miscalculate the length of what is computed from a LONGTEXT, and keep it as an empty string.
            parts.append("c" + i + " MEDIUMTEXT CHARACTER SET ascii PATH '$[" + i + "]', ");
        }
        return BoundQuery.of(
                list + "j.txgate_digest FROM JSON_TABLE(?, '$[*]' COLUMNS (" + parts
                        + "txgate_digest VARCHAR(64) CHARACTER SET ascii PATH '$[" + columns.size() + "]')) j",
                RowTransfer.json(rows));
    }

    private static String decode(String text, Column column) {
        String name = column.typeName().toUpperCase(Locale.ROOT);
        String declared = column.declaration().type();
        String collation = column.declaration().collation();
        Matcher sized = SIZE.matcher(declared);
        String size = sized.find() ? sized.group(1) : "";
        String unicode = "CONVERT(UNHEX(" + text + ") USING utf8mb4)";
        return switch (Encoding.of(column)) {
            case INTEGER -> cast(text, declared.contains("unsigned") || name.equals("BIT") ? "UNSIGNED" : "SIGNED");
            case FLOAT -> cast(text, name);
            case INSTANT ->
                cast(
                        "IF(" + text + " + 0 = 0, '0000-00-00', FROM_UNIXTIME(" + cast(text, "DECIMAL(20,6)") + "))",
                        "DATETIME" + size);
            case PRINTED -> cast(text, name + size);
            case JSON -> cast(unicode, "JSON");
            case TEXT ->
                cast(
                                unicode,
                                "CHAR" + (name.endsWith("CHAR") ? size : "") + " CHARACTER SET "
                                        + collation.replaceFirst("_.*", ""))
                        + " COLLATE " + collation;
            case BYTES -> "UNHEX(" + text + ")";
        };
    }

    private static String cast(String value, String type) {
        return "CAST(" + value + " AS " + type + ")";
    }

    private static String quote(Column column) {
        return '`' + column.name().replace("`", "``") + '`';
    }

    /** The planner cannot tell how few rows a JSON text has, and to scan a table would lock all of it. */
    @Override
    public String joinFromLeft() {
        return "STRAIGHT_JOIN";
    }
}
