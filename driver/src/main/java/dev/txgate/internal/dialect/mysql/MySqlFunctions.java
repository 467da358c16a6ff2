package dev.txgate.internal.dialect.mysql;

import dev.txgate.api.JoinEngine;
import dev.txgate.internal.dialect.SqlFunctions;
import dev.txgate.internal.dialect.SqlFunctions.RegexFlavour;
import dev.txgate.internal.dialect.TypeFamily;
import java.math.BigDecimal;
import java.sql.Types;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Metrics on MySQL and MariaDB. */
final class MySqlFunctions extends SqlFunctions {
    /** One backslash, with or without {@code NO_BACKSLASH_ESCAPES}. */
    private static final String BACKSLASH = "LEFT('\\\\', 1)";

    @Override
    public TypeFamily family(String typeName) {
        return switch (typeName) {
            case "timestamp" -> TypeFamily.INSTANT;
            case "bit" -> TypeFamily.INTEGER;
            default -> super.family(typeName);
        };
    }

    /** A boolean is a small integer, which may be 2, and a TIMESTAMP arrives without its zone. */
    @Override
    public JoinEngine.@Nullable Kind fieldKind(String typeName, int jdbcType) {
        if (jdbcType == Types.BIT || jdbcType == Types.BOOLEAN || typeName.equals("year")) {
            return JoinEngine.Kind.INTEGER;
        }
        return family(typeName) == TypeFamily.INSTANT ? JoinEngine.Kind.TIMESTAMP : null;
    }

    @Override
    public String literal(String text) {
        if (!text.contains("\\")) {
            return super.literal(text);
        }
        String standIn = Character.toString(
                IntStream.concat(IntStream.of('~'), IntStream.range('\u00A1', Character.MIN_SURROGATE))
                        .filter(c -> text.indexOf(c) < 0)
                        .findFirst()
                        .orElseThrow());
        return "REPLACE(" + super.literal(text.replace("\\", standIn)) + ", '" + standIn + "', " + BACKSLASH + ")";
    }

    @Override
    public String text(String column, String typeName) {
        return "CONVERT(" + column + " USING utf8mb4)";
    }

    /** Even a binary collation ignores trailing spaces. */
    @Override
    public String exact(String text) {
        return "CAST(" + text + " AS BINARY)";
    }

    @Override
    public RegexFlavour regexFlavour() {
        return RegexFlavour.PERL;
    }

    @Override
    public String matches(String text, String pattern) {
        return text + " COLLATE utf8mb4_bin REGEXP " + literal(pattern);
    }

    /** A FLOAT prints only six digits, and a DECIMAL holds neither very small numbers nor very large ones. */
    @Override
    public String floatLiteral(BigDecimal number, String typeName) {
        double nearest = typeName.equals("float") ? number.floatValue() : number.doubleValue();
        String text = Double.toString(Math.max(-Double.MAX_VALUE, Math.min(nearest, Double.MAX_VALUE)));
        return text.contains("E") ? text : text + "E0";
    }

    /** On MariaDB a negative number leaves a negative zero, which is not equal to 0. */
    @Override
    public String isMultiple(String number, BigDecimal step) {
        return super.isMultiple("ABS(" + number + ")", step);
    }

    @Override
    public String parsed(String text, TypeFamily family) {
        return "CAST(" + text + (family == TypeFamily.TIME ? " AS TIME(6))" : " AS DATETIME(6))");
    }

    @Override
    public String seconds(String value, TypeFamily family) {
        return switch (family) {
            case INSTANT -> "UNIX_TIMESTAMP(" + value + ")";
            case TIME -> "(FLOOR(TIME_TO_SEC(" + value + ")) + MICROSECOND(" + value + ") * 0.000001)";
            default -> "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', " + value + ") * 0.000001";
        };
    }

    @Override
    public String now(TypeFamily family) {
        return seconds("NOW(6)", family);
    }

    @Override
    public boolean printsRounded(String typeName) {
        return typeName.toLowerCase(Locale.ROOT).startsWith("float");
    }
}
