package dev.txgate.internal.dialect.generic;

import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.CatalogReader;
import dev.txgate.internal.sql.statement.WriteSet;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/** The catalog of an unknown database. */
final class GenericCatalogReader implements CatalogReader {
    @Override
    public void describe(SqlRunner runner, CatalogBuilder catalog) throws SQLException {
        DatabaseMetaData database = runner.connection().getMetaData();
        String current = runner.connection().getCatalog();
        catalog.routines().add(WriteSet.ANY_NAME);
        catalog.listsEveryTable(false);
        try (ResultSet row = database.getTables(current, null, "%", null)) {
            while (row.next()) {
                TableId id = id(row, "TABLE_");
                String type = Objects.toString(row.getString("TABLE_TYPE"), "").toUpperCase(Locale.ROOT);
                catalog.entry(id, Set.of());
                catalog.unreadableTrigger(id, null, CatalogBuilder.ALL_EVENTS, "");
                if (!type.contains("TABLE") && !type.contains("SYSTEM") && !type.contains("INDEX")) {
                    catalog.view(id, null);
                }
            }
        }
        Set<TableId> done = new HashSet<>();
        for (Set<TableId> open = catalog.wanted(); !open.isEmpty(); open = catalog.wanted(), open.removeAll(done)) {
            for (TableId table : open) {
                done.add(table);
                try (ResultSet row = database.getImportedKeys(
                        current, table.schema().isEmpty() ? null : table.schema(), table.name())) {
                    while (row.next()) {
                        catalog.foreignKey(
                                "",
                                table,
                                "",
                                id(row, "PKTABLE_"),
                                "",
                                referentialAction(row.getInt("DELETE_RULE")),
                                referentialAction(row.getInt("UPDATE_RULE")));
                    }
                }
            }
        }
    }

    private static TableId id(ResultSet row, String prefix) throws SQLException {
        return new TableId(Objects.toString(row.getString(prefix + "SCHEM"), ""), row.getString(prefix + "NAME"));
    }

    private static String referentialAction(int code) {
        boolean none = code == DatabaseMetaData.importedKeyNoAction || code == DatabaseMetaData.importedKeyRestrict;
        return none ? "NO ACTION" : code == DatabaseMetaData.importedKeyCascade ? "CASCADE" : "SET";
    }

    /** It may be. */
    @Override
    public boolean isEmbedded() {
        return true;
    }
}
