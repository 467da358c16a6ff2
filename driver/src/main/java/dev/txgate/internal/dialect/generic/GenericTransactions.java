package dev.txgate.internal.dialect.generic;

import dev.txgate.internal.catalog.IdentifierCase;
import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.connection.IsolationLevel;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.SessionSettings;
import dev.txgate.internal.dialect.TransactionBehaviour;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.SqlSyntax.Behaviour;
import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Sessions and transactions on an unknown database. */
public final class GenericTransactions implements TransactionBehaviour {
    public static final SqlSyntax SYNTAX = SqlSyntax.of(
                    Grammar.UNKNOWN, Grammar.NESTED_COMMENTS, Grammar.BACKTICK_NAMES, Grammar.BRACKET_NAMES)
            .and(
                    Behaviour.DEFINITIONS_COMMIT,
                    Behaviour.MOST_SETTINGS_COMMIT,
                    Behaviour.BEGIN_COMMITS,
                    Behaviour.END_COMMITS,
                    Behaviour.COMPOUND_STATEMENTS);

    @Override
    public SqlSyntax syntax() {
        return SYNTAX;
    }

    /** With an empty path no name is certain, so checks are sent as written, and a write counts for all namesakes. */
    @Override
    public SessionSettings session(SqlRunner runner) throws SQLException {
        return new SessionSettings(
                SYNTAX,
                new SearchPath(List.of(), IdentifierCase.IGNORED),
                IsolationLevel.of(runner.connection().getTransactionIsolation()));
    }

    @Override
    public int snapshotLevel() {
        return Connection.TRANSACTION_SERIALIZABLE;
    }

    @Override
    public boolean followsSqlTransactions() {
        return false;
    }

    @Override
    public boolean commitsWhenLevelIsSet() {
        return true;
    }
}
