package dev.txgate.internal.sql.lexer;

import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import dev.txgate.internal.sql.lexer.Token.TokenKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Walks a text's statements with two tokens of lookahead. It stops at each semicolon until told to pass it. */
public final class TokenCursor {
    private static final int MAX_NAME_PARTS = 4;

    private final String sql;
    private final SqlSyntax syntax;
    private final Lexer lexer;
    private final BiConsumer<Token, Token> observer;
    private Token previous = Token.END;
    private Token current;
    private Token following;

    public TokenCursor(String sql, SqlSyntax syntax) {
        this(sql, syntax, (token, after) -> {});
    }

    /** The observer sees each token that is passed, with the one after it. */
    public TokenCursor(String sql, SqlSyntax syntax, BiConsumer<Token, Token> observer) {
        this.sql = sql;
        this.syntax = syntax;
        this.observer = observer;
        lexer = new Lexer(sql, syntax);
        current = lexer.next();
        following = lexer.next();
    }

    public String sql() {
        return sql;
    }

    public SqlSyntax syntax() {
        return syntax;
    }

    public Token previous() {
        return previous;
    }

    public Token peek() {
        return atEnd() ? Token.END : current;
    }

    public Token peekSecond() {
        return atEnd() || following.is(";") ? Token.END : following;
    }

    /** Returns whether the statement has ended. */
    public boolean atEnd() {
        return current.isEnd() || current.is(";");
    }

    /** Returns where the next token starts, or the length of the text. */
    public int position() {
        return current.isEnd() ? sql.length() : current.start();
    }

    public boolean at(String text) {
        return current.is(text);
    }

    public Token next() {
        if (atEnd()) {
            return Token.END;
        }
        observer.accept(current, following);
        advance();
        return previous;
    }

    public boolean accept(String text) {
        return at(text) && !next().isEnd();
    }

    public void skipAll(Set<String> words) {
        while (peek().isAny(words)) {
            next();
        }
    }

    public void skipStatement() {
        while (!atEnd()) {
            next();
        }
    }

    /** Passes semicolons, and returns whether a statement follows. */
    public boolean nextStatement() {
        while (current.is(";")) {
            advance();
        }
        return !current.isEnd();
    }

    public boolean sawExecutableComment() {
        return lexer.sawExecutableComment();
    }

    /** Reads a name with its qualifiers; null if what stands here cannot be read as one for certain. */
    public @Nullable TableName tableName() {
        List<Identifier> parts = new ArrayList<>();
        do {
            boolean string = peek().kind() == TokenKind.STRING && syntax.has(Grammar.STRINGS_AS_NAMES);
            if (!(peek().isName() || string) || parts.size() == MAX_NAME_PARTS) {
                return null;
            }
            parts.add(next().identifier(sql));
        } while (accept("."));
        return at("&") ? null : TableName.of(parts); // U&"…" spells its name in escapes
    }

    private void advance() {
        previous = current;
        current = following;
        following = lexer.next();
    }
}
