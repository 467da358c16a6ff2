package dev.txgate.internal.text;

import java.math.BigDecimal;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A check's message, in which {@code {column}} stands for a row's value, and a doubled brace for a brace. */
public record MessageTemplate(String text) {
    private static final Pattern BRACES = Pattern.compile("\\{\\{|}}|\\{([^{}]+)}|[{}]");

    /** Joins the lines, since YAML leaves line breaks in a long text. */
    public MessageTemplate {
        text = text.strip().replaceAll("\\s+", " ");
    }

    /** Returns the names in its placeholders. */
    public List<String> placeholders() {
        return BRACES.matcher(text)
                .results()
                .filter(found -> found.group(1) != null)
                .map(found -> found.group(1).strip())
                .distinct()
                .toList();
    }

    /** Returns whether a brace is neither doubled nor part of a placeholder. */
    public boolean hasStrayBrace() {
        return BRACES.matcher(text).results().anyMatch(found -> found.group().length() == 1);
    }

    /**
     * Returns the message for one row, on one line. The text is read once, so nothing in a value is taken for a
     * placeholder. One that the row lacks stays as it is written: a faulty message must not cost a refusal its exception.
     */
    public String fill(List<String> columns, List<@Nullable Object> row) {
        return ControlCharacters.escape(
                BRACES.matcher(text).replaceAll(found -> Matcher.quoteReplacement(replacement(found, columns, row))));
    }

    private static String replacement(MatchResult found, List<String> columns, List<@Nullable Object> row) {
        if (found.group(1) == null) {
            return found.group().substring(0, 1);
        }
        int column = ColumnNames.indexOf(found.group(1).strip(), columns);
        return column < 0 ? found.group() : inWords(row.get(column));
    }

    private static String inWords(@Nullable Object value) {
        if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
            return new BigDecimal(number.toString()).toPlainString(); // people do not read 1.0E7
        }
        return value == null ? "NULL" : value.toString();
    }
}
