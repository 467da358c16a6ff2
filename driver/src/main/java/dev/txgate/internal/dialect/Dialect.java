package dev.txgate.internal.dialect;

import dev.txgate.api.GateException;
import dev.txgate.internal.dialect.Wire.Reader;
import dev.txgate.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What txgate needs of one kind of database. The defaults are what plain JDBC gives. */
public abstract sealed class Dialect permits PostgreSql, MySql, H2, Sqlite, Generic {

    /** Picks the dialect from what the driver knows without asking the server. */
    public static Dialect of(Connection connection) throws SQLException {
        DatabaseMetaData database = connection.getMetaData();
        if (isLookAlike(connection, database)) {
            return new Generic(database);
        }
        return switch (database.getDatabaseProductName()) {
            case "PostgreSQL" -> new PostgreSql();
            case "MySQL", "MariaDB" -> new MySql(database.getDatabaseProductVersion());
            case "H2" -> new H2(database.getURL());
            case "SQLite" -> new Sqlite();
            default -> new Generic(database);
        };
    }

    /** TiDB, YugabyteDB and CockroachDB answer as MySQL or PostgreSQL, and have neither their locks nor their catalogs. */
    private static boolean isLookAlike(Connection connection, DatabaseMetaData database) throws SQLException {
        String version = String.valueOf(database.getDatabaseProductVersion());
        return version.contains("-TiDB-")
                || version.contains("-YB-")
                || ("PostgreSQL".equals(database.getDatabaseProductName())
                        && RealDriver.call(
                                        new RealDriver(connection).as("org.postgresql.PGConnection"),
                                        "getParameterStatus",
                                        "crdb_version")
                                != null);
    }

    /** Returns a dialect in which to write SQL that is only to be read, before the database is known. */
    public static Dialect sample() {
        return new PostgreSql();
    }

    /** Returns the syntaxes to try on a check before the database is known. */
    public static List<Syntax> syntaxes() {
        return List.of(PostgreSql.SYNTAX, MySql.SYNTAX, H2.SYNTAX, Sqlite.SYNTAX, Generic.SYNTAX);
    }

    // Text and names

    /** Returns the syntax of a session with default settings. */
    public abstract Syntax syntax();

    /** Returns whether a statement may keep to the schema that it was made in, after the session has left that. */
    public boolean bindsStatementsToSchema() {
        return true;
    }

    /** Returns whether a session's settings could change how this text is read. */
    public boolean dependsOnSession(String sql) {
        return sql.indexOf('\\') >= 0 || sql.indexOf('"') >= 0 || sql.indexOf('[') >= 0 || sql.indexOf('|') >= 0;
    }

    public abstract Session session(Wire wire) throws SQLException;

    public String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public final String quote(TableId table) {
        return quote(table.schema()) + "." + quote(table.name());
    }

    public String createIndex(String name, TableId table, String columns) {
        return "CREATE INDEX " + quote(name) + " ON " + quote(table) + " (" + columns + ")";
    }

    // Tables of txgate's own

    /** Returns the type for a time without a zone, to the microsecond; {@code TEXT} where there is none. */
    public String timestampType() {
        return "TIMESTAMP(6)";
    }

    /** Returns what follows a table's columns, so that it holds any text and compares it exactly. */
    public String tableOptions() {
        return "";
    }

    /** Returns what follows the last column of a table that needs no primary key, where the server may demand one. */
    public String hiddenPrimaryKey() {
        return "";
    }

    /** Returns whether {@code VALUES} is known to take several rows. */
    public boolean insertsSeveralRows() {
        return true;
    }

    /** Returns whether one connection's write can fail another's transaction, whatever tables they write. */
    public boolean hasOneWriter() {
        return false;
    }

    // Runs over whole tables

    /** Returns the JDBC level at which all of a transaction's queries read one snapshot. */
    public int snapshotLevel() {
        return Connection.TRANSACTION_REPEATABLE_READ;
    }

    /** Makes a query in a transaction fetch its rows a few at a time. */
    public void stream(Wire wire, Statement statement) throws SQLException {
        statement.setFetchSize(1000);
    }

