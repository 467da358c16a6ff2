package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.catalog.Catalog.EntryFlag;
import dev.txgate.internal.catalog.Catalog.Timing;
import dev.txgate.internal.catalog.Catalog.Trigger;
import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Column.Fill;
import dev.txgate.internal.catalog.KeyColumnType;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.SqlWriter;
import dev.txgate.internal.sql.dml.Routine;
import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads PostgreSQL's system tables, which every user may see, and which it takes no lock on a user's table to read. */
final class PostgreSqlCatalogQueries {
    /** Built-in functions that run a query which they are given as text. */
    private static final List<String> RUN_QUERIES =
            List.of("query_to_xml", "query_to_xml_and_xmlschema", "cursor_to_xml", "ts_stat", "ts_rewrite");

    /**
     * A function that someone wrote, as opposed to the server's own, an extension's compiled ones, or an extension's
     * overloads of the server's own.
     */
    private static final String USERS_FUNCTION = """
        (p.oid >= 16384 AND (p.prokind = 'a' OR p.prolang NOT IN (12, 13) OR p.provolatile = 'v') AND NOT (
            EXISTS (SELECT FROM pg_catalog.pg_proc b WHERE b.proname = p.proname AND b.oid < 16384)
            AND EXISTS (SELECT FROM pg_catalog.pg_depend e JOIN pg_catalog.pg_extension x ON x.oid = e.refobjid
                WHERE e.classid = 'pg_catalog.pg_proc'::regclass AND e.objid = p.oid AND e.deptype = 'e'
                AND (p.provolatile <> 'v' OR x.extname = 'pgcrypto'))))""";

    private static final String READABLE = """
        (p.prokind <> 'a' AND p.prolang IN (SELECT oid FROM pg_catalog.pg_language WHERE lanname IN ('sql', 'plpgsql')))""";

    /** Whether the role may lock a table's rows, and may read the column {@code a}: if that is in its key, and at all. */
    static final String PRIVILEGES = """
            pg_catalog.has_any_column_privilege(a.attrelid, 'UPDATE'),
            pg_catalog.has_column_privilege(a.attrelid, a.attnum, 'SELECT') OR NOT EXISTS (
              SELECT FROM pg_catalog.pg_index i
              WHERE i.indrelid = a.attrelid AND i.indisprimary AND a.attnum = ANY (i.indkey)),
        pg_catalog.has_column_privilege(a.attrelid, a.attnum, 'SELECT')""";

    private static final TableId GONE = new TableId("", "");

    private final SqlRunner runner;
    private final CatalogBuilder catalog;
    private final int version;
    private final SqlWriter writer = new PostgreSqlWriter();
    private final Map<Long, TableId> ids = new HashMap<>();

    PostgreSqlCatalogQueries(SqlRunner runner, CatalogBuilder catalog, int version) {
        this.runner = runner;
        this.catalog = catalog;
        this.version = version;
    }

    void read(Set<String> names) throws SQLException {
        catalog.maxNameBytes(63);
        relations();
        functions();
        bodies();
        rules();
        triggers();
        foreignKeys();
        catalog.hasDeferred(runner.first(
                "SELECT EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgdeferrable)", row -> row.getBoolean(1)));
        runner.each("SELECT inhrelid, inhparent FROM pg_catalog.pg_inherits ORDER BY 1, 2", row -> {
            if (ids.containsKey(row.getLong(1))) {
                catalog.inherits(id(row, 1), id(row, 2));
            }
        });
        Set<TableId> wanted = catalog.wanted(names);
        String oids = ids.entrySet().stream()
                .filter(entry -> wanted.contains(entry.getValue()))
                .map(entry -> entry.getKey().toString())
                .collect(Collectors.joining(", "));
        if (!oids.isEmpty()) {
            details(oids);
            indexes(oids);
        }
    }

    /** A table can be made or dropped between two of the queries. */
    private TableId id(ResultSet row, int column) throws SQLException {
        return ids.getOrDefault(row.getLong(column), GONE);
    }

