package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.catalog.IdentifierCase;
import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.IsolationLevel;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.SessionIdentity;
import dev.txgate.internal.dialect.SessionSettings;
import dev.txgate.internal.dialect.TextKeys;
import dev.txgate.internal.dialect.TransactionBehaviour;
import dev.txgate.internal.lock.InProcessLocks;
import dev.txgate.internal.lock.ServerInfo;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.SqlSyntax.Behaviour;
import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sessions and transactions on PostgreSQL. */
public final class PostgreSqlTransactions implements TransactionBehaviour {
    public static final SqlSyntax SYNTAX = SqlSyntax.of(
                    Grammar.NESTED_COMMENTS,
                    Grammar.RETURN_ENDS_COMMENT,
                    Grammar.ESCAPE_STRINGS,
                    Grammar.TAGGED_DOLLAR_STRINGS,
                    Grammar.QUESTION_MARK_OPERATOR,
                    Grammar.FIELD_ASSIGNMENTS)
            .and(Behaviour.END_COMMITS);

    @Override
    public SqlSyntax syntax() {
        return SYNTAX;
    }

    @Override
    public boolean dependsOnSession(String sql) {
        return sql.indexOf('\\') >= 0;
    }

    @Override
    public boolean bindsStatementsToSchema() {
        return false;
    }

    @Override
    public SessionSettings session(SqlRunner runner) throws SQLException {
        String sql = """
                SELECT current_setting('standard_conforming_strings'), current_setting('transaction_isolation'),
                  ARRAY(SELECT s::text FROM unnest(current_schemas(true)) s WHERE s !~ '^pg_temp'),
                  extract(epoch FROM pg_postmaster_start_time()) || current_database(),
                  current_setting('server_encoding') IN ('UTF8', 'LATIN1') AND current_setting('client_encoding') = 'UTF8',
                  current_user""";
        return runner.query(BoundQuery.of(sql), 0, null, row -> {
            row.next();

            return new SessionSettings(
                    SYNTAX.with(Grammar.BACKSLASH_ESCAPES, row.getString(1).equals("off")),
                    new SearchPath(List.of((String[]) row.getArray(3).getArray()), IdentifierCase.LOWER),
                    IsolationLevel.named(row.getString(2)),
                    row.getBoolean(5) ? TextKeys.ALL : TextKeys.ASCII,
                    row.getString(6),
                    new ServerInfo(InProcessLocks.of(row.getString(4)), true));
        });
    }

    /** A value that was set for the role or in the URL stands. */
    @Override
    public void forbidHiddenRows(SqlRunner runner) throws SQLException {
        runner.execute(
                "SELECT pg_catalog.set_config(name, 'off', true) FROM pg_catalog.pg_settings WHERE name = 'row_security' AND source = 'default'");
    }

    @Override
    public boolean inTransaction(SqlRunner runner) throws SQLException {
        PgJdbc.DriverState state = PgJdbc.of(runner).state();
        return state == PgJdbc.DriverState.UNKNOWN
                ? TransactionBehaviour.takesSavepoint(runner, new PostgreSqlErrors())
                : state != PgJdbc.DriverState.IDLE;
    }

    /** By default pgjdbc applies {@code setReadOnly} only to the transactions that it opens. */
    @Override
    public boolean opensOwnTransactionBySql(SqlRunner runner) throws SQLException {
        return runner.connection().isReadOnly();
    }

    @Override
    public void stream(SqlRunner runner, Statement statement) throws SQLException {
        PgJdbc.of(runner).neverPrepare(statement);
        TransactionBehaviour.super.stream(runner, statement);
    }

    @Override
    public boolean reportsOpenTransactionLevel() {
        return true;
    }

    @Override
    public SessionIdentity identity(SqlRunner runner) throws SQLException {
        return runner.first(
                "SELECT extract(epoch FROM pg_postmaster_start_time()) || current_database(), pg_backend_pid()",
                row -> new SessionIdentity(row.getString(1), row.getString(2)));
    }

    @Override
    public Map<String, String> valueSettings(SqlRunner runner) throws SQLException {
        Map<String, String> settings = new HashMap<>();
        runner.each(
                "SELECT n, pg_catalog.current_setting(n) FROM pg_catalog.unnest(ARRAY['TimeZone', 'DateStyle', 'IntervalStyle', 'extra_float_digits', 'bytea_output', 'lc_monetary', 'search_path']) n",
                row -> settings.put(row.getString(1), row.getString(2)));
        return settings;
    }

    @Override
    public BoundQuery change(String setting, String value) {
        return BoundQuery.of("SELECT pg_catalog.set_config(?, ?, true)", setting, value);
    }
}