    /** Makes the transaction that is about to start read-only, as far as the database can. */
    public void forbidWrites(Wire wire) throws SQLException {
        wire.connection().setReadOnly(true);
    }

    /** Makes it an error, for the rest of the transaction, to read a table of which the user may see only some rows. */
    public void forbidHiddenRows(Wire wire) throws SQLException {}

    /** Makes sure that the queries which follow see all of the transaction's writes. */
    public void forgetResults(Wire wire) throws SQLException {}

    /** Returns the end of a query that overrides any limit which the session puts on results. */
    public String unlimited() {
        return "";
    }

    public Phrasebook phrasebook() {
        return new Phrasebook();
    }

    /** Gives a new connection what the phrasebook's SQL needs. */
    public void prepareForMetrics(Wire wire) throws SQLException {}

    /** Returns where the connection leads; null if the database cannot tell. */
    public @Nullable Seat seat(Wire wire) throws SQLException {
        return null;
    }

    // The catalog

    /** Reads the catalog, in full for the tables with these lower-case names. */
    public final Catalog catalog(Wire wire, Session session, Set<String> names) throws SQLException {
        CatalogBuilder catalog = new CatalogBuilder(session.syntax());
        describe(wire, catalog, names);
        return catalog.build();
    }

    abstract void describe(Wire wire, CatalogBuilder catalog, Set<String> names) throws SQLException;

    /** Returns whether connections with one URL see the same catalog. */
    public boolean sharesCatalog() {
        return true;
    }

    /** Lets go of what reading the catalog holds, in a transaction that has done nothing else. */
    public void afterIdleRead(Wire wire) throws SQLException {}

    /** Says which grant shows the user a table's triggers or a view's definition; empty if none does. */
    public String grantToSee(TableId table, boolean view) {
        return "";
    }

    /** Returns which privileges on the table the session's role lacks. */
    public Set<Table.Quirk> lackingPrivileges(Wire wire, Table table) throws SQLException {
        return Set.of();
    }

    /** Ends a sentence about a table that cannot be rolled back, with the cause and the fix. */
    public String rollbackFix() {
        return "whose storage engine cannot roll back. Move the table to a transactional engine";
    }

    public boolean hasRowSecurity() {
        return false;
    }

    /** Returns whether row-level security keeps some of the table's rows from this session. */
    public boolean hidesRows(Wire wire, TableId table) throws SQLException {
        return false;
    }

    /**
     * Returns the tables that the transaction changed, each with whether rows were written or only its definition; null
     * if the database cannot tell.
     */
    public @Nullable Map<TableId, Boolean> written(Wire wire) throws SQLException {
        return null;
    }

    /**
     * Runs the deferred constraints and triggers now, as the commit would. Their warnings go to {@link Wire#takeWarnings}.
     *
     * @param untilQuiet whether they may write watched tables, so that none must be left for the commit
     * @throws CommitFailure if one of them fails
     */
    public void fireDeferred(Wire wire, boolean untilQuiet) throws SQLException {}

    // Transactions

    /** Returns whether a transaction that SQL opened is in progress, while the driver is in auto-commit mode. */
    public boolean inTransaction(Wire wire) throws SQLException {
        try {
            wire.execute("SAVEPOINT txgate_probe");
            wire.execute("RELEASE SAVEPOINT txgate_probe");
            return true;
        } catch (SQLException e) {
            if (isLost(wire, e)) {
                throw e;
            }
            return isAborted(e);
        }
    }

    /** Returns whether a setting can make SQL's COMMIT and ROLLBACK open the next transaction. */
    public boolean mayChainTransactions() {
        return false;
    }

    /** Returns whether {@link #inTransaction} can be trusted. */
    public boolean followsSqlTransactions() {
        return true;
    }

    /** Brings the driver's idea of the auto-commit mode in line with the database's. */
    public void syncAutoCommit(Wire wire) throws SQLException {}

    /** Opens a transaction where the driver is in manual mode and yet lets each statement commit. */
    public void reopen(Wire wire) throws SQLException {}

    /** Returns whether {@link Session#isolation} is that of the open transaction, not of the next. */
    public boolean reportsOpenTransactionLevel() {
        return false;
    }

