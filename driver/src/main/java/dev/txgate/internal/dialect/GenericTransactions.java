package dev.txgate.internal.dialect;

import dev.txgate.internal.dialect.Session.Folding;
import dev.txgate.internal.dialect.Session.Namespace;
import dev.txgate.internal.sql.Syntax;
import dev.txgate.internal.sql.Syntax.Behaviour;
import dev.txgate.internal.sql.Syntax.Grammar;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Sessions and transactions on an unknown database. */
final class GenericTransactions implements TransactionBehaviour {
    static final Syntax SYNTAX = Syntax.of(
                    Grammar.UNKNOWN, Grammar.NESTED_COMMENTS, Grammar.BACKTICK_NAMES, Grammar.BRACKET_NAMES)
            .and(
                    Behaviour.DEFINITIONS_COMMIT,
                    Behaviour.MOST_SETTINGS_COMMIT,
                    Behaviour.BEGIN_COMMITS,
                    Behaviour.END_COMMITS,
                    Behaviour.COMPOUND_STATEMENTS);

    @Override
    public Syntax syntax() {
        return SYNTAX;
    }

    /** With an empty path no name is certain, so checks are sent as written, and a write counts for all namesakes. */
    @Override
    public Session session(Wire wire) throws SQLException {
        return new Session(
                SYNTAX,
                new Namespace(List.of(), Folding.IGNORED),
                Isolation.of(wire.connection().getTransactionIsolation()));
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
