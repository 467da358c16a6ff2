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
import dev.txgate.internal.lock.CheckLock;
import dev.txgate.internal.lock.IsolationContext;
import dev.txgate.internal.lock.LockProtocol;
import dev.txgate.internal.lock.QueueLocks;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Locks and checks on MySQL and MariaDB. */
final class MySqlCommitProtocol implements CommitProtocol {
    private final MySqlVersion version;

    MySqlCommitProtocol(MySqlVersion version) {
        this.version = version;
    }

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
        boolean balanced = needsNamed && balancesLoad(runner);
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

    private static boolean balancesLoad(SqlRunner runner) throws SQLException {
        return runner.driver().as("com.mysql.cj.jdbc.ha.LoadBalancedConnection") != null;
    }

    /**
     * At SERIALIZABLE every read locks, so most writers would wait with rows that the one ahead needs. A network timeout
     * that a wait could outlast would cost the connection.
     */
    @Override
    public @Nullable QueueLocks queueLocks(SqlRunner runner, IsolationContext isolation) throws SQLException {
        if (!isolation.isOnly(IsolationLevel.REPEATABLE_READ) || isolation.cluster() != null || balancesLoad(runner)) {
            return null;
        }
        int patience = networkTimeout(runner);
        return patience > 0 && patience <= 2 * QueueLocks.WAIT.toMillis() ? null : new MySqlQueueLocks(runner);
    }

    private static int networkTimeout(SqlRunner runner) throws SQLException {
        try {
            return runner.connection().getNetworkTimeout();
        } catch (SQLFeatureNotSupportedException e) {
            return 0; // a wrapper below txgate may not pass the question on
        }
    }

    @Override
    public boolean queueAvoids(SQLException e) {
        return e.getErrorCode() == MySqlErrors.DEADLOCK;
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

    @Override
    public List<@Nullable Object> values(SqlRunner runner, List<ScalarQuery> scalars, Deadline deadline)
            throws SQLException {
        return new MySqlScalarQueries(runner, version, scalars, deadline).values();
    }

    /** On MariaDB, {@link #values} takes one round trip anyway. */
    @Override
    public boolean commitsWithChecks(SqlRunner runner) {
        return !version.mariaDb();
    }

    @Override
    public boolean dropsValuesWithCommit() {
        return true;
    }

    /** It never commits. It spares the reading of counts that may pass at other values than zero. */
    @Override
    public @Nullable List<@Nullable Object> commitIfPassing(
            SqlRunner runner,
            LockProtocol locking,
            List<CheckLock> locks,
            List<ScalarQuery> scalars,
            boolean deferred,
            Deadline deadline)
            throws SQLException {
        MySqlScalarQueries queries = new MySqlScalarQueries(runner, version, scalars, deadline);
        return !locking.usesKeys() && !queries.passOnlyAtZero() && queries.areSeenToPass()
                ? Collections.nCopies(scalars.size(), null)
                : null;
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
