package dev.txgate.internal.dialect;

import java.sql.SQLException;

/** A call into the real driver. */
@FunctionalInterface
public interface SqlCall<T> {
    T run() throws SQLException;
}
