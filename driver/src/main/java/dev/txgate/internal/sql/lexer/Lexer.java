package dev.txgate.internal.sql.lexer;

import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import dev.txgate.internal.sql.lexer.Token.TokenKind;
import java.util.ArrayList;
import java.util.List;

/**
 * Splits SQL text as its database does, one token at a time, in linear time and constant memory. It accepts any text:
 * an unclosed string or comment runs to the end. What an executable comment holds is read as code if the server would
 * run it.
 */
public final class Lexer {
    /** No database has names this long, so cutting one keeps memory small and merges no real names. */
    private static final int MAX_NAME = 1024;

    private static final String[] SYMBOLS = new String[128];

    static {
        for (char c = 0; c < SYMBOLS.length; c++) {
            SYMBOLS[c] = String.valueOf(c).intern();
        }
    }

    private final String sql;
    private final SqlSyntax syntax;
    private int at;
    private boolean inExecutableComment;
    private boolean sawExecutableComment;

    public Lexer(String sql, SqlSyntax syntax) {
        this.sql = sql;
        this.syntax = syntax;
    }

    /** Returns the remaining tokens, without trailing semicolons. For texts of bounded size. */
    public List<Token> all() {
        List<Token> tokens = new ArrayList<>();
        for (Token token = next(); !token.isEnd(); token = next()) {
            tokens.add(token);
        }
        while (!tokens.isEmpty() && tokens.get(tokens.size() - 1).is(";")) {
            tokens.remove(tokens.size() - 1);
        }
        return tokens;
    }

    boolean sawExecutableComment() {
        return sawExecutableComment;
    }

    Token next() {
        skipBlanks();
        if (at >= sql.length()) {
            return Token.END;
        }
        int start = at;
        char c = sql.charAt(at);
        if (c == '\'' || (c == '"' && syntax.has(Grammar.DOUBLE_QUOTED_STRINGS))) {
            skipQuoted(c, syntax.has(Grammar.BACKSLASH_ESCAPES));
            return token(TokenKind.STRING, start);
        }
        if (c == '"'
                || (c == '`' && syntax.has(Grammar.BACKTICK_NAMES))
                || (c == '[' && syntax.has(Grammar.BRACKET_NAMES))) {
            skipQuoted(c == '[' ? ']' : c, false);
            String name = Token.unquote(sql, start, Math.min(at, start + MAX_NAME));
            return new Token(TokenKind.QUOTED_NAME, Identifier.key(name), start, at);
        }
        if ((c == '$' && skipDollarString()) || (charAt(at + 1) == '\'' && skipPrefixedString(c))) {
            return token(TokenKind.STRING, start);
        }
        if (isNamePart(c)) {
            return wordOrNumber(start);
        }
        if (c == '?' && charAt(at + 1) == '?' && syntax.has(Grammar.QUESTION_MARK_OPERATOR)) {
            at += 2;
            return new Token(TokenKind.SYMBOL, "??", start, at);
        }
        return new Token(TokenKind.SYMBOL, SYMBOLS[c], start, ++at);
    }

    private Token token(TokenKind kind, int start) {
        return new Token(kind, "", start, at);
    }

    private Token wordOrNumber(int start) {
        while (isDigit(charAt(at))) {
            at++;
        }
        // "1$$" is a number and a string where dollars quote; elsewhere a name may start with digits.
        boolean dollarQuote = charAt(at) == '$' && syntax.has(Grammar.TAGGED_DOLLAR_STRINGS);
        if (at > start && (dollarQuote || !isNamePart(charAt(at)))) {
            return token(TokenKind.NUMBER, start);
        }
        while (isNamePart(charAt(at))) {
            at++;
        }
        boolean parameter = sql.charAt(start) == '$' || (start > 0 && ":@#".indexOf(sql.charAt(start - 1)) >= 0);
        if (parameter && charAt(at) == '(' && syntax.has(Grammar.BRACKETED_PARAMETERS)) {
            while (!isSpace(charAt(at)) && sql.charAt(at - 1) != ')') {
                at++;
            }
        }
        return new Token(
                TokenKind.WORD, Identifier.key(sql.substring(start, Math.min(at, start + MAX_NAME))), start, at);
    }

    private void skipQuoted(char quote, boolean backslashEscapes) {
        at++;
        while (at < sql.length()) {
            char c = sql.charAt(at++);
            if (c == '\\' && backslashEscapes) {
                at++;
            } else if (c == quote) {
                if (charAt(at) != quote) {
                    return;
                }
                at++;
            }
        }
        at = sql.length();
    }

