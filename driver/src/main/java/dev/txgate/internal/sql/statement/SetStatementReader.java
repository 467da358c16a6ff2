package dev.txgate.internal.sql.statement;

import static dev.txgate.internal.sql.lexer.Keywords.words;

import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.SqlSyntax.Behaviour;
import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.Token.TokenKind;
import dev.txgate.internal.sql.lexer.TokenCursor;
import dev.txgate.internal.sql.statement.Classification.Commit;
import dev.txgate.internal.sql.statement.Classification.Trait;
import java.util.Set;

/** Reads {@code SET} and the other statements that change a session. */
final class SetStatementReader {
    /** Settings that change how names resolve or how text is read. */
    static final Set<String> SESSION = words("""
            search_path schema schema_search_path catalog role authorization session_authorization all sql_mode mode
            standard_conforming_strings names charset character char character_set_client character_set_connection
            character_set_results collation_connection client_encoding
            """);

    static final Set<String> ISOLATION = words("""
            isolation transaction_isolation tx_isolation default_transaction_isolation characteristics lock_mode
            """);

    /** The settings that commit nothing on a database where most do. */
    private static final Set<String> TRANSACTIONAL = words("""
            @ autocommit catalog lazy_query_execution lock_timeout non_keywords query_timeout schema
            schema_search_path throttle time trace_level_file trace_level_system_out variable_binary
            """);

    private static final Set<String> OFF = words("off false");

    private final TokenCursor cursor;
    private final ClassificationBuilder statement;

    SetStatementReader(TokenCursor cursor, ClassificationBuilder statement) {
        this.cursor = cursor;
        this.statement = statement;
    }

    /** Returns true if the settings only prefix another statement, at which the cursor then stands. */
    boolean read() {
        Token verb = cursor.next();
        if (verb.is("attach") || verb.is("detach")) {
            statement.traits.add(Trait.DEFINES);
        }
        if (verb.is("discard")) {
            statement.traits.add(Trait.DEALLOCATES);
        }
        if (!verb.is("set") && !verb.is("reset")) {
            statement.traits.add(Trait.CHANGES_SESSION);
            return false;
        }
        SqlSyntax syntax = cursor.syntax();
        boolean account = cursor.at("password") || cursor.at("default") || verb.is("reset");
        if ((syntax.has(Behaviour.MOST_SETTINGS_COMMIT) && !cursor.peek().isAny(TRANSACTIONAL))
                || (syntax.has(Behaviour.DEFINITIONS_COMMIT) && account)) {
            statement.commit = Commit.MAYBE;
        }
        boolean prefix = syntax.has(Behaviour.COMPOUND_STATEMENTS) && cursor.accept("statement");
        DmlTargetReader writes = new DmlTargetReader(cursor, statement);
        while (!cursor.atEnd()) {
            if (prefix && cursor.accept("for")) {
                return true;
            }
            Token token = cursor.peek();
            // A quoted name counts too, and one spelled in escapes or as a string may be any.
            String word = token.kind() == TokenKind.STRING && cursor.previous().is(".") ? "autocommit" : token.text();
            if (SESSION.contains(word) || token.is("&")) {
                statement.traits.add(Trait.CHANGES_SESSION);
            }
            noteLevel(token, cursor, statement);
            writes.step();
            if (word.equals("autocommit") || word.equals("implicit_transactions")) {
                autoCommit();
            }
        }
        statement.unguarded = statement.commit != Commit.NO; // what its expressions write is committed with it
        return false;
    }

    /** Reads the rest of a statement for an isolation level. */
    static void readLevel(TokenCursor cursor, ClassificationBuilder statement) {
        DmlTargetReader writes = new DmlTargetReader(cursor, statement);
        while (!cursor.atEnd()) {
            noteLevel(cursor.peek(), cursor, statement);
            writes.step();
        }
    }

    private static void noteLevel(Token token, TokenCursor cursor, ClassificationBuilder statement) {
        if (ISOLATION.contains(token.text())) {
            statement.traits.add(Trait.CHANGES_SESSION);
            statement.traits.add(Trait.NAMES_ISOLATION);
        } else if (statement.traits.contains(Trait.NAMES_ISOLATION)
                && Identifier.key(token.source(cursor.sql())).contains("uncommitted")) {
            statement.traits.add(Trait.NAMES_READ_UNCOMMITTED);
        }
    }

    private void autoCommit() {
        if (cursor.atEnd() || cursor.at(",") || cursor.at(")")) {
            return; // the setting is read, not assigned
        }
        statement.traits.add(Trait.CHANGES_MODE);
        cursor.skipAll(words(": = to"));
        Token value = cursor.peek();
        boolean alone = cursor.peekSecond().isEnd() || cursor.peekSecond().is(",");
        boolean off = alone && (value.isAny(OFF) || value.source(cursor.sql()).equals("0"));
        if (!off || cursor.syntax().has(Grammar.UNKNOWN)) {
            statement.commit = Commit.MAYBE;
        }
    }
}
