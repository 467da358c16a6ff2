package dev.txgate.internal.gate;

import dev.txgate.api.Rows;
import dev.txgate.internal.dialect.Table;
import dev.txgate.internal.dialect.TableId;
import dev.txgate.internal.dialect.Wire.Reader;
import dev.txgate.internal.sql.CheckQuery;
import dev.txgate.internal.sql.Identifier;
import dev.txgate.internal.sql.Lineage;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads one check's offending rows into plain values, and leaves out those that are masked before anything sees them. */
final class Masking {
    private static final int MAX_VALUE_LENGTH = 1000;

    private final Footing footing;
    private final Set<String> secret = new HashSet<>();
    private final boolean all;

    Masking(List<String> masks, Footing footing) {
        this.footing = footing;
        boolean complete = footing.opaque() == null
                && footing.rule().query.whyUnparsed() == null
                && !footing.tables().isEmpty()
                && footing.tables().values().stream()
                        .noneMatch(table -> table.columns().isEmpty());
        Map<TableId, List<String>> columns = new HashMap<>();
        footing.tables().forEach((id, table) -> columns.put(id, table.columnNames()));
        footing.views().forEach((id, view) -> columns.put(id, view.columns()));
        boolean blind = false;
        for (String mask : masks) {
            String key = Identifier.key(mask);
            int dot = key.indexOf('.');
            String column = key.substring(dot + 1);
            String table = dot < 0 ? null : key.substring(0, dot);
            boolean read = columns.entrySet().stream()
                    .anyMatch(known -> (table == null
                                    || known.getKey().key().equals(table)
                                    || footing.relatives().contains(table))
                            && known.getValue().contains(column));
            // A mask without a table also hides an alias of that name.
            if (read
                    || !complete
                    || (table == null
                            && footing.rule().query.footprint().words().contains(column))) {
                secret.add(column);
            }
            blind |= footing.opaque() != null
                    && footing.views().values().stream()
                            .anyMatch(view -> view.definition().isEmpty());
        }
        // A function may return any column of any table.
        if (!masks.isEmpty()) {
            secret.addAll(footing.functions());
        }
        // What a hidden view calls its columns says nothing of where they come from.
        all = masks.contains("*") || blind;
    }

    /** Returns whether any value that the check reads is masked. */
    boolean hidesAnything() {
        return all || !secret.isEmpty();
    }

    /** Returns whether the check may do more with a masked value than list it, so that a warning may quote it. */
    boolean mayComputeOnMasked() {
        return hidesAnything()
                && (all
                        || !footing.views().isEmpty()
                        || !Collections.disjoint(
                                secret, footing.rule().query.footprint().words()));
    }

    boolean hidesValue() {
        CheckQuery query = footing.rule().query;
        return !query.counts() && hidesAnything() && (all || lineage(query).isSecret(0, "", false));
    }

    private Lineage lineage(CheckQuery query) {
        return query.lineage(secret, List.copyOf(footing.views().values()));
    }

    /** The distinct names of a result's columns, and which of them are masked. */
    record Layout(List<String> names, List<Boolean> hidden) {}

    /** Takes the labels from a result of the row query. */
    Layout layout(ResultSet result) throws SQLException {
        Rule rule = footing.rule();
        Lineage lineage = lineage(rule.rowsQuery != null ? rule.rowsQuery : rule.query);
        boolean ownList = rule.rowsQuery != null || rule.query.listsRows();
        ResultSetMetaData columns = result.getMetaData();
        List<String> labels = new ArrayList<>();
        List<Boolean> hidden = new ArrayList<>();
        for (int i = 0; i < columns.getColumnCount(); i++) {
            String label = columns.getColumnLabel(i + 1);
            boolean stored = footing.tables().values().stream()
                    .map(Table::columns)
                    .anyMatch(known -> known.containsKey(Identifier.key(label)));
            hidden.add(all || lineage.isSecret(ownList ? i : -1, label, stored));
            labels.add(plain(label));
        }
        return new Layout(distinct(labels, columns), hidden);
    }

    /** Takes the labels from a result of the row query, and returns the reader of its rows. */
    Reader<ResultSet, Rows> labelled(ResultSet result, int maxRows) throws SQLException {
        Layout layout = layout(result);
        List<Boolean> hidden = layout.hidden();
        return rows -> {
            List<List<@Nullable Object>> values = new ArrayList<>();
            while (values.size() < maxRows && rows.next()) {
                List<@Nullable Object> row = new ArrayList<>();
                for (int i = 0; i < hidden.size(); i++) {
                    row.add(hidden.get(i) ? Rows.MASKED : value(rows, i + 1, MAX_VALUE_LENGTH));
                }
                values.add(row);
            }
            return new Rows(layout.names(), values);
        };
    }

    /** Undoes a database's folding to upper case. */
    static String plain(String name) {
        return name.equals(name.toUpperCase(Locale.ROOT)) ? Identifier.key(name) : name;
    }

    private static List<String> distinct(List<String> labels, ResultSetMetaData columns) throws SQLException {
        List<String> distinct = new ArrayList<>();
        for (int i = 0; i < labels.size(); i++) {
            String label = labels.get(i);
            String table = labels.indexOf(label) == labels.lastIndexOf(label) ? null : columns.getTableName(i + 1);
            String qualified = table == null || table.isEmpty() ? label : plain(table) + "." + label;
            String name = qualified;
            for (int n = 2; distinct.contains(name); n++) {
                name = qualified + " (" + n + ")";
            }
            distinct.add(name);
        }
        return distinct;
    }

    /** Returns a column's value, or its text where Java has no such value, as with MariaDB's year 0000. */
    static @Nullable Object object(ResultSet row, int column) throws SQLException {
        try {
            return row.getObject(column);
        } catch (IllegalArgumentException | DateTimeException e) {
            return row.getString(column);
        }
    }

    static @Nullable Object value(ResultSet row, int column, int maxLength) throws SQLException {
        Object value = object(row, column);
        if (value == null
                || value instanceof Boolean
                || value instanceof UUID
                || value instanceof Temporal
                || isPlainNumber(value)) {
            return value;
        }
        if (value instanceof java.sql.Timestamp timestamp) {
            return timestamp.toLocalDateTime();
        }
        if (value instanceof java.sql.Date date) {
            return date.toLocalDate();
        }
        byte[] bytes = value instanceof Blob blob
                ? blob.getBytes(1, (int) Math.min(blob.length(), maxLength))
                : value instanceof byte[] raw ? raw : null;
        String text = bytes != null
                ? "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, maxLength))
                : value instanceof Clob clob
                        ? clob.getSubString(1, (int) Math.min(clob.length(), maxLength + 1))
                        : row.getString(column);
        return Text.shortened(text, maxLength);
    }

    private static boolean isPlainNumber(Object value) {
        return value instanceof BigDecimal
                || value instanceof BigInteger
                || (value instanceof Number && value.getClass().getPackageName().equals("java.lang"));
    }
}
