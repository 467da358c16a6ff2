package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.dialect.RowTransfer;
import dev.txgate.internal.dialect.SqlWriter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Old rows on PostgreSQL. A value is the text of its type's output function, which its input function reads back. */
final class PostgreSqlRowTransfer implements RowTransfer {
    private static final SqlWriter WRITER = new PostgreSqlWriter();

    /** A cast to text may be the user's own, and {@code IS NULL} also holds for a composite value of NULLs. */
    @Override
    public String encode(String spelled, Column column) {
        return "CASE pg_catalog.num_nulls(" + spelled + ") WHEN 0 THEN pg_catalog.format('%s', " + spelled + ") END";
    }

    @Override
    public Object encodeKey(Object key, Column column) {
        return key instanceof ByteBuffer bytes ? "\\x" + RowTransfer.hex(bytes) : RowTransfer.text(key);
    }

    @Override
    public String fingerprint(String spelled, Column column) {
        return "(COALESCE('=' || " + encode(spelled, column) + ", '-') COLLATE \"C\")";
    }

    @Override
    public String digest(String prefix, List<Column> columns) {
        StringJoiner row = new StringJoiner(", ", "ROW(", ")");
        for (Column column : columns) {
            String name = prefix + WRITER.quote(column.name());
            row.add(column.typeName().equals("timestamptz") ? "pg_catalog.timezone('UTC', " + name + ")" : name);
        }
        String digest = "pg_catalog.encode(pg_catalog.sha256(pg_catalog.convert_to(pg_catalog.format('%s', " + row
                + "), pg_catalog.getdatabaseencoding())), 'hex')";
        boolean mayHoldFloats = columns.stream()
                .anyMatch(column -> column.typeName().matches("float.|array|point|lseg|line|box|path|polygon|circle")
                        || column.declaration().type().startsWith("\""));
        return mayHoldFloats
                ? "CASE WHEN CAST(pg_catalog.current_setting('extra_float_digits') AS integer) > 0 THEN " + digest
                        + " ELSE '' END"
                : digest;
    }

    @Override
    public BoundQuery table(List<Column> columns, List<List<@Nullable Object>> rows) {
        StringJoiner list = new StringJoiner("", "SELECT ", "u.c" + columns.size() + " AS txgate_digest");
        for (int i = 0; i < columns.size(); i++) {
            Column.Declaration declared = columns.get(i).declaration();
            list.add("CAST(u.c" + i + " AS " + declared.type() + ")"
                    + (declared.collation().isEmpty() ? "" : " COLLATE " + declared.collation()) + " AS "
                    + WRITER.quote(columns.get(i).name()) + ", ");
        }
        BoundQuery.QueryBuilder query = new BoundQuery.QueryBuilder().add(list + " FROM ROWS FROM (");
        StringJoiner names = new StringJoiner(", ", ") u (", ")");
        for (int i = 0; i <= columns.size(); i++) {
            int index = i;
            query.add(
                    (i == 0 ? "" : ", ") + "pg_catalog.unnest(CAST(? AS pg_catalog.text[]))",
                    rows.stream().map(row -> row.get(index)).toArray(String[]::new));
            names.add("c" + i);
        }
        return query.add(names.toString()).build();
    }
}
