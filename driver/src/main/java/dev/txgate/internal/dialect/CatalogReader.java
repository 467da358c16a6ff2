package dev.txgate.internal.dialect;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.CatalogRequest;
import dev.txgate.internal.catalog.Schemas;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.SqlRunner;
import java.sql.SQLException;
import java.util.Set;

/** Reads what a database holds, and what the user may see of it. */
public interface CatalogReader {
    /** Reads the schemas that are asked for, and those that they depend on. */
    default Catalog catalog(SqlRunner runner, SessionSettings session, CatalogRequest request) throws SQLException {
        Set<String> asked = request.schemas();
        for (Set<String> schemas = asked; ; ) {
            CatalogBuilder catalog = new CatalogBuilder(session.syntax(), request.covering(schemas));
            describe(runner, catalog);
            Set<String> more = catalog.missingSchemas();
            if (more.isEmpty() || asked == null || schemas == null) {
                return catalog.build();
            }
            more.addAll(schemas);
            schemas = more.size() > asked.size() + Schemas.MAX_EXTRA ? null : more;
        }
    }

    /** Adds what the database's own queries show. It may stop as soon as it finds that schemas are missing. */
    void describe(SqlRunner runner, CatalogBuilder catalog) throws SQLException;

    /**
     * Returns whether the database lives in this process, and so can be another one once its last connection is closed.
     */
    default boolean isEmbedded() {
        return false;
    }

    /** Returns whether connections with one URL see the same catalog. */
    default boolean sharesCatalog() {
        return true;
    }

    /** Lets go of what reading the catalog holds, in a transaction that has done nothing else. */
    default void afterIdleRead(SqlRunner runner) throws SQLException {}

    /** Says which grant shows the user a table's triggers or a view's definition; empty if none does. */
    default String grantToSee(TableId table, boolean view) {
        return "";
    }

    /** Returns which privileges on the table the session's role lacks. */
    default Set<Table.TableTrait> lackingPrivileges(SqlRunner runner, Table table) throws SQLException {
        return Set.of();
    }

    /** Ends a sentence about a table that cannot be rolled back, with the cause and the fix. */
    default String rollbackFix() {
        return "whose storage engine cannot roll back. Move the table to a transactional engine";
    }

    /** Returns what follows {@code FROM} in a query that needs the right to read the table, and reads none of its rows. */
    default String withoutRows(String quotedTable, String selectList) {
        return quotedTable + " WHERE 1 = 0";
    }

    /** Returns whether txgate can tell where row-level security hides rows, and can run a check as another role. */
    default boolean hasRowSecurity() {
        return false;
    }

    /** Returns whether row-level security keeps some of the table's rows from this session. */
    default boolean hidesRows(SqlRunner runner, TableId table) throws SQLException {
        return false;
    }
}
