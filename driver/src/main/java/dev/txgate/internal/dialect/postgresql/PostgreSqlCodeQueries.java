package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.catalog.Catalog.Timing;
import dev.txgate.internal.catalog.Catalog.Trigger;
import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.sql.dml.Routine;
import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads the functions, views, rules and triggers of some schemas. */
record PostgreSqlCodeQueries(CatalogTrip trip, CatalogBuilder catalog, int version) {
    /** Built-in functions that run a query which they are given as text. */
    private static final List<String> RUN_QUERIES =
            List.of("query_to_xml", "query_to_xml_and_xmlschema", "cursor_to_xml", "ts_stat", "ts_rewrite");

    /** The extension that the function {@code p} belongs to, or NULL. */
    private static final String EXTENSION = """
            (SELECT x.extname FROM pg_catalog.pg_depend e JOIN pg_catalog.pg_extension x ON x.oid = e.refobjid
              WHERE e.classid = 'pg_catalog.pg_proc'::regclass AND e.objid = p.oid AND e.deptype = 'e')""";

    /**
     * A function that someone wrote, as opposed to the server's own, an extension's compiled ones, or an extension's
     * overloads of the server's own.
     */
    private static final String USERS_FUNCTION = """
            (p.oid >= 16384 AND (p.prokind = 'a' OR p.prolang NOT IN (12, 13) OR p.provolatile = 'v') AND NOT (
              EXISTS (SELECT FROM pg_catalog.pg_proc b WHERE b.proname = p.proname AND b.oid < 16384)
              AND COALESCE(%s = 'pgcrypto' OR (%<s IS NOT NULL AND p.provolatile <> 'v'), false)))""".formatted(EXTENSION);

    /** An extension can have thousands of functions, whose bodies are not worth fetching for every tenant. */
    private static final String READABLE = """
            (p.prokind <> 'a' AND %s IS NULL
              AND p.prolang IN (SELECT oid FROM pg_catalog.pg_language WHERE lanname IN ('sql', 'plpgsql')))""".formatted(EXTENSION);

    private static final String SCHEMA_OF = "(SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = %s)";

    void add() {
        functions();
        views();
        rules();
        triggers();
    }

    private void functions() {
        catalog.routines().addAll(RUN_QUERIES);
        if (!catalog.knowsServerFunctions()) {
            trip.add(
                    "SELECT ARRAY(SELECT DISTINCT pg_catalog.lower(proname) FROM pg_catalog.pg_proc WHERE oid < 16384)",
                    row -> catalog.serverFunctions(Set.copyOf(CatalogTrip.strings(row.getArray(1)))));
        }
        // A body that is not in quotes is stored parsed, with its names resolved. The arguments' defaults run with it.
        String sql = """
                SELECT DISTINCT p.proname, %s, p.pronargs - p.pronargdefaults <= 1 AND EXISTS (
                    SELECT FROM pg_catalog.pg_type t WHERE t.oid = p.proargtypes[0] AND t.typtype IN ('c', 'p')),
                  CASE WHEN %s THEN COALESCE(NULLIF(p.prosrc, ''), %s)
                    || COALESCE(pg_catalog.chr(10) || '; SELECT ' || pg_catalog.pg_get_expr(p.proargdefaults, 0), '') END,
                  p.prosecdef OR p.proconfig IS NOT NULL OR p.prosrc = '',
                  pg_catalog.concat_ws(' ', pg_catalog.array_to_string(p.proconfig, ' '),
                    CASE WHEN p.prosecdef THEN pg_catalog.quote_ident(pg_catalog.pg_get_userbyid(p.proowner)) END),
                  p.proargnames, CAST(p.proargmodes AS text[]),
                  ARRAY(SELECT pg_catalog.format_type(t, NULL) FROM pg_catalog.unnest(COALESCE(p.proallargtypes,
                    CAST(p.proargtypes AS oid[]))) WITH ORDINALITY u (t, n) ORDER BY n)
                FROM pg_catalog.pg_proc p WHERE p.oid >= 16384 AND p.pronamespace = ANY ({schemas})""";
        trip.add(
                sql.formatted(
                        USERS_FUNCTION, READABLE, version < 14 ? "''" : "pg_catalog.pg_get_function_sqlbody(p.oid)"),
                this::function);
        trip.add(
                "SELECT o.oprname FROM pg_catalog.pg_operator o JOIN pg_catalog.pg_proc p ON p.oid = o.oprcode WHERE o.oid >= 16384 AND p.provolatile <> 'i' AND "
                        + USERS_FUNCTION,
                row -> catalog.operators().add(row.getString(1)));
        String domains = """
                SELECT t.typname FROM pg_catalog.pg_type t LEFT JOIN pg_catalog.pg_constraint c ON c.contypid = t.oid
                JOIN pg_catalog.pg_depend d ON (d.classid = 'pg_catalog.pg_type'::regclass AND d.objid = t.oid)
                  OR (d.classid = 'pg_catalog.pg_constraint'::regclass AND d.objid = c.oid)
                JOIN pg_catalog.pg_proc p ON d.refclassid = 'pg_catalog.pg_proc'::regclass AND p.oid = d.refobjid
                WHERE t.typtype = 'd' AND t.typnamespace = ANY ({schemas}) AND p.oid >= 16384 AND p.prolang NOT IN (12, 13)""";
        trip.add(domains, row -> catalog.typesWithCode().add(Identifier.key(row.getString(1))));
    }

