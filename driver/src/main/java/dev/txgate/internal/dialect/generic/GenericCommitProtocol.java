package dev.txgate.internal.dialect.generic;

import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.connection.SqlRunner.SqlFunction;
import dev.txgate.internal.dialect.CommitProtocol;
import dev.txgate.internal.lock.IsolationContext;
import dev.txgate.internal.lock.LockProtocol;
import dev.txgate.internal.lock.LockTableProtocol;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;

/** Locks and checks on an unknown database. */
record GenericCommitProtocol(boolean savepoints) implements CommitProtocol {
    @Override
    public <T> T read(
            SqlRunner runner, BoundQuery query, int maxRows, Deadline deadline, SqlFunction<ResultSet, T> reader)
            throws SQLException {
        Connection connection = runner.connection();
        Savepoint before = savepoints ? connection.setSavepoint() : null;
        try {
            return CommitProtocol.super.read(runner, query, maxRows, deadline, reader);
        } catch (SQLException e) {
            if (before != null && !new GenericErrors().isTransactionError(runner, e)) {
                try {
                    connection.rollback(before);
                } catch (SQLException ended) {
                    throw new SQLException("the database ended the transaction when a check failed to run", "40001", e);
                }
            }
            throw e;
        }
    }

    @Override
    public LockProtocol locking(SqlRunner runner, IsolationContext isolation) throws SQLException {
        return isolation.lockTable() != null
                ? LockTableProtocol.atLevelOf(runner, isolation, isolation.lockTable())
                : isolation.fallbackOrRefuse(
                        "txgate does not know this database's locks",
                        "READ COMMITTED with a lock table",
                        LockProtocol.none("none, by concurrency.bestEffort"));
    }
}
