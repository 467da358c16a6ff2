package dev.txgate.internal.dialect.sqlite;

import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.CatalogReader;
import java.sql.SQLException;

/** The catalog of SQLite. */
final class SqliteCatalogReader implements CatalogReader {
    @Override
    public void describe(SqlRunner runner, CatalogBuilder catalog) throws SQLException {
        new SqliteCatalogQueries(runner, catalog, new SqliteWriter()).read();
    }

    /** Attached files, temporary triggers and a database in memory belong to one connection. */
    @Override
    public boolean sharesCatalog() {
        return false;
    }

    /** A transaction that has read cannot wait for the write lock. */
    @Override
    public void afterIdleRead(SqlRunner runner) throws SQLException {
        new SqliteTransactions().reopen(runner);
        runner.connection().rollback();
    }

    @Override
    public String rollbackFix() {
        return "which cannot be rolled back while journal_mode is OFF. Use another mode, such as WAL or MEMORY";
    }
}
