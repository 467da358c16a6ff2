package dev.txgate.internal.dialect;

import dev.txgate.internal.dialect.Session.Folding;
import dev.txgate.internal.dialect.Session.Namespace;
import dev.txgate.internal.dialect.Wire.Reader;
import dev.txgate.internal.sql.Syntax;
import dev.txgate.internal.sql.Syntax.Feature;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, where locks, checks and the commit travel in one message. */
final class PostgreSql extends Dialect {
    static final Syntax SYNTAX = Syntax.of(
            Feature.NESTED_COMMENTS,
            Feature.RETURN_ENDS_COMMENT,
            Feature.ESCAPE_STRINGS,
            Feature.TAGGED_DOLLAR_STRINGS,
            Feature.QUESTION_MARK_OPERATOR,
            Feature.FIELD_ASSIGNMENTS,
            Feature.END_COMMITS);

    /** Casting this to a number raises the error that keeps the rest of a message, the commit, from running. */
    private static final String NOT_PASSED = "txgate: a check did not pass";

    /** A row of a result cannot have many more columns. */
    private static final int MAX_PROBES = 1000;

    private static final int MAX_PARAMETERS = 30_000;

    private volatile @Nullable ProcessLocks commits;

    /**
     * Whether the driver is in its simple mode, which shows in a parameter that reaches the server as text. It then goes on with a message after an error, and the commit would end the transaction before its rows were read.
     */
    private volatile boolean sendsStatementsApart;

    /** Whether the driver is told to describe each message first. It then mixes up the results of a message. */
    private volatile boolean describesFirst;

    @Override
    public Phrasebook phrasebook() {
        return new PostgreSqlPhrasebook();
    }

