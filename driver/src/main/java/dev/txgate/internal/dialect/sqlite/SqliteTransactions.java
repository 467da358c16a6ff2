package dev.txgate.internal.dialect.sqlite;

import dev.txgate.internal.catalog.IdentifierCase;
import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.connection.IsolationLevel;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.SessionIdentity;
import dev.txgate.internal.dialect.SessionSettings;
import dev.txgate.internal.dialect.TransactionBehaviour;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.SqlSyntax.Behaviour;
import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sessions and transactions on SQLite. */
public final class SqliteTransactions implements TransactionBehaviour {
    public static final SqlSyntax SYNTAX = SqlSyntax.of(
                    Grammar.BACKTICK_NAMES,
                    Grammar.BRACKET_NAMES,
                    Grammar.STRINGS_AS_NAMES,
                    Grammar.BRACKETED_PARAMETERS,
                    Grammar.CTES_ARE_RECURSIVE)
            .and(
                    Behaviour.DROPPING_CASCADES,
                    Behaviour.REPLACING_REACHES_TRIGGERS,
                    Behaviour.END_COMMITS,
                    Behaviour.SAVEPOINTS_BEGIN);

    @Override
    public void forbidWrites(SqlRunner runner) throws SQLException {
        runner.execute("PRAGMA query_only = 1");
    }

    @Override
    public SqlSyntax syntax() {
        return SYNTAX;
    }

    @Override
    public boolean bindsStatementsToSchema() {
        return false;
    }

    @Override
    public SessionSettings session(SqlRunner runner) throws SQLException {
        List<String> path = new ArrayList<>();
        runner.each("PRAGMA database_list", row -> path.add(row.getString("name")));
        path.remove("temp");
        return new SessionSettings(
                SYNTAX, new SearchPath(List.copyOf(path), IdentifierCase.IGNORED), IsolationLevel.SERIALIZABLE);
    }

    /** A database in memory has no file, and no second connection that could read it during a write. */
    @Override
    public @Nullable SessionIdentity identity(SqlRunner runner) throws SQLException {
        Map<String, String> files = new TreeMap<>();
        runner.each("PRAGMA database_list", row -> files.put(row.getString("name"), row.getString("file")));
        files.remove("temp");
        return files.containsValue("") ? null : new SessionIdentity(files.toString(), null);
    }

    @Override
    public boolean hasOneWriter() {
        return true;
    }

    @Override
    public int snapshotLevel() {
        return Connection.TRANSACTION_SERIALIZABLE;
    }

    @Override
    public boolean inTransaction(SqlRunner runner) throws SQLException {
        if (!begin(runner)) {
            return true;
        }
        runner.execute("ROLLBACK");
        return false;
    }

    /** After SQL's COMMIT or a rollback by a conflict rule, the driver still reports manual mode. */
    @Override
    public void reopen(SqlRunner runner) throws SQLException {
        begin(runner);
    }

    private static boolean begin(SqlRunner runner) throws SQLException {
        try (Statement statement = runner.connection().createStatement()) {
            statement.executeUpdate("BEGIN");
            return true;
        } catch (SQLException e) {
            if (!String.valueOf(e.getMessage()).contains("within a transaction")) {
                throw e;
            }
            return false;
        }
    }

    /**
     * SQLite cannot commit while a write's rows are unread. So they are read, and served again by a query on a JSON
     * copy, which keeps the driver's own conversions.
     */
    @Override
    public ResultSet outliveCommit(SqlRunner runner, ResultSet result) throws SQLException {
        StringJoiner columns = new StringJoiner(", ", "SELECT ", " FROM json_each(?) ORDER BY key");
        StringJoiner rows = new StringJoiner(",", "[", "]");
        try (result) {
            int width = result.getMetaData().getColumnCount();
            for (int i = 0; i < width; i++) {
                columns.add(
                        "CASE json_type(value, '$[%1$d]') WHEN 'array' THEN unhex(value ->> '$[%1$d][0]') ELSE value ->> %1$d END AS "
                                        .formatted(i)
                                + new SqliteWriter().quote(result.getMetaData().getColumnLabel(i + 1)));
            }
            while (result.next()) {
                StringJoiner row = new StringJoiner(",", "[", "]");
                for (int i = 1; i <= width; i++) {
                    row.add(json(result.getObject(i)));
                }
                rows.add(row.toString());
            }
        }
        PreparedStatement replay = runner.connection().prepareStatement(columns.toString());
        replay.setString(1, rows.toString());
        replay.closeOnCompletion();
        return replay.executeQuery();
    }

    private static String json(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return "[\"" + HexFormat.of().formatHex(bytes) + "\"]";
        }
        if (value instanceof String text) {
            return text.chars()
                    .mapToObj(c -> c < ' ' || c == '"' || c == '\\' ? "\\u%04x".formatted(c) : String.valueOf((char) c))
                    .collect(Collectors.joining("", "\"", "\""));
        }
        return String.valueOf(value);
    }
}
