package dev.txgate.internal.dialect.h2;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.dialect.RowTransfer;
import dev.txgate.internal.dialect.SqlWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Old rows on H2. A value travels as its text or its bytes, and the rows as an array for each column. */
final class H2RowTransfer implements RowTransfer {
    private static final SqlWriter WRITER = new SqlWriter() {};

    private static boolean isBinary(Column column) {
        return column.typeName().matches("BINARY.*|JSON|GEOMETRY|JAVA_OBJECT");
    }

    private static boolean isArray(Column column) {
        return column.typeName().equals("ARRAY");
    }

    @Override
    public String encode(String spelled, Column column) {
        return isArray(column) ? spelled : "CAST(" + spelled + " AS " + (isBinary(column) ? "VARBINARY)" : "VARCHAR)");
    }

    @Override
    public @Nullable Object read(ResultSet row, int index, Column column) throws SQLException {
        if (isArray(column)) {
            java.sql.Array array = row.getArray(index);
            return array == null ? null : array.getArray();
        }
        return isBinary(column) ? row.getBytes(index) : row.getString(index);
    }

    @Override
    public Object encodeKey(Object key, Column column) {
        return RowTransfer.text(key);
    }

    /** In its text, an array's elements cannot be told from their commas. */
    @Override
    public String fingerprint(String spelled, Column column) {
        String value = isArray(column) ? "CAST(CAST(" + spelled + " AS JSON) AS VARBINARY)" : encode(spelled, column);
        return "COALESCE(RAWTOHEX(HASH('SHA-256', " + value + ")), '-')";
    }

    @Override
    public String digest(String prefix, List<Column> columns) {
        return columns.stream()
                .map(column -> fingerprint(prefix + WRITER.quote(column.name()), column))
                .collect(Collectors.joining(", ", "LOWER(RAWTOHEX(HASH('SHA-256', CONCAT_WS(',', '-', ", "))))"));
    }

    @Override
    public BoundQuery table(List<Column> columns, List<List<@Nullable Object>> rows) {
        BoundQuery.QueryBuilder query = new BoundQuery.QueryBuilder().add("SELECT * FROM UNNEST(");
        StringJoiner names = new StringJoiner("", ") u (", "txgate_digest)");
        for (int i = 0; i < columns.size(); i++) {
            query.add("CAST(? AS " + columns.get(i).declaration().type() + " ARRAY), ", array(rows, i));
            names.add(WRITER.quote(columns.get(i).name()) + ", ");
        }
        return query.add("CAST(? AS VARCHAR ARRAY)", array(rows, columns.size()))
                .add(names.toString())
                .build();
    }

    private static Object array(List<List<@Nullable Object>> rows, int index) {
        return rows.stream().map(row -> row.get(index)).toArray();
    }

    /** H2 runs a subquery in {@code FROM} again for each row that is joined to it, so the time grows with the square. */
    @Override
    public int maxRows() {
        return 1000;
    }
}
