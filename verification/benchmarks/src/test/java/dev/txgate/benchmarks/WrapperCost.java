package dev.txgate.benchmarks;

import com.p6spy.engine.spy.P6DataSource;
import dev.txgate.TxGate;
import dev.txgate.api.Check;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import net.ttddyy.dsproxy.support.ProxyDataSourceBuilder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** What each wrapper adds to a call and to a row, over a statement that does nothing. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgsAppend = "-Dp6spy.config.modulelist=com.p6spy.engine.spy.P6SpyFactory")
public class WrapperCost {
    private static final String QUERY = "select id,total from orders where id=?";

    @Param({"bare", "txgate", "p6spy", "datasource-proxy"})
    public String wrapper;

    private PreparedStatement statement;
    private ResultSet rows;

    private static <T> T stub(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(WrapperCost.class.getClassLoader(), new Class<?>[] {type}, handler));
    }

    @Setup
    public void prepare() throws SQLException {
        // The gate reads a real catalog; only the measured statement is a stub.
        Connection h2 =
                DriverManager.getConnection("jdbc:h2:mem:;INIT=CREATE TABLE orders (id INT PRIMARY KEY, total INT)");
        ResultSet endless = stub(
                ResultSet.class,
                (self, method, args) -> method.getReturnType() == boolean.class
                        ? (Object) true
                        : method.getReturnType() == int.class ? (Object) 1 : "text");
        PreparedStatement idle = stub(
                PreparedStatement.class,
                (self, method, args) -> method.getReturnType() == ResultSet.class ? endless : null);
        Connection connection = stub(
                Connection.class,
                (self, method, args) -> args != null && QUERY.equals(args[0]) ? idle : method.invoke(h2, args));
        DataSource bare = stub(
                DataSource.class,
                (self, method, args) -> method.getReturnType() == Connection.class ? connection : null);
        DataSource source = switch (wrapper) {
            case "txgate" ->
                TxGate.builder()
                        .check(Check.builder("c", "SELECT * FROM orders WHERE total < 0")
                                .build())
                        .build()
                        .wrap(bare);
            case "p6spy" -> new P6DataSource(bare);
            case "datasource-proxy" ->
                ProxyDataSourceBuilder.create(bare).proxyResultSet().build();
            default -> bare;
        };
        statement = source.getConnection().prepareStatement(QUERY);
        rows = statement.executeQuery();
    }

    @Benchmark
    public ResultSet call() throws SQLException {
        statement.setInt(1, 7);
        return statement.executeQuery();
    }

    @Benchmark
    public int row() throws SQLException {
        return rows.next() ? rows.getInt(1) + rows.getString(2).length() : 0;
    }
}
