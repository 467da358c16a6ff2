package dev.txgate.report;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table as JDBC describes it.
 *
 * @param references for each column that is a whole foreign key within the schema, where it points
 * @param unique the columns that an index keeps unique by themselves
 */
record SchemaTable(
        String name, List<Field> fields, List<String> primaryKey, Map<String, Target> references, Set<String> unique) {
    private static final Set<Integer> NUMBERS = Set.of(
            Types.TINYINT,
            Types.SMALLINT,
            Types.INTEGER,
            Types.BIGINT,
            Types.NUMERIC,
            Types.DECIMAL,
            Types.REAL,
            Types.FLOAT,
            Types.DOUBLE);

    /** A column. */
    record Field(String name, boolean numeric, boolean nullable) {}

    /** A column of another table. */
    record Target(String table, String column) {}

    /** Reads the tables of the current schema, without txgate's own. */
    static List<SchemaTable> readAll(Connection connection) throws SQLException {
        DatabaseMetaData about = connection.getMetaData();
        String catalog = connection.getCatalog();
        String schema = connection.getSchema();
        Set<String> names = new TreeSet<>();
        try (ResultSet rows =
                about.getTables(catalog, schema, "%", new String[] {"TABLE", "BASE TABLE", "PARTITIONED TABLE"})) {
            while (rows.next()) {
                if (isIn(schema, rows.getString("TABLE_SCHEM"))) {
                    names.add(rows.getString("TABLE_NAME"));
                }
            }
        }
        List<SchemaTable> tables = new ArrayList<>();
        for (String name : names) {
            if (!name.toLowerCase(Locale.ROOT).startsWith("txgate_")) {
                tables.add(read(about, catalog, schema, name));
            }
        }
        return tables;
    }

    /** The names that JDBC takes are patterns, in which an underscore matches anything. */
    private static boolean isIn(@Nullable String schema, @Nullable String found) {
        return schema == null || found == null || schema.equals(found);
    }

    private static SchemaTable read(
            DatabaseMetaData about, @Nullable String catalog, @Nullable String schema, String name)
            throws SQLException {
        List<Field> fields = new ArrayList<>();
        try (ResultSet rows = about.getColumns(catalog, schema, name, "%")) {
            while (rows.next()) {
                if (name.equals(rows.getString("TABLE_NAME")) && isIn(schema, rows.getString("TABLE_SCHEM"))) {
                    String type = String.valueOf(rows.getString("TYPE_NAME")).toLowerCase(Locale.ROOT);
                    fields.add(new Field(
                            rows.getString("COLUMN_NAME"),
                            NUMBERS.contains(rows.getInt("DATA_TYPE")) && !type.startsWith("bool"),
                            rows.getInt("NULLABLE") != DatabaseMetaData.columnNoNulls));
                }
            }
        }
        List<String> primaryKey = new ArrayList<>();
        try (ResultSet rows = about.getPrimaryKeys(catalog, schema, name)) {
            while (rows.next()) {
                primaryKey.add(rows.getString("COLUMN_NAME"));
            }
        }
        Map<String, Target> references = new HashMap<>();
        Set<String> composite = new HashSet<>();
        try (ResultSet rows = about.getImportedKeys(catalog, schema, name)) {
            while (rows.next()) {
                String parent = rows.getString("PKTABLE_NAME");
                if (rows.getInt("KEY_SEQ") > 1) {
                    composite.add(parent);
                } else if (isIn(schema, rows.getString("PKTABLE_SCHEM"))) {
                    references.put(
                            rows.getString("FKCOLUMN_NAME"), new Target(parent, rows.getString("PKCOLUMN_NAME")));
                }
            }
        }
        references.values().removeIf(target -> composite.contains(target.table()));
        Map<String, List<String>> indexes = new HashMap<>();
        try (ResultSet rows = about.getIndexInfo(catalog, schema, name, true, true)) {
            while (rows.next()) {
                if (!rows.getBoolean("NON_UNIQUE")) {
                    indexes.computeIfAbsent(String.valueOf(rows.getString("INDEX_NAME")), key -> new ArrayList<>())
                            .add(rows.getString("COLUMN_NAME"));
                }
            }
        }
        Set<String> unique = Stream.concat(indexes.values().stream(), Stream.of(primaryKey))
                .filter(columns -> columns.size() == 1)
                .map(columns -> columns.get(0))
                .collect(Collectors.toSet());
        return new SchemaTable(name, fields, primaryKey, references, unique);
    }
}
