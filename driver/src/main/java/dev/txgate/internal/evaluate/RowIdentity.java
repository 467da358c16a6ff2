package dev.txgate.internal.evaluate;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.plan.CheckDependencies;
import dev.txgate.internal.plan.ParsedCheck;
import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.lexer.TableName;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that tell whether a violating row from before the transaction and one from after it are the same row.
 * Where the result is certain to hold the primary key of the check's table, they are that key, and the keys of the
 * joined tables. Otherwise they are all columns.
 */
record RowIdentity(List<Integer> columns) {
    static RowIdentity of(CheckDependencies dependencies, ResultSetMetaData result) throws SQLException {
        ParsedCheck parsed = dependencies.parsed();
        // A driver may name one branch's table for the rows of all, and names no table for an expression that tells
        // groups apart.
        List<Integer> key = parsed.table() == null
                        || parsed.query().hasUnion()
                        || parsed.query().groupsByExpression()
                ? List.of()
                : key(dependencies, parsed.table(), result);
        if (parsed.table() == null || key.isEmpty()) {
            return new RowIdentity(
                    IntStream.rangeClosed(1, result.getColumnCount()).boxed().toList());
        }
        Set<Integer> columns = new TreeSet<>(key);
        List<TableName> others = new ArrayList<>(parsed.query().tables());
        others.remove(parsed.table());
        for (TableName other : others) {
            if (other.key().equals(parsed.table().key())) {
                columns.addAll(renamed(dependencies, other, result));
            } else {
                List<Integer> otherKey = key(dependencies, other, result);
                columns.addAll(otherKey.isEmpty() ? columnsOf(parsed, other, result) : otherKey);
            }
        }
        return new RowIdentity(List.copyOf(columns));
    }

    /**
     * Returns the identity of rows that are measured by one column: all the others, save those that a listed primary key
     * makes needless. A computed column stays, since it may be all that keeps one violation from taking another's size.
     */
    static RowIdentity besides(int measured, CheckDependencies dependencies, ResultSetMetaData result)
            throws SQLException {
        List<Integer> keys = of(dependencies, result).columns();
        List<TableName> tables = dependencies.parsed().query().tables();
        boolean readsEachOnce = tables.stream().map(TableName::key).distinct().count() == tables.size();
        Set<Integer> columns = new TreeSet<>();
        IntStream.rangeClosed(1, result.getColumnCount()).forEach(columns::add);
        if (readsEachOnce && !keys.contains(measured)) {
            for (TableName table : tables) {
                columnsOf(dependencies.parsed(), table, result).forEach(columns::remove);
            }
            columns.addAll(keys);
        }
        columns.remove(measured);
        return new RowIdentity(List.copyOf(columns));
    }

    /** Returns where the result has the table's primary key; nowhere unless that is certain. */
    private static List<Integer> key(CheckDependencies dependencies, TableName name, ResultSetMetaData result)
            throws SQLException {
        Table table = dependencies.table(name);
        List<Integer> key = new ArrayList<>();
        for (String column : table == null ? List.<String>of() : table.primaryKey()) {
            int before = key.size();
            // Another table's column, or an expression, may have the same label.
            for (int i : columnsOf(dependencies.parsed(), name, result)) {
                if (Identifier.key(result.getColumnLabel(i)).equals(column)) {
                    key.add(i);
                }
            }
            if (key.size() != before + 1 || dependencies.parsed().query().usesAsAlias(column)) {
                return List.of();
            }
        }
        return key;
    }

    /** In a table's join with itself, these may be all that names the other row. */
    private static List<Integer> renamed(CheckDependencies dependencies, TableName name, ResultSetMetaData result)
            throws SQLException {
        Table table = dependencies.table(name);
        List<Integer> renamed = new ArrayList<>();
        for (int i : columnsOf(dependencies.parsed(), name, result)) {
            if (table == null || !table.columns().containsKey(Identifier.key(result.getColumnLabel(i)))) {
                renamed.add(i);
            }
        }
        return renamed;
    }

    private static List<Integer> columnsOf(ParsedCheck parsed, TableName table, ResultSetMetaData result)
            throws SQLException {
        Set<String> names = parsed.query().namesOf(table);
        List<Integer> columns = new ArrayList<>();
        for (int i = 1; i <= result.getColumnCount(); i++) {
            if (names.contains(Identifier.key(String.valueOf(result.getTableName(i))))) {
                columns.add(i);
            }
        }
        return columns;
    }

    /** Returns the current row's identity, whole and unmasked. It is never shown. */
    List<@Nullable Object> of(ResultSet row) throws SQLException {
        List<@Nullable Object> identity = new ArrayList<>();
        for (int column : columns) {
            Object value = ResultValues.object(row, column);
            if (value instanceof Blob || value instanceof byte[]) {
                identity.add(ByteBuffer.wrap(row.getBytes(column)));
            } else if (value instanceof BigDecimal number) {
                identity.add(number.stripTrailingZeros().toPlainString());
            } else {
                // The text of a number depends on whether the driver got it in binary.
                identity.add(value instanceof Number ? value.toString() : row.getString(column));
            }
        }
        return identity;
    }
}
