package dev.txgate.internal.jdbc;

import dev.txgate.internal.capture.StatementExecution.GeneratedKeysRequester;
import dev.txgate.internal.impact.AnalyzedStatement;
import java.lang.reflect.Method;
import java.sql.Array;
import java.sql.CallableStatement;
import org.jspecify.annotations.Nullable;

/**
 * A call. It executes like any prepared statement, and a proxy passes its 120 methods for named and output parameters
 * on to the driver.
 */
final class GuardedCallableStatement extends GuardedPreparedStatement<CallableStatement> {
    private final CallableStatement proxy = Proxies.of(CallableStatement.class, this::invoke);

    GuardedCallableStatement(
            GuardedConnection connection, CallableStatement delegate, AnalyzedStatement sql, Bindings bindings) {
        super(connection, delegate, sql, bindings, GeneratedKeysRequester.NOBODY);
    }

    @Override
    CallableStatement handle() {
        return proxy;
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable Object invoke(Object self, Method method, @Nullable Object[] arguments) throws Throwable {
        if (method.getDeclaringClass() != CallableStatement.class) {
            return method.getName().equals("equals") ? self == arguments[0] : Proxies.call(this, method, arguments);
        }
        if (method.getName().startsWith("set")) {
            bindings.clear(); // it is not known which of them the name means
        } else if (method.getName().equals("registerOutParameter") && arguments[0] instanceof Integer index) {
            bindings.forget(index);
        }
        if (method.getName().equals("setObject")) {
            arguments[1] = GuardedArray.realObject(arguments[1]);
        }
        Object result = Proxies.call(delegate, method, arguments);
        return switch (method.getName()) {
            case "getArray" -> connection.array((Array) result);
            case "getObject" ->
                arguments.length > 1 && arguments[1] instanceof Class<?> type
                        ? typed(result, type)
                        : connection.value(result);
            default -> result;
        };
    }

    @SuppressWarnings("unchecked") // the type may be a primitive one, which cannot cast
    private <T> @Nullable T typed(@Nullable Object result, Class<T> type) {
        return connection.value((T) result, type);
    }
}
