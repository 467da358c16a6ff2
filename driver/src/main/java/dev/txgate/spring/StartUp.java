package dev.txgate.spring;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import dev.txgate.TxGateDataSource;
import dev.txgate.api.GateException;
import dev.txgate.api.GateListener;
import dev.txgate.api.TxGateConnection;
import dev.txgate.internal.config.ConnectionSettings;
import dev.txgate.micrometer.TxGateMeters;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Once the migrations have run: makes sure that the gate is there and its checks can run, and adds the listeners. */
final class StartUp implements SmartInitializingSingleton, DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(StartUp.class);
    private static final String VALIDATE = "txgate-spring.validate";
    private static final String MAIN_BEAN = "dataSource";

    private final ListableBeanFactory beans;
    private final Environment environment;
    private final GuardedUrls urls;
    private final Migrations migrations;
    private final List<Runnable> removals = new ArrayList<>();

    StartUp(ListableBeanFactory beans, Environment environment, GuardedUrls urls, Migrations migrations) {
        this.beans = beans;
        this.environment = environment;
        this.urls = urls;
        this.migrations = migrations;
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (!migrations.isGuarded()) {
            return;
        }
        migrations.runAll();
        Map<String, DataSource> sources = beans.getBeansOfType(DataSource.class, false, true);
        List<String> unguarded = new ArrayList<>();
        sources.forEach((name, source) -> {
            if (!attach(name, source)) {
                unguarded.add(name);
            }
        });
        List<String> keys = urls.ofDataSources();
        boolean none = !sources.isEmpty() && unguarded.size() == sources.size();
        boolean main = urls.hasMain() && unguarded.contains(MAIN_BEAN);
        if (main || (none && !keys.isEmpty())) {
            throw new IllegalStateException(String.join(" and ", keys) + " starts with " + ConnectionSettings.URL_PREFIX
                    + ", but the DataSource " + (main ? List.of(MAIN_BEAN) : unguarded)
                    + " is not guarded. Something overrides the URL, such as a JdbcConnectionDetails bean,"
                    + " @ServiceConnection, @AutoConfigureTestDatabase or a DataSource bean of your own. Give that the"
                    + " txgate URL, or wrap it in a TxGateDataSource");
        }
    }

    /** Returns whether the data source is guarded. */
    private boolean attach(String name, DataSource source) {
        boolean expected = source instanceof TxGateDataSource || (urls.hasMain() && name.equals(MAIN_BEAN));
        boolean reached = false;
        try {
            Optional<HikariDataSource> pool = source.isWrapperFor(HikariDataSource.class)
                    ? Optional.of(source.unwrap(HikariDataSource.class))
                    : Optional.empty();
            String url = pool.map(HikariDataSource::getJdbcUrl).orElse(null);
            boolean hasPrefix = url != null && ConnectionSettings.accepts(url);
            if (url != null && !hasPrefix && !source.isWrapperFor(TxGateDataSource.class)) {
                return false; // and a pool that has nothing to do with txgate is not started
            }
            expected |= hasPrefix;
            try (Connection connection = source.getConnection()) {
                reached = true;
                if (!connection.isWrapperFor(TxGateConnection.class)) {
                    return false;
                }
                validate(connection);
                listen(connection.unwrap(TxGateConnection.class));
                // A database in memory would end with its last connection.
                if (migrations.exposedAConnection() && url != null && !url.contains(":mem")) {
                    pool.map(HikariDataSource::getHikariPoolMXBean).ifPresent(HikariPoolMXBean::softEvictConnections);
                }
            }
            return true;
        } catch (SQLException | RuntimeException e) {
            if (expected || reached || e instanceof GateException || e.getCause() instanceof GateException) {
                throw new IllegalStateException("txgate cannot guard the DataSource '" + name + "'. " + why(e), e);
            }
            LOG.warn("The DataSource '{}' gave no connection, so txgate has not verified it", name);
            return false;
        }
    }

    /** A driver's message may quote the URL. */
    private static String why(Exception e) {
        for (Throwable cause = e; cause != null; cause = cause.getCause()) {
            if (cause instanceof GateException) {
                return String.valueOf(cause.getMessage());
            }
        }
        return "The database did not answer; see the cause";
    }

    private void validate(Connection connection) throws SQLException {
        if (!environment.getProperty(VALIDATE, Boolean.class, true)) {
            return;
        }
        TxGateConnection guarded = connection.unwrap(TxGateConnection.class);
        boolean autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(true);
        // In the mode off there is no check to explain, or to validate.
        List<String> problems = guarded.explain().isEmpty() ? List.of() : guarded.validate();
        guarded.advice().forEach(advice -> LOG.warn("{}", advice));
        connection.setAutoCommit(autoCommit);
        if (!problems.isEmpty()) {
            throw new GateException(
                    "Correct these checks, or the schema:\n" + String.join("\n", problems),
                    GateException.BAD_CONFIGURATION);
        }
    }

    private void listen(TxGateConnection connection) {
        List<GateListener> listeners =
                new ArrayList<>(beans.getBeansOfType(GateListener.class).values());
        if (ClassUtils.isPresent("io.micrometer.core.instrument.MeterRegistry", StartUp.class.getClassLoader())) {
            Meters.of(beans).ifPresent(listeners::add);
        }
        for (GateListener listener : listeners) {
            connection.addListener(listener);
            removals.add(() -> connection.removeListener(listener));
        }
    }

    /** The driver's gates outlive an application context. */
    @Override
    public void destroy() {
        removals.forEach(Runnable::run);
    }

    /** Is loaded only where Micrometer is present. */
    private static final class Meters {
        static Optional<GateListener> of(ListableBeanFactory beans) {
            return Optional.ofNullable(
                            beans.getBeanProvider(MeterRegistry.class).getIfUnique())
                    .map(TxGateMeters::new);
        }
    }
}
