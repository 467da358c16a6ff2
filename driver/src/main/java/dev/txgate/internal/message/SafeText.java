package dev.txgate.internal.message;

import dev.txgate.internal.text.ControlCharacters;
import java.util.regex.Pattern;

/** Makes stored values and names safe to put in a message or a log. */
public final class SafeText {
    /** Control and formatting characters, and every space but the plain one. */
    public static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Z}&&[^ ]]");

    private SafeText() {}

    /** Escapes whatever could start a new line, move the cursor or reorder the text. */
    public static String oneLine(String text) {
        return ControlCharacters.escape(text);
    }

    /** Spells out what cannot be seen, for someone who must find it in a file. */
    public static String printable(String text) {
        return INVISIBLE
                .matcher(text)
                .replaceAll(found -> "<U+%04X>".formatted(found.group().codePointAt(0)));
    }

    /** Cuts the text to at most this many characters, of which the last is an ellipsis. */
    public static String shortened(String text, int length) {
        if (text.length() <= length || text.codePointCount(0, text.length()) <= length) {
            return text;
        }
        return text.substring(0, text.offsetByCodePoints(0, length - 1)) + "…";
    }

    /** Joins the lines of prose that a person wrote. */
    public static String flowed(String text) {
        return oneLine(text.strip().replaceAll("\\s+", " "));
    }

    /** Returns prose on one line, cut to this length, and with a full stop. */
    public static String sentence(String text, int length) {
        String line = shortened(flowed(text), length);
        return line.endsWith(".") ? line : line + ".";
    }
}
