package dev.txgate.internal.sql.lexer;

import java.util.Set;

/**
 * A piece of SQL text.
 *
 * @param text a word or quoted name in lower case, or a symbol; empty for the other kinds, which can be huge
 */
public record Token(TokenKind kind, String text, int start, int end) {
    static final Token END = new Token(TokenKind.END, "", 0, 0);

    public enum TokenKind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL,
        END
    }

    /** Returns whether this is the given keyword, in lower case, or the given symbol. */
    public boolean is(String wanted) {
        return kind != TokenKind.QUOTED_NAME && text.equals(wanted);
    }

    public boolean isAny(Set<String> wanted) {
        return kind != TokenKind.QUOTED_NAME && wanted.contains(text);
    }

    public boolean isName() {
        return kind == TokenKind.WORD || kind == TokenKind.QUOTED_NAME;
    }

    public boolean isEnd() {
        return kind == TokenKind.END;
    }

    /** Returns 1 for an opening bracket, -1 for a closing one, and else 0. */
    public int nesting() {
        if (kind != TokenKind.SYMBOL) {
            return 0;
        }
        return switch (text) {
            case "(", "[", "{" -> 1;
            case ")", "]", "}" -> -1;
            default -> 0;
        };
    }

    public String source(String sql) {
        return sql.substring(start, end);
    }

    /** Returns the name, or the content of a plain string, as the author spelled it and without its quotes. */
    public Identifier identifier(String sql) {
        return kind == TokenKind.WORD
                ? new Identifier(source(sql), false)
                : new Identifier(unquote(sql, start, end), true);
    }

    static String unquote(String sql, int start, int end) {
        String quote = sql.charAt(start) == '[' ? "]" : sql.substring(start, start + 1);
        return sql.substring(start + 1, Math.max(start + 1, end - 1)).replace(quote + quote, quote);
    }
}
