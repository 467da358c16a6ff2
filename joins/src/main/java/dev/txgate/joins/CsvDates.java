package dev.txgate.joins;

import static dev.txgate.joins.DuckDbWorkspace.literal;

import dev.txgate.api.JoinEngine.DateOrder;

/** Writes the SQL that reads dates as people spell them. The patterns keep strptime from taking 25 for the year 25. */
final class CsvDates {
    static final String ISO_DAY = "\\d{4}-\\d\\d-\\d\\d";
    static final String ISO_MOMENT = ISO_DAY + "[T ]\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,6}0*)?)?";

    private static final String TIME = "(?i)(?:,? +|T)(\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{1,6}0*)?)?( ?[ap]m)?)$";
    private static final String WEEKDAY = "^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* ";
    private static final String DAY = "\\d\\d?(st|nd|rd|th)?";
    private static final String MONTH = "[a-z]{3,9}";
    private static final String GAP = "[-/., ]+";

    private CsvDates() {}

    /**
     * Returns SQL for the value's day, which is NULL if it has none.
     *
     * @param declared whether the order is the datastore's. Only then is 10.11.12 a date, and not a code.
     */
    static String day(String value, DateOrder order, boolean declared) {
        String text = "regexp_replace(lower(regexp_replace(%s, %s, '')), %s, '')"
                .formatted(value, literal(TIME), literal(WEEKDAY));
        String shortYear = declared ? "\\d\\d?[-/.]\\d\\d?[-/.]\\d\\d" : "\\d\\d?/\\d\\d?/\\d\\d";
        String longYear = "\\d\\d?(-\\d\\d?-|/\\d\\d?/|\\. ?\\d\\d?\\. ?)\\d{4}";
        String numeric = switch (order) {
            case DMY -> when(text, longYear, "%d %m %Y") + when(text, shortYear, "%d %m %y");
            case MDY -> when(text, longYear, "%m %d %Y") + when(text, shortYear, "%m %d %y");
            case YMD ->
                when(
                        text,
                        "\\d\\d" + (declared ? "[-/.]\\d\\d?[-/.]" : "/\\d\\d/") + "\\d\\d" + (declared ? "?" : ""),
                        "%y %m %d");
        };
        return "CAST(CASE"
                + when(text, "\\d{4}(-\\d\\d?-\\d\\d?|/\\d\\d?/\\d\\d?|\\.\\d\\d\\.\\d\\d)", "%Y %m %d")
                + numeric
                + when(text, String.join(GAP, DAY, MONTH, "\\d{4}"), "%d %b %Y")
                + when(text, String.join(GAP, MONTH, DAY, "\\d{4}"), "%b %d %Y")
                + when(text, String.join(GAP, "\\d{4}", MONTH, DAY), "%Y %b %d")
                + when(
                        text,
                        String.join(GAP, DAY, MONTH, "\\d\\d"),
                        declared && order == DateOrder.YMD ? "%y %b %d" : "%d %b %y")
                + " END AS DATE)";
    }

    /** Returns SQL for the value's day and time, which is midnight if it has none. */
    static String moment(String value, DateOrder order, boolean declared) {
        String time = "replace(regexp_extract(%s, %s, 1), ' ', '')".formatted(value, literal(TIME));
        return "(" + day(value, order, declared) + " + CASE WHEN " + time + " = '' THEN TIME '00:00'"
                + " WHEN " + time + " ILIKE '%m' THEN CAST(try_strptime(" + time
                + ", ['%I:%M%p', '%I:%M:%S%p', '%I:%M:%S.%f%p']) AS TIME) ELSE TRY_CAST(" + time + " AS TIME) END)";
    }

    private static String when(String text, String pattern, String format) {
        String words = format.contains("%b")
                ? "regexp_replace(regexp_replace(" + text + ", '(\\d)(st|nd|rd|th)', '\\1'), 'sept\\b', 'sep')"
                : text;
        return " WHEN regexp_full_match(%s, %s) THEN try_strptime(regexp_replace(%s, %s, ' ', 'g'), [%s, %s])"
                .formatted(
                        text,
                        literal(pattern),
                        words,
                        literal(GAP),
                        literal(format),
                        literal(format.replace("%b", "%B")));
    }
}
