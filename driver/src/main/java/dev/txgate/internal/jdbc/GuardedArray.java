package dev.txgate.internal.jdbc;

import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Wrapper;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An array, wrapped because its result set has a statement, and that a connection. */
final class GuardedArray extends ForwardingArray implements Wrapper {
    private final GuardedConnection connection;

    GuardedArray(GuardedConnection connection, Array delegate) {
        super(delegate);
        this.connection = connection;
    }

    /** Drivers cast the arrays that they are handed to their own class. */
    static @Nullable Array real(@Nullable Array array) {
        return array instanceof GuardedArray guarded ? guarded.delegate : array;
    }

    static @Nullable Object realObject(@Nullable Object value) {
        return value instanceof GuardedArray guarded ? guarded.delegate : value;
    }

    @Override
    @Nullable
    ResultSet wrap(@Nullable ResultSet result) {
        return connection.result(result);
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        if (!isWrapperFor(type)) {
            throw new SQLException("The array is no " + type);
        }
        return type.isInstance(this)
                ? type.cast(this)
                : Objects.requireNonNull(connection.value(type.cast(delegate), type));
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return GuardedConnection.isA(type, this) || GuardedConnection.isA(type, delegate);
    }

    @Override
    public String toString() {
        return delegate.toString();
    }
}
