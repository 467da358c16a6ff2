package dev.txgate.internal.dialect.mysql;

import dev.txgate.api.GateException;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.IsolationLevel;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.connection.SqlRunner.SqlFunction;
import dev.txgate.internal.dialect.CommitProtocol;
import dev.txgate.internal.dialect.ScalarQuery;
import dev.txgate.internal.lock.IsolationContext;
import dev.txgate.internal.lock.LockProtocol;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Locks and checks on MySQL and MariaDB. */
final class MySqlCommitProtocol implements CommitProtocol {
    private static final Duration PLAIN_READ_GRACE = Duration.ofSeconds(1);

    @Override
    public List<Long> hashes(SqlRunner runner, Column column, List<String> values, Deadline deadline)
            throws SQLException {
        // The domain is the collation, whose name starts with that of its character set.
        String collation = column.type().domain();
        String text = "CONVERT(? USING " + collation.substring(0, collation.indexOf('_')) + ") COLLATE " + collation;
        BoundQuery.QueryBuilder query = new BoundQuery.QueryBuilder();
        for (int i = 0; i < values.size(); i++) {
            query.add(i == 0 ? "SELECT " : ", ")
                    .add(
                            "CRC32(LEFT(WEIGHT_STRING(" + text + " AS CHAR(255)), 128))",
                            values.get(i).stripTrailing());
        }
        return runner.query(
                query.add(" LIMIT 1").build(),
                0,
                deadline,
                rows -> CommitProtocol.row(rows).stream()
                        .map(hash -> hash instanceof Number number ? number.longValue() : 0L)
                        .toList());
    }

    @Override
    public LockProtocol locking(SqlRunner runner, IsolationContext isolation) throws SQLException {
        boolean reading = !isolation.isOnly(IsolationLevel.READ_COMMITTED);
        // Named locks stay on one server, and some clusters refuse them. A driver that balances the load moves on to
        // another session at each commit, and could not release them.
        boolean needsNamed = isolation.levels().contains(IsolationLevel.READ_COMMITTED);
        boolean balanced = needsNamed && runner.driver().as("com.mysql.cj.jdbc.ha.LoadBalancedConnection") != null;
        String cluster = isolation.cluster() == null && balanced ? "a load-balanced group" : isolation.cluster();
        boolean named = needsNamed && cluster == null;
        if (isolation.levels().contains(IsolationLevel.READ_UNCOMMITTED)) {
            return isolation.fallbackOrRefuse(
                    "a check sees rows that may yet be rolled back",
                    "READ COMMITTED or above",
                    new LockingReadProtocol(runner, isolation.cluster() == null, false));
        }
        boolean stale = isolation.callsFunctions() && reading && !isolation.isOnly(IsolationLevel.SERIALIZABLE);
        LockProtocol own = reading
                ? new LockingReadProtocol(runner, named, stale && !isolation.bestEffort())
                : named
                        ? new GetLockProtocol(runner, isolation.bestEffort())
                        : LockProtocol.none("none, by concurrency.bestEffort");
        if (isolation.lockTable() != null) {
            return new InnoDbLockTableProtocol(runner, isolation.lockTable(), stale, own);
        }
        if (cluster != null && !isolation.bestEffort()) {
            throw new GateException(
                    "this server is a node of " + cluster
                            + ", where locks do not reach the other nodes, so two transactions could each pass a check and break it together. Set concurrency.lockTable; or, if all writers use one node, concurrency.bestEffort: true",
                    GateException.CANNOT_GUARD);
        }
        return own;
    }

    /** MariaDB keeps them until a statement reads a table. */
    @Override
    public void forgetWarnings(SqlRunner runner) throws SQLException {
        runner.execute("SELECT 1 FROM information_schema.engines WHERE 1 = 0");
    }

    @Override
    public boolean seesCommitsWhole() {
        return true;
    }

    @Override
    public boolean combinesScalarQueries() {
        return true;
    }

