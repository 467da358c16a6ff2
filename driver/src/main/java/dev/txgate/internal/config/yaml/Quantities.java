package dev.txgate.internal.config.yaml;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads numbers and durations, exactly. */
public final class Quantities {
    private static final Pattern DECIMAL = Pattern.compile("[+-]?(?:\\d+(?:\\.\\d*)?|\\.\\d+)(?:[eE]([+-]?\\d+))?");
    private static final Pattern DURATION = Pattern.compile("(\\d{1,12}(?:\\.\\d{1,6})?) *([a-z]+)");
    public static final Pattern AMOUNT = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) *([a-z%]*)");
    private static final Duration LONGEST = Duration.ofHours(24);
    private static final String DURATION_FIX = "give a number and a unit, such as 500ms, 30s, 5m or 1h";

    private Quantities() {}

    public static BigDecimal decimal(YamlValue value) {
        String text = value.text();
        if (text.length() > ParserLimits.NUMBER_LENGTH) {
            throw value.invalid("use a number of at most " + ParserLimits.NUMBER_LENGTH + " characters");
        }
        Matcher number = DECIMAL.matcher(text);
        if (!number.matches()) {
            throw value.invalid("write a number such as 1000 or 0.5, without a unit or separators");
        }
        String exponent = number.group(1);
        if (exponent != null && Math.abs(Double.parseDouble(exponent)) > ParserLimits.EXPONENT) {
            throw value.invalid("use an exponent from -" + ParserLimits.EXPONENT + " to " + ParserLimits.EXPONENT);
        }
        return new BigDecimal(text);
    }

    public static int integer(YamlValue value, int least, int most) {
        BigDecimal number = decimal(value);
        if (number.stripTrailingZeros().scale() > 0
                || number.compareTo(BigDecimal.valueOf(least)) < 0
                || number.compareTo(BigDecimal.valueOf(most)) > 0) {
            throw value.invalid("use a whole number from " + least + " to " + most);
        }
        return number.intValueExact();
    }

    public static Duration duration(YamlValue value, Duration least) {
        Duration duration = parseDuration(value);
        if (duration.compareTo(least) < 0 || duration.compareTo(LONGEST) > 0) {
            throw value.invalid("use a time from " + least.toMillis() + "ms to " + LONGEST.toHours() + "h");
        }
        return duration;
    }

    private static Duration parseDuration(YamlValue value) {
        String text = value.text().toLowerCase(Locale.ROOT);
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        Matcher parts = DURATION.matcher(text);
        if (!parts.matches()) {
            try {
                return Duration.parse(text);
            } catch (DateTimeParseException notIso) {
                throw value.invalid(DURATION_FIX);
            }
        }
        long millis = millisIn(parts.group(2));
        if (millis == 0 || millis > Duration.ofHours(1).toMillis()) {
            throw value.invalid(DURATION_FIX);
        }
        return Duration.ofMillis(new BigDecimal(parts.group(1))
                .multiply(BigDecimal.valueOf(millis))
                .longValue());
    }

    /** Reads an age such as {@code 2h} or {@code P1D}. The unit is that of a bare number. */
    public static BigDecimal seconds(YamlValue age, String unit) {
        String text = age.text().toLowerCase(Locale.ROOT);
        String fix = "give a number with the unit s, min, h, d, w or y";
        Matcher amount = AMOUNT.matcher(text);
        if (!amount.matches()) {
            try {
                return BigDecimal.valueOf(Duration.parse(text).toSeconds());
            } catch (DateTimeParseException notIso) {
                throw age.invalid(fix);
            }
        }
        long each = millisIn(amount.group(2).isEmpty() ? unit.toLowerCase(Locale.ROOT) : amount.group(2)) / 1000;
        if (each == 0) {
            throw age.invalid(fix);
        }
        return new BigDecimal(new BigDecimal(amount.group(1))
                .multiply(BigDecimal.valueOf(each))
                .toBigInteger());
    }

    /** Returns the milliseconds in a unit of time; 0 if the word is none. */
    private static long millisIn(String unit) {
        return switch (unit) {
            case "ms", "millisecond", "milliseconds" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> 1_000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
            case "d", "day", "days" -> 86_400_000;
            case "w", "week", "weeks" -> 7 * millisIn("day");
            case "mo", "month", "months" -> 30 * millisIn("day");
            case "y", "yr", "year", "years" -> 365 * millisIn("day");
            default -> 0;
        };
    }
}
