package dev.txgate.internal.dialect.sqlite;

import dev.txgate.internal.catalog.Catalog.EntryFlag;
import dev.txgate.internal.catalog.Catalog.Timing;
import dev.txgate.internal.catalog.Catalog.Trigger;
import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Column.Fill;
import dev.txgate.internal.catalog.KeyColumnType;
import dev.txgate.internal.catalog.KeyColumnType.KeyFunctions;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.SqlWriter;
import dev.txgate.internal.sql.dml.Routine;
import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.lexer.Lexer;
import dev.txgate.internal.sql.lexer.TokenList;
import dev.txgate.internal.sql.statement.StoredDdl;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Reads {@code sqlite_schema} and the pragmas of every attached file. */
final class SqliteCatalogQueries {
    /** By affinity and collation. */
    private static final Map<String, KeyFunctions> FUNCTIONS =
            Map.of("TEXT binary", KeyFunctions.TEXT, "TEXT nocase", KeyFunctions.LOWER);

    private final SqlRunner runner;
    private final CatalogBuilder catalog;
    private final SqlWriter writer;
    private final Map<TableId, String> tables = new LinkedHashMap<>();

    private final Map<TableId, String> indexes = new HashMap<>();

    private record Definition(String type, TableId id, String table, String sql) {}

    SqliteCatalogQueries(SqlRunner runner, CatalogBuilder catalog, SqlWriter writer) {
        this.runner = runner;
        this.catalog = catalog;
        this.writer = writer;
    }

    void read() throws SQLException {
        List<String> schemas = new ArrayList<>();
        runner.each("PRAGMA database_list", row -> schemas.add(row.getString("name")));
        List<Definition> definitions = new ArrayList<>();
        Map<String, Set<EntryFlag>> flags = new HashMap<>();
        for (String schema : schemas) {
            Set<EntryFlag> own =
                    schema.equals("temp") ? EnumSet.of(EntryFlag.TEMPORARY) : EnumSet.noneOf(EntryFlag.class);
            if (runner.first("PRAGMA " + writer.quote(schema) + ".journal_mode", row -> row.getString(1))
                    .equals("off")) {
                own.add(EntryFlag.NO_ROLLBACK);
            }
            flags.put(schema, own);
            runner.each(
                    "SELECT type, name, tbl_name, sql FROM " + writer.quote(schema) + ".sqlite_master",
                    row -> definitions.add(new Definition(
                            row.getString(1),
                            new TableId(schema, row.getString(2)),
                            row.getString(3),
                            Objects.toString(row.getString(4), ""))));
        }
        for (Definition definition : definitions) {
            if (definition.type().equals("table") || definition.type().equals("view")) {
                catalog.entry(
                        definition.id(), flags.getOrDefault(definition.id().schema(), Set.of()));
            }
        }
        for (Definition definition : definitions) {
            switch (definition.type()) {
                case "view" -> view(definition);
                case "trigger" -> trigger(definition);
                case "index" -> indexes.put(definition.id(), definition.sql());
                default -> tables.put(definition.id(), definition.sql());
            }
        }
        for (TableId table : tables.keySet()) {
            foreignKeys(table);
        }
        for (TableId table : catalog.wanted()) {
            details(table);
        }
    }

    private void view(Definition view) {
        catalog.view(view.id(), view.sql());
        TokenList tokens = new TokenList(view.sql(), new Lexer(view.sql(), SqliteTransactions.SYNTAX).all());
        int as = tokens.find("as");
        // A list of columns gives them other names than the query does.
        if (!tokens.get(as - 1).is(")")) {
            catalog.viewQuery(view.id(), tokens.from(as + 1).text(), null);
        }
    }

    private void trigger(Definition trigger) {
        StoredDdl text = new StoredDdl(trigger.sql(), SqliteTransactions.SYNTAX);
        Timing timing =
                text.triggerIs("after") ? Timing.AFTER_ROW : text.triggerIs("of") ? Timing.INSTEAD : Timing.BEFORE_ROW;
        Routine body = new Routine(text.triggerBody(), SqliteTransactions.SYNTAX, List.of(), List.of());
        // A temporary trigger can be on a table of any file.
        for (TableId table : catalog.ids()) {
            if (table.name().equalsIgnoreCase(trigger.table())) {
                catalog.trigger(table, new Trigger(trigger.id().name(), text.triggerEvents(), timing, "", body));
            }
        }
    }

