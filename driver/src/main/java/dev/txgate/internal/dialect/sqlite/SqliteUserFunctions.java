package dev.txgate.internal.dialect.sqlite;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.sqlite.Function;
import org.sqlite.SQLiteConnection;

/**
 * Gives a SQLite connection regular expressions, exact decimals and a hash. This is the only class that needs the real driver's
 * classes, and it is loaded only once a configuration with metrics or rules about change meets SQLite.
 */
final class SqliteUserFunctions {
    static final String MATCHES = "txgate_matches";
    static final String IS_MULTIPLE = "txgate_is_multiple";

    static final String DIGEST = "txgate_digest";

    private static final int MAX_PATTERNS = 10_000;

    private SqliteUserFunctions() {}

    static void addTo(Connection connection) throws SQLException {
        SQLiteConnection real = connection.unwrap(SQLiteConnection.class);
        Map<String, Pattern> compiled = new HashMap<>();
        add(real, MATCHES, (text, pattern) -> {
            if (compiled.size() > MAX_PATTERNS) {
                compiled.clear();
            }
            return compiled.computeIfAbsent(pattern, Pattern::compile)
                    .matcher(text)
                    .find();
        });
        add(real, IS_MULTIPLE, SqliteUserFunctions::isMultiple);
        Function digest = new Function() {
            @Override
            protected void xFunc() throws SQLException {
                result(sha256(value_text(0)));
            }
        };
        Function.create(real, DIGEST, digest, 1, Function.FLAG_DETERMINISTIC);
    }

    private static String sha256(String text) throws SQLException {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new SQLException(e);
        }
    }

    private static boolean isMultiple(String number, String step) {
        try {
            return new BigDecimal(number).remainder(new BigDecimal(step)).signum() == 0;
        } catch (NumberFormatException infinite) {
            return false;
        }
    }

    private static void add(SQLiteConnection connection, String name, BiPredicate<String, String> test)
            throws SQLException {
        Function function = new Function() {
            @Override
            protected void xFunc() throws SQLException {
                String value = value_text(0);
                if (value == null) {
                    result();
                } else {
                    result(test.test(value, value_text(1)) ? 1 : 0);
                }
            }
        };
        Function.create(connection, name, function, 2, Function.FLAG_DETERMINISTIC);
    }
}
