package dev.txgate.internal.dialect.h2;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Column.Fill;
import dev.txgate.internal.catalog.KeyColumnType;
import dev.txgate.internal.catalog.KeyColumnType.KeyFunctions;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.CatalogReader;
import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The catalog of H2. */
record H2CatalogReader(String url) implements CatalogReader {
    private static final String NOT_SYSTEM = " NOT IN ('INFORMATION_SCHEMA', 'information_schema')";

    @Override
    public boolean sharesCatalog() {
        return !url.equals("jdbc:h2:mem:");
    }

    private static TableId id(ResultSet row, int column) throws SQLException {
        return new TableId(row.getString(column), row.getString(column + 1));
    }

    @Override
    public void describe(SqlRunner runner, CatalogBuilder catalog) throws SQLException {
        runner.each(
                "SELECT TABLE_SCHEMA, TABLE_NAME, STORAGE_TYPE FROM INFORMATION_SCHEMA.TABLES ORDER BY 1, 2",
                row -> catalog.entry(
                        id(row, 1),
                        "TABLE LINK".equals(row.getString(3)) ? Set.of(Catalog.EntryFlag.NO_ROLLBACK) : Set.of()));
        runner.each(
                "SELECT SYNONYM_SCHEMA, SYNONYM_NAME, SYNONYM_FOR_SCHEMA, SYNONYM_FOR FROM INFORMATION_SCHEMA.SYNONYMS ORDER BY 1, 2",
                row -> {
                    catalog.entry(id(row, 1), Set.of());
                    catalog.view(id(row, 1), Set.of(id(row, 3)), Set.of(), "");
                });
        runner.each(
                "SELECT TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION FROM INFORMATION_SCHEMA.VIEWS WHERE TABLE_SCHEMA"
                        + NOT_SYSTEM,
                row -> {
                    catalog.view(id(row, 1), row.getString(3));
                    catalog.viewQuery(id(row, 1), Objects.toString(row.getString(3), ""), null);
                });
        runner.each(
                "SELECT ROUTINE_NAME FROM INFORMATION_SCHEMA.ROUTINES",
                row -> catalog.routines().add(Identifier.key(row.getString(1))));
        runner.each(
                "SELECT EVENT_OBJECT_SCHEMA, EVENT_OBJECT_TABLE, TRIGGER_NAME, EVENT_MANIPULATION FROM INFORMATION_SCHEMA.TRIGGERS ORDER BY 1, 2, 3, 4",
                row -> {
                    if (row.getString(4).equals("SELECT")) {
                        catalog.rowFunctions().add(id(row, 1).key()); // naming the table runs code
                    } else {
                        catalog.unreadableTrigger(
                                id(row, 1), row.getString(3), Set.of(WriteKind.valueOf(row.getString(4))), "");
                    }
                });
        String keys = """
                SELECT r.CONSTRAINT_NAME, c.TABLE_SCHEMA, c.TABLE_NAME, c.COLUMN_NAME,
                    p.TABLE_SCHEMA, p.TABLE_NAME, p.COLUMN_NAME, r.DELETE_RULE, r.UPDATE_RULE
                FROM INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS r
                JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE c USING (CONSTRAINT_SCHEMA, CONSTRAINT_NAME)
                JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE p ON p.CONSTRAINT_SCHEMA = r.UNIQUE_CONSTRAINT_SCHEMA
                    AND p.CONSTRAINT_NAME = r.UNIQUE_CONSTRAINT_NAME AND p.ORDINAL_POSITION = c.POSITION_IN_UNIQUE_CONSTRAINT
                WHERE r.DELETE_RULE NOT IN ('RESTRICT', 'NO ACTION') OR r.UPDATE_RULE NOT IN ('RESTRICT', 'NO ACTION')
                ORDER BY 2, 3, 1, c.ORDINAL_POSITION""";
        runner.each(
                keys,
                row -> catalog.foreignKey(
                        row.getString(1),
                        id(row, 2),
                        row.getString(4),
                        id(row, 5),
                        row.getString(7),
                        row.getString(8),
                        row.getString(9)));
        describeColumns(runner, catalog, catalog.wanted());
    }

