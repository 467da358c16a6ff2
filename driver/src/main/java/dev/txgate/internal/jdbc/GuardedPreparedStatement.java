package dev.txgate.internal.jdbc;

import dev.txgate.api.GateException;
import dev.txgate.internal.capture.StatementExecution.GeneratedKeysRequester;
import dev.txgate.internal.connection.SqlCall;
import dev.txgate.internal.impact.AnalyzedStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A prepared statement, whose text was analysed when it was made. */
class GuardedPreparedStatement<S extends PreparedStatement> extends ForwardingPreparedStatement<S> {
    private final GeneratedKeysRequester requester;
    private AnalyzedStatement sql;
    private boolean hasRows;

    /** Whether the driver was given the text with a {@code RETURNING} clause that the application's lacks. */
    boolean rewritten;

    private boolean closesOnCompletion;

    GuardedPreparedStatement(
            GuardedConnection connection,
            S delegate,
            AnalyzedStatement sql,
            Bindings bindings,
            GeneratedKeysRequester requester) {
        super(connection, delegate, bindings);
        this.sql = sql;
        this.requester = requester;
    }

    private <T> T run(SqlCall<T> call) throws SQLException {
        sql = guard.current(sql);
        return run(sql, requester, call);
    }

    @Override
    public @Nullable ResultSet executeQuery() throws SQLException {
        return results.ofQuery(run(delegate::executeQuery));
    }

    @Override
    public boolean execute() throws SQLException {
        return run(delegate::execute);
    }

    @Override
    public int executeUpdate() throws SQLException {
        return run(delegate::executeUpdate);
    }

    @Override
    public long executeLargeUpdate() throws SQLException {
        return run(delegate::executeLargeUpdate);
    }

    /** The keys that the gate asked for are the statement's only result, and their end must not close it. */
    @Override
    public void closeOnCompletion() throws SQLException {
        if (requester != GeneratedKeysRequester.GATE || delegate.isClosed()) {
            delegate.closeOnCompletion();
        }
        closesOnCompletion = true;
    }

    @Override
    public boolean isCloseOnCompletion() throws SQLException {
        return delegate.isCloseOnCompletion() || closesOnCompletion;
    }

    @Override
    public @Nullable ResultSetMetaData getMetaData() throws SQLException {
        ResultSetMetaData result = delegate.getMetaData();
        return rewritten ? null : result;
    }

    @Override
    public void clearParameters() throws SQLException {
        delegate.clearParameters();
        bindings.clear();
    }

    @Override
    public void addBatch() throws SQLException {
        delegate.addBatch();
        bindings.addBatch();
        hasRows = true;
    }

    @Override
    public void clearBatch() throws SQLException {
        super.clearBatch();
        bindings.clearBatch();
        hasRows = false;
    }

    @Override
    <T> T runBatch(SqlCall<T> call) throws SQLException {
        if (!hasRows) {
            return super.runBatch(call);
        }
        if (hasTextBatch()) {
            clearBatch();
            throw new GateException(
                    "Statement refused before it ran: its batch mixes parameters with SQL texts. Use a Statement for the texts.",
                    GateException.CANNOT_GUARD);
        }
        bindings.startBatch();
        try {
            return run(call);
        } catch (SQLException e) {
            throw withBatchCleared(e);
        } finally {
            bindings.clearBatch();
            hasRows = false;
        }
    }
}
