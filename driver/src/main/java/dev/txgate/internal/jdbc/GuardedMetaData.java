package dev.txgate.internal.jdbc;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Metadata that leads back to the guarded connection. Its URL stays the real one, which tools choose a dialect by. */
final class GuardedMetaData extends ForwardingDatabaseMetaData {
    private final GuardedConnection connection;

    GuardedMetaData(GuardedConnection connection, DatabaseMetaData delegate) {
        super(delegate);
        this.connection = connection;
    }

    @Override
    DatabaseMetaData querying() {
        connection.guard.mayQuery();
        return delegate;
    }

    @Override
    @Nullable
    ResultSet wrap(@Nullable ResultSet result) {
        return connection.result(result);
    }

    @Override
    public Connection getConnection() {
        return connection;
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        return connection.unwrap(this, delegate, type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        return GuardedConnection.isA(type, this) || delegate.isWrapperFor(type);
    }
}
