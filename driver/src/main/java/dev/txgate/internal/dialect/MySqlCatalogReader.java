package dev.txgate.internal.dialect;

import java.sql.SQLException;
import java.util.Set;

/** The catalog of MySQL and MariaDB. */
record MySqlCatalogReader(MySqlVersion version) implements CatalogReader {
    @Override
    public void describe(Wire wire, CatalogBuilder catalog, Set<String> names) throws SQLException {
        new MySqlCatalog(wire, catalog, version.mariaDb()).read(names);
    }

    @Override
    public String grantToSee(TableId table, boolean view) {
        return "GRANT " + (view ? "SHOW VIEW" : "TRIGGER") + " ON " + new MySqlWriter(version).quote(table.schema())
                + ".*";
    }
}
