package dev.txgate.testing;

import dev.txgate.TxGate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** An empty database of one test's own. It is made on first use, and dropped with all that was opened on it. */
public final class TestDatabase implements AutoCloseable {
    private final Engine engine;
    private final Server server; // null for an embedded engine
    private final String name = "txgate_" + UUID.randomUUID().toString().substring(0, 8);
    private final List<Connection> opened = new CopyOnWriteArrayList<>();
    private final List<String> users = new ArrayList<>();
    private final List<String> roles = new ArrayList<>();
    private Path folder;
    private String url;
    private Connection judge;
    private boolean closed;

    /** Uses the engine's default server, if it needs one. */
    public TestDatabase(Engine engine) {
        this(engine, engine.isServer() ? Server.of(engine).get(0) : null);
    }

    public TestDatabase(Server server) {
        this(server.engine(), server);
    }

    private TestDatabase(Engine engine, Server server) {
        this.engine = engine;
        this.server = server;
    }

    /** Returns another empty database of the same engine, on the same server. The caller closes it. */
    public TestDatabase sibling() {
        return new TestDatabase(engine, server);
    }

    /** Returns the database's major version, such as 18 for PostgreSQL 18.1. */
    public int serverVersion() throws SQLException {
        return judge().getMetaData().getDatabaseMajorVersion();
    }

    public Engine engine() {
        return engine;
    }

    public String name() {
        return name;
    }

    /** Returns the real driver's URL, with the user and the password in it. */
    public synchronized String url() throws SQLException {
        if (url == null) {
            String made = switch (engine) {
                case H2 -> "jdbc:h2:mem:" + name + ";LOCK_TIMEOUT=5000";
                case SQLITE ->
                    "jdbc:sqlite:" + folder().resolve("test.db")
                            + "?journal_mode=WAL&synchronous=OFF&foreign_keys=on&busy_timeout=10000";
                default -> server.url(name);
            };
            if (engine.isServer()) {
                administer("CREATE DATABASE " + name);
            }
            url = made;
            judge = bare();
        }
        return url;
    }

    /** Returns the URL with one more of the real driver's settings. */
    public String url(String setting) throws SQLException {
        return url() + (engine == Engine.H2 ? ";" : "&") + setting;
    }

    /** Returns the txgate URL for a configuration with the given text. */
    public String guardedUrl(String yaml) throws SQLException {
        return guardedUrl(url(), yaml);
    }

    public String guardedUrl(String realUrl, String yaml) {
        return realUrl.replace("jdbc:", "jdbc:txgate:") + (engine == Engine.H2 ? ";" : "&") + "txgate.config="
                + file(yaml);
    }

    /** Returns a guarded connection in manual mode. */
    public Connection guarded(String yaml) throws SQLException {
        Connection connection = open(guardedUrl(yaml));
        connection.setAutoCommit(false);
        return connection;
    }

    /** Returns a guarded connection in manual mode, with a spy below the gate. */
    public Connection guarded(String yaml, Spy spy) throws SQLException {
        return guarded(yaml, spy.on(bare()));
    }

    /** Guards a real connection, and returns it in manual mode. */
    public Connection guarded(String yaml, Connection real) throws SQLException {
        Connection connection =
                TxGate.builder().config(file(yaml).toString()).build().wrap(real);
        connection.setAutoCommit(false);
        return connection;
    }

    /** Returns an unguarded connection in auto-commit mode. */
    public Connection bare() throws SQLException {
        return open(url());
    }

    /** Returns a connection that is closed with the database. */
    public Connection open(String anyUrl) throws SQLException {
        Connection connection = DriverManager.getConnection(anyUrl);
        opened.add(connection);
        return connection;
    }

    /** On a server, makes a user who may only read and write the existing tables, and returns that user's URL. */
    public String restrictedUrl() throws SQLException {
        String user = name + "_" + users.size();
        if (engine == Engine.POSTGRESQL) {
            execute(
                    "CREATE USER " + user + " PASSWORD 'secret'",
                    "REVOKE CREATE ON SCHEMA public FROM PUBLIC", // granted before version 15
                    "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO " + user);
        } else {
            execute(
                    "CREATE USER " + user + " IDENTIFIED BY 'secret'",
                    "GRANT SELECT, INSERT, UPDATE, DELETE ON " + name + ".* TO " + user);
        }
        users.add(user);
        return url().replaceFirst("user=[^&]*", "user=" + user).replaceFirst("password=[^&]*", "password=secret")
                + (engine == Engine.MYSQL ? "&allowPublicKeyRetrieval=true" : "");
    }

    /** On PostgreSQL, makes a role that is dropped with the database, and returns its name. */
    public String createRole(String suffix, String options) throws SQLException {
        String quoted = '"' + (name + suffix).replace("\"", "\"\"") + '"';
        execute("CREATE ROLE " + quoted + " " + options);
        roles.add(quoted);
        return name + suffix;
    }

    /** Runs statements unguarded. {@code {id}} stands for a primary key that the database generates. */
    public void execute(String... statements) throws SQLException {
        String generated = switch (engine) {
            case SQLITE -> "INTEGER PRIMARY KEY";
            case MARIADB, MYSQL -> "BIGINT AUTO_INCREMENT PRIMARY KEY";
            default -> "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY";
        };
        for (String sql : statements) {
            run(judge(), sql.replace("{id}", generated));
        }
    }

    /** Returns a number from the committed data, as an unguarded connection sees it. */
    public long number(String query) throws SQLException {
        return number(judge(), query);
    }

    public static long number(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getLong(1);
        }
    }

    public static void run(Connection connection, String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** Writes a YAML file into the database's folder. */
    public Path file(String text) {
        try {
            return Files.writeString(Files.createTempFile(folder(), "checks", ".yaml"), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns a folder that is deleted with the database. */
    public synchronized Path folder() {
        try {
            folder = folder == null ? Files.createTempDirectory(name) : folder;
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Connection judge() throws SQLException {
        String unused = url();
        return judge;
    }

    private void administer(String sql) throws SQLException {
        try (Connection admin = DriverManager.getConnection(server.url())) {
            run(admin, sql);
        }
    }

    @Override
    public void close() throws SQLException, IOException {
        if (closed) {
            return;
        }
        closed = true;
        for (Connection connection : opened) {
            connection.close();
        }
        if (url != null && engine.isServer()) {
            administer("DROP DATABASE " + name + (engine == Engine.POSTGRESQL ? " WITH (FORCE)" : ""));
            for (String user : users) {
                administer("DROP USER " + user);
            }
            for (String role : roles) {
                administer("DROP ROLE " + role);
            }
        }
        if (folder != null) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    @Override
    public String toString() {
        return server == null ? engine.name() : server.name();
    }

    /** On PostgreSQL, makes a collation under which different strings can be equal. A build without ICU gets a plain one. */
    public void createCollation(String collation, String locale) throws SQLException {
        boolean icu = number("SELECT COUNT(*) FROM pg_collation WHERE collprovider = 'i'") > 0;
        execute("CREATE COLLATION " + collation
                + (icu ? " (provider = icu, locale = '" + locale + "', deterministic = false)" : " FROM \"C\""));
    }
}
