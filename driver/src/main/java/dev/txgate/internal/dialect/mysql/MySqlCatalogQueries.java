package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.Catalog.EntryFlag;
import dev.txgate.internal.catalog.Catalog.Timing;
import dev.txgate.internal.catalog.Catalog.Trigger;
import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.sql.dml.Routine;
import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the objects of some databases from {@code information_schema}, which shows a user only what that user has
 * grants for.
 */
final class MySqlCatalogQueries {
    private static final String NOT_SYSTEM = " NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')";

    private static final Pattern GRANT = Pattern.compile(
            "(GRANT|REVOKE) (.*) ON (\\*|[`\"].+[`\"])\\.(\\*|[`\"].+?[`\"]) (?:TO|FROM) .*", Pattern.DOTALL);
    /** A view's definition quotes the name of a stored function, which the user may have no right to list. */
    static final Pattern STORED_CALL = Pattern.compile("[`\"]([^`\" (),]+)[`\"]\\(");

    private final SqlRunner runner;
    private final CatalogBuilder catalog;
    private final MySqlVersion version;
    private final UnionOfQueries union = new UnionOfQueries();

    MySqlCatalogQueries(SqlRunner runner, CatalogBuilder catalog, MySqlVersion version) {
        this.runner = runner;
        this.catalog = catalog;
        this.version = version;
    }

    void read() throws SQLException {
        List<String> schemas = new ArrayList<>();
        union.add(
                "schema_name",
                "0",
                BoundQuery.of("information_schema.schemata WHERE schema_name" + NOT_SYSTEM),
                row -> schemas.add(row.getString(1)));
        tables();
        routines();
        triggers();
        foreignKeys();
        union.send(runner);
        catalog.schemas(schemas);
        if (catalog.missingSchemas().isEmpty()) {
            Catalog earlier = catalog.request().earlier();
            catalog.cluster(earlier != null ? earlier.cluster() : cluster());
            hiddenTriggers();
            Set<TableId> unreadable = new MySqlColumnQueries(catalog, version).read(runner, catalog.wanted());
            new MySqlViewQueries(catalog, version.mariaDb()).read(unreadable);
        }
    }

    /** Returns a view, cut to the rows of the databases that are to be read. */
    private BoundQuery inScope(String view, String schemaColumn, String condition) {
        Set<String> schemas = catalog.request().schemas();
        String start = "information_schema." + view + " WHERE " + condition + schemaColumn;
        return schemas == null
                ? BoundQuery.of(start + NOT_SYSTEM)
                : new BoundQuery(
                        start + UnionOfQueries.among(schemas.size()) + " AND " + schemaColumn + NOT_SYSTEM,
                        List.copyOf(schemas));
    }

    private static TableId id(ResultSet row, int column) throws SQLException {
        return new TableId(row.getString(column), row.getString(column + 1));
    }

    private void tables() {
        Set<TableId> listed = new HashSet<>();
        SqlRunner.RowHandler entry = row -> {
            if (listed.add(id(row, 1))) {
                catalog.entry(
                        id(row, 1),
                        "NO".equals(row.getString(3))
                                ? Set.of(EntryFlag.NO_ROLLBACK)
                                : row.getString(4) == null || row.getString(4).equalsIgnoreCase("InnoDB")
                                        ? Set.of()
                                        : Set.of(EntryFlag.FOREIGN));
            }
        };
        String columns =
                "t.table_schema, t.table_name, (SELECT e.transactions FROM information_schema.engines e WHERE e.engine = t.engine), t.engine";
        union.add(columns, "0", inScope("tables t", "t.table_schema", ""), entry);
        String lockTable = catalog.request().lockTable();
        if (lockTable != null) {
            union.add(
                    columns,
                    "0",
                    BoundQuery.of(
                            "information_schema.tables t WHERE LOWER(t.table_name) = ? AND t.table_schema" + NOT_SYSTEM,
                            lockTable),
                    entry);
        }
        union.add("table_schema, table_name, view_definition", "0", inScope("views", "table_schema", ""), row -> {
            String definition = Objects.toString(row.getString(3), "");
            catalog.view(id(row, 1), definition);
            STORED_CALL
                    .matcher(definition)
                    .results()
                    .forEach(call -> catalog.routines().add(Identifier.key(call.group(1))));
        });
    }

    private @Nullable String cluster() throws SQLException {
        Map<String, String> settings = new HashMap<>();
        runner.each(
                "SHOW GLOBAL VARIABLES WHERE variable_name IN ('wsrep_on', 'wsrep_provider', 'group_replication_group_name', 'group_replication_single_primary_mode')",
                row -> settings.put(row.getString(1), Objects.toString(row.getString(2), "")));
        if (!settings.getOrDefault("wsrep_provider", "").matches("|none") && !"OFF".equals(settings.get("wsrep_on"))) {
            return "Galera";
        }
        boolean group =
                !settings.getOrDefault("group_replication_group_name", "").isEmpty();
        return group && "OFF".equals(settings.get("group_replication_single_primary_mode"))
                ? "multi-primary Group Replication"
                : null;
    }

