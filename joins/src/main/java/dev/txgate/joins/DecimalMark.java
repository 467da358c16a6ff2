package dev.txgate.joins;

import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;

/** How a file writes numbers: with one sign before the fraction, and perhaps the other between thousands. */
enum DecimalMark {
    POINT('.', ','),
    COMMA(',', '.');

    static final String SETTING = "decimalMark";

    private final char fraction;
    private final char thousands;

    DecimalMark(char fraction, char thousands) {
        this.fraction = fraction;
        this.thousands = thousands;
    }

    static Optional<DecimalMark> in(Map<String, String> settings) throws SQLException {
        String given = settings.get(SETTING);
        if (given == null) {
            return Optional.empty();
        }
        return switch (given) {
            case "point" -> Optional.of(POINT);
            case "comma" -> Optional.of(COMMA);
            default -> throw new SQLException(SETTING + " is " + given + "; use point or comma", "42000");
        };
    }

    /** Returns the pattern of a number. One with a leading zero is a code, and no number. */
    String pattern() {
        String part = "[" + fraction + "]\\d+";
        return "[+-]?((0|[1-9]\\d*|[1-9]\\d{0,2}([" + thousands + "]\\d{3})+)(" + part + ")?|" + part + ")";
    }

    /** Returns SQL that respells such a number as SQL does. */
    String plain(String value) {
        return "replace(replace(" + value + ", '" + thousands + "', ''), '" + fraction + "', '.')";
    }
}
