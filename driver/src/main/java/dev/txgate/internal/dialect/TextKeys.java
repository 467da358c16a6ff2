package dev.txgate.internal.dialect;

/** Which text a session carries to the database and back unchanged. A check with any other key runs whole. */
public enum TextKeys {
    ALL,
    /** Its encoding lacks some characters, and puts a question mark in their place. */
    ASCII,
    /** It pads text, so that a value as it was given does not equal the stored one. */
    NONE;

    public static final String NOT_CARRIED = "the session's settings may change the text of a key";

    public boolean carries(Object key) {
        return this == ALL
                || !(key instanceof String text)
                || (this == ASCII && text.chars().allMatch(c -> c < 0x80 && c != '?'));
    }

    public TextKeys narrower(TextKeys other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
