package dev.txgate.cli;

import dev.txgate.TxGateDriver;
import dev.txgate.api.GateException;
import dev.txgate.internal.config.ConnectionSettings;
import dev.txgate.internal.connection.CredentialScrubber;
import dev.txgate.internal.connection.DriverLookup;
import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command that works on one database. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class DatabaseCommand implements Callable<Integer> {
    private static final String PASSWORD = "TXGATE_PASSWORD";

    @Spec
    private CommandSpec spec;

    @Option(
            names = "--url",
            required = true,
            paramLabel = "URL",
            description = "The JDBC URL, with or without txgate:.")
    private String url;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "The checks: a file or a folder. Default: TXGATE_CONFIG, then txgate.yaml.")
    @Nullable
    String config;

    @Option(
            names = "--user",
            paramLabel = "NAME",
            description = "The user. The password comes from " + PASSWORD + ", or else a prompt.")
    private @Nullable String user;

    @Option(
            names = "--driver-path",
            paramLabel = "PATH",
            description = "Another driver's jar, or a folder of jars. Repeatable.")
    private List<Path> driverPath = new ArrayList<>();

    /** Does the work, and returns the exit status. */
    abstract int run(Connection connection) throws SQLException, IOException, BadUsage;

    /** Returns whether the connection is to be guarded by the configuration. */
    boolean isGuarded() {
        return true;
    }

    /** Refuses bad options before anything connects. */
    void checkOptions() throws BadUsage, IOException {}

    final PrintWriter out() {
        return spec.commandLine().getOut();
    }

    final PrintWriter err() {
        return spec.commandLine().getErr();
    }

    @Override
    public final Integer call() throws SQLException, IOException, BadUsage {
        checkOptions();
        if (!url.regionMatches(true, 0, "jdbc:", 0, 5)) {
            throw new BadUsage("--url must be a JDBC URL, such as jdbc:postgresql://host/database");
        }
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        try (URLClassLoader drivers = new URLClassLoader(jars(), own)) {
            thread.setContextClassLoader(drivers);
            try (Connection connection = connect(drivers)) {
                return run(connection);
            }
        } finally {
            thread.setContextClassLoader(own);
            out().flush();
        }
    }

    private URL[] jars() throws IOException, BadUsage {
        List<URL> jars = new ArrayList<>();
        for (Path path : driverPath) {
            if (!Files.exists(path)) {
                throw new BadUsage(
                        "--driver-path " + path + " does not exist; name a driver's jar, or a folder of jars");
            }
            try (Stream<Path> files = Files.isDirectory(path)
                    ? Files.list(path).filter(file -> file.toString().endsWith(".jar"))
                    : Stream.of(path)) {
                for (Path jar : files.sorted().toList()) {
                    jars.add(jar.toUri().toURL());
                }
            }
        }
        return jars.toArray(URL[]::new);
    }

    private Connection connect(ClassLoader drivers) throws GateException, BadUsage {
        String guardedUrl =
                ConnectionSettings.accepts(url) ? url : ConnectionSettings.URL_PREFIX + url.substring("jdbc:".length());
        String realUrl = ConnectionSettings.of(guardedUrl, null).realUrl();
        Driver real;
        try {
            real = DriverLookup.find(realUrl, drivers);
        } catch (SQLException none) {
            throw new BadUsage("no driver accepts this " + realUrl.replaceFirst("(?s)^(jdbc:[\\w.-]{0,40}).*", "$1")
                    + ": URL; check it, or name the driver's jar with --driver-path");
        }
        Properties properties = new Properties();
        DriverLookup.existingOnly(realUrl).forEach(properties::setProperty);
        String password = password();
        if (user != null) {
            properties.setProperty("user", user);
        }
        if (password != null) {
            properties.setProperty("password", password);
        }
        if (config != null && isGuarded()) {
            properties.setProperty(ConnectionSettings.CONFIG, config);
        }
        try {
            return Objects.requireNonNull(
                    isGuarded()
                            ? new TxGateDriver().connect(guardedUrl, properties)
                            : real.connect(realUrl, properties));
        } catch (GateException e) {
            throw e;
        } catch (SQLException | RuntimeException e) {
            throw new BadUsage("cannot connect; check --url, --user and " + PASSWORD + ". The driver says: "
                    + new CredentialScrubber(realUrl, password).scrub(e.getMessage()));
        }
    }

    @SuppressWarnings("SystemConsoleNull") // it is null without a terminal on the Java versions before 22 and from 25
    private @Nullable String password() {
        String given = System.getenv(PASSWORD);
        Console console = System.console();
        if (given != null
                || user == null
                || console == null
                || url.toLowerCase(Locale.ROOT).contains("password=")) {
            return given;
        }
        char[] typed = console.readPassword("Password for %s: ", user);
        return typed == null ? null : new String(typed);
    }
}