    private void relations() throws SQLException {
        String sql = """
                SELECT c.oid, n.nspname, c.relname, c.relkind = 'v', c.relpersistence = 't', c.relrowsecurity,
                  c.relkind = 'f'
                FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') ORDER BY 1""";
        runner.each(sql, row -> {
            TableId id = new TableId(row.getString(2), row.getString(3));
            ids.put(row.getLong(1), id);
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

    private void functions() throws SQLException {
        catalog.routines().addAll(RUN_QUERIES);
        String sql = "SELECT DISTINCT p.proname, " + USERS_FUNCTION + """
                , p.oid >= 16384 AND p.pronargs - p.pronargdefaults <= 1 AND EXISTS (
                    SELECT FROM pg_catalog.pg_type t WHERE t.oid = p.proargtypes[0] AND t.typtype IN ('c', 'p'))
                FROM pg_catalog.pg_proc p""";
        runner.each(sql, row -> {
            String name = Identifier.key(row.getString(1));
            (row.getBoolean(2) ? catalog.routines() : catalog.builtIns()).add(name);
            if (row.getBoolean(2) && row.getBoolean(3)) {
                catalog.rowFunctions().add(name);
            }
        });
        runner.each(
                "SELECT o.oprname FROM pg_catalog.pg_operator o JOIN pg_catalog.pg_proc p ON p.oid = o.oprcode WHERE p.provolatile <> 'i' AND "
                        + USERS_FUNCTION,
                row -> catalog.operators().add(row.getString(1)));
    }

    private void bodies() throws SQLException {
        // A body that is not in quotes is stored parsed, with its names resolved.
        String sql = """
            SELECT DISTINCT p.proname, CASE WHEN %s THEN COALESCE(NULLIF(p.prosrc, ''), %s) END,
                p.prosecdef OR p.proconfig IS NOT NULL OR p.prosrc = '', p.proargnames, CAST(p.proargmodes AS text[]),
                ARRAY(SELECT pg_catalog.format_type(t, NULL) FROM pg_catalog.unnest(COALESCE(p.proallargtypes,
                    CAST(p.proargtypes AS oid[]))) WITH ORDINALITY u (t, n) ORDER BY n)
            FROM pg_catalog.pg_proc p WHERE %s""";
        runner.each(
                sql.formatted(
                        READABLE, version < 14 ? "''" : "pg_catalog.pg_get_function_sqlbody(p.oid)", USERS_FUNCTION),
                row -> catalog.routine(
                        row.getString(1),
                        new Routine(
                                row.getString(2),
                                catalog.syntax(),
                                parameters(row),
                                row.getBoolean(3) ? List.of() : null)));
    }

    private static List<Routine.Input> parameters(ResultSet row) throws SQLException {
        List<String> names = strings(row.getArray(4));
        List<String> modes = strings(row.getArray(5));
        List<String> types = strings(row.getArray(6));
        // A call of a function leaves out its OUT parameters, so that those after them move.
        boolean inOrder = String.join("", modes).matches("[ib]*[ot]*");
        return IntStream.range(0, types.size())
                .mapToObj(i -> new Routine.Input(
                        i < names.size() ? Identifier.key(names.get(i)) : "",
                        inOrder ? types.get(i) : "unknown",
                        i < modes.size() && !modes.get(i).equals("i")))
                .toList();
    }

    private static List<String> strings(@Nullable Array array) throws SQLException {
        return array == null ? List.of() : List.of((String[]) array.getArray());
    }

    private void rules() throws SQLException {
        String sql = """
                SELECT DISTINCT r.ev_class, d.refobjid, p.proname FROM pg_catalog.pg_rewrite r
                JOIN pg_catalog.pg_depend d ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND d.objid = r.oid
                LEFT JOIN pg_catalog.pg_proc p ON d.refclassid = 'pg_catalog.pg_proc'::regclass AND p.oid = d.refobjid
                WHERE r.ev_type = '1' AND d.refobjid <> r.ev_class
                AND (d.refclassid = 'pg_catalog.pg_class'::regclass OR p.oid IS NOT NULL)""";
        runner.each(sql, row -> {
            String function = row.getString(3);
            if (catalog.isView(id(row, 1))) {
                catalog.view(
                        id(row, 1),
                        function == null ? Set.of(id(row, 2)) : Set.of(),
                        function == null ? Set.of() : Set.of(Identifier.key(function)),
                        "");
            }
        });
        runner.each(
                "SELECT ev_class, rulename, ev_type FROM pg_catalog.pg_rewrite WHERE ev_type <> '1' ORDER BY oid",
                row -> {
                    WriteKind event = List.of(WriteKind.UPDATE, WriteKind.INSERT, WriteKind.DELETE)
                            .get(Integer.parseInt(row.getString(3)) - 2);
                    catalog.trigger(
                            id(row, 1),
                            new Trigger(
                                    row.getString(2),
                                    Set.of(event),
                                    Timing.INSTEAD,
                                    "",
                                    Routine.unreadable(catalog.syntax())));
                    catalog.trait(id(row, 1), TableTrait.CANNOT_RETURN);
                });
    }

    private void triggers() throws SQLException {
        String sql = """
                SELECT t.tgrelid, t.tgname::text, t.tgtype::int, p.proname, t.tgdeferrable, %s
            FROM pg_catalog.pg_trigger t
                JOIN pg_catalog.pg_proc p ON p.oid = t.tgfoid WHERE NOT t.tgisinternal OR p.oid >= 16384
                UNION
                SELECT COALESCE(a.adrelid, c.conrelid, y.polrelid), p.proname::text, 28, p.proname, false, true
            FROM pg_catalog.pg_depend d
                JOIN pg_catalog.pg_proc p ON d.refclassid = 'pg_catalog.pg_proc'::regclass AND p.oid = d.refobjid
                LEFT JOIN pg_catalog.pg_attrdef a ON d.classid = 'pg_catalog.pg_attrdef'::regclass AND a.oid = d.objid
                LEFT JOIN pg_catalog.pg_constraint c ON d.classid = 'pg_catalog.pg_constraint'::regclass AND c.oid = d.objid
                LEFT JOIN pg_catalog.pg_policy y ON d.classid = 'pg_catalog.pg_policy'::regclass AND y.oid = d.objid
                WHERE COALESCE(a.adrelid, c.conrelid, y.polrelid) <> 0 AND p.prolang NOT IN (12, 13) AND p.oid >= 16384
                UNION
                SELECT a.attrelid, p.proname::text, 28, p.proname, false, true
            FROM pg_catalog.pg_depend d
                JOIN pg_catalog.pg_proc p ON d.refclassid = 'pg_catalog.pg_proc'::regclass AND p.oid = d.refobjid
                LEFT JOIN pg_catalog.pg_constraint c ON d.classid = 'pg_catalog.pg_constraint'::regclass AND c.oid = d.objid
                JOIN pg_catalog.pg_attribute a ON NOT a.attisdropped
                  AND a.atttypid = CASE WHEN d.classid = 'pg_catalog.pg_type'::regclass THEN d.objid ELSE c.contypid END
                WHERE p.prolang NOT IN (12, 13) AND p.oid >= 16384 AND d.refobjid >= 16384
                ORDER BY 1, 2""";
        Map<Integer, WriteKind> bits =
                Map.of(4, WriteKind.INSERT, 8, WriteKind.DELETE, 16, WriteKind.UPDATE, 32, WriteKind.TRUNCATE);
        runner.each(sql.formatted(READABLE), row -> {
            int type = row.getInt(3);
            Set<WriteKind> events = bits.keySet().stream()
                    .filter(bit -> (type & bit) != 0)
                    .map(bits::get)
                    .collect(Collectors.toSet());
            Timing timing = row.getBoolean(5)
                    ? Timing.DEFERRED
                    : (type & 64) != 0
                            ? Timing.INSTEAD
                            : (type & 1) == 0
                                    ? Timing.STATEMENT
                                    : (type & 2) != 0 ? Timing.BEFORE_ROW : Timing.AFTER_ROW;
            Routine body = row.getBoolean(6) ? null : Routine.unreadable(catalog.syntax());
            catalog.trigger(
                    id(row, 1), new Trigger(row.getString(2), events, timing, Identifier.key(row.getString(4)), body));
        });
    }

    private void foreignKeys() throws SQLException {
        String sql = """
                SELECT c.oid, c.conrelid, a.attname, c.confrelid, b.attname, c.confdeltype, c.confupdtype
                FROM pg_catalog.pg_constraint c
                CROSS JOIN unnest(c.conkey, c.confkey) WITH ORDINALITY k (child, parent, n)
                JOIN pg_catalog.pg_attribute a ON a.attrelid = c.conrelid AND a.attnum = k.child
                JOIN pg_catalog.pg_attribute b ON b.attrelid = c.confrelid AND b.attnum = k.parent
                WHERE c.contype = 'f' ORDER BY c.oid, k.n""";
        Map<String, String> rules = Map.of("a", "NO ACTION", "r", "RESTRICT", "c", "CASCADE");
        runner.each(
                sql,
                row -> catalog.foreignKey(
                        row.getString(1),
                        id(row, 2),
                        row.getString(3),
                        id(row, 4),
                        row.getString(5),
                        rules.getOrDefault(row.getString(6), "SET"),
                        rules.getOrDefault(row.getString(7), "SET")));
    }

    private void details(String oids) throws SQLException {
        runner.each(
                "SELECT oid, pg_catalog.pg_get_viewdef(oid) FROM pg_catalog.pg_class WHERE relkind = 'v' AND oid IN ("
                        + oids + ")",
                row -> catalog.view(id(row, 1), Set.of(), Set.of(), Objects.toString(row.getString(2), "")));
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
                  CASE b.typcategory WHEN 'E' THEN 'enum' WHEN 'A' THEN 'array' ELSE b.typname END, %s
                FROM pg_catalog.pg_attribute a
                JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
                JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
                JOIN pg_catalog.pg_type b ON b.oid = CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.oid END
                JOIN pg_catalog.pg_namespace bn ON bn.oid = b.typnamespace
                LEFT JOIN pg_catalog.pg_collation o ON o.oid = a.attcollation
                LEFT JOIN pg_catalog.pg_namespace cn ON cn.oid = o.collnamespace
                WHERE a.attnum > 0 AND NOT a.attisdropped AND a.attrelid IN (%s) ORDER BY a.attrelid, a.attnum""";
        runner.each(sql.formatted(PRIVILEGES, oids), row -> {
            Fill fill = row.getBoolean(6)
                    ? Fill.COMPUTED
                    : row.getBoolean(4) || row.getBoolean(5) ? Fill.DEFAULT : Fill.NOTHING;
            catalog.column(
                    id(row, 1),
                    new Column(
                            row.getString(2),
                            row.getString(14),
                            row.getBoolean(13) ? type(row) : KeyColumnType.NONE,
                            row.getBoolean(3),
                            fill));
            for (TableTrait trait : lacking(row, 15)) {
                catalog.trait(id(row, 1), trait);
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

    private KeyColumnType type(ResultSet row) throws SQLException {
        String name = row.getString(7);
        long length = row.getInt(8) < 4 ? Long.MAX_VALUE : row.getInt(8) - 4;
        boolean bytewise = row.getBoolean(10);
        String collation =
                bytewise ? "" : " COLLATE " + writer.quote(new TableId(row.getString(12), row.getString(11)));
        String cast = "CAST(? AS "
                + (name.equals("varchar") ? "text" : writer.quote(new TableId(row.getString(9), name))) + ")";
        int modifier = row.getInt(8);
        String precision = modifier < 0 ? "" : "(" + modifier + ")";
        if (row.getString(14).equals("enum")) {
            return new KeyColumnType(
                    KeyType.ENUM, cast, cast.replace("CAST(? ", "CAST(CAST(? AS text) "), 0, length, false);
        }
        return switch (name) {
            case "timestamp" -> KeyColumnType.castTo(KeyType.TIMESTAMP, "timestamp" + precision);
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
            case "date" -> KeyColumnType.of(KeyType.DATE, cast);
            case "bytea" -> KeyColumnType.of(KeyType.BYTES, cast);
            case "text", "varchar", "bpchar", "citext" -> {
                String domain = (name.equals("varchar") ? "text" : name) + collation;
                // Where its schema is not on the search path, a plain = compares citext as text, and GROUP BY does not.
                boolean citext = name.equals("citext");
                String equality = citext ? "OPERATOR(" + writer.quote(row.getString(9)) + ".=)" : "=";
                yield new KeyColumnType(
                        KeyType.TEXT,
                        domain,
                        cast + collation,
                        0,
                        length,
                        !bytewise || citext,
                        Character.MAX_CODE_POINT,
                        equality);
            }
            default -> KeyColumnType.NONE;
        };
    }

    private void indexes(String oids) throws SQLException {
        // A parent's key is not unique among its children's rows, and a deferred one need not be unique yet.
        String sql = """
                SELECT i.indrelid, i.indexrelid, CASE WHEN i.indpred IS NULL THEN a.attname END,
                    i.indisunique OR i.indisexclusion,
                    i.indisprimary AND i.indimmediate AND NOT (c.relhassubclass AND c.relkind = 'r'),
                i.indisexclusion OR i.indcollation[k.n - 1] IS DISTINCT FROM a.attcollation OR i.indclass[k.n - 1] >= 16384
                OR NOT i.indimmediate OR NOT i.indisvalid OR (c.relhassubclass AND c.relkind = 'r')
                OR COALESCE(CAST(pg_catalog.to_jsonb(i) ->> 'indnullsnotdistinct' AS boolean), false)
            FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class c ON c.oid = i.indrelid
                CROSS JOIN unnest(i.indkey::int2[]) WITH ORDINALITY k (attnum, n)
                LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
                WHERE k.n <= i.indnkeyatts AND i.indrelid IN (%s) ORDER BY i.indexrelid, k.n""";
        runner.each(
                sql.formatted(oids),
                row -> catalog.index(
                        id(row, 1),
                        row.getString(2),
                        row.getString(3),
                        row.getBoolean(4),
                        row.getBoolean(5),
                        row.getBoolean(6)));
    }
}
