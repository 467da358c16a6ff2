package dev.txgate.internal.dialect.h2;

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
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/** Sessions and transactions on H2. */
public record H2Transactions(String url) implements TransactionBehaviour {
    public static final SqlSyntax SYNTAX = SqlSyntax.of(
                    Grammar.NESTED_COMMENTS,
                    Grammar.SLASH_COMMENTS,
                    Grammar.RETURN_ENDS_COMMENT,
                    Grammar.UNICODE_SPACES,
                    Grammar.DOLLAR_STRINGS,
                    Grammar.BACKTICK_NAMES)
            .and(Behaviour.DEFINITIONS_COMMIT, Behaviour.MOST_SETTINGS_COMMIT, Behaviour.DYNAMIC_SQL);

    private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"]|\"\")+)\"");

    @Override
    public SqlSyntax syntax() {
        return SYNTAX;
    }

    @Override
    public SessionSettings session(SqlRunner runner) throws SQLException {
        DatabaseMetaData database = runner.connection().getMetaData();
        IdentifierCase folding = database.storesUpperCaseIdentifiers()
                ? IdentifierCase.UPPER
                : database.storesLowerCaseIdentifiers() ? IdentifierCase.LOWER : IdentifierCase.EXACT;
        String mode = H2CatalogReader.settings(runner).getOrDefault("MODE", "");
        return runner.first("SELECT CURRENT_SCHEMA, DATABASE_PATH(), CURRENT_CATALOG, CURRENT_PATH", row -> {
            String path = row.getString(2);
            List<String> schemas = new ArrayList<>(List.of(row.getString(1)));
            QUOTED.matcher(Objects.toString(row.getString(4), ""))
                    .results()
                    .forEach(name -> schemas.add(name.group(1).replace("\"\"", "\"")));
            InProcessLocks locks = InProcessLocks.of("h2:" + (path == null ? "mem:" + row.getString(3) : path));
            // In the mixed mode, the file beside the database tells other processes where to connect.
            boolean servesOthers = url.matches("(?i)jdbc:h2:(tcp|ssl):.*")
                    || (path != null && Files.exists(Path.of(path + ".lock.db")));
            return new SessionSettings(
                    SYNTAX.with(Grammar.BRACKET_NAMES, mode.equals("MSSQLServer")),
                    new SearchPath(List.copyOf(schemas), folding),
                    IsolationLevel.of(runner.connection().getTransactionIsolation()),
                    TextKeys.ALL,
                    "",
                    new ServerInfo(locks, servesOthers));
        });
    }

    /** At REPEATABLE READ, each table has a snapshot of its own, from when it is first read. */
    @Override
    public int snapshotLevel() {
        return Connection.TRANSACTION_SERIALIZABLE;
    }

    @Override
    public boolean commitsWhenLevelIsSet() {
        return true;
    }

    @Override
    public SessionIdentity identity(SqlRunner runner) throws SQLException {
        return runner.first(
                "SELECT DATABASE_PATH(), CURRENT_CATALOG, SESSION_ID()",
                row -> new SessionIdentity(
                        runner.connection().getMetaData().getURL() + " " + row.getString(1) + " " + row.getString(2),
                        row.getString(3)));
    }

    @Override
    public Map<String, String> valueSettings(SqlRunner runner) throws SQLException {
        String zone = H2CatalogReader.settings(runner).get("TIME ZONE");
        return zone == null ? Map.of() : Map.of("TIME ZONE", zone);
    }

    @Override
    public BoundQuery change(String setting, String value) {
        return BoundQuery.of("SET " + setting + " ?", value);
    }
}
