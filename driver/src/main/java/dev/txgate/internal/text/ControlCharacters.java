package dev.txgate.internal.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The characters that could start a new line, move the cursor or reorder a text. */
public final class ControlCharacters {
    private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private ControlCharacters() {}

    public static String escape(String text) {
        return UNSAFE.matcher(text)
                .replaceAll(
                        found -> Matcher.quoteReplacement(spelling(found.group().codePointAt(0))));
    }

    private static String spelling(int character) {
        return switch (character) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> "\\u%04x".formatted(character);
        };
    }
}
