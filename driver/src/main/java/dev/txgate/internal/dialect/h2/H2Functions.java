package dev.txgate.internal.dialect.h2;

import dev.txgate.internal.dialect.SqlFunctions;
import dev.txgate.internal.dialect.TypeFamily;

/** Metrics on H2. */
final class H2Functions extends SqlFunctions {
    @Override
    public String text(String column, String typeName) {
        String text = "CAST(" + column + " AS VARCHAR_CASESENSITIVE)";
        return typeName.equals("CHARACTER") ? "RTRIM(" + text + ")" : text;
    }

    /** H2 counts a character beyond the basic plane as two. */
    @Override
    public String length(String text) {
        return super.length("REGEXP_REPLACE(" + text + ", '(?s).', '.')");
    }

    @Override
    public RegexFlavour regexFlavour() {
        return RegexFlavour.PERL;
    }

    @Override
    public String decimal(String text) {
        return "CAST(" + text + " AS DECFLOAT)";
    }

    @Override
    public String number(String column, String typeName) {
        return typeName.equals("DECFLOAT") ? "NULLIF(" + column + ", " + decimal("'NaN'") + ")" : column;
    }

    @Override
    public String parsed(String text, TypeFamily family) {
        return "CAST(" + text + (family == TypeFamily.TIME ? " AS TIME(6))" : " AS TIMESTAMP(6))");
    }

    @Override
    public String seconds(String value, TypeFamily family) {
        String start = switch (family) {
            case TIME -> "CAST('00:00:00' AS TIME)";
            case INSTANT -> "CAST('1970-01-01 00:00:00Z' AS TIMESTAMP WITH TIME ZONE)";
            default -> "CAST('1970-01-01' AS TIMESTAMP)";
        };
        return "DATEDIFF(MICROSECOND, " + start + ", " + value + ") * 0.000001";
    }
}
