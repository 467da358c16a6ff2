package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.CatalogReader;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Set;

/** The catalog of PostgreSQL. */
record PostgreSqlCatalogReader(int version) implements CatalogReader {
    @Override
    public void describe(SqlRunner runner, CatalogBuilder catalog) throws SQLException {
        new PostgreSqlCatalogQueries(runner, catalog, version).read();
    }

    @Override
    public boolean hidesRows(SqlRunner runner, TableId table) throws SQLException {
        BoundQuery query = BoundQuery.of(
                "SELECT pg_catalog.row_security_active(CAST(? AS text))", new PostgreSqlWriter().quote(table));
        return runner.query(query, 0, null, row -> row.next() && row.getBoolean(1));
    }

    @Override
    public Set<Table.TableTrait> lackingPrivileges(SqlRunner runner, Table table) throws SQLException {
        Set<Table.TableTrait> lacking = EnumSet.noneOf(Table.TableTrait.class);
        String sql = "SELECT " + PostgreSqlColumnQueries.PRIVILEGES + """
                 FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
                JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                WHERE n.nspname = CAST(? AS text) AND c.relname = CAST(? AS text) AND a.attnum > 0 AND NOT a.attisdropped""";
        runner.each(
                BoundQuery.of(sql, table.id().schema(), table.id().name()),
                row -> lacking.addAll(PostgreSqlColumnQueries.lacking(row, 1)));
        return lacking;
    }

    /**
     * Merely to plan a read of the table, the server may evaluate its policies, which fail where they read a setting that
     * is not set yet. It does not plan a subquery that it can neither merge nor needs. Version 15 sees that only where the
     * false condition is the only one, and the outer {@code OFFSET} keeps it so.
     */
    @Override
    public String withoutRows(String quotedTable, String selectList) {
        return "(SELECT 1 FROM (SELECT " + selectList + " FROM " + quotedTable
                + " OFFSET 0) unplanned WHERE 1 = 0 OFFSET 0) txgate_empty";
    }

    @Override
    public boolean hasRowSecurity() {
        return true;
    }
}