    public boolean commitsWhenLevelIsSet() {
        return false;
    }

    /** Returns whether the error says that the statement will not run inside a transaction. */
    public boolean refusesTransaction(SQLException e) {
        return false;
    }

    /** Returns whether the error says that an earlier one has doomed the transaction. */
    public boolean isAborted(SQLException e) {
        return false;
    }

    /** Returns whether the transaction is known to be doomed, so that a commit would roll back. */
    public boolean isAborted(Wire wire) throws SQLException {
        return false;
    }

    /** Returns whether the driver would have prepared the statement anew and run it again, but for the transaction. */
    public boolean isStaleStatement(SQLException e) {
        return false;
    }

    /** Returns whether leaving auto-commit mode would change what an auto-commit write may do. */
    public boolean opensOwnTransactionBySql(Wire wire) throws SQLException {
        return false;
    }

    /** Returns whether any error dooms the transaction. */
    public boolean errorsAbort() {
        return false;
    }

    /** Returns whether the error is a lost race or a lock that was not had, so that a retry can succeed. */
    public boolean isRace(SQLException e) {
        return hasState(e, "40");
    }

    /** Returns whether a race that a {@link #read} met has left the transaction as it was. */
    public boolean survives(Wire wire, SQLException e) throws SQLException {
        return false;
    }

    /** Returns whether the error names a table or a column that does not exist. */
    public boolean isUndefined(SQLException e) {
        return hasState(e, "42S");
    }

    /** Returns whether the SQL is wrong or not permitted. */
    public boolean isAboutSql(SQLException e) {
        return hasState(e, "42") || isUndefined(e);
    }

    /** Returns whether the error's message is certain to quote no stored value. */
    public boolean quotesNoValue(SQLException e) {
        return isAboutSql(e);
    }

    /** Returns whether the error is itself the report of a lost connection. */
    public boolean saysLost(SQLException e) {
        // MariaDB's driver makes a transient connection error of every SQLState that it does not know.
        return hasState(e, "08")
                || e instanceof SQLNonTransientConnectionException
                || e instanceof SQLRecoverableException
                || (e instanceof SQLTransientConnectionException && e.getSQLState() == null);
    }

    public final boolean isLost(Wire wire, SQLException e) throws SQLException {
        return saysLost(e) || wire.connection().isClosed();
    }

    /** Returns whether the error is the transaction's, and not just that of the query which met it. */
    public final boolean endsTrial(Wire wire, SQLException e) throws SQLException {
        return isRace(e) || isAborted(e) || isLost(wire, e);
    }

    static boolean hasState(SQLException e, String prefix) {
        return e.getSQLState() != null && e.getSQLState().startsWith(prefix);
    }

    /** Returns a result that stays readable, and does not block the commit, after an auto-commit write. */
    public ResultSet outliveCommit(Wire wire, ResultSet result) throws SQLException {
        return result;
    }

    // Keys

    /** Returns what makes a query for rows that are about to be written lock them. */
    public String lockingClause() {
        return " FOR UPDATE";
    }

    /** Returns what makes a query read as a {@link Probe#latest} probe does. */
    public String latestClause() {
        return "";
    }

    /** Prepares for reading, in a transaction that will then write the table. */
    public void beforeReadingToWrite(Wire wire, TableId table) throws SQLException {}

    /** Returns what a query selects to get a column's value as a key. */
    public String readKey(Column column) {
        return quote(column.name());
    }

    /** Returns whether an update's count includes the rows that it matched and left as they were. */
    public boolean countsMatchedRows(Wire wire) {
        return true;
    }

    /**
     * Returns the text of an insert to send with a request for its generated keys; null if they are not to be requested.
     *
     * @param end where its last token ends
     */
    public @Nullable String askForKeys(Wire wire, String sql, int end, List<Column> keys, boolean prepared) {
        return sql;
    }

    /** Returns the least value that the column's counter can give from now on; null if that is not known. */
    public @Nullable Long nextCounterValue(Wire wire, Table table, Column counter, Deadline deadline)
            throws SQLException {
        return null;
    }

