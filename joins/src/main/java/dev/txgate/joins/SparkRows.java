package dev.txgate.joins;

import dev.txgate.api.JoinEngine.Cursor;
import dev.txgate.api.JoinEngine.Field;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Rows that only this process can read, copied to its heap to be handed to Spark. */
record SparkRows(List<Row> rows, StructType schema) {

    static SparkRows of(Cursor cursor) throws SQLException {
        List<Field> fields = cursor.fields();
        List<Digits> digits = fields.stream().map(Digits::new).toList();
        List<Row> rows = new ArrayList<>();
        while (cursor.next()) {
            @Nullable Object[] values = new Object[fields.size()];
            for (int i = 0; i < values.length; i++) {
                Object value = cursor.get(i);
                values[i] = value == null ? null : converted(value, fields.get(i), digits.get(i));
            }
            rows.add(RowFactory.create(values));
        }
        StructType schema = new StructType();
        for (int i = 0; i < fields.size(); i++) {
            schema = schema.add(fields.get(i).name(), type(fields.get(i), digits.get(i)));
        }
        return new SparkRows(rows, schema);
    }

    private static Object converted(Object value, Field field, Digits digits) throws SQLException {
        switch (field.kind()) {
            case DECIMAL -> digits.add((BigDecimal) value);
            case TIMESTAMP, INSTANT -> {
                long unused = Digits.micros(value, field); // for its refusal to round
            }
            case UUID -> {
                return value.toString();
            }
            default -> {}
        }
        return value instanceof OffsetDateTime moment ? moment.toInstant() : value;
    }

    private static DataType type(Field field, Digits digits) {
        return switch (field.kind()) {
            case BOOLEAN -> DataTypes.BooleanType;
            case INTEGER -> DataTypes.LongType;
            case DECIMAL -> DataTypes.createDecimalType(Math.max(1, digits.whole() + digits.scale()), digits.scale());
            case FLOAT -> DataTypes.DoubleType;
            case DATE -> DataTypes.DateType;
            case TIMESTAMP -> DataTypes.TimestampNTZType;
            case INSTANT -> DataTypes.TimestampType;
            case UUID, TEXT -> field.type().equals("\"NULL\"") ? DataTypes.NullType : DataTypes.StringType;
        };
    }
}
