package dev.txgate.internal.dialect;

import dev.txgate.api.GateException;
import dev.txgate.internal.dialect.Session.Folding;
import dev.txgate.internal.dialect.Session.Namespace;
import dev.txgate.internal.sql.Syntax;
import dev.txgate.internal.sql.Syntax.Behaviour;
import dev.txgate.internal.sql.Syntax.Grammar;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** SQLite, where one writer at a time leaves no race. */
final class Sqlite extends Dialect {
    static final Syntax SYNTAX = Syntax.of(
                    Grammar.BACKTICK_NAMES,
                    Grammar.BRACKET_NAMES,
                    Grammar.STRINGS_AS_NAMES,
                    Grammar.BRACKETED_PARAMETERS,
                    Grammar.CTES_ARE_RECURSIVE)
            .and(Behaviour.DROPPING_CASCADES, Behaviour.END_COMMITS, Behaviour.SAVEPOINTS_BEGIN);

    private static final Set<Integer> BUSY_OR_LOCKED = Set.of(5, 6);

    @Override
    public Phrasebook phrasebook() {
        return new SqlitePhrasebook();
    }

    @Override
    public void prepareForMetrics(Wire wire) throws SQLException {
        try {
            SqliteFunctions.addTo(wire.connection());
        } catch (NoClassDefFoundError e) {
            throw new GateException(
                    "Metrics and contracts on SQLite need the classes of org.xerial:sqlite-jdbc. Put that jar on the same class path as txgate",
                    GateException.BAD_CONFIGURATION);
        }
    }

    @Override
    public void forbidWrites(Wire wire) throws SQLException {
        wire.execute("PRAGMA query_only = 1");
    }

    @Override
    public Syntax syntax() {
        return SYNTAX;
    }

    @Override
    public boolean bindsStatementsToSchema() {
        return false;
    }

    @Override
    public Session session(Wire wire) throws SQLException {
        List<String> path = new ArrayList<>();
        wire.each("PRAGMA database_list", row -> path.add(row.getString("name")));
        path.remove("temp");
        return new Session(SYNTAX, new Namespace(List.copyOf(path), Folding.IGNORED), Isolation.SERIALIZABLE);
    }

    /** A database in memory has no file, and no second connection that could read it during a write. */
    @Override
    public @Nullable Seat seat(Wire wire) throws SQLException {
        Map<String, String> files = new TreeMap<>();
        wire.each("PRAGMA database_list", row -> files.put(row.getString("name"), row.getString("file")));
        files.remove("temp");
        return files.containsValue("") ? null : new Seat(files.toString(), null);
    }

    @Override
    public String createIndex(String name, TableId table, String columns) {
        return "CREATE INDEX " + quote(new TableId(table.schema(), name)) + " ON " + quote(table.name()) + " ("
                + columns + ")";
    }

