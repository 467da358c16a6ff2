package dev.txgate.differential;

import java.sql.BatchUpdateException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** What an application saw during one piece of work: a labelled line for each value or exception that JDBC gave it. */
final class Transcript {
    private final Map<String, String> lines = new LinkedHashMap<>();

    /** Shown beside a line but not compared, since a message may hold a connection's id. */
    private final Map<String, String> messages = new LinkedHashMap<>();

    /** A JDBC call whose outcome is recorded. */
    @FunctionalInterface
    interface Call {
        Object get() throws SQLException;
    }

    /** Records what the call returns or throws, and returns whether it returned. */
    boolean record(String label, Call call) {
        String unique = label;
        for (int n = 2; lines.containsKey(unique); n++) {
            unique = label + " #" + n;
        }
        try {
            lines.put(unique, describe(call.get()));
            return true;
        } catch (SQLException | RuntimeException e) {

            lines.put(unique, "throws " + describeFailure(e));
            messages.put(
                    unique,
                    " (" + String.valueOf(e.getMessage()).lines().findFirst().orElse("") + ")");
            return false;
        }
    }

    /**
     * Returns both sides of each line that differs, by its label. Lines that only one side has follow from another
     * difference, so they are returned only if there is none.
     */
    Map<String, String> differencesFrom(Transcript bare) {
        Set<String> labels = new LinkedHashSet<>(bare.lines.keySet());
        labels.addAll(lines.keySet());
        labels.removeIf(label -> Objects.equals(lines.get(label), bare.lines.get(label)));
        Predicate<String> onBothSides = label -> lines.containsKey(label) && bare.lines.containsKey(label);
        if (labels.stream().anyMatch(onBothSides)) {
            labels.removeIf(onBothSides.negate());
        }
        Map<String, String> differences = new LinkedHashMap<>();
        labels.forEach(label -> differences.put(label, "bare:    " + bare.line(label) + "\nguarded: " + line(label)));
        return differences;
    }

    private String line(String label) {
        return lines.getOrDefault(label, "not reached") + messages.getOrDefault(label, "");
    }

    private static String describe(Object value) throws SQLException {
        if (value instanceof ResultSet rows) {
            return describeRows(rows);
        }
        if (value instanceof SQLWarning first) {
            List<String> warnings = new ArrayList<>();
            for (SQLWarning warning = first; warning != null; warning = warning.getNextWarning()) {
                warnings.add(warning.getSQLState() + " " + warning.getErrorCode() + " " + warning.getMessage());
            }
            return warnings.toString();
        }
        if (value instanceof int[] counts) {
            return Arrays.toString(counts);
        }
        if (value instanceof byte[] bytes) {
            return Arrays.toString(bytes);
        }
        return value instanceof long[] counts ? Arrays.toString(counts) : String.valueOf(value);
    }

    private static String describeRows(ResultSet rows) throws SQLException {
        ResultSetMetaData metaData = rows.getMetaData();
        List<String> header = new ArrayList<>();
        for (int i = 1; i <= metaData.getColumnCount(); i++) {
            header.add(metaData.getColumnLabel(i) + ":" + metaData.getColumnType(i));
        }
        StringBuilder text = new StringBuilder(header.toString());
        while (rows.next()) {
            List<String> row = new ArrayList<>();
            for (int i = 1; i <= header.size(); i++) {
                row.add(describe(rows.getObject(i)));
            }
            text.append(' ').append(row);
        }
        return text.toString();
    }

    private static String describeFailure(Exception failure) {
        String text = failure.getClass().getName();
        if (failure instanceof SQLException e) {
            text += " " + e.getSQLState() + " " + e.getErrorCode();
        }
        return failure instanceof BatchUpdateException e ? text + " " + Arrays.toString(e.getUpdateCounts()) : text;
    }
}
