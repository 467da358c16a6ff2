package dev.txgate.joins;

import dev.txgate.api.JoinEngine.Cursor;
import dev.txgate.api.JoinEngine.Field;
import dev.txgate.api.JoinEngine.Kind;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** A result that is computed when its first row is asked for, and fetched a partition at a time. */
final class SparkCursor implements Cursor {
    private final Dataset<Row> result;
    private final List<Field> fields;
    private @Nullable Iterator<Row> rows;
    private @Nullable Row row;

    SparkCursor(Dataset<Row> result) {
        this.result = result;
        fields = Stream.of(result.schema().fields())
                .map(field -> new Field(
                        field.name(),
                        kind(field.dataType().sql()),
                        field.dataType().sql(),
                        0,
                        field.dataType() instanceof DecimalType decimal ? decimal.scale() : 0))
                .toList();
    }

    private static Kind kind(String type) {
        return switch (type.replaceFirst("\\(.*\\)$", "")) {
            case "BOOLEAN" -> Kind.BOOLEAN;
            case "TINYINT", "SMALLINT", "INT", "BIGINT" -> Kind.INTEGER;
            case "DECIMAL" -> Kind.DECIMAL;
            case "FLOAT", "DOUBLE" -> Kind.FLOAT;
            case "DATE" -> Kind.DATE;
            case "TIMESTAMP_NTZ" -> Kind.TIMESTAMP;
            case "TIMESTAMP" -> Kind.INSTANT;
            default -> Kind.TEXT;
        };
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public boolean next() throws SQLException {
        return SparkWorkspace.translated(() -> {
            rows = rows == null ? result.toLocalIterator() : rows;
            row = rows.hasNext() ? rows.next() : null;
            return row != null;
        });
    }

    @Override
    public @Nullable Object get(int column) {
        Object value = Objects.requireNonNull(row).get(column);
        return value == null
                ? null
                : switch (fields.get(column).kind()) {
                    case INTEGER -> Long.valueOf(((Number) value).longValue());
                    case FLOAT -> Double.valueOf(((Number) value).doubleValue());
                    case INSTANT -> ((Instant) value).atOffset(ZoneOffset.UTC);
                    case TEXT -> value.toString();
                    default -> value;
                };
    }

    @Override
    public void close() {
        rows = null;
    }
}
