package dev.txgate.internal.dialect;

/** SQLite, where one writer at a time leaves no race. */
final class Sqlite {
    private Sqlite() {}

    static Dialect create() {
        return new Dialect(
                new SqliteWriter(),
                new SqlitePhrasebook(),
                new SqliteCatalogReader(),
                new SqliteTransactions(),
                new SqliteErrors(),
                new SqliteKeyCapture(),
                new SqliteProtocol());
    }
}
