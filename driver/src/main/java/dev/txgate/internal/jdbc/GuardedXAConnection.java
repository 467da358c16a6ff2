package dev.txgate.internal.jdbc;

import dev.txgate.internal.connection.ConnectionSource;
import dev.txgate.internal.gate.Gate;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.ConnectionEvent;
import javax.sql.ConnectionEventListener;
import javax.sql.StatementEventListener;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * A physical XA connection. The application closes its handle before the transaction manager prepares, and the checks
 * must run then. So one real handle stays open for good, and the application's handles are {@link XaHandle}s on it.
 */
public final class GuardedXAConnection implements XAConnection {
    private final XAConnection real;
    private final GuardedConnection connection;
    private final XAResource resource;
    private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
    private @Nullable XaHandle handle;

    private GuardedXAConnection(XAConnection real, GuardedConnection connection) throws SQLException {
        this.real = real;
        this.connection = connection;
        resource = connection.guard.guard(real.getXAResource());
    }

    /** Puts the gate in front of a connection, which is closed if that fails. */
    public static XAConnection of(Gate gate, XAConnection real, ConnectionSource connectionSource) throws SQLException {
        try {
            GuardedXAConnection guarded = new GuardedXAConnection(
                    real, (GuardedConnection) GuardedConnection.of(gate, real.getConnection(), connectionSource));
            real.addConnectionEventListener(guarded.new EventForwarder());
            return guarded;
        } catch (SQLException | RuntimeException e) {
            real.close();
            throw e;
        }
    }

    @Override
    public synchronized Connection getConnection() throws SQLException {
        if (handle != null) {
            handle.revoke();
        }
        handle = new XaHandle(connection, () -> {
            ConnectionEvent event = new ConnectionEvent(this);
            listeners.forEach(listener -> listener.connectionClosed(event));
        });
        return handle.handle();
    }

    @Override
    public XAResource getXAResource() {
        return resource;
    }

    @Override
    public void close() throws SQLException {
        listeners.clear();
        try {
            connection.guard.rollBackLocalWork();
        } finally {
            try {
                real.close();
            } finally {
                connection.guard.closed();
            }
        }
    }

    @Override
    public void addConnectionEventListener(ConnectionEventListener listener) {
        listeners.add(listener);
    }

    @Override
    public void removeConnectionEventListener(ConnectionEventListener listener) {
        listeners.remove(listener);
    }

    /** Sends no such events, since they would carry the real statements. */
    @Override
    public void addStatementEventListener(StatementEventListener listener) {}

    @Override
    public void removeStatementEventListener(StatementEventListener listener) {}

    /** Tells the pool when the real handle is of no more use. */
    private final class EventForwarder implements ConnectionEventListener {
        @Override
        public void connectionClosed(ConnectionEvent event) {
            connectionErrorOccurred(new ConnectionEvent(real, new SQLException("The connection is closed", "08003")));
        }

        @Override
        public void connectionErrorOccurred(ConnectionEvent event) {
            ConnectionEvent own = new ConnectionEvent(GuardedXAConnection.this, event.getSQLException());
            listeners.forEach(listener -> listener.connectionErrorOccurred(own));
        }
    }
}
