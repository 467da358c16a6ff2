package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.CatalogReader;
import java.sql.SQLException;

/** The catalog of MySQL and MariaDB. */
record MySqlCatalogReader(MySqlVersion version) implements CatalogReader {
    @Override
    public void describe(SqlRunner runner, CatalogBuilder catalog) throws SQLException {
        new MySqlCatalogQueries(runner, catalog, version).read();
    }

    @Override
    public String grantToSee(TableId table, boolean view) {
        return "GRANT " + (view ? "SHOW VIEW" : "TRIGGER") + " ON " + new MySqlWriter(version).quote(table.schema())
                + ".*";
    }
}
