package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.dialect.Dialect;

/** PostgreSQL, where locks, checks and the commit travel in one message. */
public final class PostgreSqlDialect {
    private PostgreSqlDialect() {}

    public static Dialect create(int version) {
        return new Dialect(
                new PostgreSqlWriter(),
                new PostgreSqlFunctions(),
                new PostgreSqlCatalogReader(version),
                new PostgreSqlTransactions(),
                new PostgreSqlErrors(),
                new PostgreSqlKeyCapture(version),
                new PostgreSqlCommitProtocol());
    }
}
