package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Column.Fill;
import dev.txgate.internal.catalog.KeyColumnType;
import dev.txgate.internal.catalog.KeyColumnType.KeyFunctions;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.dialect.SqlWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;

/** Reads the columns and indexes of some tables, and the definitions of some views. */
record PostgreSqlColumnQueries(CatalogTrip trip, CatalogBuilder catalog) {
    private static final SqlWriter WRITER = new PostgreSqlWriter();

    /**
     * Whether the role may lock a table's rows, and may read the column {@code a}: if that is in its key, and at all.
     */
    static final String PRIVILEGES = """
            pg_catalog.has_any_column_privilege(a.attrelid, 'UPDATE'),
            pg_catalog.has_schema_privilege(c.relnamespace, 'USAGE')
            AND (pg_catalog.has_column_privilege(a.attrelid, a.attnum, 'SELECT') OR NOT EXISTS (
              SELECT FROM pg_catalog.pg_index i
              WHERE i.indrelid = a.attrelid AND i.indisprimary AND a.attnum = ANY (i.indkey))),
            pg_catalog.has_column_privilege(a.attrelid, a.attnum, 'SELECT')""";

    void add(String oids) {
        details(oids);
        indexes(oids);
    }

    private void details(String oids) {
        // A definition leaves out the schemas that are on the search path just now.
        String views = """
                SELECT oid, pg_catalog.pg_get_viewdef(oid),
                  ARRAY(SELECT CAST(s AS text) FROM pg_catalog.unnest(pg_catalog.current_schemas(true)) s WHERE s !~ '^pg_temp')
                FROM pg_catalog.pg_class WHERE relkind = 'v' AND oid IN (%s)""";
        trip.add(views.formatted(oids), row -> {
            String definition = Objects.toString(row.getString(2), "");
            catalog.view(trip.id(row, 1), Set.of(), Set.of(), definition);
            catalog.viewQuery(trip.id(row, 1), definition, CatalogTrip.strings(row.getArray(3)));
        });
        // NOT NULL binds neither a parent's children, nor a foreign table, nor old rows until it is validated.
        // A column is no key if it is stored elsewhere, or if a user's operator may change what = means for it.
        String sql = """
                SELECT a.attrelid, a.attname,
                  NOT a.attnotnull OR (c.relhassubclass AND c.relkind = 'r') OR c.relkind = 'f' OR EXISTS (
                    SELECT FROM pg_catalog.pg_constraint k WHERE k.conrelid = c.oid AND k.contype = 'n'
                      AND NOT k.convalidated AND a.attnum = ANY (k.conkey)),
                  a.atthasdef OR t.typdefault IS NOT NULL, a.attidentity <> '', a.attgenerated <> '',
                  b.typname, CASE WHEN t.typtype = 'd' THEN t.typtypmod ELSE a.atttypmod END, bn.nspname,
                  COALESCE(o.collisdeterministic, true), o.collname, cn.nspname,
                  c.relkind <> 'f' AND (t.typtype = 'e' OR b.typtype = 'b' AND (b.oid < 16384 OR b.typname = 'citext'))
                  AND NOT EXISTS (
                    SELECT FROM pg_catalog.pg_operator p
                    JOIN pg_catalog.pg_type l ON l.oid = p.oprleft JOIN pg_catalog.pg_type r ON r.oid = p.oprright
                    WHERE p.oid >= 16384 AND p.oprname = '=' AND l.typcategory = b.typcategory
                      AND r.typcategory = b.typcategory
                      AND ((l.oid < 16384 AND r.oid < 16384) OR (t.typtype IN ('d', 'e') AND t.oid IN (l.oid, r.oid)))),
                  CASE b.typcategory WHEN 'E' THEN 'enum' WHEN 'A' THEN 'array' ELSE b.typname END, %s,
                  pg_catalog.format_type(b.oid, CASE WHEN t.typtype = 'd' THEN t.typtypmod ELSE a.atttypmod END)
                FROM pg_catalog.pg_attribute a
                JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
                JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
                JOIN pg_catalog.pg_type b ON b.oid = CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.oid END
                JOIN pg_catalog.pg_namespace bn ON bn.oid = b.typnamespace
                LEFT JOIN pg_catalog.pg_collation o ON o.oid = a.attcollation
                LEFT JOIN pg_catalog.pg_namespace cn ON cn.oid = o.collnamespace
                WHERE a.attnum > 0 AND NOT a.attisdropped AND a.attrelid IN (%s) ORDER BY a.attrelid, a.attnum""";
        trip.add(sql.formatted(PRIVILEGES, oids), row -> {
            Fill fill = row.getBoolean(6)
                    ? Fill.COMPUTED
                    : row.getBoolean(4) || row.getBoolean(5) ? Fill.DEFAULT : Fill.NOTHING;
            catalog.column(
                    trip.id(row, 1),
                    new Column(
                            row.getString(2),
                            row.getString(14),
                            row.getBoolean(13) ? type(row) : KeyColumnType.NONE,
                            row.getBoolean(3),
                            fill,
                            declaration(row)));
            for (TableTrait trait : lacking(row, 15)) {
                catalog.trait(trip.id(row, 1), trait);
            }
        });
    }

    /** Reads the {@link #PRIVILEGES} that start at this column. */
    static Set<TableTrait> lacking(ResultSet row, int column) throws SQLException {
        Set<TableTrait> lacking = EnumSet.noneOf(TableTrait.class);
        if (!row.getBoolean(column)) {
            lacking.add(TableTrait.CANNOT_LOCK);
        }
        if (!row.getBoolean(column + 1)) {
            lacking.add(TableTrait.CANNOT_READ_KEY);
        }
        if (!row.getBoolean(column + 2)) {
            lacking.add(TableTrait.CANNOT_READ_ALL);
        }
        return lacking;
    }

