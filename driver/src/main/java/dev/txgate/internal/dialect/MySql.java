package dev.txgate.internal.dialect;

import dev.txgate.api.GateException;
import dev.txgate.internal.dialect.Session.Folding;
import dev.txgate.internal.dialect.Session.Namespace;
import dev.txgate.internal.dialect.Wire.Reader;
import dev.txgate.internal.sql.Syntax;
import dev.txgate.internal.sql.Syntax.Behaviour;
import dev.txgate.internal.sql.Syntax.Grammar;
import java.nio.charset.StandardCharsets;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MySQL and MariaDB. */
final class MySql extends Dialect {
    static final Syntax SYNTAX = Syntax.of(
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

    private static final Pattern VERSION = Pattern.compile("(?:5\\.5\\.5-)?(\\d+)\\.(\\d+)\\.(\\d+)");

    /** Overrides a session's {@code sql_select_limit}. */
    static final String UNLIMITED = " LIMIT " + Long.MAX_VALUE;

    private static final int LOCK_WAIT_TIMEOUT = 1205;

    /** A changed record under snapshot isolation, a lock wait timeout, no room for more locks, and two deadlocks. */
    private static final Set<Integer> RACES = Set.of(1020, LOCK_WAIT_TIMEOUT, 1206, 1213, 3058);

    private static final int SIGNALLED = 1644;
    private static final Set<Integer> COLLATION_CONFLICTS = Set.of(1267, 1270, 1271);

    private static final Duration PLAIN_READ_GRACE = Duration.ofSeconds(1);

    /** Text that only a connection in full Unicode carries unchanged. */
    private static final String SAMPLE = "\u0141\u1e9e" + Character.toString(0x20bb7);

    private static final String SAMPLE_BYTES =
            HexFormat.of().withUpperCase().formatHex(SAMPLE.getBytes(StandardCharsets.UTF_8));

    private final boolean mariaDb;
    private final Syntax syntax;

    MySql(String version) {
        mariaDb = version.contains("MariaDB");
        Matcher parts = VERSION.matcher(version);
        int number = 0;
        for (int i = 1, groups = parts.lookingAt() ? 3 : 0; i <= groups; i++) {
            number = number * 100 + Integer.parseInt(parts.group(i));
        }
        syntax = new Syntax(SYNTAX.grammar(), SYNTAX.behaviours(), number)
                .with(Grammar.MARKED_EXECUTABLE_COMMENTS, mariaDb);
    }

    @Override
    public Phrasebook phrasebook() {
        return new MySqlPhrasebook();
    }

    @Override
    public Syntax syntax() {
        return syntax;
    }

    @Override
    public Session session(Wire wire) throws SQLException {
        String level = syntax.version() < (mariaDb ? 110100 : 50720) ? "tx_isolation" : "transaction_isolation";
        // The sample goes to the server as a parameter, and comes back from its bytes.
        String sql = "SELECT @@sql_mode, DATABASE(), @@lower_case_table_names, @@" + level
                + ", HEX(CONVERT(? USING utf8mb4)), _utf8mb4 X'" + SAMPLE_BYTES + "' LIMIT 1";
        return wire.query(Query.of(sql, SAMPLE), 0, null, row -> {
            row.next();
            boolean unicode = SAMPLE_BYTES.equals(row.getString(5)) && SAMPLE.equals(row.getString(6));
            String mode = row.getString(1);
            String database = row.getString(2);
            return new Session(
                    syntax.with(Grammar.BACKSLASH_ESCAPES, !mode.contains("NO_BACKSLASH_ESCAPES"))
                            .with(Grammar.DOUBLE_QUOTED_STRINGS, !mode.contains("ANSI_QUOTES"))
                            .with(Grammar.PIPES_MEAN_OR, !mode.contains("PIPES_AS_CONCAT"))
                            .with(Grammar.BRACKET_NAMES, mode.contains("MSSQL")),
                    new Namespace(
                            database == null ? List.of() : List.of(database),
                            row.getInt(3) == 0 ? Folding.EXACT : Folding.IGNORED),
                    Isolation.named(row.getString(4)),
                    mode.contains("PAD_CHAR_TO_FULL_LENGTH") ? TextKeys.NONE : unicode ? TextKeys.ALL : TextKeys.ASCII,
                    "");
        });
    }

    @Override
    public String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    @Override
    public String timestampType() {
        return "DATETIME(6)";
    }

    @Override
    public String tableOptions() {
        return " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";
    }

    /** Clusters and {@code sql_require_primary_key} demand one. */
    @Override
    public String hiddenPrimaryKey() {
        return syntax.version() < (mariaDb ? 100303 : 80023)
                ? ""
                : ", txgate_row BIGINT NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY";
    }

    /** A driver can be told to turn a date of zeros into NULL. */
    @Override
    public String readKey(Column column) {
        return column.type().key() == KeyType.ZONED_DATE
                ? "CAST(" + quote(column.name()) + " AS CHAR)"
                : super.readKey(column);
    }

    /** With {@code useAffectedRows}, a row that an update leaves as it was is not counted. */
    @Override
    public boolean countsMatchedRows(Wire wire) {
        RealDriver driver = wire.driver();
        Object mariaDbSettings =
                RealDriver.call(RealDriver.call(driver.as("org.mariadb.jdbc.Connection"), "getContext"), "getConf");
        Object mySqlSettings = RealDriver.call(driver.as("com.mysql.cj.jdbc.JdbcConnection"), "getPropertySet");
        return Objects.equals(
                false,
                mariaDbSettings != null
                        ? RealDriver.call(mariaDbSettings, "useAffectedRows")
                        : RealDriver.call(
                                RealDriver.call(mySqlSettings, "getBooleanProperty", "useAffectedRows"), "getValue"));
    }

    @Override
    public boolean isAboutSql(SQLException e) {
        return super.isAboutSql(e) || COLLATION_CONFLICTS.contains(e.getErrorCode());
    }

    @Override
    public String unlimited() {
        return UNLIMITED;
    }

    @Override
    public void forbidWrites(Wire wire) throws SQLException {
        wire.execute("START TRANSACTION READ ONLY");
    }

    /** Connector/J streams only for this fetch size, which MariaDB's driver refuses. */
    @Override
    public void stream(Wire wire, Statement statement) throws SQLException {
        try {
            statement.setFetchSize(Integer.MIN_VALUE);
        } catch (SQLException refused) {
            super.stream(wire, statement);
        }
    }

    @Override
    void describe(Wire wire, CatalogBuilder catalog, Set<String> names) throws SQLException {
        new MySqlCatalog(wire, catalog, mariaDb).read(names);
    }

    @Override
    public String grantToSee(TableId table, boolean view) {
        return "GRANT " + (view ? "SHOW VIEW" : "TRIGGER") + " ON " + quote(table.schema()) + ".*";
    }

    @Override
    public void syncAutoCommit(Wire wire) throws SQLException {
        // Connector/J does not notice when SQL changes the mode.
        boolean actual = wire.first("SELECT @@autocommit LIMIT 1", row -> row.getBoolean(1));
        if (actual != wire.connection().getAutoCommit()) {
            wire.connection().setAutoCommit(actual);
        }
    }

    @Override
    public boolean isRace(SQLException e) {
        return super.isRace(e) || RACES.contains(e.getErrorCode());
    }

    @Override
    public boolean survives(Wire wire, SQLException e) throws SQLException {
        return e.getErrorCode() == LOCK_WAIT_TIMEOUT
                && !wire.first("SELECT @@innodb_rollback_on_timeout LIMIT 1", row -> row.getBoolean(1));
    }

    @Override
    public Seat seat(Wire wire) throws SQLException {
        return wire.first(
                "SELECT CONCAT_WS(' ', @@hostname, @@port, @@server_id, @@datadir), CONNECTION_ID() LIMIT 1",
                row -> new Seat(row.getString(1), row.getString(2)));
    }

    @Override
    public boolean reportsOnlyCounters() {
        return true;
    }

    @Override
    public @Nullable CounterValues counterValues(
            Wire wire, @Nullable Statement statement, Table table, Column counter, int rows, boolean rowEach)
            throws SQLException {
        if (statement == null) {
            return null;
        }
        List<Long> reported = new ArrayList<>();
        ResultSet keys = statement.getGeneratedKeys(); // closing it could close the application's statement
        while (keys.next()) {
            reported.add(keys.getLong(1));
        }
        // A value beyond a signed long comes out negative.
        if (reported.isEmpty() || Collections.min(reported) <= 0) {
            return null;
        }
        // For a statement of several rows the server reports only the first value, and drivers guess the rest.
        return rowEach && reported.size() == rows
                ? new CounterValues.Exactly(reported)
                : new CounterValues.AtLeast(Collections.min(reported));
    }

    @Override
    public List<Long> hashes(Wire wire, Column column, List<String> values, Deadline deadline) throws SQLException {
        // The domain is the collation, whose name starts with that of its character set.
        String collation = column.type().domain();
        String text = "CONVERT(? USING " + collation.substring(0, collation.indexOf('_')) + ") COLLATE " + collation;
        Query.Builder query = new Query.Builder();
        for (int i = 0; i < values.size(); i++) {
            query.add(i == 0 ? "SELECT " : ", ")
                    .add(
                            "CRC32(LEFT(WEIGHT_STRING(" + text + " AS CHAR(255)), 128))",
                            values.get(i).stripTrailing());
        }
        return wire.query(
                query.add(" LIMIT 1").build(),
                0,
                deadline,
                rows -> row(rows).stream()
                        .map(hash -> hash instanceof Number number ? number.longValue() : 0L)
                        .toList());
    }

    @Override
    public Locking locking(Wire wire, Race race) throws SQLException {
        boolean reading = !race.isOnly(Isolation.READ_COMMITTED);
        // Named locks stay on one server, and some clusters refuse them. A driver that balances the load moves on to
        // another session at each commit, and could not release them.
        boolean needsNamed = race.levels().contains(Isolation.READ_COMMITTED);
        boolean balanced = needsNamed && wire.driver().as("com.mysql.cj.jdbc.ha.LoadBalancedConnection") != null;
        String cluster = race.cluster() == null && balanced ? "a load-balanced group" : race.cluster();
        boolean named = needsNamed && cluster == null;
        if (race.levels().contains(Isolation.READ_UNCOMMITTED)) {
            return race.unsafe(
                    "a check sees rows that may yet be rolled back",
                    "READ COMMITTED or above",
                    new NamedLocks(wire, race.cluster() == null, true, true, false));
        }
        boolean stale = race.callsFunctions() && reading && !race.isOnly(Isolation.SERIALIZABLE);
        Locking own = new NamedLocks(wire, named, reading, race.bestEffort(), stale && !race.bestEffort());
        if (race.lockTable() != null) {
            return new InnoDbLockTable(wire, race.lockTable(), stale, own);
        }
        if (cluster != null && !race.bestEffort()) {
            throw new GateException(
                    "this server is a node of " + cluster
                            + ", where locks do not reach the other nodes, so two transactions could each pass a check and break it together. Set concurrency.lockTable; or, if all writers use one node, concurrency.bestEffort: true",
                    GateException.CANNOT_GUARD);
        }
        return own;
    }

    @Override
    public String latestClause() {
        return " LOCK IN SHARE MODE";
    }

    /** MariaDB keeps them until a statement reads a table. */
    @Override
    public void forgetWarnings(Wire wire) throws SQLException {
        wire.execute("SELECT 1 FROM information_schema.engines WHERE 1 = 0");
    }

    @Override
    public boolean mayChainTransactions() {
        return true;
    }

    @Override
    public boolean quotesNoValue(SQLException e) {
        return isAboutSql(e) && e.getErrorCode() != SIGNALLED;
    }

    @Override
    public boolean combinesProbes() {
        return true;
    }

    /** An assignment to a variable reads and locks the latest rows, through subqueries, CTEs and views. */
    @Override
    public List<@Nullable Object> values(Wire wire, List<Probe> probes, Deadline deadline) throws SQLException {
        Query.Builder assignments = new Query.Builder();
        Query.Builder select = new Query.Builder();
        boolean assigns = false;
        for (int i = 0; i < probes.size(); i++) {
            select.add(i == 0 ? "SELECT " : ", ");
            if (probes.get(i).latest()) {
                assignments
                        .add(assigns ? ", @txgate_" : "SET @txgate_")
                        .add(i + " = (")
                        .add(probes.get(i).query())
                        .add(")");
                select.add("@txgate_" + i);
                assigns = true;
            } else {
                select.add("(").add(probes.get(i).query()).add(")");
            }
        }
        if (assigns) {
            boolean verifies = probes.stream().anyMatch(Probe::latestInFunctions);
            long before = verifies ? selectsSoFar(wire) : 0;
            try {
                wire.run(assignments.build(), deadline, PreparedStatement::execute);
            } catch (SQLTimeoutException e) {
                throw wasWaiting(wire, probes)
                        ? new SQLException(e.getMessage() + " in a wait for a lock", "40001", e)
                        : e;
            }
            if (verifies && selectsSoFar(wire) != before) {
                throw Locking.functionReadsSnapshot();
            }
        }
        return wire.query(select.add(" LIMIT 1").build(), 0, deadline, Dialect::row);
    }

    /**
     * Inside an assignment a function's subqueries lock too, and its own SELECT statements do not. The server counts those,
     * also where the user may not see the function or the view that calls it.
     */
    private static long selectsSoFar(Wire wire) throws SQLException {
        return wire.first("SHOW SESSION STATUS LIKE 'Com_select'", row -> row.getLong(2));
    }

    /** Tells a wait for a lock from a slow check, by whether the check is quick when it takes no locks. */
    private boolean wasWaiting(Wire wire, List<Probe> probes) throws SQLException {
        try {
            List<Probe> plain = probes.stream()
                    .map(probe -> new Probe(probe.query(), false, false, false, null))
                    .toList();
            values(wire, plain, Deadline.after(PLAIN_READ_GRACE));
            return true;
        } catch (SQLTimeoutException e) {
            return false;
        }
    }

    @Override
    public <T> T readLatest(
            Wire wire,
            Query query,
            int maxRows,
            boolean strict,
            Deadline deadline,
            Reader<ResultSet, Reader<ResultSet, T>> reader)
            throws SQLException {
        record Snapshot<T>(int width, Reader<ResultSet, T> reader, List<T> rows) {}
        Snapshot<T> snapshot = wire.query(query, strict ? 1 : maxRows, deadline, rows -> {
            Reader<ResultSet, T> labelled = reader.read(rows);
            int width = rows.getMetaData().getColumnCount();
            return new Snapshot<>(width, labelled, strict ? List.of() : List.of(labelled.read(rows)));
        });
        LatestRows latest = new LatestRows(wire);
        try {
            latest.copy(query, snapshot.width(), maxRows, deadline);
        } catch (SQLException e) {
            if (strict || isRace(e) || isLost(wire, e)) {
                throw e;
            }
            return snapshot.rows().get(0); // the user may not make temporary tables
        }
        return latest.readAndDrop(snapshot.reader());
    }
}
