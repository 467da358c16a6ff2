package dev.txgate.internal.dialect.sqlite;

import dev.txgate.internal.dialect.Dialect;

/** SQLite, where one writer at a time leaves no race. */
public final class SqliteDialect {
    private SqliteDialect() {}

    public static Dialect create() {
        return new Dialect(
                new SqliteWriter(),
                new SqliteFunctions(),
                new SqliteCatalogReader(),
                new SqliteTransactions(),
                new SqliteErrors(),
                new SqliteKeyCapture(),
                new SqliteCommitProtocol());
    }
}
