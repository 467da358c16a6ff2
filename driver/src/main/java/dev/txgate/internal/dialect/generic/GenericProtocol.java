package dev.txgate.internal.dialect.generic;

import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.Query;
import dev.txgate.internal.connection.Wire;
import dev.txgate.internal.connection.Wire.Reader;
import dev.txgate.internal.dialect.CommitProtocol;
import dev.txgate.internal.lock.LockTable;
import dev.txgate.internal.lock.Locking;
import dev.txgate.internal.lock.Race;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;

/** Locks and checks on an unknown database. */
record GenericProtocol(boolean savepoints) implements CommitProtocol {
    @Override
    public <T> T read(Wire wire, Query query, int maxRows, Deadline deadline, Reader<ResultSet, T> reader)
            throws SQLException {
        Connection connection = wire.connection();
        Savepoint before = savepoints ? connection.setSavepoint() : null;
        try {
            return CommitProtocol.super.read(wire, query, maxRows, deadline, reader);
        } catch (SQLException e) {
            if (before != null && !new GenericErrors().concernsTransaction(wire, e)) {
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
    public Locking locking(Wire wire, Race race) throws SQLException {
        return race.lockTable() != null
                ? LockTable.atLevelOf(wire, race, race.lockTable())
                : race.unsafe(
                        "txgate does not know this database's locks",
                        "READ COMMITTED with a lock table",
                        Locking.none("none, by concurrency.bestEffort"));
    }
}
