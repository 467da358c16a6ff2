package dev.txgate.internal.connection;

import java.sql.Connection;
import java.util.Locale;

/** An isolation level. */
public enum IsolationLevel {
    READ_UNCOMMITTED,
    READ_COMMITTED,
    REPEATABLE_READ,
    /** Also stands for any level that JDBC has no name for. */
    SNAPSHOT,
    SERIALIZABLE;

    public static IsolationLevel of(int jdbcLevel) {
        return switch (jdbcLevel) {
            case Connection.TRANSACTION_NONE, Connection.TRANSACTION_READ_UNCOMMITTED -> READ_UNCOMMITTED;
            case Connection.TRANSACTION_READ_COMMITTED -> READ_COMMITTED;
            case Connection.TRANSACTION_REPEATABLE_READ -> REPEATABLE_READ;
            case Connection.TRANSACTION_SERIALIZABLE -> SERIALIZABLE;
            default -> SNAPSHOT;
        };
    }

    public static IsolationLevel named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT).replace(' ', '_').replace('-', '_'));
    }

    @Override
    public String toString() {
        return name().replace('_', ' ');
    }
}
