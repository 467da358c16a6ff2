package dev.txgate.internal.connection;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Wrapper;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Asks the real driver's connection for what JDBC does not tell, such as an option that changes its protocol. The URL
 * cannot answer that, since options also come from properties, data sources and setters. Reflection keeps the drivers
 * off txgate's class path. Each answer is null where it cannot be had, and the caller must then assume the worst.
 */
public final class RealDriver {
    private static final String POOL_PROXY = "com.zaxxer.hikari.pool.HikariProxyConnection";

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
        Class<?>[] types = new Class<?>[arguments.length];
        Arrays.setAll(types, i -> arguments[i] instanceof Integer ? int.class : String.class);
        try {
            return target == null
                    ? null
                    : target.getClass().getMethod(method, types).invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }
}
