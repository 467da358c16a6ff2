package dev.txgate.internal.query;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.KeyColumnType.KeyFunctions;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.sql.lexer.Keywords;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.Token.TokenKind;
import dev.txgate.internal.sql.lexer.TokenList;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
    private static final Set<String> AROUND_TIME = Keywords.words("cast as from");
    private static final Set<String> AROUND_TEXT = Keywords.words("both from");

    /** A small number, or a string that every session reads alike. */
    private static final Pattern LITERAL = Pattern.compile("[0-9]{1,4}|'[ -~&&[^?\\\\']]*'");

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
        if (!hasOnly(functions, before, allowed) || !hasOnly(functions, after, allowed)) {
            return null;
        }
        Set<String> found = Stream.concat(before.list().stream(), after.list().stream())
                .filter(token -> token.isAny(functions))
                .map(Token::text)
                .collect(Collectors.toUnmodifiableSet());
        boolean endsWithString = after.any(token -> token.kind() == TokenKind.STRING);
        // With a pattern, SUBSTRING can give NULL.
        boolean mayGiveNull = found.contains("substring")
                && (endsWithString || before.any(token -> token.kind() == TokenKind.STRING));
        // A date, or a time that is given a zone, is truncated by the session's zone.
        boolean zoned = found.contains("date_trunc")
                && (found.contains("date") || endsWithString || column.type().key() != KeyType.TIMESTAMP);
        return found.isEmpty() || mayGiveNull || zoned
                ? null
                : new KeyExpression(
                        spelled(before) + (before.last().isName() ? " " : ""),
                        (after.get(0).isName() ? " " : "") + spelled(after),
                        found);
    }

    private static boolean hasOnly(Set<String> functions, TokenList tokens, KeyFunctions kind) {
        return IntStream.range(0, tokens.size()).allMatch(i -> {
            Token token = tokens.get(i);
            if (token.is("text")) {
                // A time's text depends on the session, so beside one only a string may be cast to text.
                return kind != KeyFunctions.TIME || tokens.slice(0, i).text().endsWith("'::");
            }
            return token.isAny(functions)
                    || token.isAny(SYMBOLS)
                    || token.isAny(kind == KeyFunctions.TIME ? AROUND_TIME : AROUND_TEXT)
                    || LITERAL.matcher(token.source(tokens.sql())).matches();
        });
    }

    private static String spelled(TokenList tokens) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            String source = token.source(tokens.sql());
            boolean apart = i > 0
                    && token.kind() != TokenKind.SYMBOL
                    && tokens.get(i - 1).kind() != TokenKind.SYMBOL;
            text.append(apart ? " " : "").append(token.isName() ? source.toUpperCase(Locale.ROOT) : source);
        }
        return text.toString();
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
