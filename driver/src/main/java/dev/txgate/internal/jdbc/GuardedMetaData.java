package dev.txgate.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/**
 * Metadata that leads back to the guarded connection. Its URL stays the real one, which tools choose a dialect by. It is
 * on no hot path, so one proxy stands for its 180 methods.
 */
final class GuardedMetaData implements InvocationHandler {
    private final GuardedConnection connection;
    private final DatabaseMetaData delegate;

    private GuardedMetaData(GuardedConnection connection, DatabaseMetaData delegate) {
        this.connection = connection;
        this.delegate = delegate;
    }

    static DatabaseMetaData of(GuardedConnection connection, DatabaseMetaData delegate) {
        return Proxies.of(DatabaseMetaData.class, new GuardedMetaData(connection, delegate));
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "getConnection" -> connection;
            case "unwrap" -> connection.unwrap((Wrapper) proxy, delegate, (Class<?>) arguments[0]);
            case "isWrapperFor" ->
                GuardedConnection.isA((Class<?>) arguments[0], proxy) || delegate.isWrapperFor((Class<?>) arguments[0]);
            case "equals" -> proxy == arguments[0];
            default -> forward(method, arguments);
        };
    }

    private @Nullable Object forward(Method method, Object[] arguments) throws Throwable {
        boolean queries = method.getReturnType() == ResultSet.class;
        if (queries) {
            connection.guard.mayQuery();
        }
        Object result = Proxies.call(delegate, method, arguments);
        return queries ? connection.result((ResultSet) result) : result;
    }
}
