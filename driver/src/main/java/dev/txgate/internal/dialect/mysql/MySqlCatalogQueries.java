package dev.txgate.internal.dialect.mysql;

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
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code information_schema}, which shows a user only what that user has grants for. */
final class MySqlCatalogQueries {
    private static final String NOT_SYSTEM = " NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')";

    private static final Pattern GRANT = Pattern.compile(
            "(GRANT|REVOKE) (.*) ON (\\*|[`\"].+[`\"])\\.(\\*|[`\"].+?[`\"]) (?:TO|FROM) .*", Pattern.DOTALL);
    /** A view's definition quotes the name of a stored function, which the user may have no right to list. */
    private static final Pattern STORED_CALL = Pattern.compile("[`\"]([^`\" (),]+)[`\"]\\(");

    /** The collations of the character sets in which some ASCII codes stand for other characters. */
    private static final String CHANGES_ASCII = "(swe7|sjis|ujis)_.*";

    private static final Map<String, Integer> BITS =
            Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);

    private final SqlRunner runner;
    private final CatalogBuilder catalog;
    private final boolean mariaDb;

    MySqlCatalogQueries(SqlRunner runner, CatalogBuilder catalog, boolean mariaDb) {
        this.runner = runner;
        this.catalog = catalog;
        this.mariaDb = mariaDb;
    }

    void read(Set<String> names) throws SQLException {
        String tables = """
                SELECT t.table_schema, t.table_name, e.transactions = 'NO', t.engine <> 'InnoDB'
                FROM information_schema.tables t
                LEFT JOIN information_schema.engines e ON e.engine = t.engine WHERE t.table_schema""";
        runner.each(
                tables + NOT_SYSTEM + " ORDER BY 1, 2" + MySqlWriter.UNLIMITED,
                row -> catalog.entry(
                        id(row, 1),
                        row.getBoolean(3)
                                ? Set.of(EntryFlag.NO_ROLLBACK)
                                : row.getBoolean(4) ? Set.of(EntryFlag.FOREIGN) : Set.of()));
        runner.each(
                "SELECT table_schema, table_name, view_definition FROM information_schema.views WHERE table_schema"
                        + NOT_SYSTEM + MySqlWriter.UNLIMITED,
                row -> {
                    String definition = Objects.toString(row.getString(3), "");
                    catalog.view(id(row, 1), definition);
                    STORED_CALL
                            .matcher(definition)
                            .results()
                            .forEach(call -> catalog.routines().add(Identifier.key(call.group(1))));
                });
        routines();
        catalog.cluster(cluster());
        triggers();
        foreignKeys();
        for (TableId table : catalog.wanted(names)) {
            details(table);
        }
    }

    private static TableId id(ResultSet row, int column) throws SQLException {
        return new TableId(row.getString(column), row.getString(column + 1));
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

    private void routines() throws SQLException {
        Map<List<String>, List<Routine.Input>> parameters = new HashMap<>();
        String inputs = """
            SELECT specific_schema, specific_name, routine_type, parameter_name, dtd_identifier, collation_name, parameter_mode
            FROM information_schema.parameters WHERE ordinal_position > 0 AND specific_schema""";
        runner.each(inputs + NOT_SYSTEM + " ORDER BY ordinal_position" + MySqlWriter.UNLIMITED, row -> {
            String type = row.getString(5).replaceFirst("(?i) (character set|charset|collate) .*", "")
                    + (row.getString(6) == null ? "" : " " + row.getString(6));
            parameters
                    .computeIfAbsent(threeNames(row), key -> new ArrayList<>())
                    .add(new Routine.Input(Identifier.key(row.getString(4)), type, !"IN".equals(row.getString(7))));
        });
        runner.each(
                "SELECT routine_schema, routine_name, routine_type, routine_definition, sql_mode FROM information_schema.routines WHERE routine_schema"
                        + NOT_SYSTEM + MySqlWriter.UNLIMITED,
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

    private void triggers() throws SQLException {
        String sql = """
                SELECT event_object_schema, event_object_table, trigger_name, event_manipulation, action_statement,
                action_timing, sql_mode
                FROM information_schema.triggers WHERE trigger_schema""";
        runner.each(sql + NOT_SYSTEM + " ORDER BY 1, 2, 3" + MySqlWriter.UNLIMITED, row -> {
            String event = row.getString(4);
            Set<WriteKind> events = event.contains(",") ? CatalogBuilder.ALL_EVENTS : Set.of(WriteKind.valueOf(event));
            Timing timing = row.getString(6).equals("AFTER") ? Timing.AFTER_ROW : Timing.BEFORE_ROW;
            Routine body =
                    source(row.getString(5), Objects.toString(row.getString(7), ""), row.getString(1), List.of());
            catalog.trigger(id(row, 1), new Trigger(row.getString(3), events, timing, "", body));
        });
        // MariaDB lists a table's triggers to whoever may write it. MySQL lists none without the privilege.
        if (!mariaDb) {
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

    private void foreignKeys() throws SQLException {
        // Joining the two views in SQL takes MariaDB quadratic time.
        Map<List<String>, List<String>> rules = new HashMap<>();
        String actions = """
                SELECT constraint_schema, table_name, constraint_name, delete_rule, update_rule
                FROM information_schema.referential_constraints WHERE constraint_schema""";
        runner.each(
                actions + NOT_SYSTEM + MySqlWriter.UNLIMITED,
                row -> rules.put(threeNames(row), List.of(row.getString(4), row.getString(5))));
        String columns = """
                SELECT table_schema, table_name, constraint_name, column_name,
                    referenced_table_schema, referenced_table_name, referenced_column_name
                FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL AND table_schema""";
        runner.each(columns + NOT_SYSTEM + " ORDER BY 1, 2, 3, ordinal_position" + MySqlWriter.UNLIMITED, row -> {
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

    private void details(TableId table) throws SQLException {
        each(
                "column_name, is_nullable, column_default, extra, data_type, column_type, character_maximum_length, collation_name, numeric_precision, numeric_scale, datetime_precision FROM information_schema.columns",
                "ordinal_position",
                table,
                row -> {
                    String extra = row.getString(6).toLowerCase(Locale.ROOT).replace("default_generated", "");
                    boolean hasDefault = row.getString(5) != null
                            && !(mariaDb && row.getString(5).equals("NULL"));
                    Fill fill = extra.contains("generated") || extra.contains("on update") || extra.contains("row ")
                            ? Fill.COMPUTED
                            : extra.contains("auto_increment")
                                    ? Fill.COUNTER
                                    : hasDefault ? Fill.DEFAULT : Fill.NOTHING;
                    catalog.column(
                            table,
                            new Column(
                                    row.getString(3),
                                    row.getString(7),
                                    type(row),
                                    row.getString(4).equals("YES"),
                                    fill));
                    if (extra.contains("invisible")) {
                        catalog.trait(table, TableTrait.HIDDEN_COLUMNS);
                    }
                });
        each(
                "index_name, column_name, non_unique, sub_part FROM information_schema.statistics",
                "index_name, seq_in_index",
                table,
                row -> {
                    boolean primary = row.getString(3).equals("PRIMARY");
                    catalog.index(
                            table,
                            row.getString(3),
                            row.getString(4),
                            !row.getBoolean(5),
                            primary,
                            row.getString(6) != null);
                });
    }

    private void each(String source, String order, TableId table, SqlRunner.RowHandler handler) throws SQLException {
        String sql = "SELECT table_schema, table_name, " + source
                + " WHERE table_schema = ? AND table_name = ? ORDER BY " + order + MySqlWriter.UNLIMITED;
        runner.each(BoundQuery.of(sql, table.schema(), table.name()), row -> {
            if (id(row, 1).equals(table)) { // the comparison ignores case
                handler.accept(row);
            }
        });
    }

    private static KeyColumnType type(ResultSet row) throws SQLException {
        String name = row.getString(7).toLowerCase(Locale.ROOT);
        long length = row.getLong(9);
        Integer bits = BITS.get(name);
        if (bits != null) {
            KeyColumnType signed = KeyColumnType.signed(bits);
            // Drivers turn TINYINT(1) into a boolean.
            return row.getString(8).startsWith("tinyint(1)")
                    ? KeyColumnType.NONE
                    : row.getString(8).contains("unsigned")
                            ? KeyColumnType.integer(0, bits == 64 ? Long.MAX_VALUE : signed.max() * 2 + 1)
                            : signed;
        }
        String collation = Objects.toString(row.getString(10), "");
        return switch (name) {
            // In one mode an empty string is stored as NULL.
            case "char", "varchar" ->
                collation.matches("[a-z0-9]+_\\w+") && !collation.matches(CHANGES_ASCII)
                        ? new KeyColumnType(KeyType.TEXT, collation, "?", 1, length, true, maxCharacter(collation), "=")
                        : KeyColumnType.NONE;
            case "binary" -> new KeyColumnType(KeyType.BYTES, "BYTES", "?", length, length, false);
            case "varbinary" -> new KeyColumnType(KeyType.BYTES, "BYTES", "?", 0, length, false);
            case "datetime" -> KeyColumnType.castTo(KeyType.TIMESTAMP, "DATETIME(" + row.getInt(13) + ")");
            case "decimal" -> KeyColumnType.decimal("?", row.getLong(11), row.getLong(12));
            case "enum" ->
                collation.matches("[a-z0-9]+_\\w+") && !collation.matches(CHANGES_ASCII)
                        ? new KeyColumnType(
                                KeyType.ENUM,
                                row.getString(8) + collation,
                                "?",
                                0,
                                length,
                                false,
                                maxCharacter(collation),
                                "=")
                        : KeyColumnType.NONE;
            case "uuid" -> KeyColumnType.of(KeyType.UUID, "?");
            // A driver that is given a time zone can move a java.sql.Date to another day.
            case "date" -> KeyColumnType.of(KeyType.ZONED_DATE, "?");
            default -> KeyColumnType.NONE;
        };
    }

    private static int maxCharacter(String collation) {
        return switch (collation.substring(0, collation.indexOf('_'))) {
            case "utf8mb4" -> Character.MAX_CODE_POINT;
            case "utf8mb3", "utf8" -> Character.MAX_VALUE;
            case "latin1" -> 0xff;
            default -> KeyColumnType.ASCII;
        };
    }
}
