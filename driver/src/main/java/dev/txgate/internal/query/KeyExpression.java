package dev.txgate.internal.query;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.KeyColumnType.KeyFunctions;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.sql.lexer.Keywords;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.Token.TokenKind;
import dev.txgate.internal.sql.lexer.TokenList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Built-in functions around one column, such as {@code LOWER(email)}, as a part of a key.
 *
 * <p>A write gives the column's value, and only the database computes from it: the filter is {@code LOWER(email) =
 * LOWER(?)}. So each function must give the same result in every session, and NULL for NULL only.
 *
 * @param before the text before the column, in one spelling for all that mean the same
 * @param words the functions, types and units in it
 */
public record KeyExpression(String before, String after, Set<String> words) {
    /** The column as it is. */
    public static final KeyExpression NONE = new KeyExpression("", "", Set.of());

    private static final Set<String> LOWER = Keywords.words("lower lcase");
    private static final Set<String> CASE = Keywords.words("lower lcase upper ucase");
    private static final Set<String> TEXT = Keywords.words(
            "lower lcase upper ucase trim btrim ltrim rtrim left right substr substring split_part replace");
    private static final Set<String> TIME =
            Keywords.words("date date_trunc date_part extract year quarter month day hour");
    private static final Set<String> SYMBOLS = Keywords.words("( ) , : ::");

    /** MySQL's LOWER spoils two capitals whose small letters take more bytes, though its collations call those equal. */
    private static final String UNSAFE_IN_LOWER_CASE = "\u023a\u023e\u2c65\u2c66";

    /** Reads the tokens on both sides of a column; null if they are no such expression for it. */
    static @Nullable KeyExpression read(TokenList before, TokenList after, Column column) {
        KeyFunctions allowed = column.type().functions();
        Set<String> functions = switch (allowed) {
            case NONE -> Set.of();
            case LOWER -> LOWER;
            case TEXT -> TEXT;
            case TIME -> TIME;
        };
        Set<String> grammar =
                allowed == KeyFunctions.TIME ? Keywords.words("cast as from text") : Keywords.words("both from text");
        Set<String> found = new HashSet<>();
        boolean strings = false;
        List<String> sides = new ArrayList<>();
        for (TokenList side : List.of(before, after)) {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < side.size(); i++) {
                Token token = side.get(i);
                String source = token.source(side.sql());
                boolean literal = source.matches("[0-9]{1,4}|'[ -~&&[^?\\\\']]*'");
                // Only a string may be cast to text here, since a time's text depends on the session.
                boolean timeAsText = allowed == KeyFunctions.TIME
                        && token.is("text")
                        && !(side.slice(0, i).text().matches("(?s).*'::"));
                if (token.isAny(functions)) {
                    found.add(token.text());
                } else if (timeAsText || !(literal || token.isAny(grammar) || token.isAny(SYMBOLS))) {
                    return null;
                }
                strings |= token.kind() == TokenKind.STRING;
                boolean apart =
                        token.kind() != TokenKind.SYMBOL && side.get(i - 1).kind() != TokenKind.SYMBOL;
                text.append(apart && (i > 0 || side == after) ? " " : "")
                        .append(literal ? source : source.toUpperCase(Locale.ROOT));
            }
            sides.add(text + (side == before && side.last().isName() ? " " : ""));
        }
        // With a pattern, SUBSTRING can give NULL. A date, or a time that is given a zone, is truncated by the
        // session's zone.
        boolean unsafe = (strings && found.contains("substring"))
                || (found.contains("date_trunc")
                        && (found.contains("date")
                                || after.any(token -> token.kind() == TokenKind.STRING)
                                || column.type().key() != KeyType.TIMESTAMP));
        return found.isEmpty() || unsafe ? null : new KeyExpression(sides.get(0), sides.get(1), Set.copyOf(found));
    }

    public boolean isNone() {
        return words.isEmpty();
    }

    /** Returns the expression of a column or a parameter. */
    public String of(String operand) {
        return before + operand + after;
    }

    /** Returns whether it gives the same for every value that the column calls equal to this one. */
    public boolean isCertainFor(Column column, Object value) {
        // SQLite lets a column of text hold bytes, from which a function can give NULL.
        return isNone()
                || !(value instanceof ByteBuffer
                        || (column.type().collated()
                                && value.toString().chars().anyMatch(c -> UNSAFE_IN_LOWER_CASE.indexOf(c) >= 0)));
    }

    /** Returns whether an index with these words in its expressions seems to hold it. Catalogs rename the other functions. */
    public boolean seemsIndexedBy(Set<String> indexed, String column) {
        return indexed.contains(column)
                && words.stream()
                        .filter(CASE::contains)
                        .allMatch(word -> indexed.contains(LOWER.contains(word) ? "lower" : "upper"));
    }
}