    private void routines() {
        Map<List<String>, List<Routine.Input>> parameters = new HashMap<>();
        union.add(
                "specific_schema, specific_name, routine_type, parameter_name, dtd_identifier, collation_name, parameter_mode",
                "ordinal_position",
                inScope("parameters", "specific_schema", "ordinal_position > 0 AND "),
                row -> {
                    String type = row.getString(5).replaceFirst("(?i) (character set|charset|collate) .*", "")
                            + (row.getString(6) == null ? "" : " " + row.getString(6));
                    parameters
                            .computeIfAbsent(threeNames(row), key -> new ArrayList<>())
                            .add(new Routine.Input(
                                    Identifier.key(row.getString(4)), type, !"IN".equals(row.getString(7))));
                });
        union.add(
                "routine_schema, routine_name, routine_type, routine_definition, sql_mode",
                "0",
                inScope("routines", "routine_schema", ""),
                row -> catalog.routine(
                        row.getString(2),
                        source(
                                row.getString(4),
                                row.getString(5),
                                row.getString(1),
                                parameters.getOrDefault(threeNames(row), List.of()))));
    }

    /** A body is read in the SQL mode that it was made in. */
    private Routine source(@Nullable String text, String mode, String schema, List<Routine.Input> parameters) {
        SqlSyntax syntax =
                MySqlTransactions.SYNTAX.with(SqlSyntax.Grammar.DOUBLE_QUOTED_STRINGS, !mode.contains("ANSI_QUOTES"));
        boolean readable = text != null
                && !text.isEmpty()
                && !text.contains("/*!")
                && !text.contains("/*M!")
                && !mode.contains("ORACLE");
        return new Routine(readable ? text : null, syntax, parameters, List.of(schema));
    }

    private void triggers() {
        union.add(
                "event_object_schema, event_object_table, trigger_name, event_manipulation, action_statement, action_timing, sql_mode",
                "0",
                inScope("triggers", "event_object_schema", ""),
                row -> {
                    String event = row.getString(4);
                    Set<WriteKind> events =
                            event.contains(",") ? CatalogBuilder.ALL_EVENTS : Set.of(WriteKind.valueOf(event));
                    Timing timing = row.getString(6).equals("AFTER") ? Timing.AFTER_ROW : Timing.BEFORE_ROW;
                    Routine body = source(
                            row.getString(5), Objects.toString(row.getString(7), ""), row.getString(1), List.of());
                    catalog.trigger(id(row, 1), new Trigger(row.getString(3), events, timing, "", body));
                });
    }

    private void hiddenTriggers() throws SQLException {
        // MariaDB lists a table's triggers to whoever may write it. MySQL lists none without the privilege.
        if (!version.mariaDb()) {
            List<Matcher> grants = new ArrayList<>();
            runner.each("SHOW GRANTS", row -> grants.add(GRANT.matcher(row.getString(1))));
            grants.removeIf(
                    grant -> !grant.matches() || !grant.group(2).matches("ALL PRIVILEGES|(.*, ?)?TRIGGER(,.*)?"));
            for (TableId table : catalog.ids()) {
                if (!catalog.isView(table) && !maySeeTriggers(table, grants)) {
                    catalog.unreadableTrigger(table, null, CatalogBuilder.ALL_EVENTS, "");
                }
            }
        }
    }

    private static boolean maySeeTriggers(TableId table, List<Matcher> grants) {
        boolean granted = false;
        for (Matcher grant : grants) {
            if (covers(grant.group(3).replace("\\", ""), table.schema()) && covers(grant.group(4), table.name())) {
                if (grant.group(1).equals("REVOKE")) {
                    return false;
                }
                granted = true;
            }
        }
        return granted;
    }

    private static boolean covers(String granted, String name) {
        return granted.equals("*") || granted.substring(1, granted.length() - 1).equals(name);
    }

    /**
     * A cascade fires no trigger, so one into another database matters only if it leads back, and is then found from
     * there.
     */
    private void foreignKeys() {
        // Joining the two views in SQL takes MariaDB quadratic time.
        Map<List<String>, List<String>> rules = new HashMap<>();
        union.add(
                "constraint_schema, table_name, constraint_name, delete_rule, update_rule",
                "0",
                inScope("referential_constraints", "constraint_schema", ""),
                row -> rules.put(threeNames(row), List.of(row.getString(4), row.getString(5))));
        union.add(
                "table_schema, table_name, constraint_name, column_name, referenced_table_schema, referenced_table_name, referenced_column_name",
                "ordinal_position",
                inScope("key_column_usage", "table_schema", "referenced_table_name IS NOT NULL AND "),
                row -> {
                    List<String> rule = rules.get(threeNames(row));
                    catalog.foreignKey(
                            row.getString(3),
                            id(row, 1),
                            row.getString(4),
                            id(row, 5),
                            row.getString(7),
                            rule == null ? null : rule.get(0),
                            rule == null ? null : rule.get(1));
                });
    }

    private static List<String> threeNames(ResultSet row) throws SQLException {
        return List.of(row.getString(1), row.getString(2), row.getString(3));
    }
}
