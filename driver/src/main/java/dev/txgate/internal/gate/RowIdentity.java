package dev.txgate.internal.gate;

import dev.txgate.internal.sql.Identifier;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The columns by which two offending rows are the same one: the primary key if they carry it for certain, else all. */
record RowIdentity(List<Integer> columns) {
    static RowIdentity of(Footing footing, ResultSetMetaData result) throws SQLException {
        Rule rule = footing.rule();
        Set<String> names = rule.table == null ? Set.of() : rule.query.namesOf(rule.table);
        List<Integer> key = new ArrayList<>();
        boolean certain = !footing.primaryKey().isEmpty();
        for (String column : footing.primaryKey()) {
            int before = key.size();
            for (int i = 1; i <= result.getColumnCount(); i++) {
                // Another table's column, or an expression, may have the same label.
                if (Identifier.key(result.getColumnLabel(i)).equals(column)
                        && names.contains(Identifier.key(String.valueOf(result.getTableName(i))))) {
                    key.add(i);
                }
            }
            certain &= key.size() == before + 1 && !rule.query.usesAsAlias(column);
        }
        return new RowIdentity(
                certain
                        ? key
                        : IntStream.rangeClosed(1, result.getColumnCount())
                                .boxed()
                                .toList());
    }

    /** Returns the current row's identity, whole and unmasked. It is never shown. */
    List<@Nullable Object> of(ResultSet row) throws SQLException {
        List<@Nullable Object> identity = new ArrayList<>();
        for (int column : columns) {
            Object value = row.getObject(column);
            if (value instanceof Blob || value instanceof byte[]) {
                identity.add(ByteBuffer.wrap(row.getBytes(column)));
            } else if (value instanceof BigDecimal number) {
                identity.add(number.stripTrailingZeros().toPlainString());
            } else {
                // The text of a number depends on whether the driver got it in binary.
                identity.add(value instanceof Number ? value.toString() : row.getString(column));
            }
        }
        return identity;
    }
}
