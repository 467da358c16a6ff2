package dev.txgate.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txgate.TxGate;
import dev.txgate.api.Mode;
import java.io.InputStream;
import java.io.Reader;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Calls every method of every wrapper against a recorder, and compares method, arguments, result and exception. */
class ForwardingTest {
    private static final Set<Class<?>> WRAPPED = Set.of(
            Connection.class,
            Statement.class,
            PreparedStatement.class,
            CallableStatement.class,
            ResultSet.class,
            DatabaseMetaData.class,
            Array.class);

    private final List<List<Object>> calls = new ArrayList<>();
    private Method expected;
    private Object returned;
    private SQLException failure;

    static Stream<Arguments> methods() {
        return WRAPPED.stream()
                .flatMap(type -> Arrays.stream(type.getMethods())
                        .filter(method -> !Modifier.isStatic(method.getModifiers()))
                        .filter(method -> !(type == DatabaseMetaData.class
                                && method.getName().equals("getConnection")))
                        .map(method -> Arguments.of(type, method)));
    }

    @ParameterizedTest
    @MethodSource("methods")
    void reachesTheDriverUnchanged(Class<?> type, Method method) throws Exception {
        Object[] arguments = new Object[method.getParameterCount()];
        Arrays.setAll(arguments, i -> sample(method.getParameterTypes()[i], i + 11));
        Object wrapper = wrapper(type);
        expected = method;
        Object result = method.invoke(wrapper, arguments);
        assertThat(calls).containsExactly(Arrays.asList(arguments));
        if (WRAPPED.contains(method.getReturnType())) {
            Object wrapping = result instanceof Proxy ? Proxy.getInvocationHandler(result) : result;
            assertThat(wrapping.getClass().getName()).startsWith("dev.txgate.internal.jdbc.");
        } else {
            assertThat(result).isEqualTo(returned);
        }

        if (method.getExceptionTypes().length > 0) {
            expected = null;
            Object fresh = wrapper(type);
            expected = method;
            failure = new SQLClientInfoException();
            assertThat(catchThrowable(() -> method.invoke(fresh, arguments)).getCause())
                    .isSameAs(failure);
        }
    }

    private Object wrapper(Class<?> type) throws SQLException {
        Connection connection = TxGate.builder().mode(Mode.OFF).build().wrap((Connection) sample(Connection.class, 0));
        return Map.<Class<?>, Object>of(
                        Connection.class, connection,
                        Statement.class, connection.createStatement(),
                        PreparedStatement.class, connection.prepareStatement("SELECT 1"),
                        CallableStatement.class, connection.prepareCall("SELECT 1"),
                        ResultSet.class, connection.createStatement().executeQuery("SELECT 1"),
                        DatabaseMetaData.class, connection.getMetaData(),
                        Array.class, connection.createArrayOf("int", new Object[0]))
                .get(type);
    }

    private Object sample(Class<?> type, int n) {
        if (type.isInterface()) {
            return Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {type}, this::record);
        }
        if (type.isArray()) {
            return java.lang.reflect.Array.newInstance(type.getComponentType(), n);
        }
        if (type.isEnum()) {
            return type.getEnumConstants()[0];
        }
        return Stream.of(
                        n,
                        (long) n,
                        (short) n,
                        (byte) n,
                        (float) n,
                        (double) n,
                        n % 2 == 1,
                        "SELECT " + n,
                        BigDecimal.valueOf(n),
                        String.class,
                        new Date(n),
                        new Time(n),
                        new Timestamp(n),
                        Calendar.getInstance(),
                        new Properties(),
                        InputStream.nullInputStream(),
                        Reader.nullReader(),
                        new SQLWarning(),
                        ForwardingTest.class.getResource("."))
                .filter(MethodType.methodType(type).wrap().returnType()::isInstance)
                .map(value -> type == Object.class ? "SELECT " + n : value)
                .findFirst()
                .orElse(null);
    }

    private Object record(Object proxy, Method method, Object[] arguments) throws SQLException {
        if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals")
                    ? proxy == arguments[0]
                    : method.getName().equals("hashCode") ? System.identityHashCode(proxy) : "a recorder";
        }
        boolean isExpected = expected != null
                && method.getName().equals(expected.getName())
                && Arrays.equals(method.getParameterTypes(), expected.getParameterTypes());
        if (!isExpected) {
            return method.getName().equals("unwrap") ? proxy : sample(method.getReturnType(), 2);
        }
        if (failure != null) {
            throw failure;
        }
        calls.add(arguments == null ? List.of() : Arrays.asList(arguments));
        returned = sample(method.getReturnType(), 41);
        return returned;
    }
}
