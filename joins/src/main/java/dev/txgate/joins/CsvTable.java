package dev.txgate.joins;

import static dev.txgate.internal.query.JoinEngineSql.quote;
import static dev.txgate.joins.DuckDbWorkspace.literal;

import dev.txgate.api.JoinEngine.Cursor;
import dev.txgate.api.JoinEngine.Field;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Reads a CSV file as text, and gives a column a type only if every value in it is exactly that. DuckDB's own guess
 * would read a sample, and turn decimals into floats.
 *
 * @param declared the decimal mark, if the settings give one
 */
record CsvTable(DuckDbWorkspace workspace, String name, Optional<DecimalMark> declared) {

    private static final String DAY = "\\d{4}-\\d\\d-\\d\\d";
    private static final String MOMENT = DAY + "[T ]\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,6}0*)?)?";

    private static final List<CsvForm> FORMS = List.of(
            new CsvForm("BIGINT", "[+-]?(0|[1-9]\\d*)"),
            new CsvForm("DATE", DAY),
            new CsvForm("TIMESTAMP", DAY + "|" + MOMENT),
            new CsvForm("TIMESTAMPTZ", MOMENT + "(Z|[+-]\\d\\d(:\\d\\d)?)"),
            new CsvForm("BOOLEAN", "(?i)true|false"));

    private record CsvForm(String type, String pattern) {}

    void load(Path file, Path scratch) throws SQLException {
        String raw = quote("txgate_raw_" + name);
        Path copy = scratch.resolve(name + ".csv");
        CsvText.CsvLayout layout;
        try {
            layout = CsvText.normalise(file, copy);
            workspace.execute("CREATE TABLE " + raw + " AS SELECT * FROM read_csv(" + literal(copy.toString())
                    + ", header = true, all_varchar = true, skip = 0, comment = '', quote = '\"', escape = '\"', delim = "
                    + literal(String.valueOf(layout.delimiter())) + ", strict_mode = true, hive_partitioning = false)");
            Files.delete(copy);
        } catch (IOException e) {
            throw new SQLException("it cannot be read: " + e.getMessage(), "42000");
        } catch (SQLException e) {
            throw new SQLException(
                    "it is not well-formed CSV; start with the column names, give every line as many values, and close every quote"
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
            view.add(typed(field.name(), raw, layout) + " AS "
                    + quote(field.name().strip()));
        }
        workspace.define(name, view.toString());
    }

    private String typed(String label, String raw, CsvText.CsvLayout layout) throws SQLException {
        String value = "NULLIF(trim(" + quote(label) + "), '')";
        if (!exists(raw, value + " IS NOT NULL")) {
            return "NULL";
        }
        for (CsvForm form : FORMS) {
            if (allMatch(raw, value, form.pattern()) && allCast(raw, value, form.type())) {
                return "CAST(" + value + " AS " + form.type() + ")";
            }
        }
        DecimalMark mark = mark(label, value, raw, layout.delimiter());
        if (mark != null) {
            String number = mark.plain(value);
            String type = decimal(number, raw);
            if (allCast(raw, number, type)) {
                return "CAST(" + number + " AS " + type + ")";
            }
        }
        return layout.spaced() ? "NULLIF(ltrim(" + quote(label) + "), '')" : quote(label);
    }

    /** Returns the mark under which all of a column's values are numbers, or null if there is none. */
    private @Nullable DecimalMark mark(String label, String value, String raw, char delimiter) throws SQLException {
        if (declared.isPresent()) {
            return allMatch(raw, value, declared.get().pattern()) ? declared.get() : null;
        }
        boolean point = allMatch(raw, value, DecimalMark.POINT.pattern());
        boolean comma = allMatch(raw, value, DecimalMark.COMMA.pattern());
        // A bare 1.250 is in doubt only between semicolons, which spreadsheets use where the comma is taken.
        if (point && comma && !allMatch(raw, value, delimiter == ';' ? "[^.,]*" : "[^,]*")) {
            throw new SQLException(
                    "its column " + label.strip()
                            + " has numbers of the form 1,250 or 1.250, which can be read in two ways;"
                            + " set the join's settings." + DecimalMark.SETTING + " to point or comma",
                    "42000");
        }
        // Between commas, a quoted 1,2 is as likely a list.
        return point ? DecimalMark.POINT : comma && delimiter != ',' ? DecimalMark.COMMA : null;
    }

    private boolean allMatch(String raw, String value, String pattern) throws SQLException {
        return !exists(raw, "NOT regexp_full_match(" + value + ", " + literal(pattern) + ")");
    }

    private boolean allCast(String raw, String value, String type) throws SQLException {
        return !exists(raw, value + " IS NOT NULL AND TRY_CAST(" + value + " AS " + type + ") IS NULL");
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