    private void function(ResultSet row) throws SQLException {
        String name = Identifier.key(row.getString(1));
        if (!row.getBoolean(2)) {
            catalog.builtIns().add(name);
            return;
        }
        if (row.getBoolean(3)) {
            catalog.rowFunctions().add(name);
        }
        catalog.routine(
                name,
                new Routine(row.getString(4), catalog.syntax(), parameters(row), row.getBoolean(5) ? List.of() : null));
        // Its own search path, and its owner's schema.
        catalog.dependsOnWordsOf(row.getString(4) == null ? null : row.getString(6));
    }

    private static List<Routine.Input> parameters(ResultSet row) throws SQLException {
        List<String> names = CatalogTrip.strings(row.getArray(7));
        List<String> modes = CatalogTrip.strings(row.getArray(8));
        List<String> types = CatalogTrip.strings(row.getArray(9));
        // A call of a function leaves out its OUT parameters, so that those after them move.
        boolean inOrder = String.join("", modes).matches("[ib]*[ot]*");
        return IntStream.range(0, types.size())
                .mapToObj(i -> new Routine.Input(
                        i < names.size() ? Identifier.key(names.get(i)) : "",
                        inOrder ? types.get(i) : "unknown",
                        i < modes.size() && !modes.get(i).equals("i")))
                .toList();
    }

    private void views() {
        String sql = """
                SELECT DISTINCT r.ev_class, d.refobjid, p.proname, %s FROM pg_catalog.pg_rewrite r
                JOIN pg_catalog.pg_depend d ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND d.objid = r.oid
                LEFT JOIN pg_catalog.pg_proc p ON d.refclassid = 'pg_catalog.pg_proc'::regclass AND p.oid = d.refobjid
                LEFT JOIN pg_catalog.pg_class c ON d.refclassid = 'pg_catalog.pg_class'::regclass AND c.oid = d.refobjid
                WHERE r.ev_type = '1' AND r.ev_class = ANY ({relations}) AND d.refobjid <> r.ev_class
                AND (c.oid >= 16384 OR p.oid IS NOT NULL)""";
        trip.add(sql.formatted(SCHEMA_OF.formatted("COALESCE(p.pronamespace, c.relnamespace)")), row -> {
            String function = row.getString(3);
            if (catalog.isView(trip.id(row, 1))) {
                CatalogTrip.dependOn(catalog, row.getString(4));
                catalog.view(
                        trip.id(row, 1),
                        function == null ? Set.of(trip.id(row, 2)) : Set.of(),
                        function == null ? Set.of() : Set.of(Identifier.key(function)),
                        "");
            }
        });
    }

    private void rules() {
        String sql =
                "SELECT ev_class, rulename, ev_type FROM pg_catalog.pg_rewrite WHERE ev_type <> '1' AND ev_class = ANY ({relations}) ORDER BY oid";
        trip.add(sql, row -> {
            WriteKind event = List.of(WriteKind.UPDATE, WriteKind.INSERT, WriteKind.DELETE)
                    .get(Integer.parseInt(row.getString(3)) - 2);
            catalog.trigger(
                    trip.id(row, 1),
                    new Trigger(
                            row.getString(2), Set.of(event), Timing.RULE, "", Routine.unreadable(catalog.syntax())));
            catalog.trait(trip.id(row, 1), TableTrait.CANNOT_RETURN);
        });
    }

