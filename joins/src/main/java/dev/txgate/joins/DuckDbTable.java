package dev.txgate.joins;

import static dev.txgate.internal.sql.JoinSql.quote;

import dev.txgate.api.JoinEngine.Cursor;
import dev.txgate.api.JoinEngine.Field;
import dev.txgate.api.JoinEngine.Kind;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** Streams rows into a table. A decimal of no fixed size arrives as text, and a view gives it the type that it needs. */
record DuckDbTable(DuckDBConnection connection, String name, Cursor rows, BooleanSupplier cancelled) {

    void fill() throws SQLException {
        List<Field> fields = rows.fields();
        List<Digits> digits = fields.stream().map(Digits::new).toList();
        String raw = "txgate_raw_" + name;
        StringJoiner columns = new StringJoiner(", ", "CREATE TABLE " + quote(raw) + " (", ")");
        fields.forEach(field -> columns.add(quote(field.name()) + " " + type(field)));
        execute(columns.toString());
        try (DuckDBAppender appender = connection.createAppender(raw)) {
            while (rows.next()) {
                if (cancelled.getAsBoolean()) {
                    throw new SQLException("the run has ended", "57014");
                }
                appender.beginRow();
                for (int i = 0; i < fields.size(); i++) {
                    Object value = rows.get(i);
                    DuckDBAppender unused = value == null
                            ? appender.appendNull()
                            : append(appender, value, fields.get(i), digits.get(i));
                }
                appender.endRow();
            }
            appender.flush(); // closing would swallow its error
        }
        StringJoiner view = new StringJoiner(", ", "CREATE VIEW " + quote(name) + " AS SELECT ", " FROM " + quote(raw));
        for (int i = 0; i < fields.size(); i++) {
            String column = quote(fields.get(i).name());
            String type = digits.get(i).isInteger()
                    ? "BIGINT"
                    : "DECIMAL(" + Digits.MAX + ", " + digits.get(i).scale() + ")";
            view.add(
                    fields.get(i).kind() == Kind.DECIMAL
                            ? "CAST(" + column + " AS " + type + ") AS " + column
                            : column);
        }
        execute(view.toString());
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static boolean fitsLong(Field field) {
        return field.precision() > 0 && field.precision() <= Digits.MAX_IN_LONG && field.scale() <= field.precision();
    }

    private static String type(Field field) {
        return switch (field.kind()) {
            case BOOLEAN, DATE, TIMESTAMP, UUID -> field.kind().name();
            case INTEGER -> "BIGINT";
            case DECIMAL -> fitsLong(field) ? "DECIMAL(" + Digits.MAX_IN_LONG + ", " + field.scale() + ")" : "VARCHAR";
            case FLOAT -> "DOUBLE";
            case INSTANT -> "TIMESTAMPTZ";
            case TEXT -> "VARCHAR";
        };
    }

    private static DuckDBAppender append(DuckDBAppender appender, Object value, Field field, Digits digits)
            throws SQLException {
        return switch (field.kind()) {
            case BOOLEAN -> appender.append((boolean) value);
            case INTEGER -> appender.append((long) value);
            case FLOAT -> appender.append((double) value);
            case UUID -> appender.append((UUID) value);
            case TEXT -> appender.append((String) value);
            case TIMESTAMP, INSTANT -> appender.appendEpochMicros(Digits.micros(value, field));
            case DATE ->
                appender.appendEpochDays((int)
                        Math.max(-Integer.MAX_VALUE, Math.min(Integer.MAX_VALUE, ((LocalDate) value).toEpochDay())));
            case DECIMAL -> {
                BigDecimal number = (BigDecimal) value;
                if (fitsLong(field)) {
                    yield appender.appendDecimal(
                            number.movePointRight(field.scale()).longValueExact());
                }
                digits.add(number);
                yield appender.append(number.toPlainString());
            }
        };
    }
}
