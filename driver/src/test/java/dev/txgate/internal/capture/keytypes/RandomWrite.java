package dev.txgate.internal.capture.keytypes;

import dev.txgate.testing.Engine;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One statement on {@link KeyTables}, with its keys as literals or bound. It can be run again, to compare.
 *
 * @param untypedStrings whether to send strings without a type, so that PostgreSQL converts them to the column's
 */
record RandomWrite(String sql, List<Object> values, boolean untypedStrings) {

    /**
     * Transactions, with {@code ;} between statements. {@code {key}} and {@code {id}} belong to one random starting
     * value, {@code {other}} is any value or NULL, and {@code {new}} is the value that no row has.
     */
    static final List<String> TEMPLATES = List.of(
            "INSERT INTO {child} VALUES (300, {key}, 3)",
            "INSERT INTO {child} VALUES (300, {key}, 1), (301, {other}, 1)",
            "INSERT INTO {child} VALUES (300, {other}, 3)",
            "INSERT INTO {child} VALUES (300, {new}, 1)",
            "UPDATE {child} SET amount = amount + 3 WHERE id = {id}",
            "UPDATE {child} SET amount = amount + 1 WHERE id = {id}",
            "UPDATE {child} SET amount = amount + 3 WHERE id = 200",
            "UPDATE {child} SET amount = amount + 2 WHERE k = {key}",
            "UPDATE {child} SET k = {other} WHERE id = {id}",
            "UPDATE {child} SET k = {new}, amount = 0 WHERE id = {id + 100}",
            "UPDATE {child} SET k = {other} WHERE k = {key}",
            "DELETE FROM {child} WHERE id = {id + 100}",
            "DELETE FROM {child} WHERE k = {key} AND amount < 0",
            "INSERT INTO {parent} VALUES (300, {new}, 11)",
            "UPDATE {parent} SET amount = 11 WHERE k = {key}",
            "UPDATE {parent} SET amount = 11 WHERE id = {id}",
            "UPDATE {parent} SET k = {new}, amount = 11 WHERE k = {key}",
            "UPDATE {parent} SET k = {key} WHERE id = {id}",
            "DELETE FROM {parent} WHERE k = {key}",
            "DELETE FROM {parent} WHERE id = {id}",
            "DELETE FROM {parent} WHERE k = {key}; INSERT INTO {parent} VALUES (300, {key}, 11)",
            "DELETE FROM {child} WHERE k = {key}; DELETE FROM {parent} WHERE id = {id}");

    private static final Pattern KEY = Pattern.compile("\\{(key|other|new)}");

    /** The Java values that an application could bind for a literal's text. */
    private static final List<Function<String, Object>> CONVERSIONS = List.of(
            text -> text,
            Integer::valueOf,
            Long::valueOf,
            BigDecimal::new,
            Double::valueOf,
            Date::valueOf,
            LocalDate::parse,
            Time::valueOf,
            Timestamp::valueOf,
            UUID::fromString);

    static List<RandomWrite> transaction(String template, KeyTables tables, Engine engine, Random random) {
        List<String> literals = tables.type().literals();
        int id = 1 + random.nextInt(literals.size() - 1);
        String other = random.nextInt(5) == 0 ? "NULL" : literals.get(random.nextInt(literals.size()));
        List<RandomWrite> writes = new ArrayList<>();
        String script = tables.named(template).replace("{id}", "" + id).replace("{id + 100}", "" + (id + 100));
        for (String statement : script.split("; ", -1)) {
            boolean bound = random.nextBoolean();
            List<Object> values = new ArrayList<>();
            String sql = KEY.matcher(statement).replaceAll(hole -> {
                String literal = switch (hole.group(1)) {
                    case "key" -> literals.get(id);
                    case "new" -> literals.get(0);
                    default -> other;
                };
                List<Object> choices = bound ? javaValues(literal) : List.of();
                if (choices.isEmpty()) {
                    return Matcher.quoteReplacement(literal);
                }
                values.add(choices.get(random.nextInt(choices.size())));
                return "?";
            });
            writes.add(new RandomWrite(sql, values, engine == Engine.POSTGRESQL && random.nextBoolean()));
        }
        return writes;
    }

    void run(Connection connection) throws SQLException {
        if (values.isEmpty()) {
            try (Statement statement = connection.createStatement()) {
                statement.executeUpdate(sql);
            }
            return;
        }
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.size(); i++) {
                if (untypedStrings && values.get(i) instanceof String) {
                    statement.setObject(i + 1, values.get(i), Types.OTHER);
                } else {
                    statement.setObject(i + 1, values.get(i));
                }
            }
            statement.executeUpdate();
        }
    }

    /** Returns nothing for an expression, which stays in the text. */
    private static List<Object> javaValues(String literal) {
        if (literal.equals("NULL")) {
            return Arrays.asList((Object) null);
        }
        if (literal.matches("true|false")) {
            return List.of(Boolean.valueOf(literal));
        }
        if (literal.startsWith("x'")) {
            return List.of(HexFormat.of().parseHex(literal, 2, literal.length() - 1));
        }
        if (!literal.matches("'.*'|[-\\d.e]+")) {
            return List.of();
        }
        String text = literal.replaceAll("^'|'$", "").replace("''", "'");
        List<Object> values = new ArrayList<>();
        for (Function<String, Object> conversion : CONVERSIONS) {
            try {
                values.add(conversion.apply(text));
            } catch (IllegalArgumentException | DateTimeException ignored) {
                // The text is no value of that class.
            }
        }
        return values;
    }

    @Override
    public String toString() {
        List<String> shown = values.stream().map(RandomWrite::describe).toList();
        return values.isEmpty() ? sql : sql + (untypedStrings ? " with untyped " : " with ") + shown;
    }

    private static String describe(Object value) {
        if (value instanceof byte[] bytes) {
            return "bytes " + HexFormat.of().formatHex(bytes);
        }
        return value == null ? "null" : value.getClass().getSimpleName() + " '" + value + "'";
    }
}