    @Override
    public Syntax syntax() {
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
    public Session session(Wire wire) throws SQLException {
        String sql = """
                SELECT current_setting('standard_conforming_strings'), current_setting('transaction_isolation'),
                    ARRAY(SELECT s::text FROM unnest(current_schemas(true)) s WHERE s !~ '^pg_temp'),
                    extract(epoch FROM pg_postmaster_start_time()) || current_database(),
                    strpos(current_query(), chr(36)) = ?""";
        describesFirst =
                String.valueOf(wire.connection().getMetaData().getURL()).contains("prepareThreshold=-");
        return wire.query(Query.of(sql, 0L), 0, null, row -> {
            row.next();
            if (row.getBoolean(5)) {
                sendsStatementsApart = true;
            }
            commits = ProcessLocks.of(row.getString(4));
            return new Session(
                    SYNTAX.with(Feature.BACKSLASH_ESCAPES, row.getString(1).equals("off")),
                    new Namespace(List.of((String[]) row.getArray(3).getArray()), Folding.LOWER),
                    Isolation.named(row.getString(2)));
        });
    }

    @Override
    void describe(Wire wire, CatalogBuilder catalog, Set<String> names) throws SQLException {
        new PostgreSqlCatalog(wire, catalog, this).read(names);
    }

    @Override
    public boolean hidesRows(Wire wire, TableId table) throws SQLException {
        Query query = Query.of("SELECT pg_catalog.row_security_active(CAST(? AS text))", quote(table));
        return wire.query(query, 0, null, row -> row.next() && row.getBoolean(1));
    }

    /** A value that was set for the role or in the URL stands. */
    @Override
    public void forbidHiddenRows(Wire wire) throws SQLException {
        wire.execute(
                "SELECT pg_catalog.set_config(name, 'off', true) FROM pg_catalog.pg_settings WHERE name = 'row_security' AND source = 'default'");
    }

    @Override
    public Map<TableId, Boolean> written(Wire wire, boolean ending) throws SQLException {
        // Every route to a table's rows takes one of these locks, and holds it to the end.
        String locks = """
                SELECT n.nspname, c.relname, l.mode = 'RowExclusiveLock' FROM pg_catalog.pg_locks l
                JOIN pg_catalog.pg_class c ON c.oid = l.relation
                JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                WHERE l.pid = pg_catalog.pg_backend_pid() AND c.relkind IN ('r', 'p', 'm', 'f', 'v')
                AND l.mode IN ('RowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')""";
        return wire.run(Query.of(ending ? "SET CONSTRAINTS ALL IMMEDIATE; " + locks : locks), null, statement -> {
            Map<TableId, Boolean> tables = new HashMap<>();
            try (ResultSet rows = result(statement, ending ? 1 : 0)) {
                while (rows.next()) {
                    tables.merge(
                            new TableId(rows.getString(1), rows.getString(2)), rows.getBoolean(3), Boolean::logicalOr);
                }
            }
            return tables;
        });
    }

    @Override
    public boolean reportsOpenTransactionLevel() {
        return true;
    }

    @Override
    public boolean refusesTransaction(SQLException e) {
        return hasState(e, "2D000") || hasState(e, "25001");
    }

    @Override
    public boolean isAborted(SQLException e) {
        return hasState(e, "25P02");
    }

    @Override
    public boolean errorsAbort() {
        return true;
    }

    @Override
    public boolean isRace(SQLException e) {
        return super.isRace(e) || hasState(e, "55P03");
    }

    /** A lock timeout or a deadlock undoes only the savepoint that a read runs in. */
    @Override
    public boolean survives(Wire wire, SQLException e) throws SQLException {
        return (hasState(e, "55P03") || hasState(e, "40P01")) && !isDoomed(wire);
    }

    @Override
    public Seat seat(Wire wire) throws SQLException {
        return wire.first(
                "SELECT extract(epoch FROM pg_postmaster_start_time()) || current_database(), pg_backend_pid()",
                row -> new Seat(row.getString(1), row.getString(2)));
    }

    @Override
    public boolean isUndefined(SQLException e) {
        return hasState(e, "42P01") || hasState(e, "42703");
    }

    @Override
    public String lockingClause() {
        return " FOR NO KEY UPDATE";
    }

    @Override
    public List<Long> hashes(Wire wire, Column column, List<String> values, Deadline deadline) throws SQLException {
        Query.Builder query =
                new Query.Builder().add("SELECT pg_catalog.hash_array_extended(ARRAY[k], 0) FROM (VALUES ");
        for (int i = 0; i < values.size(); i++) {
            query.add(i == 0 ? "(" : ", (")
                    .add(i + ", " + column.type().placeholder(), values.get(i))
                    .add(")");
        }
        return read(wire, query.add(") v (n, k) ORDER BY n").build(), 0, deadline, rows -> {
            List<Long> hashes = new ArrayList<>();
            while (rows.next()) {
                hashes.add(rows.getLong(1));
            }
            return hashes;
        });
    }

    @Override
    public Locking locking(Wire wire, Race race) throws SQLException {
        if (race.lockTable() != null) {
            // Above READ COMMITTED, the database itself refuses to update a row that changed since the snapshot.
            return new LockTable(wire, race.lockTable(), false);
        }
        AdvisoryLocks advisory = new AdvisoryLocks(wire, Objects.requireNonNull(commits), race);
        boolean fresh =
                Set.of(Isolation.READ_UNCOMMITTED, Isolation.READ_COMMITTED).containsAll(race.levels());
        return fresh || race.isOnly(Isolation.SERIALIZABLE)
                ? advisory
                : race.unsafe(
                        "a check sees only the transaction's snapshot", "READ COMMITTED or SERIALIZABLE", advisory);
    }

    @Override
    public boolean commitsWithChecks() {
        return !sendsStatementsApart && !describesFirst;
    }

    @Override
    public boolean combinesProbes() {
        return true;
    }

    @Override
    public List<@Nullable Object> values(Wire wire, List<Probe> probes, Deadline deadline) throws SQLException {
        Query.Builder query = new Query.Builder();
        for (int i = 0; i < probes.size(); i++) {
            query.add(i == 0 ? "SELECT (" : ", (").add(probes.get(i).query()).add(")");
        }
        return read(wire, query.build(), 0, deadline, Dialect::row);
    }

    /** The savepoint keeps an error from dooming the transaction, and going back to it restores the timeout. */
    @Override
    public <T> T read(Wire wire, Query query, int maxRows, Deadline deadline, Reader<ResultSet, T> reader)
            throws SQLException {
        String millis = Long.toString(deadline.millisLeft());
        Query limit = describesFirst
                ? Query.of("SET LOCAL statement_timeout = " + millis)
                : Query.of("SELECT pg_catalog.set_config('statement_timeout', ?, true)", millis);
        Query message = new Query.Builder()
                .add("SAVEPOINT txgate; ")
                .add(limit)
                .add("; ")
                .add(query)
                .add("; ROLLBACK TO SAVEPOINT txgate; RELEASE SAVEPOINT txgate")
                .build();
        try {
            return wire.run(message, null, statement -> {
                statement.setMaxRows(maxRows);
                try (ResultSet rows = result(statement, 2)) {
                    return reader.read(rows);
                }
            });
        } catch (SQLException e) {
            if (!isAborted(e) && !isLost(wire, e) && isDoomed(wire)) {
                undo(wire);
            }
            throw hasState(e, "57014") && deadline.hasPassed() ? deadline.exceeded() : e;
        }
    }

    /** In two messages, since the driver may describe a whole message first, which a doomed transaction refuses. */
    private static void undo(Wire wire) throws SQLException {
        wire.execute("ROLLBACK TO SAVEPOINT txgate");
        wire.execute("RELEASE SAVEPOINT txgate");
    }

    private boolean isDoomed(Wire wire) throws SQLException {
        try {
            wire.execute("SELECT 1");
            return false;
        } catch (SQLException e) {
            if (!isAborted(e)) {
                throw e;
            }
            return true;
        }
    }

    @Override
    public @Nullable List<@Nullable Object> commitIfPassing(
            Wire wire, Locking locking, List<Lock> locks, List<Probe> probes, Deadline deadline) throws SQLException {
        boolean inline = locks.isEmpty() || (locking instanceof AdvisoryLocks advisory && advisory.needNoReply());
        if (!inline || probes.size() > MAX_PROBES || probes.stream().anyMatch(probe -> probe.passes() == null)) {
            return null;
        }
        Query.Builder message = new Query.Builder().add("SELECT ");
        if (locking instanceof AdvisoryLocks advisory && !locks.isEmpty()) {
            advisory.addCalls(locks, deadline, message);
            message.add(", pg_catalog.set_config('statement_timeout', CAST(GREATEST(1, ")
                    .add("?", deadline.millisLeft())
                    .add(
                            " - CAST(1000 * pg_catalog.date_part('epoch', pg_catalog.clock_timestamp() - pg_catalog.statement_timestamp()) AS bigint)) AS text), true)");
        } else {
            message.add("pg_catalog.set_config('statement_timeout', ?, true)", Long.toString(deadline.millisLeft()));
        }
        // The checks are a statement of their own, so that their snapshot is taken after the locks.
        message.add("; SAVEPOINT txgate; SELECT * FROM (SELECT ");
        StringBuilder passes = new StringBuilder();
        for (int i = 0; i < probes.size(); i++) {
            message.add(i == 0 ? "(" : ", (").add(probes.get(i).query()).add(") AS v" + i);
            passes.append(i == 0 ? "" : " AND ")
                    .append("COALESCE(v")
                    .append(i)
                    .append(", 0) ")
                    .append(probes.get(i).passes());
        }
        message.add(" OFFSET 0) txgate WHERE CAST(CASE WHEN " + passes + " THEN '1' ELSE '" + NOT_PASSED
                + "' END AS integer) = 1; COMMIT");
        Query query = message.build();
        if (query.parameters().size() > MAX_PARAMETERS) {
            return null;
        }
        try {
            return wire.run(query, null, statement -> {
                try (ResultSet rows = result(statement, 2)) {
                    return row(rows);
                }
            });
        } catch (SQLException e) {
            return recover(wire, e, deadline);
        }
    }

    private @Nullable List<@Nullable Object> recover(Wire wire, SQLException e, Deadline deadline) throws SQLException {
        if (isLost(wire, e)) {
            throw new CommitFailure(e);
        }
        if (isAborted(e)) {
            throw e;
        }
        if (!isDoomed(wire)) {
            // The commit itself failed and ended the transaction, unless the driver went back to a savepoint of its
            // own.
            if (String.valueOf(e.getMessage()).contains(NOT_PASSED)
                    && wire.first(
                            "SELECT pg_catalog.txid_current_if_assigned() IS NOT NULL", row -> row.getBoolean(1))) {
                return null;
            }
            throw new CommitFailure(e);
        }
        if (isRace(e)) {
            throw e;
        }
        try {
            undo(wire);
        } catch (SQLException noSavepoint) {
            throw hasState(e, "57014") ? Locking.lostRace() : e; // the locks failed
        }
        if (hasState(e, "57014") && deadline.hasPassed()) {
            throw deadline.exceeded();
        }
        return null;
    }

    /** Runs a message, and returns the result of its statement with the given index. */
    private static ResultSet result(PreparedStatement message, int index) throws SQLException {
        message.setFetchSize(0); // a cursor would not outlive the message
        message.execute();
        for (int i = 0; i < index; i++) {
            message.getMoreResults();
        }
        return message.getResultSet();
    }
}