    /** An assignment to a variable reads and locks the latest rows, through subqueries, CTEs and views. */
    @Override
    public List<@Nullable Object> values(SqlRunner runner, List<ScalarQuery> scalars, Deadline deadline)
            throws SQLException {
        BoundQuery.QueryBuilder assignments = new BoundQuery.QueryBuilder();
        BoundQuery.QueryBuilder select = new BoundQuery.QueryBuilder();
        boolean assigns = false;
        for (int i = 0; i < scalars.size(); i++) {
            select.add(i == 0 ? "SELECT " : ", ");
            if (scalars.get(i).lockingRead()) {
                assignments
                        .add(assigns ? ", @txgate_" : "SET @txgate_")
                        .add(i + " = (")
                        .add(scalars.get(i).query())
                        .add(")");
                select.add("@txgate_" + i);
                assigns = true;
            } else {
                select.add("(").add(scalars.get(i).query()).add(")");
            }
        }
        if (assigns) {
            boolean verifies = scalars.stream().anyMatch(ScalarQuery::latestInFunctions);
            long before = verifies ? selectsSoFar(runner) : 0;
            try {
                runner.run(assignments.build(), deadline, PreparedStatement::execute);
            } catch (SQLTimeoutException e) {
                throw wasWaiting(runner, scalars)
                        ? new SQLException(e.getMessage() + " in a wait for a lock", "40001", e)
                        : e;
            }
            if (verifies && selectsSoFar(runner) != before) {
                throw LockProtocol.functionReadsSnapshot();
            }
        }
        return runner.query(select.add(" LIMIT 1").build(), 0, deadline, CommitProtocol::row);
    }

    /**
     * Inside an assignment a function's subqueries lock too, and its own SELECT statements do not. The server counts those,
     * also where the user may not see the function or the view that calls it.
     */
    private static long selectsSoFar(SqlRunner runner) throws SQLException {
        return runner.first("SHOW SESSION STATUS LIKE 'Com_select'", row -> row.getLong(2));
    }

    /** Tells a wait for a lock from a slow check, by whether the check is quick when it takes no locks. */
    private boolean wasWaiting(SqlRunner runner, List<ScalarQuery> scalars) throws SQLException {
        try {
            List<ScalarQuery> plain = scalars.stream()
                    .map(scalar -> new ScalarQuery(scalar.query(), false, false, false, null))
                    .toList();
            values(runner, plain, Deadline.after(PLAIN_READ_GRACE));
            return true;
        } catch (SQLTimeoutException e) {
            return false;
        }
    }

    @Override
    public <T> T readRows(
            SqlRunner runner,
            BoundQuery query,
            int maxRows,
            RowVersions versions,
            Deadline deadline,
            SqlFunction<ResultSet, SqlFunction<ResultSet, T>> reader)
            throws SQLException {
        if (versions == RowVersions.SNAPSHOT) {
            return CommitProtocol.super.readRows(runner, query, maxRows, versions, deadline, reader);
        }
        boolean strict = versions == RowVersions.LATEST;
        record Snapshot<T>(int width, SqlFunction<ResultSet, T> reader, List<T> rows) {}
        Snapshot<T> snapshot = runner.query(query, strict ? 1 : maxRows, deadline, rows -> {
            SqlFunction<ResultSet, T> labelled = reader.read(rows);
            int width = rows.getMetaData().getColumnCount();
            return new Snapshot<>(width, labelled, strict ? List.of() : List.of(labelled.read(rows)));
        });
        LockingReadTempTable latest = new LockingReadTempTable(runner);
        try {
            latest.copy(query, snapshot.width(), maxRows, deadline);
        } catch (SQLException e) {
            if (strict || new MySqlErrors().isTransactionError(runner, e)) {
                throw e;
            }
            return snapshot.rows().get(0); // the user may not make temporary tables
        }
        return latest.readAndDrop(snapshot.reader());
    }
}
