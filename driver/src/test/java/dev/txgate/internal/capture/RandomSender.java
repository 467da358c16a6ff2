package dev.txgate.internal.capture;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Sends a write with random values in its holes: as text or prepared, once or twice in a batch. */
public record RandomSender(Connection connection, List<String> log, Function<String, Object> values) {
    private static final Pattern HOLE = Pattern.compile("\\{(\\w+)}");

    /** {@code first} holds texts with which a batch of texts starts. */
    public void send(String template, boolean prepared, boolean batched, List<String> first) throws SQLException {
        String sql = HOLE.matcher(template).replaceAll("?");
        try (Statement statement = prepared ? connection.prepareStatement(sql) : connection.createStatement()) {
            for (String text : batched && !prepared ? first : List.<String>of()) {
                log.add("batched " + text);
                statement.addBatch(text);
            }
            for (int row = 0; row < (batched ? 2 : 1); row++) {
                List<Object> drawn = new ArrayList<>();
                String text = HOLE.matcher(template).replaceAll(hole -> {
                    Object value = values.apply(hole.group(1));
                    drawn.add(value);
                    return value == null || value instanceof Number ? String.valueOf(value) : "'" + value + "'";
                });
                log.add((prepared ? "prepared " : "") + (batched ? "batched " : "") + text);
                if (statement instanceof PreparedStatement bound) {
                    send(bound, drawn, batched);
                } else if (batched) {
                    statement.addBatch(text);
                } else {
                    statement.execute(text);
                }
            }
            if (batched) {
                statement.executeBatch();
            }
        }
    }

    private static void send(PreparedStatement statement, List<Object> values, boolean batched) throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            if (values.get(i) == null) {
                statement.setNull(i + 1, Types.NULL);
            } else {
                statement.setObject(i + 1, values.get(i));
            }
        }
        if (batched) {
            statement.addBatch();
        } else {
            statement.execute();
        }
    }
}