    /** Returns whether generated keys come from {@link #counterValues}, rather than with any column that is asked for. */
    public boolean reportsOnlyCounters() {
        return false;
    }

    /**
     * Returns the values that a counter gave in the statement's last execution, or null.
     *
     * @param statement null if its generated keys were not asked for
     * @param rowEach whether each of the rows was inserted by a statement of its own
     */
    public @Nullable CounterValues counterValues(
            Wire wire, @Nullable Statement statement, Table table, Column counter, int rows, boolean rowEach)
            throws SQLException {
        return null;
    }

    /** Returns, for strings of a collated column, numbers that are equal wherever the strings are. */
    public List<Long> hashes(Wire wire, Column column, List<String> values, Deadline deadline) throws SQLException {
        return values.stream().map(value -> 0L).toList();
    }

    // Running checks

    /**
     * Picks the protocol for one commit.
     *
     * @throws GateException if no protocol excludes a race; the message is to follow a colon
     */
    public abstract Locking locking(Wire wire, Race race) throws SQLException;

    /** Returns whether a lock table must exist before the first commit. */
    public boolean usesLockTable() {
        return true;
    }

    /** Drops the warnings of txgate's queries, where the application could read them later. */
    public void forgetWarnings(Wire wire) throws SQLException {}

    /** Returns whether {@link #values} saves trips by taking several probes at once. */
    public boolean combinesProbes() {
        return false;
    }

    /** Runs the probes. If one fails, the transaction stays usable. */
    public List<@Nullable Object> values(Wire wire, List<Probe> probes, Deadline deadline) throws SQLException {
        List<@Nullable Object> values = new ArrayList<>();
        for (Probe probe : probes) {
            values.addAll(read(wire, probe.query(), 2, deadline, rows -> {
                Object value = rows.next() ? rows.getObject(1) : null;
                if (rows.getMetaData().getColumnCount() > 1 || rows.next()) {
                    throw new SQLException("the query gives more than one value", "42000");
                }
                return Collections.singletonList(value);
            }));
        }
        return values;
    }

    /** Runs a query. If it fails, the transaction stays usable. */
    public <T> T read(Wire wire, Query query, int maxRows, Deadline deadline, Reader<ResultSet, T> reader)
            throws SQLException {
        return wire.query(query, maxRows, deadline, reader);
    }

    /**
     * Runs a row query on the rows that a {@link Probe#latest} probe saw. The reader gets the query's own labels first.
     *
     * @param strict whether to fail, rather than give the snapshot's rows, if the latest cannot be read
     */
    public <T> T readLatest(
            Wire wire,
            Query query,
            int maxRows,
            boolean strict,
            Deadline deadline,
            Reader<ResultSet, Reader<ResultSet, T>> reader)
            throws SQLException {
        return read(wire, query, maxRows, deadline, rows -> reader.read(rows).read(rows));
    }

    public boolean commitsWithChecks(Wire wire) {
        return false;
    }

    /**
     * Locks and probes in one message, for a dialect that {@link #commitsWithChecks}, and may commit in it too.
     *
     * @param deferred whether deferred constraints may be waiting
     * @return the values if all passed; null if not, and the transaction is as it was, save for locks
     * @throws CommitFailure if the checks passed, or may have, and the commit then failed
     */
    public @Nullable List<@Nullable Object> commitIfPassing(
            Wire wire, Locking locking, List<Lock> locks, List<Probe> probes, boolean deferred, Deadline deadline)
            throws SQLException {
        return null;
    }

    /** Carries the driver's own exception from a commit, which must reach the application unchanged. */
    public static final class CommitFailure extends SQLException {
        private static final long serialVersionUID = 1L;

        private final SQLException original;

        CommitFailure(SQLException original) {
            this.original = original;
        }

        public SQLException original() {
            return original;
        }
    }

    /** Returns the first row of a result. */
    static List<@Nullable Object> row(ResultSet rows) throws SQLException {
        rows.next();
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 1, count = rows.getMetaData().getColumnCount(); i <= count; i++) {
            values.add(rows.getObject(i));
        }
        return values;
    }
}
