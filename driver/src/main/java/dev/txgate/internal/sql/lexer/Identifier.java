package dev.txgate.internal.sql.lexer;

import java.util.Locale;

/** A name as it was written, without its quotes. */
public record Identifier(String text, boolean quoted) {

    /** Returns the name in lower case. Matching by it finds every spelling, and at worst a namesake too. */
    public String key() {
        return key(text);
    }

    public static String key(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    @Override
    public String toString() {
        return quoted ? '"' + text + '"' : text;
    }
}
