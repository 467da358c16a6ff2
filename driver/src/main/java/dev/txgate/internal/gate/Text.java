package dev.txgate.internal.gate;

/** Makes stored values and names safe to put in a message or a log. */
public final class Text {
    private Text() {}

    /** Escapes whatever could start a new line, move the cursor or reorder the text. */
    public static String oneLine(String text) {
        StringBuilder safe = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            int type = Character.getType(c);
            boolean unsafe = type == Character.CONTROL
                    || type == Character.FORMAT
                    || type == Character.LINE_SEPARATOR
                    || type == Character.PARAGRAPH_SEPARATOR;
            if (!unsafe) {
                safe.appendCodePoint(c);
            } else {
                safe.append(c == '\n' ? "\\n" : c == '\r' ? "\\r" : c == '\t' ? "\\t" : "\\u%04x".formatted(c));
            }
        });
        return safe.toString();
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
}
