package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.catalog.IdentifierCase;
import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.IsolationLevel;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.SessionIdentity;
import dev.txgate.internal.dialect.SessionSettings;
import dev.txgate.internal.dialect.TextKeys;
import dev.txgate.internal.dialect.TransactionBehaviour;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.SqlSyntax.Behaviour;
import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Sessions and transactions on MySQL and MariaDB. */
public final class MySqlTransactions implements TransactionBehaviour {
    public static final SqlSyntax SYNTAX = SqlSyntax.of(
                    Grammar.HASH_COMMENTS,
                    Grammar.DASHES_NEED_SPACE,
                    Grammar.EXECUTABLE_COMMENTS,
                    Grammar.BACKSLASH_ESCAPES,
                    Grammar.DOUBLE_QUOTED_STRINGS,
                    Grammar.BACKTICK_NAMES,
                    Grammar.PIPES_MEAN_OR,
                    Grammar.MULTI_TABLE_WRITES)
            .and(
                    Behaviour.DEFINITIONS_COMMIT,
                    Behaviour.TEMPORARY_TABLES_DO_NOT_COMMIT,
                    Behaviour.TEMPORARY_TABLES_HIDE,
                    Behaviour.BEGIN_COMMITS,
                    Behaviour.DYNAMIC_SQL,
                    Behaviour.COMPOUND_STATEMENTS);

    /** Text that only a connection in full Unicode carries unchanged. */
    private static final String SAMPLE = "\u0141\u1e9e" + Character.toString(0x20bb7);

    private static final String SAMPLE_BYTES =
            HexFormat.of().withUpperCase().formatHex(SAMPLE.getBytes(StandardCharsets.UTF_8));

    private final MySqlVersion version;
    private final SqlSyntax syntax;

    MySqlTransactions(MySqlVersion version) {
        this.version = version;
        syntax = new SqlSyntax(SYNTAX.grammar(), SYNTAX.behaviours(), version.number())
                .with(Grammar.MARKED_EXECUTABLE_COMMENTS, version.mariaDb());
    }

    @Override
    public boolean inTransaction(SqlRunner runner) throws SQLException {
        return TransactionBehaviour.takesSavepoint(runner, new MySqlErrors());
    }

    @Override
    public SqlSyntax syntax() {
        return syntax;
    }

    @Override
    public SessionSettings session(SqlRunner runner) throws SQLException {
        String level = version.isBefore(50720, 110100) ? "tx_isolation" : "transaction_isolation";
        // The sample goes to the server as a parameter, and comes back from its bytes.
        String sql = "SELECT @@sql_mode, DATABASE(), @@lower_case_table_names, @@" + level
                + ", HEX(CONVERT(? USING utf8mb4)), _utf8mb4 X'" + SAMPLE_BYTES + "' LIMIT 1";
        return runner.query(BoundQuery.of(sql, SAMPLE), 0, null, row -> {
            row.next();
            boolean unicode = SAMPLE_BYTES.equals(row.getString(5)) && SAMPLE.equals(row.getString(6));
            String mode = row.getString(1);
            String database = row.getString(2);
            return new SessionSettings(
                    syntax.with(Grammar.BACKSLASH_ESCAPES, !mode.contains("NO_BACKSLASH_ESCAPES"))
                            .with(Grammar.DOUBLE_QUOTED_STRINGS, !mode.contains("ANSI_QUOTES"))
                            .with(Grammar.PIPES_MEAN_OR, !mode.contains("PIPES_AS_CONCAT"))
                            .with(Grammar.CLAMPS_NUMBERS, !mode.contains("STRICT_"))
                            .with(Grammar.BRACKET_NAMES, mode.contains("MSSQL")),
                    new SearchPath(
                            database == null ? List.of() : List.of(database),
                            row.getInt(3) == 0 ? IdentifierCase.EXACT : IdentifierCase.IGNORED),
                    IsolationLevel.named(row.getString(4)),
                    mode.contains("PAD_CHAR_TO_FULL_LENGTH") ? TextKeys.NONE : unicode ? TextKeys.ALL : TextKeys.ASCII,
                    "",
                    null);
        });
    }

    @Override
    public void forbidWrites(SqlRunner runner) throws SQLException {
        runner.execute("START TRANSACTION READ ONLY");
    }

    /** Connector/J streams only for this fetch size, which MariaDB's driver refuses. */
    @Override
    public void stream(SqlRunner runner, Statement statement) throws SQLException {
        try {
            statement.setFetchSize(Integer.MIN_VALUE);
        } catch (SQLException refused) {
            TransactionBehaviour.super.stream(runner, statement);
        }
    }

    @Override
    public void syncAutoCommit(SqlRunner runner) throws SQLException {
        // Connector/J does not notice when SQL changes the mode.
        boolean actual = runner.first("SELECT @@autocommit LIMIT 1", row -> row.getBoolean(1));
        if (actual != runner.connection().getAutoCommit()) {
            runner.connection().setAutoCommit(actual);
        }
    }

    @Override
    public SessionIdentity identity(SqlRunner runner) throws SQLException {
        return runner.first(
                "SELECT CONCAT_WS(' ', @@hostname, @@port, @@server_id, @@datadir), CONNECTION_ID() LIMIT 1",
                row -> new SessionIdentity(row.getString(1), row.getString(2)));
    }

    @Override
    public boolean mayChainTransactions() {
        return true;
    }

    @Override
    public Map<String, String> valueSettings(SqlRunner runner) throws SQLException {
        return runner.first(
                "SELECT @@session.time_zone, @@session.sql_mode LIMIT 1",
                row -> Map.of("time_zone", row.getString(1), "sql_mode", row.getString(2)));
    }

    @Override
    public BoundQuery change(String setting, String value) {
        return BoundQuery.of("SET SESSION " + setting + " = ?", value);
    }
}
