package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.CatalogRequest;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.SqlRunner;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Queries of the system tables that are sent together. In their text, {@code {schemas}} and {@code {relations}} stand
 * for the oids of what is to be read. Temporary tables always are.
 */
final class CatalogTrip {
    private static final TableId GONE = new TableId("", "");
    private static final Pattern HOLE = Pattern.compile("\\{(\\w+)}");

    private final SqlRunner runner;
    private final Map<String, String> holes;
    private final Map<Long, TableId> ids = new HashMap<>();
    private final List<String> queries = new ArrayList<>();
    private final List<SqlRunner.RowHandler> handlers = new ArrayList<>();

    CatalogTrip(SqlRunner runner, CatalogRequest request) {
        this.runner = runner;
        Set<String> names = request.schemas();
        String schemas = "ARRAY(SELECT oid FROM pg_catalog.pg_namespace WHERE nspname ~ '^pg_(temp_|catalog)' OR "
                + (names == null ? "nspname <> 'information_schema'" : "nspname = ANY (" + array(names) + ")") + ")";
        // No index of pg_class starts with the schema.
        String relations = """
                ARRAY(SELECT objid FROM pg_catalog.pg_depend WHERE classid = 'pg_catalog.pg_class'::regclass
                  AND refclassid = 'pg_catalog.pg_namespace'::regclass AND refobjid = ANY (%s))""";
        holes = Map.of(
                "schemas", schemas,
                "relations", relations.formatted(schemas),
                "tables", array(request.tables()),
                "lockTable", new PostgreSqlFunctions().literal(Objects.toString(request.lockTable(), "")));
    }

    private static String array(Set<String> names) {
        return names.stream()
                .sorted()
                .map(new PostgreSqlFunctions()::literal)
                .collect(Collectors.joining(", ", "CAST(ARRAY[", "] AS pg_catalog.name[])"));
    }

    static List<String> strings(@Nullable Array array) throws SQLException {
        return array == null ? List.of() : List.of((String[]) array.getArray());
    }

    /** The server's own schemas hold nothing that leads to a user's table. */
    static void dependOn(CatalogBuilder catalog, String schema) {
        if (!schema.startsWith("pg_") && !schema.equals("information_schema")) {
            catalog.dependsOn(schema);
        }
    }

    void add(String sql, SqlRunner.RowHandler handler) {
        queries.add(HOLE.matcher(sql).replaceAll(hole -> Matcher.quoteReplacement(holes.get(hole.group(1)))));
        handlers.add(handler);
    }

    void send() throws SQLException {
        if (PgJdbc.of(runner).sendsStatementsTogether()) {
            runner.each(String.join(";\n", queries), handlers);
        } else {
            for (int i = 0; i < queries.size(); i++) {
                runner.each(queries.get(i), handlers.get(i));
            }
        }
        queries.clear();
        handlers.clear();
    }

    TableId name(long oid, TableId id) {
        ids.put(oid, id);
        return id;
    }

    /** A table can be made or dropped between two of the queries. */
    TableId id(ResultSet row, int column) throws SQLException {
        return ids.getOrDefault(row.getLong(column), GONE);
    }

    /** Returns the tables' oids as a list for SQL. */
    String oids(Set<TableId> tables) {
        return ids.entrySet().stream()
                .filter(entry -> tables.contains(entry.getValue()))
                .map(entry -> entry.getKey().toString())
                .collect(Collectors.joining(", "));
    }
}
