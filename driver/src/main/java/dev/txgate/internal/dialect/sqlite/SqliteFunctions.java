package dev.txgate.internal.dialect.sqlite;

import dev.txgate.api.GateException;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.SqlFunctions;
import dev.txgate.internal.dialect.SqlFunctions.RegexFlavour;
import dev.txgate.internal.dialect.TypeFamily;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.Locale;

/** Metrics on SQLite, where a column can hold any value, and where {@link SqliteUserFunctions} fill the gaps. */
final class SqliteFunctions extends SqlFunctions {
    /** A type's name is free text, from which SQLite itself takes only these hints. */
    @Override
    public TypeFamily family(String typeName) {
        String name = typeName.toLowerCase(Locale.ROOT).replaceFirst("\\s*\\(.*", "");
        TypeFamily known = super.family(name);
        if (known != TypeFamily.OTHER || name.equals("blob")) {
            return known;
        }
        return name.contains("int") ? TypeFamily.INTEGER : TypeFamily.TEXT;
    }

    @Override
    public boolean enforcesTypes() {
        return false;
    }

    @Override
    public String text(String column, String typeName) {
        return "CAST(" + column + " AS TEXT)";
    }

    @Override
    public String exact(String text) {
        return text + " COLLATE \"BINARY\"";
    }

    /** LENGTH stops at a NUL character. INSTR does not, and finds a byte that no UTF-8 text has. */
    @Override
    public String length(String text) {
        return "CASE WHEN INSTR(%1$s, CHAR(0)) > 0 THEN INSTR(%1$s || UNHEX('FF'), CAST(UNHEX('FF') AS TEXT)) - 1 ELSE LENGTH(%1$s) END"
                .formatted(text);
    }

    @Override
    public RegexFlavour regexFlavour() {
        return RegexFlavour.PERL;
    }

    @Override
    public String matches(String text, String pattern) {
        return SqliteUserFunctions.MATCHES + "(" + text + ", " + literal(pattern) + ")";
    }

    @Override
    public String decimal(String text) {
        return "CAST(" + text + " AS NUMERIC)";
    }

    @Override
    public String isMultiple(String number, BigDecimal step) {
        return SqliteUserFunctions.IS_MULTIPLE + "(" + number + ", " + literal(step.toPlainString()) + ")";
    }

    @Override
    public String parsed(String text, TypeFamily family) {
        return family == TypeFamily.TIME ? "'1970-01-01 ' || " + text : text;
    }

    @Override
    public String seconds(String value, TypeFamily family) {
        return "unixepoch(" + value + ", 'subsec')";
    }

    /** The driver stores a {@code java.sql.Timestamp} or {@code Date} as milliseconds. */
    @Override
    public String secondsOfNumber(String column) {
        return "CASE typeof(" + column + ") WHEN 'integer' THEN " + column + " / 1000.0 END";
    }

    @Override
    public String now(TypeFamily family) {
        return seconds("'now'", family);
    }

    @Override
    public void install(SqlRunner runner) throws SQLException {
        try {
            SqliteUserFunctions.addTo(runner.connection());
        } catch (NoClassDefFoundError e) {
            throw new GateException(
                    "Metrics, contracts and rules about change on SQLite need the classes of org.xerial:sqlite-jdbc. Put that jar on the same class path as txgate",
                    GateException.BAD_CONFIGURATION);
        }
    }
}