    private void foreignKeys(TableId child) throws SQLException {
        each(
                "SELECT id, \"from\", \"table\", \"to\", on_delete, on_update FROM pragma_foreign_key_list(?, ?) ORDER BY id, seq",
                child,
                row -> {
                    for (TableId parent : tables.keySet()) {
                        if (parent.schema().equals(child.schema())
                                && parent.name().equalsIgnoreCase(row.getString(3))) {
                            catalog.foreignKey(
                                    row.getString(1),
                                    child,
                                    row.getString(2),
                                    parent,
                                    Objects.toString(row.getString(4), ""),
                                    row.getString(5),
                                    row.getString(6));
                        }
                    }
                });
    }

    private void details(TableId table) throws SQLException {
        // The pragmas tell neither collations nor conflict rules.
        StoredDdl text = new StoredDdl(tables.getOrDefault(table, ""), SqliteTransactions.SYNTAX);
        if (text.says("virtual", "table")) {
            return;
        }
        if (text.says("conflict", "replace")) {
            catalog.trait(table, TableTrait.REPLACES_ON_CONFLICT);
        }
        List<String> origins = new ArrayList<>();
        each(
                "SELECT l.name, i.name, l.\"unique\", l.origin, l.partial, i.coll FROM pragma_index_list(?1, ?2) l, pragma_index_xinfo(l.name, ?2) i WHERE i.\"key\" ORDER BY l.name, i.seqno",
                table,
                row -> {
                    origins.add(row.getString(4));
                    boolean loose = row.getString(2) == null
                            || !row.getString(6).equalsIgnoreCase(text.collation(Identifier.key(row.getString(2))));
                    catalog.index(
                            table,
                            row.getString(1),
                            row.getBoolean(5) ? null : row.getString(2),
                            row.getBoolean(3),
                            row.getString(4).equals("pk"),
                            loose);
                    if (row.getString(2) == null && !row.getBoolean(5)) {
                        catalog.indexExpression(
                                table, row.getString(1), indexes.get(new TableId(table.schema(), row.getString(1))));
                    }
                });
        each(
                "SELECT name, type, \"notnull\", dflt_value, pk, hidden FROM pragma_table_xinfo(?, ?) ORDER BY cid",
                table,
                row -> {
                    String name = row.getString(1);
                    boolean rowId = row.getInt(5) > 0 && !origins.contains("pk");
                    if (rowId) {
                        catalog.index(table, "", name, true, true, false);
                    }
                    if (row.getInt(6) > 0) {
                        catalog.trait(table, TableTrait.HIDDEN_COLUMNS);
                    }
                    Fill fill = row.getInt(6) > 0
                            ? Fill.COMPUTED
                            : rowId ? Fill.COUNTER : row.getString(4) != null ? Fill.DEFAULT : Fill.NOTHING;
                    String affinity = affinity(row.getString(2));
                    String collation = text.collation(Identifier.key(name));
                    KeyColumnType type = affinity.equals("REAL")
                            ? KeyColumnType.NONE
                            : new KeyColumnType(
                                            KeyType.DYNAMIC,
                                            affinity + " " + collation,
                                            "?",
                                            Long.MIN_VALUE,
                                            Long.MAX_VALUE,
                                            false)
                                    .allowing(FUNCTIONS.getOrDefault(affinity + " " + collation, KeyFunctions.NONE));
                    catalog.column(
                            table,
                            new Column(
                                    name,
                                    row.getString(2),
                                    type,
                                    !row.getBoolean(3) && !rowId,
                                    fill,
                                    new Column.Declaration(affinity, collation)));
                });
    }

    private static String affinity(String declared) {
        String type = declared.toUpperCase(Locale.ROOT);
        if (type.contains("INT")) {
            return "NUMERIC";
        }
        if (type.matches(".*(CHAR|CLOB|TEXT).*")) {
            return "TEXT";
        }
        if (type.isEmpty() || type.contains("BLOB") || type.equals("ANY")) {
            return "BLOB" + type;
        }
        return type.matches(".*(REAL|FLOA|DOUB).*") ? "REAL" : "NUMERIC";
    }

    private void each(String sql, TableId table, SqlRunner.RowHandler handler) throws SQLException {
        runner.each(BoundQuery.of(sql, table.name(), table.schema()), handler);
    }
}
