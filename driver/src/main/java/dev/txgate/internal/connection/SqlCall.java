package dev.txgate.internal.connection;

import java.sql.SQLException;

/** A call into the real driver. */
@FunctionalInterface
public interface SqlCall<T> {
    T run() throws SQLException;
}
