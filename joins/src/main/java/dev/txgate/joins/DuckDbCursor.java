package dev.txgate.joins;

import dev.txgate.api.JoinEngine.Cursor;
import dev.txgate.api.JoinEngine.Field;
import dev.txgate.api.JoinEngine.Kind;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A streamed result. */
final class DuckDbCursor implements Cursor {
    private final Statement statement;
    private final ResultSet rows;
    private final List<Field> fields = new ArrayList<>();

    DuckDbCursor(Statement statement, ResultSet rows) throws SQLException {
        this.statement = statement;
        this.rows = rows;
        ResultSetMetaData about = rows.getMetaData();
        for (int i = 1; i <= about.getColumnCount(); i++) {
            String type = about.getColumnTypeName(i);
            Kind kind = kind(type.replaceFirst("\\(.*\\)$", ""));
            fields.add(new Field(about.getColumnLabel(i), kind, type, 0, kind == Kind.DECIMAL ? about.getScale(i) : 0));
        }
    }

    private static Kind kind(String type) {
        return switch (type) {
            case "BOOLEAN", "DATE", "TIMESTAMP", "UUID", "DECIMAL" -> Kind.valueOf(type);
            case "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER" -> Kind.INTEGER;
            case "HUGEINT", "UHUGEINT", "UBIGINT" -> Kind.DECIMAL;
            case "FLOAT", "DOUBLE" -> Kind.FLOAT;
            case "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" -> Kind.TIMESTAMP;
            case "TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ" -> Kind.INSTANT;
            default -> Kind.TEXT;
        };
    }

    @Override
    public List<Field> fields() {
        return List.copyOf(fields);
    }

    @Override
    public boolean next() throws SQLException {
        try {
            return rows.next();
        } catch (SQLException e) {
            throw DuckDbWorkspace.classified(e);
        }
    }

    @Override
    public @Nullable Object get(int column) throws SQLException {
        int i = column + 1;
        Object value = rows.getObject(i);
        return value == null
                ? null
                : switch (fields.get(column).kind()) {
                    case BOOLEAN, UUID -> value;
                    case INTEGER -> rows.getLong(i);
                    case DECIMAL -> rows.getBigDecimal(i);
                    case FLOAT -> rows.getDouble(i);
                    case DATE -> rows.getObject(i, LocalDate.class);
                    case TIMESTAMP -> rows.getObject(i, LocalDateTime.class);
                    case INSTANT -> rows.getObject(i, OffsetDateTime.class).withOffsetSameInstant(ZoneOffset.UTC);
                    case TEXT -> rows.getString(i);
                };
    }

    @Override
    public void close() throws SQLException {
        statement.close();
    }
}
