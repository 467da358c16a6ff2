package dev.txgate.internal.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads numbers and durations, exactly. */
final class Quantities {
    private static final Pattern DECIMAL = Pattern.compile("[+-]?(?:\\d+(?:\\.\\d*)?|\\.\\d+)(?:[eE]([+-]?\\d+))?");
    private static final Pattern DURATION = Pattern.compile("(\\d{1,12}(?:\\.\\d{1,6})?) *([a-z]+)");
    private static final Duration LONGEST = Duration.ofHours(24);
    private static final String DURATION_FIX = "give a number and a unit, such as 500ms, 30s, 5m or 1h";

    private Quantities() {}

    static BigDecimal decimal(Value value) {
        String text = value.text();
        if (text.length() > Limits.NUMBER_LENGTH) {
            throw value.invalid("use a number of at most " + Limits.NUMBER_LENGTH + " characters");
        }
        Matcher number = DECIMAL.matcher(text);
        if (!number.matches()) {
            throw value.invalid("write a number such as 1000 or 0.5, without a unit or separators");
        }
        String exponent = number.group(1);
        if (exponent != null && Math.abs(Double.parseDouble(exponent)) > Limits.EXPONENT) {
            throw value.invalid("use an exponent from -" + Limits.EXPONENT + " to " + Limits.EXPONENT);
        }
        return new BigDecimal(text);
    }

    static int integer(Value value, int least, int most) {
        BigDecimal number = decimal(value);
        if (number.stripTrailingZeros().scale() > 0
                || number.compareTo(BigDecimal.valueOf(least)) < 0
                || number.compareTo(BigDecimal.valueOf(most)) > 0) {
            throw value.invalid("use a whole number from " + least + " to " + most);
        }
        return number.intValueExact();
    }

    static Duration duration(Value value, Duration least) {
        Duration duration = parseDuration(value);
        if (duration.compareTo(least) < 0 || duration.compareTo(LONGEST) > 0) {
            throw value.invalid("use a time from " + least.toMillis() + "ms to " + LONGEST.toHours() + "h");
        }
        return duration;
    }

    private static Duration parseDuration(Value value) {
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
        long millis = switch (parts.group(2)) {
            case "ms", "millisecond", "milliseconds" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> 1_000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "h", "hour", "hours" -> 3_600_000;
            default -> throw value.invalid(DURATION_FIX);
        };
        return Duration.ofMillis(new BigDecimal(parts.group(1))
                .multiply(BigDecimal.valueOf(millis))
                .longValue());
    }
}