    @Override
    public String timestampType() {
        return "TEXT";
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
    void describe(Wire wire, CatalogBuilder catalog, Set<String> names) throws SQLException {
        new SqliteCatalog(wire, catalog, this).read(names);
    }

    /** Attached files, temporary triggers and a database in memory belong to one connection. */
    @Override
    public boolean sharesCatalog() {
        return false;
    }

    /** A transaction that has read cannot wait for the write lock. */
    @Override
    public void afterIdleRead(Wire wire) throws SQLException {
        reopen(wire);
        wire.connection().rollback();
    }

    @Override
    public boolean inTransaction(Wire wire) throws SQLException {
        if (!begin(wire)) {
            return true;
        }
        wire.execute("ROLLBACK");
        return false;
    }

    /** After SQL's COMMIT or a rollback by a conflict rule, the driver still reports manual mode. */
    @Override
    public void reopen(Wire wire) throws SQLException {
        begin(wire);
    }

    private static boolean begin(Wire wire) throws SQLException {
        try (Statement statement = wire.connection().createStatement()) {
            statement.executeUpdate("BEGIN");
            return true;
        } catch (SQLException e) {
            if (!String.valueOf(e.getMessage()).contains("within a transaction")) {
                throw e;
            }
            return false;
        }
    }

    @Override
    public boolean isRace(SQLException e) {
        return super.isRace(e) || BUSY_OR_LOCKED.contains(e.getErrorCode());
    }

    @Override
    public boolean isUndefined(SQLException e) {
        return String.valueOf(e.getMessage()).matches("(?s).*no such (table|column).*");
    }

    @Override
    public boolean isAboutSql(SQLException e) {
        return super.isAboutSql(e)
                || String.valueOf(e.getMessage()).matches("(?s).*(no such |syntax error|ambiguous).*");
    }

    /**
     * SQLite cannot commit while a write's rows are unread. So they are read, and served again by a query on a JSON
     * copy, which keeps the driver's own conversions.
     */
    @Override
    public ResultSet outliveCommit(Wire wire, ResultSet result) throws SQLException {
        StringJoiner columns = new StringJoiner(", ", "SELECT ", " FROM json_each(?) ORDER BY key");
        StringJoiner rows = new StringJoiner(",", "[", "]");
        try (result) {
            int width = result.getMetaData().getColumnCount();
            for (int i = 0; i < width; i++) {
                columns.add(
                        "CASE json_type(value, '$[%1$d]') WHEN 'array' THEN unhex(value ->> '$[%1$d][0]') ELSE value ->> %1$d END AS "
                                        .formatted(i)
                                + quote(result.getMetaData().getColumnLabel(i + 1)));
            }
            while (result.next()) {
                StringJoiner row = new StringJoiner(",", "[", "]");
                for (int i = 1; i <= width; i++) {
                    row.add(json(result.getObject(i)));
                }
                rows.add(row.toString());
            }
        }
        PreparedStatement replay = wire.connection().prepareStatement(columns.toString());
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

    @Override
    public String lockingClause() {
        return "";
    }

    /** A transaction that reads first cannot wait for the write lock, so take that first, as the write would have. */
    @Override
    public void beforeReadingToWrite(Wire wire, TableId table) throws SQLException {
        wire.run(Query.of("DELETE FROM " + quote(table) + " WHERE 0"), null, PreparedStatement::executeUpdate);
    }

    /** They are read from the table, and the driver's plain statements refuse a list of columns. */
    @Override
    public @Nullable String askForKeys(Wire wire, String sql, int end, List<Column> keys, boolean prepared) {
        return null;
    }

    @Override
    public String rollbackFix() {
        return "which cannot be rolled back while journal_mode is OFF. Use another mode, such as WAL or MEMORY";
    }

    @Override
    public boolean reportsOnlyCounters() {
        return true;
    }

    /** New rows get the next row ids after the greatest, unless that is the greatest possible. */
    @Override
    public @Nullable CounterValues counterValues(
            Wire wire, @Nullable Statement statement, Table table, Column counter, int rows, boolean rowEach)
            throws SQLException {
        String name = quote(counter.name());
        Query last =
                Query.of("SELECT " + name + " FROM " + quote(table.id()) + " ORDER BY 1 DESC LIMIT ?", (long) rows);
        List<Long> values = new ArrayList<>();
        wire.each(last, row -> values.add(row.getLong(1)));
        return values.contains(Long.MAX_VALUE) ? null : new CounterValues.Exactly(values);
    }

    @Override
    public boolean usesLockTable() {
        return false;
    }

    @Override
    public Locking locking(Wire wire, Race race) {
        return new Locking() {
            @Override
            public String describe() {
                return "none beyond SQLite's one writer at a time for each file that it reads";
            }

            @Override
            public boolean usesKeys() {
                return false;
            }

            @Override
            public void acquire(List<Lock> locks, Deadline deadline) throws SQLException {
                for (Lock lock : locks) {
                    if (lock.tables().stream().map(TableId::schema).distinct().count() > 1) {
                        for (TableId table : lock.tables()) {
                            beforeReadingToWrite(wire, table);
                        }
                    }
                }
            }
        };
    }
}
