package dev.txgate.internal.dialect.sqlite;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.dialect.RowTransfer;
import dev.txgate.internal.dialect.SqlWriter;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Old rows on SQLite, where any column can hold any value. So each is a letter for its storage class, and then its digits. */
final class SqliteRowTransfer implements RowTransfer {
    private static final SqlWriter WRITER = new SqliteWriter();

    @Override
    public String encode(String spelled, Column column) {
        return "CASE typeof(%1$s) WHEN 'integer' THEN 'i' || %1$s WHEN 'real' THEN 'r' || quote(%1$s) WHEN 'text' THEN 't' || hex(%1$s) WHEN 'blob' THEN 'b' || hex(%1$s) END"
                .formatted(spelled);
    }

    /** The digits of text depend on the database's encoding, so a key's text goes as it is. */
    @Override
    public Object encodeKey(Object key, Column column) {
        if (key instanceof ByteBuffer bytes) {
            return "b" + RowTransfer.hex(bytes);
        }
        return (key instanceof Long ? "i" : key instanceof Double ? "r" : "s") + key;
    }

    @Override
    public @Nullable Object asStored(Object key, Column column) {
        String affinity = column.declaration().type();
        if (affinity.equals("TEXT") && key instanceof Long) {
            return key.toString();
        }
        if (affinity.equals("NUMERIC")
                && key instanceof String text
                && text.matches("\\s*[+-]?[\\d.]+([eE][+-]?\\d+)?\\s*")) {
            return text.matches("-?\\d{1,18}") ? Long.valueOf(text) : null;
        }
        return key;
    }

    @Override
    public String fingerprint(String spelled, Column column) {
        return "COALESCE(" + encode(spelled, column) + ", '-')";
    }

    @Override
    public String digest(String prefix, List<Column> columns) {
        return SqliteUserFunctions.DIGEST + "(" + joined(prefix, columns) + ")";
    }

    /** Joins by halves, since SQLite limits the depth of an expression. */
    private String joined(String prefix, List<Column> columns) {
        int half = columns.size() / 2;
        return half == 0
                ? fingerprint(prefix + WRITER.quote(columns.get(0).name()), columns.get(0))
                : "(" + joined(prefix, columns.subList(0, half)) + " || ',' || "
                        + joined(prefix, columns.subList(half, columns.size())) + ")";
    }

    @Override
    public BoundQuery table(List<Column> columns, List<List<@Nullable Object>> rows) {
        StringBuilder list = new StringBuilder("SELECT ");
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            String value = """
        CASE substr(%1$s, 1, 1) WHEN 'i' THEN CAST(%2$s AS INTEGER) WHEN 'r' THEN CAST(%2$s AS REAL) \
        WHEN 't' THEN CAST(unhex(%2$s) AS TEXT) WHEN 'b' THEN unhex(%2$s) ELSE %2$s END""".formatted("j.value ->> " + i, "substr(j.value ->> " + i + ", 2)");
            String affinity = column.declaration().type();
            list.append(keepsValues(affinity, rows, i) ? "CAST(" + value + " AS " + affinity + ")" : value)
                    .append(" COLLATE " + WRITER.quote(column.declaration().collation()) + " AS "
                            + WRITER.quote(column.name()) + ", ");
        }
        return BoundQuery.of(
                list + "j.value ->> " + columns.size() + " AS txgate_digest FROM json_each(?) j",
                RowTransfer.json(rows));
    }

    /** Only a cast gives an expression the column's affinity, by which {@code '5'} equals 5. It must change no value. */
    private static boolean keepsValues(String affinity, List<List<@Nullable Object>> rows, int index) {
        String classes = switch (affinity) {
            case "TEXT" -> "ts";
            case "NUMERIC" -> "ir";
            case "REAL" -> "r";
            default -> "";
        };
        return !classes.isEmpty()
                && rows.stream()
                        .allMatch(row ->
                                !(row.get(index) instanceof String value) || classes.indexOf(value.charAt(0)) >= 0);
    }

    @Override
    public String joinFromLeft() {
        return "CROSS JOIN";
    }
}