    /** The server names a type without its schema if that is on the search path just now. */
    private static Column.Declaration declaration(ResultSet row) throws SQLException {
        return new Column.Declaration(
                row.getString(9).equals("pg_catalog")
                        ? row.getString(18)
                        : WRITER.quote(new TableId(row.getString(9), row.getString(7))),
                row.getString(11) == null ? "" : WRITER.quote(new TableId(row.getString(12), row.getString(11))));
    }

    private KeyColumnType type(ResultSet row) throws SQLException {
        String name = row.getString(7);
        long length = row.getInt(8) < 4 ? Long.MAX_VALUE : row.getInt(8) - 4;
        boolean bytewise = row.getBoolean(10);
        String collation =
                bytewise ? "" : " COLLATE " + WRITER.quote(new TableId(row.getString(12), row.getString(11)));
        String cast = "CAST(? AS "
                + (name.equals("varchar") ? "text" : WRITER.quote(new TableId(row.getString(9), name))) + ")";
        int modifier = row.getInt(8);
        String precision = modifier < 0 ? "" : "(" + modifier + ")";
        if (row.getString(14).equals("enum")) {
            return new KeyColumnType(
                    KeyType.ENUM, cast, cast.replace("CAST(? ", "CAST(CAST(? AS text) "), 0, length, false);
        }
        return switch (name) {
            case "timestamp" ->
                KeyColumnType.castTo(KeyType.TIMESTAMP, "timestamp" + precision).allowing(KeyFunctions.TIME);
            case "timestamptz" -> KeyColumnType.castTo(KeyType.INSTANT, "pg_catalog.timestamptz" + precision);
            // The modifier holds the precision in its upper half, and a scale of eleven bits with a sign.
            case "numeric" ->
                modifier < 4
                        ? KeyColumnType.decimal(cast, 2000, 1000)
                        : KeyColumnType.decimal(cast, length >> 16, ((length & 0x7ff) ^ 0x400) - 0x400);
            case "int2" -> KeyColumnType.signed(16);
            case "int4" -> KeyColumnType.signed(32);
            case "int8" -> KeyColumnType.signed(64);
            case "uuid" -> KeyColumnType.of(KeyType.UUID, cast);
            case "date" -> KeyColumnType.of(KeyType.DATE, cast).allowing(KeyFunctions.TIME);
            case "bytea" -> KeyColumnType.of(KeyType.BYTES, cast);
            case "text", "varchar", "bpchar", "citext" -> {
                String domain = (name.equals("varchar") ? "text" : name) + collation;
                // Where its schema is not on the search path, a plain = compares citext as text, and GROUP BY does not.
                boolean citext = name.equals("citext");
                String equality = citext ? "OPERATOR(" + WRITER.quote(row.getString(9)) + ".=)" : "=";
                yield new KeyColumnType(
                                KeyType.TEXT,
                                domain,
                                cast + collation,
                                0,
                                length,
                                !bytewise || citext,
                                Character.MAX_CODE_POINT,
                                equality)
                        .withOperand("(" + cast + " COLLATE "
                                + WRITER.quote(new TableId(row.getString(12), row.getString(11))) + ")")
                        .allowing(domain.equals("text") ? KeyFunctions.TEXT : KeyFunctions.NONE);
            }
            default -> KeyColumnType.NONE;
        };
    }

    private void indexes(String oids) {
        // A parent's key is not unique among its children's rows, and a deferred one need not be unique yet.
        // The names in an expression come from its stored tree, since printing it would wait for the table's lock.
        String sql = """
                SELECT i.indrelid, i.indexrelid, CASE WHEN i.indpred IS NULL THEN a.attname END,
                  i.indisunique OR i.indisexclusion,
                  i.indisprimary AND i.indimmediate AND NOT (c.relhassubclass AND c.relkind = 'r'),
                  i.indisexclusion OR i.indcollation[k.n - 1] IS DISTINCT FROM a.attcollation OR i.indclass[k.n - 1] >= 16384
                  OR NOT i.indimmediate OR NOT i.indisvalid OR (c.relhassubclass AND c.relkind = 'r')
                  OR COALESCE(CAST(pg_catalog.to_jsonb(i) ->> 'indnullsnotdistinct' AS boolean), false),
                  CASE WHEN k.attnum = 0 AND i.indpred IS NULL THEN ARRAY(
                    SELECT CAST(CASE m[1] WHEN 'funcid' THEN (SELECT proname FROM pg_catalog.pg_proc WHERE oid = CAST(m[2] AS oid))
                      ELSE (SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum = CAST(m[2] AS int)) END AS text)
                    FROM pg_catalog.regexp_matches(CAST(i.indexprs AS text), ':(funcid|varattno) ([1-9][0-9]*)', 'g') m) END
                FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class c ON c.oid = i.indrelid
                CROSS JOIN unnest(i.indkey::int2[]) WITH ORDINALITY k (attnum, n)
                LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
                WHERE k.n <= i.indnkeyatts AND i.indrelid IN (%s) ORDER BY i.indexrelid, k.n""";
        trip.add(sql.formatted(oids), row -> {
            catalog.index(
                    trip.id(row, 1),
                    row.getString(2),
                    row.getString(3),
                    row.getBoolean(4),
                    row.getBoolean(5),
                    row.getBoolean(6));
            catalog.indexExpression(
                    trip.id(row, 1), row.getString(2), String.join(" ", CatalogTrip.strings(row.getArray(7))));
        });
    }
}
