package dev.txgate.joins;

import static dev.txgate.internal.sql.JoinSql.quote;
import static dev.txgate.joins.DuckDbWorkspace.literal;

import dev.txgate.api.JoinEngine.Cursor;
import dev.txgate.api.JoinEngine.Field;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;

/**
 * Reads a CSV file as text, and gives a column a type only if every value in it is exactly that. DuckDB's own guess
 * would read a sample, and turn decimals into floats.
 */
record CsvTable(DuckDbWorkspace workspace, String name) {
    private static final String WHOLE = "[+-]?(0|[1-9]\\d*)";
    private static final String DAY = "\\d{4}-\\d\\d-\\d\\d";
    private static final String MOMENT = DAY + "[T ]\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,6}0*)?)?";

    private record Form(String type, String pattern) {}

    void load(Path file, Path scratch) throws SQLException {
        String raw = quote("txgate_raw_" + name);
        Path copy = scratch.resolve(name + ".csv");
        char delimiter;
        try {
            delimiter = CsvText.normalise(file, copy);
            workspace.execute("CREATE TABLE " + raw + " AS SELECT * FROM read_csv(" + literal(copy.toString())
                    + ", header = true, all_varchar = true, skip = 0, comment = '', quote = '\"', escape = '\"', delim = "
                    + literal(String.valueOf(delimiter)) + ", strict_mode = true, hive_partitioning = false)");
            Files.delete(copy);
        } catch (IOException e) {
            throw new SQLException("it cannot be read: " + e.getMessage(), "42000");
        } catch (SQLException e) {
            throw new SQLException(
                    "it is not well-formed CSV; give every line as many values as the first, and close every quote"
                            + String.valueOf(e.getMessage())
                                    .replaceFirst("(?s).*?Line: (\\d+).*|.*", " $1")
                                    .replaceFirst("^ (\\d+)", " (near line $1)"),
                    "42000");
        }
        List<Field> fields;
        try (Cursor none = workspace.query("SELECT * FROM " + raw + " LIMIT 0")) {
            fields = none.fields();
        }
        StringJoiner view = new StringJoiner(", ", "SELECT ", " FROM " + raw);
        for (Field field : fields) {
            view.add(typed(quote(field.name()), raw, delimiter) + " AS "
                    + quote(field.name().strip()));
        }
        workspace.define(name, view.toString());
    }

    private String typed(String column, String raw, char delimiter) throws SQLException {
        String value = "NULLIF(trim(" + column + "), '')";
        String number = "replace(" + value + ", ',', '.')";
        if (!exists(raw, value + " IS NOT NULL")) {
            return "NULL";
        }
        List<Form> forms = List.of(
                new Form("BIGINT", WHOLE),
                new Form("DECIMAL", WHOLE + "(\\.\\d+)?"),
                new Form("DECIMAL", WHOLE + (delimiter == ',' ? "" : "(,\\d+)?")),
                new Form("DATE", DAY),
                new Form("TIMESTAMP", DAY + "|" + MOMENT),
                new Form("TIMESTAMPTZ", MOMENT + "(Z|[+-]\\d\\d(:\\d\\d)?)"),
                new Form("BOOLEAN", "(?i)true|false"));
        for (Form form : forms) {
            if (!exists(raw, "NOT regexp_full_match(" + value + ", " + literal(form.pattern()) + ")")) {
                boolean decimal = form.type().equals("DECIMAL");
                String cast = "CAST(" + (decimal ? number : value) + " AS "
                        + (decimal ? decimal(number, raw) : form.type()) + ")";
                if (!exists(raw, value + " IS NOT NULL AND TRY_" + cast + " IS NULL")) {
                    return cast;
                }
            }
        }
        return column;
    }

    private String decimal(String number, String raw) throws SQLException {
        try (Cursor row = workspace.query("SELECT MAX(length(split_part(" + number + ", '.', 2))) FROM " + raw)) {
            long scale = row.next() && row.get(0) instanceof Long longest ? longest : 0;
            return scale > Digits.MAX ? "VARCHAR" : "DECIMAL(" + Digits.MAX + ", " + scale + ")";
        }
    }

    private boolean exists(String raw, String condition) throws SQLException {
        try (Cursor rows = workspace.query("SELECT 1 FROM " + raw + " WHERE " + condition + " LIMIT 1")) {
            return rows.next();
        }
    }
}