    private void describeColumns(SqlRunner runner, CatalogBuilder catalog, Set<TableId> wanted) throws SQLException {
        Map<String, String> settings = settings(runner);
        boolean collated = !settings.getOrDefault("COLLATION", "OFF").equals("OFF");
        // In some modes an empty string is stored as NULL.
        int shortest = settings.getOrDefault("MODE", "").equals("Oracle") ? 1 : 0;
        String columns = """
                SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, IS_NULLABLE, DATA_TYPE, CHARACTER_MAXIMUM_LENGTH, IS_IDENTITY,
                    COLUMN_DEFAULT, COALESCE(GENERATION_EXPRESSION, COLUMN_ON_UPDATE), IS_VISIBLE, DOMAIN_NAME,
                NUMERIC_PRECISION, NUMERIC_SCALE, DATETIME_PRECISION,
                  DATA_TYPE_SQL(TABLE_SCHEMA, TABLE_NAME, 'TABLE', DTD_IDENTIFIER)
                FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA""";
        runner.each(columns + NOT_SYSTEM + " ORDER BY 1, 2, ORDINAL_POSITION", row -> {
            TableId table = id(row, 1);
            String expressions = Identifier.key(row.getString(8) + " " + row.getString(9));
            catalog.routines().stream()
                    .filter(routine -> expressions.contains('"' + routine + '"'))
                    .forEach(routine -> catalog.unreadableTrigger(table, routine, CatalogBuilder.ALL_EVENTS, routine));
            if (wanted.contains(table)) {
                // A domain can bring a default or an ON UPDATE of its own.
                Fill fill = row.getString(9) != null || row.getString(11) != null
                        ? Fill.COMPUTED
                        : row.getString(7).equals("YES")
                                ? Fill.COUNTER
                                : row.getString(8) != null ? Fill.DEFAULT : Fill.NOTHING;
                catalog.column(
                        table,
                        new Column(
                                row.getString(3),
                                row.getString(5),
                                type(row, shortest, collated),
                                row.getString(4).equals("YES"),
                                fill,
                                new Column.Declaration(Objects.toString(row.getString(15), row.getString(5)), "")));
                if (!row.getBoolean(10)) {
                    catalog.trait(table, TableTrait.HIDDEN_COLUMNS);
                }
            }
        });
        Set<TableId> primary = new HashSet<>();
        runner.each(
                "SELECT INDEX_SCHEMA, INDEX_NAME FROM INFORMATION_SCHEMA.INDEXES WHERE INDEX_TYPE_NAME = 'PRIMARY KEY'",
                row -> primary.add(id(row, 1)));
        runner.each(
                "SELECT TABLE_SCHEMA, TABLE_NAME, INDEX_SCHEMA, INDEX_NAME, COLUMN_NAME, IS_UNIQUE FROM INFORMATION_SCHEMA.INDEX_COLUMNS ORDER BY 3, 4, ORDINAL_POSITION",
                row -> catalog.index(
                        id(row, 1),
                        row.getString(4),
                        row.getString(5),
                        row.getBoolean(6),
                        primary.contains(id(row, 3)),
                        false));
    }

    private static KeyColumnType type(ResultSet row, int shortest, boolean collated) throws SQLException {
        String name = row.getString(5);
        long length = row.getLong(6);
        return switch (name) {
            case "TIMESTAMP" ->
                KeyColumnType.castTo(KeyType.TIMESTAMP, "TIMESTAMP(" + row.getInt(14) + ")")
                        .allowing(KeyFunctions.TIME);
            case "TIMESTAMP WITH TIME ZONE" ->
                KeyColumnType.castTo(KeyType.INSTANT, "TIMESTAMP(" + row.getInt(14) + ") WITH TIME ZONE");
            case "NUMERIC" -> KeyColumnType.decimal("?", row.getLong(12), row.getLong(13));
            case "ENUM" ->
                new KeyColumnType(
                        KeyType.ENUM, "ENUM " + id(row, 1) + "." + row.getString(3), "?", 0, Long.MAX_VALUE, false);
            case "TINYINT" -> KeyColumnType.signed(8);
            case "SMALLINT" -> KeyColumnType.signed(16);
            case "INTEGER" -> KeyColumnType.signed(32);
            case "BIGINT" -> KeyColumnType.signed(64);
            case "UUID" -> KeyColumnType.of(KeyType.UUID, "CAST(? AS UUID)");
            case "DATE" ->
                KeyColumnType.of(KeyType.ZONED_DATE, "CAST(? AS DATE)").allowing(KeyFunctions.TIME);
            case "CHARACTER VARYING", "CHARACTER" ->
                new KeyColumnType(KeyType.TEXT, name, "?", shortest, length, collated)
                        .withOperand("CAST(? AS VARCHAR)")
                        .allowing(
                                collated || shortest > 0 || name.equals("CHARACTER")
                                        ? KeyFunctions.NONE
                                        : KeyFunctions.TEXT);
            case "VARCHAR_IGNORECASE" ->
                new KeyColumnType(KeyType.TEXT, name, "CAST(? AS VARCHAR_IGNORECASE)", shortest, length, true);
            default -> KeyColumnType.NONE;
        };
    }

    static Map<String, String> settings(SqlRunner runner) throws SQLException {
        Map<String, String> settings = new HashMap<>();
        runner.each(
                "SELECT SETTING_NAME, SETTING_VALUE FROM INFORMATION_SCHEMA.SETTINGS",
                row -> settings.put(row.getString(1), row.getString(2)));
        return settings;
    }

    @Override
    public boolean isEmbedded() {
        return !url.matches("jdbc:h2:(tcp|ssl):.*");
    }
}
