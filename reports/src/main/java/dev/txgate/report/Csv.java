package dev.txgate.report;

import dev.txgate.internal.report.Words;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes RFC 4180 rows in which NULL differs from the empty string, and no text is taken for a formula. */
final class Csv {
    private static final Pattern FORMULA = Pattern.compile("[\\t\\r]|[\\s\\p{Z}\\p{C}]*+[=+\\-@＝＋－＠]");
    private static final Pattern NUMBER = Pattern.compile("-\\d+(\\.\\d+)?");

    private Csv() {}

    static void write(List<? extends @Nullable Object> row, Writer out) throws IOException {
        for (int i = 0; i < row.size(); i++) {
            if (i > 0) {
                out.write(',');
            }
            out.write(cell(row.get(i)));
        }
        out.write("\r\n");
    }

    private static String cell(@Nullable Object value) {
        if (value == null) {
            return "";
        }
        if (value instanceof Number) {
            return Words.plain(value);
        }
        String text = value.toString();
        boolean startsPlainly = text.isEmpty() || Character.isLetterOrDigit(text.charAt(0));
        if (!startsPlainly
                && FORMULA.matcher(text).lookingAt()
                && !NUMBER.matcher(text).matches()) {
            text = "'" + text;
        }
        return needsQuotes(text) ? '"' + text.replace("\"", "\"\"") + '"' : text;
    }

    /** Some spreadsheets split at a semicolon or a tab too. */
    private static boolean needsQuotes(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == ',' || c == '"' || c == ';' || c < ' ') {
                return true;
            }
        }
        return text.isEmpty();
    }
}
