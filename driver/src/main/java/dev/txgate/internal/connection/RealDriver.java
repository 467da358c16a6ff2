package dev.txgate.internal.connection;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Wrapper;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Asks the real driver's connection for what JDBC does not tell, such as an option that changes its protocol. The URL
 * cannot answer that, since options also come from properties, data sources and setters. Reflection keeps the drivers
 * off txgate's class path. Each answer is null where it cannot be had, and the caller must then assume the worst.
 */
public final class RealDriver {
    private static final String POOL_PROXY = "com.zaxxer.hikari.pool.HikariProxyConnection";

    /** Each commit calls several getters, and finding a method costs far more than calling it. */
    private static final ClassValue<Map<String, Optional<Method>>> GETTERS = new ClassValue<>() {
        @Override
        protected Map<String, Optional<Method>> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    private final Connection connection;
    private final Map<String, Optional<Object>> unwrapped = new HashMap<>();

    public RealDriver(Connection connection) {
        this.connection = connection;
    }

    /** Returns the connection as the driver's class or interface with this name. */
    public @Nullable Object as(String className) {
        return unwrapped
                .computeIfAbsent(className, name -> Optional.ofNullable(as(connection, name)))
                .orElse(null);
    }

    /** Returns one of the connection's objects as the driver's class or interface with this name. */
    public @Nullable Object as(Wrapper wrapper, String className) {
        for (Class<?> neighbour : List.of(belowPool().getClass(), RealDriver.class)) {
            try {
                Class<?> type = Class.forName(className, false, neighbour.getClassLoader());
                // Connector/J's XA connection would make a proxy of any interface.
                return wrapper.isWrapperFor(type) ? wrapper.unwrap(type) : null;
            } catch (ClassNotFoundException | SQLException e) {
                // It is another driver, or this class loader does not see it.
            }
        }
        return null;
    }

    /** Returns whether nothing lies between txgate and that class but HikariCP, which adds nothing to a commit. */
    public boolean isDirectly(String className) {
        return belowPool().getClass().getName().equals(className);
    }

    private Connection belowPool() {
        try {
            return connection.getClass().getName().equals(POOL_PROXY)
                    ? connection.unwrap(Connection.class)
                    : connection;
        } catch (SQLException e) {
            return connection;
        }
    }

    /** Calls a public method of one of the driver's objects, with strings and integers. */
    public static @Nullable Object call(@Nullable Object target, String method, Object... arguments) {
        if (target == null) {
            return null;
        }
        Class<?> type = target.getClass();
        Optional<Method> found = arguments.length == 0
                ? GETTERS.get(type).computeIfAbsent(method, name -> find(type, name))
                : find(type, method, arguments);
        try {
            return found.isPresent() ? found.get().invoke(target, arguments) : null;
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    private static Optional<Method> find(Class<?> type, String method, Object... arguments) {
        Class<?>[] types = new Class<?>[arguments.length];
        Arrays.setAll(types, i -> arguments[i] instanceof Integer ? int.class : String.class);
        try {
            return Optional.of(type.getMethod(method, types));
        } catch (NoSuchMethodException e) {
            return Optional.empty();
        }
    }
}
