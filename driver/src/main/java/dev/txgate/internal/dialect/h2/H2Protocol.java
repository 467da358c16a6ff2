package dev.txgate.internal.dialect.h2;

import dev.txgate.internal.connection.IsolationLevel;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.CommitProtocol;
import dev.txgate.internal.lock.LockTableProtocol;
import dev.txgate.internal.lock.LockProtocol;
import dev.txgate.internal.lock.IsolationContext;
import dev.txgate.internal.lock.ServerInfo;
import java.sql.SQLException;
import java.util.Objects;

/** Locks and checks on H2. */
final class H2Protocol implements CommitProtocol {
    /**
     * H2 gives the last result of a view or a derived table again until one of its tables counts as changed, and a table
     * that only a subquery in it reads does so at a commit or a rollback. A rollback of nothing is enough.
     */
    @Override
    public void forgetResults(SqlRunner wire) throws SQLException {
        if (!wire.connection().getAutoCommit()) {
            wire.execute("SAVEPOINT txgate_fresh; ROLLBACK TO SAVEPOINT txgate_fresh");
        }
    }

    @Override
    public LockProtocol locking(SqlRunner wire, IsolationContext race) throws SQLException {
        ServerInfo server = Objects.requireNonNull(race.server());
        LockProtocol local = server.locks().exclusive(race);
        if (race.levels().contains(IsolationLevel.READ_UNCOMMITTED)) {
            return race.unsafe("a check sees rows that may yet be rolled back", "READ COMMITTED or above", local);
        }
        if (race.lockTable() != null) {
            return LockTableProtocol.atLevelOf(wire, race, race.lockTable());
        }
        return server.servesOtherProcesses()
                ? race.unsafe("H2 has no lock that other processes would see", "an embedded database", local)
                : local;
    }
}
