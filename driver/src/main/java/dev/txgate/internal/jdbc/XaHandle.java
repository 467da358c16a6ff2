package dev.txgate.internal.jdbc;

import dev.txgate.api.TxGateConnection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** A handle on a connection that outlives it. Closing it closes its statements, and leaves an XA branch alone. */
final class XaHandle implements InvocationHandler {
    private final GuardedConnection connection;
    private final Runnable onClose;
    private final Set<Statement> statements =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private volatile boolean closed;

    XaHandle(GuardedConnection connection, Runnable onClose) {
        this.connection = connection;
        this.onClose = onClose;
    }

    Connection handle() {
        return (Connection)
                Proxy.newProxyInstance(XaHandle.class.getClassLoader(), new Class<?>[] {TxGateConnection.class}, this);
    }

    /** Ends the handle without telling the pool. */
    void revoke() throws SQLException {
        if (!closed) {
            closed = true;
            List<Statement> open = new ArrayList<>(statements);
            for (Statement statement : open) {
                statement.close();
            }
            connection.guard.rollBackLocalWork();
        }
    }

    @Override
    public @Nullable Object invoke(Object handle, Method method, Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "equals" -> handle == arguments[0];
            case "hashCode" -> System.identityHashCode(handle);
            case "toString" -> "txgate XA handle " + Integer.toHexString(System.identityHashCode(handle));
            case "isClosed" -> closed || connection.isClosed();
            case "isValid" -> !closed && connection.isValid((Integer) arguments[0]);
            case "unwrap" ->
                GuardedConnection.isA((Class<?>) arguments[0], handle) ? handle : forward(method, arguments);
            case "close" -> {
                if (!closed) {
                    revoke();
                    onClose.run();
                }
                yield null;
            }
            default -> forward(method, arguments);
        };
    }

    private @Nullable Object forward(Method method, Object[] arguments) throws Throwable {
        if (closed) {
            throw new SQLNonTransientConnectionException("The connection is closed", "08003");
        }
        try {
            Object result = method.invoke(connection, arguments);
            if (result instanceof Statement statement) {
                statements.add(statement);
            }
            return result;
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
