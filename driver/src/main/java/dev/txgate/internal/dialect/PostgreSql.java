package dev.txgate.internal.dialect;

/** PostgreSQL, where locks, checks and the commit travel in one message. */
final class PostgreSql {
    private PostgreSql() {}

    static Dialect create() {
        return new Dialect(
                new PostgreSqlWriter(),
                new PostgreSqlPhrasebook(),
                new PostgreSqlCatalogReader(),
                new PostgreSqlTransactions(),
                new PostgreSqlErrors(),
                new PostgreSqlKeyCapture(),
                new PostgreSqlProtocol());
    }
}
