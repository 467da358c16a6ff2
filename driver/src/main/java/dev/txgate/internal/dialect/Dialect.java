package dev.txgate.internal.dialect;

import dev.txgate.internal.sql.lexer.SqlSyntax;

/**
 * What txgate needs of one kind of database, by role. Most of their methods have defaults, so a database supplies only what differs.
 * The roles keep no state, and all connections to a database share them.
 */
public record Dialect(
        SqlWriter writer,
        SqlFunctions functions,
        CatalogReader catalogReader,
        TransactionBehaviour transactions,
        ErrorClassifier errors,
        KeyCapture keys,
        CommitProtocol protocol) {
    /** Returns the syntax of a session with default settings. */
    public SqlSyntax syntax() {
        return transactions.syntax();
    }
}
