package dev.txgate.joins;

import static dev.txgate.internal.query.JoinEngineSql.quote;

import dev.txgate.api.JoinEngine.Field;
import dev.txgate.api.JoinEngine.Kind;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.UUID;
import org.duckdb.DuckDBColumnType;

/**
 * The forms that a source's column takes: in a batch, in the table, and in the view over that. A decimal of no fixed
 * size is stored as text, since the type that it needs is known only after its last value.
 */
record DuckDbColumn(Field field, Digits digits) {

    DuckDbColumn(Field field) {
        this(field, new Digits(field));
    }

    private boolean fitsLong() {
        return field.precision() > 0 && field.precision() <= Digits.MAX_IN_LONG && field.scale() <= field.precision();
    }

    DuckDbBatch.BatchColumn inBatch() {
        DuckDBColumnType type = switch (field.kind()) {
            case BOOLEAN -> DuckDBColumnType.BOOLEAN;
            case INTEGER, TIMESTAMP, INSTANT -> DuckDBColumnType.BIGINT;
            case DECIMAL -> fitsLong() ? DuckDBColumnType.DECIMAL : DuckDBColumnType.VARCHAR;
            case FLOAT -> DuckDBColumnType.DOUBLE;
            case DATE -> DuckDBColumnType.DATE;
            case UUID, TEXT -> DuckDBColumnType.VARCHAR;
        };
        return new DuckDbBatch.BatchColumn(type, field.scale());
    }

    Object inBatch(Object value) throws SQLException {
        return switch (field.kind()) {
            case BOOLEAN, INTEGER, FLOAT, TEXT -> value;
            case UUID -> value.toString();
            case TIMESTAMP, INSTANT -> Digits.micros(value, field);
            case DATE ->
                LocalDate.ofEpochDay(
                        Math.max(-Integer.MAX_VALUE, Math.min(Integer.MAX_VALUE, ((LocalDate) value).toEpochDay())));
            case DECIMAL -> {
                if (fitsLong()) {
                    yield value;
                }
                digits.add((BigDecimal) value);
                yield ((BigDecimal) value).toPlainString();
            }
        };
    }

    /** Returns what the table stores of the batch's column with that name. */
    String inTable(String column) {
        String stored = switch (field.kind()) {
            case UUID -> "CAST(" + column + " AS UUID)";
            case TIMESTAMP -> time(column, "timestamp");
            case INSTANT -> time(column, "timestamptz");
            default -> column;
        };
        return stored + " AS " + quote(field.name());
    }

    private static String time(String micros, String type) {
        return "CASE %1$s WHEN %3$s THEN %2$s 'infinity' WHEN -%3$s THEN %2$s '-infinity' ELSE make_%2$s(%1$s) END"
                .formatted(micros, type, Long.MAX_VALUE);
    }

    String inView() {
        String name = quote(field.name());
        String type = digits.isInteger() ? "BIGINT" : "DECIMAL(" + Digits.MAX + ", " + digits.scale() + ")";
        return field.kind() == Kind.DECIMAL ? "CAST(" + name + " AS " + type + ") AS " + name : name;
    }
}