    /** A function in any expression of a table or of its columns' domains counts as a trigger on each write. */
    private void triggers() {
        String sql = """
                WITH uses AS (
                  SELECT adrelid AS rel, 'pg_catalog.pg_attrdef'::regclass AS class, oid FROM pg_catalog.pg_attrdef
                  UNION ALL SELECT conrelid, 'pg_catalog.pg_constraint'::regclass, oid FROM pg_catalog.pg_constraint
                  UNION ALL SELECT tgrelid, 'pg_catalog.pg_trigger'::regclass, oid FROM pg_catalog.pg_trigger WHERE tgqual IS NOT NULL
                  UNION ALL SELECT indrelid, 'pg_catalog.pg_class'::regclass, indexrelid FROM pg_catalog.pg_index
                  UNION ALL SELECT polrelid, 'pg_catalog.pg_policy'::regclass, oid FROM pg_catalog.pg_policy
                  UNION ALL SELECT attrelid, 'pg_catalog.pg_type'::regclass, atttypid FROM pg_catalog.pg_attribute
                    WHERE NOT attisdropped AND atttypid >= 16384
                  UNION ALL SELECT attrelid, 'pg_catalog.pg_constraint'::regclass, c.oid FROM pg_catalog.pg_attribute
                    JOIN pg_catalog.pg_constraint c ON c.contypid = atttypid WHERE NOT attisdropped AND atttypid >= 16384)
                SELECT t.tgrelid, CAST(t.tgname AS text), CAST(t.tgtype AS int), p.proname, t.tgdeferrable, %1$s, %2$s
                FROM pg_catalog.pg_trigger t JOIN pg_catalog.pg_proc p ON p.oid = t.tgfoid
                WHERE t.tgrelid = ANY ({relations}) AND (NOT t.tgisinternal OR p.oid >= 16384)
                UNION
                SELECT u.rel, CAST(p.proname AS text), CASE u.class WHEN 'pg_catalog.pg_policy'::regclass THEN 284 ELSE 156 END,
                  p.proname, false, true, %2$s
                FROM uses u JOIN pg_catalog.pg_depend d ON d.classid = u.class AND d.objid = u.oid
                JOIN pg_catalog.pg_proc p ON d.refclassid = 'pg_catalog.pg_proc'::regclass AND p.oid = d.refobjid
                WHERE u.rel = ANY ({relations}) AND p.prolang NOT IN (12, 13) AND p.oid >= 16384 AND %3$s
                  AND p.prorettype <> 'pg_catalog.trigger'::regtype
                ORDER BY 1, 2""";
        Map<Integer, WriteKind> bits =
                Map.of(4, WriteKind.INSERT, 8, WriteKind.DELETE, 16, WriteKind.UPDATE, 32, WriteKind.TRUNCATE);
        trip.add(sql.formatted(READABLE, SCHEMA_OF.formatted("p.pronamespace"), USERS_FUNCTION), row -> {
            int type = row.getInt(3);
            Set<WriteKind> events = bits.keySet().stream()
                    .filter(bit -> (type & bit) != 0)
                    .map(bits::get)
                    .collect(Collectors.toSet());
            Routine body = row.getBoolean(6) ? null : Routine.unreadable(catalog.syntax());
            if (body == null) {
                CatalogTrip.dependOn(catalog, row.getString(7));
            }
            catalog.trigger(
                    trip.id(row, 1),
                    new Trigger(
                            row.getString(2),
                            events,
                            row.getBoolean(5) ? Timing.DEFERRED : timing(type),
                            Identifier.key(row.getString(4)),
                            body));
        });
    }

    /** The bits above the server's own mark the functions that are no triggers. */
    private static Timing timing(int type) {
        if (type >= 128) {
            return type >= 256 ? Timing.POLICY : Timing.EXPRESSION;
        }
        if ((type & 64) != 0) {
            return Timing.INSTEAD;
        }
        return (type & 1) == 0 ? Timing.STATEMENT : (type & 2) != 0 ? Timing.BEFORE_ROW : Timing.AFTER_ROW;
    }
}
