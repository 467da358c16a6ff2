package dev.txgate.internal.dialect.sqlite;

import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.CommitProtocol;
import dev.txgate.internal.lock.CheckLock;
import dev.txgate.internal.lock.IsolationContext;
import dev.txgate.internal.lock.LockProtocol;
import java.sql.SQLException;
import java.util.List;

/** Locks and checks on SQLite. */
final class SqliteCommitProtocol implements CommitProtocol {
    @Override
    public boolean usesLockTable() {
        return false;
    }

    @Override
    public LockProtocol locking(SqlRunner runner, IsolationContext isolation) {
        return new LockProtocol() {
            @Override
            public String describe() {
                return "none beyond SQLite's one writer at a time for each file that it reads";
            }

            @Override
            public boolean usesKeys() {
                return false;
            }

            @Override
            public void acquire(List<CheckLock> locks, Deadline deadline) throws SQLException {
                for (CheckLock lock : locks) {
                    if (lock.tables().stream().map(TableId::schema).distinct().count() > 1) {
                        for (TableId table : lock.tables()) {
                            new SqliteKeyCapture().beforeReadingToWrite(runner, table);
                        }
                    }
                }
            }
        };
    }
}
