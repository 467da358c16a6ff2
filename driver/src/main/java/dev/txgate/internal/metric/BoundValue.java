package dev.txgate.internal.metric;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A number, date, timestamp or time from a configuration, as a number. Only that number reaches the SQL.
 *
 * @param value for a date or time, in seconds and as written
 * @param offset the seconds by which that is ahead of UTC
 * @param wholeDay whether it is a date without a time
 */
record BoundValue(Scale scale, BigDecimal value, int offset, boolean wholeDay) {
    private static final int DAY = 86_400;
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,100}(\\.\\d{0,100})?|\\.\\d{1,100})([eE][+-]?\\d{1,3})?");
    private static final Pattern MOMENT =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[T ]([\\d:.]+) ?(Z|[+-][\\d:]+)?)?");

    /** What can be compared with each other. */
    enum Scale {
        NUMBER("numbers"),
        MOMENT("dates"),
        CLOCK("times");

        final String plural;

        Scale(String plural) {
            this.plural = plural;
        }
    }

    /** Returns null if the text is none of them. */
    static @Nullable BoundValue parse(String text) {
        if (NUMBER.matcher(text).matches()) {
            return new BoundValue(Scale.NUMBER, new BigDecimal(text), 0, false);
        }
        try {
            Matcher moment = MOMENT.matcher(text);
            if (!moment.matches()) {
                return new BoundValue(Scale.CLOCK, seconds(text), 0, false);
            }
            BigDecimal day = BigDecimal.valueOf(LocalDate.parse(moment.group(1)).toEpochDay() * DAY);
            String time = moment.group(2);
            int offset =
                    moment.group(3) == null ? 0 : ZoneOffset.of(moment.group(3)).getTotalSeconds();
            return new BoundValue(Scale.MOMENT, time == null ? day : day.add(seconds(time)), offset, time == null);
        } catch (DateTimeException e) {
            return null;
        }
    }

    private static BigDecimal seconds(String time) {
        return BigDecimal.valueOf(LocalTime.parse(time).toNanoOfDay(), 9).stripTrailingZeros();
    }

    BoundValue nextDay() {
        return new BoundValue(scale, value.add(BigDecimal.valueOf(DAY)), offset, true);
    }

    /** Returns it as SQL: in UTC to compare with instants, and else as written. */
    String sql(boolean instant) {
        return value.subtract(BigDecimal.valueOf(instant ? offset : 0)).toPlainString();
    }
}
