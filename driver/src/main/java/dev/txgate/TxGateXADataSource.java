package dev.txgate;

import dev.txgate.api.GateException;
import dev.txgate.internal.connection.ConnectionSource;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.logging.Logger;
import javax.sql.XAConnection;
import javax.sql.XADataSource;

/**
 * Guards the connections of a driver's {@link XADataSource}. Checks run before a branch is prepared or committed in one
 * phase, and their locks are held until it ends. A refusal is a vote to roll back, whose cause is txgate's exception.
 */
public final class TxGateXADataSource implements XADataSource {
    private final XADataSource delegate;
    private final TxGate gate;

    /**
     * Uses the configuration that {@link TxGate#load} finds.
     *
     * @throws GateException if that is missing or bad
     */
    public TxGateXADataSource(XADataSource delegate) throws GateException {
        this(delegate, TxGate.load());
    }

    /** Uses the given gate. */
    public TxGateXADataSource(XADataSource delegate, TxGate gate) {
        this.delegate = delegate;
        this.gate = gate;
    }

    /** Returns the gate. */
    public TxGate gate() {
        return gate;
    }

    @Override
    public XAConnection getXAConnection() throws SQLException {
        return gate.wrap(delegate.getXAConnection(), ConnectionSource.ofXa(delegate::getXAConnection));
    }

    @Override
    public XAConnection getXAConnection(String user, String password) throws SQLException {
        return gate.wrap(
                delegate.getXAConnection(user, password),
                ConnectionSource.ofXa(() -> delegate.getXAConnection(user, password)));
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
}