    private boolean skipPrefixedString(char prefix) {
        if ((prefix == 'e' || prefix == 'E') && syntax.has(Grammar.ESCAPE_STRINGS)) {
            at++;
            int end;
            do { // a string that continues on the next line keeps its escapes
                skipQuoted('\'', true);
                end = at;
                skipBlanks();
            } while (charAt(at) == '\'');
            at = end;
            return true;
        }
        if ((prefix == 'q' || prefix == 'Q') && syntax.has(Grammar.Q_STRINGS)) {
            char open = charAt(at + 2);
            int bracket = "([{<".indexOf(open);
            skipPast((bracket < 0 ? open : ")]}>".charAt(bracket)) + "'", at + 3);
            return true;
        }
        return false;
    }

    private boolean skipDollarString() {
        int end = at + 1;
        if (syntax.has(Grammar.TAGGED_DOLLAR_STRINGS)) {
            while (!isDigit(charAt(at + 1)) && charAt(end) != '$' && isNamePart(charAt(end))) {
                end++;
            }
        } else if (!syntax.has(Grammar.DOLLAR_STRINGS)) {
            return false;
        }
        if (charAt(end) != '$') {
            return false;
        }
        skipPast(sql.substring(at, end + 1), end + 1);
        return true;
    }

    private void skipPast(String closing, int from) {
        int found = sql.indexOf(closing, from);
        at = found < 0 ? sql.length() : found + closing.length();
    }

    private void skipBlanks() {
        while (at < sql.length()) {
            char c = sql.charAt(at);
            char next = charAt(at + 1);
            if (isSpace(c) || c == '\uFEFF') {
                at++;
            } else if (startsLineComment(c, next)) {
                skipLine();
            } else if (c == '/' && next == '*') {
                at += 2;
                enterComment();
            } else if (c == '*' && next == '/' && inExecutableComment) {
                at += 2;
                inExecutableComment = false;
            } else {
                return;
            }
        }
    }

    private boolean startsLineComment(char c, char next) {
        return switch (c) {
            case '-' ->
                next == '-'
                        && (!syntax.has(Grammar.DASHES_NEED_SPACE) || charAt(at + 2) <= ' ' || charAt(at + 2) == 127);
            case '#' -> syntax.has(Grammar.HASH_COMMENTS);
            case '/' -> next == '/' && syntax.has(Grammar.SLASH_COMMENTS);
            default -> false;
        };
    }

    private void skipLine() {
        boolean returnEnds = syntax.has(Grammar.RETURN_ENDS_COMMENT);
        while (at < sql.length() && sql.charAt(at) != '\n' && !(returnEnds && sql.charAt(at) == '\r')) {
            at++;
        }
    }

    private void enterComment() {
        boolean marked = sql.startsWith("M!", at) && syntax.has(Grammar.MARKED_EXECUTABLE_COMMENTS);
        if (!marked && !(charAt(at) == '!' && syntax.has(Grammar.EXECUTABLE_COMMENTS))) {
            skipComment(syntax.has(Grammar.NESTED_COMMENTS) ? Integer.MAX_VALUE : 1);
            return;
        }
        sawExecutableComment = true;
        at += marked ? 2 : 1;
        int digits = 0;
        while (digits < 6 && isDigit(charAt(at + digits))) {
            digits++;
        }
        if (digits == 6 && !syntax.has(Grammar.MARKED_EXECUTABLE_COMMENTS) && !isSpace(charAt(at + 6))) {
            digits = 5;
        }
        if (digits >= 5) {
            int version = Integer.parseInt(sql, at, at + digits, 10);
            at += digits;
            boolean foreign =
                    !marked && syntax.has(Grammar.MARKED_EXECUTABLE_COMMENTS) && version >= 50700 && version <= 99999;
            if (!syntax.has(Grammar.UNKNOWN) && (foreign || version > syntax.version())) {
                skipComment(2);
                return;
            }
        }
        inExecutableComment = true;
    }

    private void skipComment(int maxDepth) {
        int depth = 1;
        while (depth > 0 && at < sql.length()) {
            if (sql.startsWith("*/", at)) {
                depth--;
                at += 2;
            } else if (depth < maxDepth && sql.startsWith("/*", at)) {
                depth++;
                at += 2;
            } else {
                at++;
            }
        }
    }

    private char charAt(int index) {
        return index < sql.length() ? sql.charAt(index) : '\0';
    }

    private boolean isSpace(char c) {
        return c <= ' ' || (c > 127 && syntax.has(Grammar.UNICODE_SPACES) && Character.isSpaceChar(c));
    }

    private boolean isNamePart(char c) {
        return (c >= 'a' && c <= 'z')
                || (c >= 'A' && c <= 'Z')
                || isDigit(c)
                || c == '_'
                || c == '$'
                || (c > 127 && !isSpace(c));
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }
}
