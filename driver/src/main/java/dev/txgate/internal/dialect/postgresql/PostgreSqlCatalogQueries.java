package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.Catalog.EntryFlag;
import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.sql.dml.Routine;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/**
 * Reads PostgreSQL's system tables, which every user may see, and which it takes no lock on a user's table to read. The
 * first round trip gives the objects of some schemas, and the second the columns of the tables that matter.
 */
final class PostgreSqlCatalogQueries {
    private final CatalogBuilder catalog;
    private final CatalogTrip trip;
    private final int version;

    PostgreSqlCatalogQueries(SqlRunner runner, CatalogBuilder catalog, int version) {
        this.catalog = catalog;
        this.version = version;
        trip = new CatalogTrip(runner, catalog.request());
    }

    void read() throws SQLException {
        catalog.maxNameBytes(63);
        database();
        relations();
        foreignKeys();
        inheritance();
        new PostgreSqlCodeQueries(trip, catalog, version).add();
        trip.send();
        String wanted = catalog.missingSchemas().isEmpty() ? trip.oids(catalog.wanted()) : "";
        if (!wanted.isEmpty()) {
            new PostgreSqlColumnQueries(trip, catalog).add(wanted);
            trip.send();
        }
    }

    private void database() {
        String sql = """
                SELECT ARRAY(SELECT CAST(nspname AS text) FROM pg_catalog.pg_namespace
                    WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'),
                  EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgdeferrable),
                  EXISTS (SELECT FROM pg_catalog.pg_class WHERE relrowsecurity)""";
        trip.add(sql, row -> {
            catalog.schemas(CatalogTrip.strings(row.getArray(1)));
            catalog.hasDeferred(row.getBoolean(2));
            catalog.hasRowSecurity(row.getBoolean(3));
        });
    }

    private void relations() {
        String lockTable = catalog.request().lockTable();
        String sql = """
                SELECT c.oid, n.nspname, c.relname, c.relkind = 'v', c.relpersistence = 't', c.relrowsecurity,
                  c.relkind = 'f'
                FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.oid = ANY ({relations} || ARRAY(
                  SELECT oid FROM pg_catalog.pg_class WHERE (oid < 16384 AND relname = ANY ({tables})){lock}))
                ORDER BY 1""";
        trip.add(sql.replace("{lock}", lockTable == null ? "" : " OR pg_catalog.lower(relname) = {lockTable}"), row -> {
            TableId id = trip.name(row.getLong(1), new TableId(row.getString(2), row.getString(3)));
            Set<EntryFlag> flags = EnumSet.noneOf(EntryFlag.class);
            if (row.getBoolean(5)) {
                flags.add(EntryFlag.TEMPORARY);
            }
            if (row.getBoolean(6)) {
                flags.add(EntryFlag.ROW_SECURITY);
            }
            if (row.getBoolean(7)) {
                flags.add(EntryFlag.FOREIGN);
            }
            catalog.entry(id, flags);
            if (row.getBoolean(4)) {
                catalog.view(id, Set.of(), Set.of(), "");
            }
        });
    }

    private void foreignKeys() {
        String sql = """
                SELECT c.oid, c.conrelid, a.attname, n.nspname, p.relname, b.attname, c.confdeltype, c.confupdtype
                FROM pg_catalog.pg_constraint c
                CROSS JOIN unnest(c.conkey, c.confkey) WITH ORDINALITY k (child, parent, n)
                JOIN pg_catalog.pg_attribute a ON a.attrelid = c.conrelid AND a.attnum = k.child
                JOIN pg_catalog.pg_attribute b ON b.attrelid = c.confrelid AND b.attnum = k.parent
                JOIN pg_catalog.pg_class p ON p.oid = c.confrelid JOIN pg_catalog.pg_namespace n ON n.oid = p.relnamespace
                WHERE c.contype = 'f' AND c.conrelid = ANY ({relations}) ORDER BY c.oid, k.n""";
        Map<String, String> rules = Map.of("a", "NO ACTION", "r", "RESTRICT", "c", "CASCADE");
        trip.add(
                sql,
                row -> catalog.foreignKey(
                        row.getString(1),
                        trip.id(row, 2),
                        row.getString(3),
                        new TableId(row.getString(4), row.getString(5)),
                        row.getString(6),
                        rules.getOrDefault(row.getString(7), "SET"),
                        rules.getOrDefault(row.getString(8), "SET")));
        // A shared table can cascade into the schemas of all tenants, whose triggers may write anything.
        String outward = """
                SELECT confrelid, pg_catalog.bool_or(confdeltype NOT IN ('a', 'r')),
                  pg_catalog.bool_or(confupdtype NOT IN ('a', 'r'))
                FROM pg_catalog.pg_constraint
                WHERE contype = 'f' AND confrelid = ANY ({relations}) AND conrelid <> ALL ({relations}) GROUP BY 1 ORDER BY 1""";
        trip.add(outward, row -> {
            Set<WriteKind> events = EnumSet.noneOf(WriteKind.class);
            if (row.getBoolean(2)) {
                events.add(WriteKind.DELETE);
            }
            if (row.getBoolean(3)) {
                events.add(WriteKind.UPDATE);
            }
            Routine unknown = Routine.unreadable(catalog.syntax());
            catalog.trigger(
                    trip.id(row, 1),
                    new Catalog.Trigger(
                            "of a cascade into another schema", events, Catalog.Timing.STATEMENT, "", unknown));
        });
    }

    private void inheritance() {
        String sql = """
                SELECT inhrelid, inhparent, n.nspname FROM pg_catalog.pg_inherits
                JOIN pg_catalog.pg_class c ON c.oid IN (inhrelid, inhparent) AND c.relkind IN ('r', 'p', 'f')
                JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                WHERE inhrelid = ANY ({relations}) OR inhparent = ANY ({relations}) ORDER BY 1, 2""";
        trip.add(sql, row -> {
            catalog.inherits(trip.id(row, 1), trip.id(row, 2));
            CatalogTrip.dependOn(catalog, row.getString(3));
        });
        String keys = """
                SELECT p.partrelid, COALESCE(CAST(a.attname AS text), '') FROM pg_catalog.pg_partitioned_table p
                CROSS JOIN unnest(CAST(p.partattrs AS int2[])) k (attnum)
                LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = p.partrelid AND a.attnum = k.attnum
                WHERE p.partrelid = ANY ({relations})""";
        trip.add(keys, row -> catalog.partitionedBy(trip.id(row, 1), row.getString(2)));
    }
}
