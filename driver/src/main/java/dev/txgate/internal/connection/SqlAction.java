package dev.txgate.internal.connection;

import java.sql.SQLException;

/** A call into the real driver that returns nothing. */
@FunctionalInterface
public interface SqlAction {
    void run() throws SQLException;

    static SqlCall<Boolean> asCall(SqlAction action) {
        return () -> {
            action.run();
            return true;
        };
    }
}
