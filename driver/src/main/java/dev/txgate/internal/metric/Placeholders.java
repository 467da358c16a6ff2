package dev.txgate.internal.metric;

import dev.txgate.api.Metric.Template;
import dev.txgate.internal.dialect.Dialect;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts quoted names in the place of {@code {table}} and its kin. Comments and longer strings are left alone. */
public final class Placeholders {
    private static final Pattern PART =
            Pattern.compile("(['\"`]?)\\$?\\{(object|table|model|property|column|field|schema)}\\1"
                    + "|'[^']*+'|\"[^\"]*+\"|`[^`]*+`|--[^\\n]*+|(?s:/\\*.*?\\*/)");

    private Placeholders() {}

    public static boolean occurIn(String query) {
        return PART.matcher(query).results().anyMatch(part -> part.group(2) != null);
    }

    static String fill(Template template, MeasuredTable measured, Dialect dialect) {
        return PART.matcher(template.query())
                .replaceAll(part -> Matcher.quoteReplacement(
                        part.group(2) == null ? part.group() : replacement(part, template, measured, dialect)));
    }

    private static String replacement(MatchResult part, Template template, MeasuredTable measured, Dialect dialect) {
        boolean inString = part.group(1).equals("'");
        String name;
        switch (part.group(2)) {
            case "schema" -> name = Objects.requireNonNullElse(measured.schema(), "unknown");
            case "object", "table", "model" -> {
                if (!inString && !template.query().startsWith(".", part.start() - 1)) {
                    return measured.sql();
                }
                name = measured.name().name().text();
            }
            default -> {
                if (template.column() == null) {
                    throw new IllegalArgumentException("the query has {" + part.group(2)
                            + "}, and the rule is on no property; move the rule, or name the column");
                }
                name = measured.spelling(template.column());
            }
        }
        return inString ? dialect.functions().literal(name) : dialect.writer().quote(name);
    }
}
