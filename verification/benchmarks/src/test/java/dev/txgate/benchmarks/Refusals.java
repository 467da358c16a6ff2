package dev.txgate.benchmarks;

import java.sql.SQLException;

/** Proves that a side checks its rules before it is timed. */
final class Refusals {
    interface Commit {
        void run() throws SQLException;
    }

    private Refusals() {}

    /** Throws unless the commit fails with a check violation. */
    static void require(String what, Commit commit) throws SQLException {
        try {
            commit.run();
        } catch (SQLException e) {
            if ("23514".equals(e.getSQLState())) {
                return;
            }
            throw e;
        }
        throw new IllegalStateException("Not refused: " + what);
    }
}
