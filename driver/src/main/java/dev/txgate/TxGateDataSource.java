package dev.txgate;

import dev.txgate.api.GateException;
import dev.txgate.internal.connection.ConnectionSource;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.logging.Logger;
import javax.sql.DataSource;

/** Guards the connections of an existing data source or pool. */
public final class TxGateDataSource implements DataSource, AutoCloseable {
    private final DataSource delegate;
    private final TxGate gate;

    /**
     * Uses the configuration that {@link TxGate#load} finds.
     *
     * @throws GateException if that is missing or bad
     */
    public TxGateDataSource(DataSource delegate) throws GateException {
        this(delegate, TxGate.load());
    }

    /** Uses the given gate. */
    public TxGateDataSource(DataSource delegate, TxGate gate) {
        this.delegate = delegate;
        this.gate = gate;
    }

    /** Returns the gate. */
    public TxGate gate() {
        return gate;
    }

    @Override
    public Connection getConnection() throws SQLException {
        return gate.wrap(delegate.getConnection(), ConnectionSource.of(delegate));
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        return gate.wrap(delegate.getConnection(user, password), ConnectionSource.of(delegate));
    }

    @Override
    public PrintWriter getLogWriter() throws SQLException {
        return delegate.getLogWriter();
    }

    @Override
    public void setLogWriter(PrintWriter out) throws SQLException {
        delegate.setLogWriter(out);
    }

    @Override
    public int getLoginTimeout() throws SQLException {
        return delegate.getLoginTimeout();
    }

    @Override
    public void setLoginTimeout(int seconds) throws SQLException {
        delegate.setLoginTimeout(seconds);
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        return delegate.getParentLogger();
    }

    /** Asked for the pool's own class, it returns the pool, whose connections are not guarded. */
    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        return type != null && type.isInstance(this) ? type.cast(this) : delegate.unwrap(type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        return (type != null && type.isInstance(this)) || delegate.isWrapperFor(type);
    }

    /** Stores the results that wait for the audit, then closes the wrapped data source, if it can be closed. */
    @Override
    public void close() throws SQLException {
        gate.closeAudit();
        try {
            if (delegate instanceof AutoCloseable closeable) {
                closeable.close();
            }
        } catch (SQLException | RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new SQLException("Could not close the data source", e);
        }
    }
}
