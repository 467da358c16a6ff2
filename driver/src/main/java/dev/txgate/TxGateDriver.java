package dev.txgate;

import dev.txgate.api.GateException;
import dev.txgate.internal.config.ConnectionSettings;
import dev.txgate.internal.connection.ConnectionSource;
import dev.txgate.internal.connection.DriverLookup;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The driver for {@code jdbc:txgate:} URLs. It connects through the real driver, and guards the connection with the
 * configuration that the settings name. Connections with the same settings share one {@link TxGate}.
 */
public final class TxGateDriver implements Driver {
    static {
        try {
            DriverManager.registerDriver(new TxGateDriver());
        } catch (SQLException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private final Map<List<@Nullable Object>, TxGate> gates = new HashMap<>();

    /** Creates the driver. {@link DriverManager} finds it by itself. */
    public TxGateDriver() {}

    @Override
    public @Nullable Connection connect(String url, @Nullable Properties info) throws SQLException {
        if (!acceptsURL(url)) {
            return null;
        }
        ConnectionSettings settings = ConnectionSettings.of(url, info);
        TxGate gate = gate(settings);
        Driver driver = realDriver(settings.realUrl());
        Connection real = driver.connect(settings.realUrl(), settings.realProperties());
        if (real == null) {
            throw DriverLookup.none(settings.realUrl());
        }
        return gate.wrap(real, ConnectionSource.of(driver, settings.realUrl(), settings.realProperties()));
    }

    private TxGate gate(ConnectionSettings settings) throws GateException {
        // Applications in one JVM can each have a txgate.yaml of their own on the class path.
        List<@Nullable Object> key = Arrays.asList(settings.config(), settings.mode(), owner(settings));
        synchronized (gates) {
            TxGate gate = gates.get(key);
            if (gate == null) {
                gate = TxGate.of(settings);
                gates.put(key, gate);
            }
            return gate;
        }
    }

    /**
     * Returns the class loader whose gate to use. An embedded web server gives its threads a child of the application's
     * loader, and a pool's connections must not get two gates by the thread that happened to open them.
     */
    private @Nullable ClassLoader owner(ConnectionSettings settings) {
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        String config = settings.config() == null ? "txgate.yaml" : settings.config();
        String resource = config.replaceFirst("^classpath:/*", "").replaceFirst("[^/]*[*?\\[{].*", "");
        for (ClassLoader loader = own; own != null && loader != null; loader = loader.getParent()) {
            boolean known;
            synchronized (gates) {
                known = gates.containsKey(Arrays.asList(settings.config(), settings.mode(), loader));
            }
            if (known
                    && String.valueOf(own.getResource(resource)).equals(String.valueOf(loader.getResource(resource)))) {
                return loader;
            }
        }
        return own;
    }

    private static Driver realDriver(String url) throws SQLException {
        return DriverLookup.find(url, Thread.currentThread().getContextClassLoader());
    }

    @Override
    public boolean acceptsURL(@Nullable String url) {
        return url != null && ConnectionSettings.accepts(url);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, @Nullable Properties info) throws SQLException {
        ConnectionSettings settings = ConnectionSettings.of(url, info);
        DriverPropertyInfo config = new DriverPropertyInfo(ConnectionSettings.CONFIG, settings.config());
        config.description = "The checks: a file, a folder of files, or classpath:…";
        DriverPropertyInfo mode = new DriverPropertyInfo(ConnectionSettings.MODE, null);
        mode.description = "Overrides the configuration's mode";
        mode.choices = new String[] {"enforce", "observe", "off"};
        List<DriverPropertyInfo> all = new ArrayList<>(List.of(config, mode));
        all.addAll(Arrays.asList(
                realDriver(settings.realUrl()).getPropertyInfo(settings.realUrl(), settings.realProperties())));
        return all.toArray(DriverPropertyInfo[]::new);
    }

    @Override
    public int getMajorVersion() {
        return 0;
    }

    @Override
    public int getMinorVersion() {
        return 1;
    }

    /** Returns false, since compliance is the real driver's to claim. */
    @Override
    public boolean jdbcCompliant() {
        return false;
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException("txgate logs through SLF4J");
    }
}
