package dev.txgate.internal.dialect.mysql;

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
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the columns and indexes of some tables. */
record MySqlColumnQueries(CatalogBuilder catalog, MySqlVersion version) {
    /** The collations of the character sets in which some ASCII codes stand for other characters. */
    private static final String CHANGES_ASCII = "(swe7|sjis|ujis)_.*";

    /** The collations under which equal strings are known to stay equal in lower case. */
    private static final String LOWERS_ALIKE = "utf8(mb[34])?_(bin|(general|unicode|0900_ai|uca1400_ai)_ci)";

    private static final Map<String, Integer> BITS =
            Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);

    /** Returns those of the tables that have a column which the user may not read. */
    Set<TableId> read(SqlRunner runner, Set<TableId> tables) throws SQLException {
        Set<TableId> unreadable = new HashSet<>();
        if (tables.isEmpty()) {
            return unreadable;
        }
        List<Object> schemas =
                tables.stream().<Object>map(TableId::schema).distinct().toList();
        List<Object> names =
                tables.stream().<Object>map(TableId::name).distinct().toList();
        Function<String, BoundQuery> from = view -> new BoundQuery(
                "information_schema." + view + " WHERE table_schema" + UnionOfQueries.among(schemas.size())
                        + " AND table_name" + UnionOfQueries.among(names.size()),
                Stream.concat(schemas.stream(), names.stream()).toList());
        UnionOfQueries union = new UnionOfQueries();
        union.add(
                "table_schema, table_name, column_name, is_nullable, column_default, CONCAT_WS(';',extra,privileges), data_type, column_type, character_maximum_length, collation_name, numeric_precision, numeric_scale, datetime_precision",
                "ordinal_position",
                from.apply("columns"),
                row -> {
                    if (tables.contains(new TableId(row.getString(1), row.getString(2)))) {
                        column(new TableId(row.getString(1), row.getString(2)), row);
                        if (!row.getString(6).contains("select")) {
                            unreadable.add(new TableId(row.getString(1), row.getString(2)));
                        }
                    }
                });
        union.add(
                "table_schema, table_name, index_name, column_name, non_unique, sub_part, "
                        + (version.indexesExpressions() ? "expression" : "NULL"),
                "seq_in_index",
                from.apply("statistics"),
                row -> {
                    TableId table = new TableId(row.getString(1), row.getString(2));
                    catalog.index(
                            table,
                            row.getString(3),
                            row.getString(4),
                            row.getInt(5) == 0,
                            row.getString(3).equals("PRIMARY"),
                            row.getString(6) != null);
                    catalog.indexExpression(table, row.getString(3), row.getString(7));
                });
        union.send(runner);
        return unreadable;
    }

    private void column(TableId table, ResultSet row) throws SQLException {
        String extra = row.getString(6).toLowerCase(Locale.ROOT).replace("default_generated", "");
        boolean hasDefault = row.getString(5) != null
                && !(version.mariaDb() && row.getString(5).equals("NULL"));
        Fill fill = extra.contains("generated") || extra.contains("on update") || extra.contains("row ")
                ? Fill.COMPUTED
                : extra.contains("auto_increment") ? Fill.COUNTER : hasDefault ? Fill.DEFAULT : Fill.NOTHING;
        catalog.column(
                table,
                new Column(
                        row.getString(3),
                        row.getString(7),
                        type(row),
                        row.getString(4).equals("YES"),
                        fill,
                        new Column.Declaration(row.getString(8), Objects.toString(row.getString(10), ""))));
        if (extra.contains("invisible")) {
            catalog.trait(table, TableTrait.HIDDEN_COLUMNS);
        }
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
                                .withOperand("CONVERT(? USING " + collation.substring(0, collation.indexOf('_'))
                                        + ") COLLATE " + collation)
                                .allowing(
                                        name.equals("varchar") && collation.matches(LOWERS_ALIKE)
                                                ? KeyFunctions.LOWER
                                                : KeyFunctions.NONE)
                        : KeyColumnType.NONE;
            case "binary" -> new KeyColumnType(KeyType.BYTES, "BYTES", "?", length, length, false);
            case "varbinary" -> new KeyColumnType(KeyType.BYTES, "BYTES", "?", 0, length, false);
            case "datetime" ->
                KeyColumnType.castTo(KeyType.TIMESTAMP, "DATETIME(" + row.getInt(13) + ")")
                        .allowing(KeyFunctions.TIME);
            case "decimal" ->
                row.getString(8).contains("unsigned")
                        ? KeyColumnType.unsignedDecimal(row.getLong(11), row.getLong(12))
                        : KeyColumnType.decimal("?", row.getLong(11), row.getLong(12));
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
            case "date" ->
                KeyColumnType.of(KeyType.ZONED_DATE, "?")
                        .withOperand("CAST(? AS DATE)")
                        .allowing(KeyFunctions.TIME);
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
