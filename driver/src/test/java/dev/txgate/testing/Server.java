package dev.txgate.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.JdbcDatabaseContainer;
import org.testcontainers.mariadb.MariaDBContainer;
import org.testcontainers.mysql.MySQLContainer;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** The database servers that the tests connect to. One engine can have several. */
public enum Server {
    POSTGRESQL(Engine.POSTGRESQL, "postgres:15"),
    POSTGRESQL_18(Engine.POSTGRESQL, "postgres:18"),
    MARIADB(Engine.MARIADB, "mariadb:10.11"),
    MYSQL(Engine.MYSQL, "mysql:9"),
    /** The nodes of one Galera cluster. They have no image, and {@link OnEngines} does not use them. */
    GALERA_1(Engine.MARIADB, null),
    GALERA_2(Engine.MARIADB, null);

    private static final Map<Server, String> URLS = new EnumMap<>(Server.class);

    private final Engine engine;
    private final String image;

    Server(Engine engine, String image) {
        this.engine = engine;
        this.image = image;
    }

    /** Returns the servers that an engine's tests run on, the default one first. An embedded engine has none. */
    static List<Server> of(Engine engine) {
        return switch (engine) {
            case H2, SQLITE -> List.of();
            case POSTGRESQL -> List.of(POSTGRESQL, POSTGRESQL_18);
            case MARIADB -> List.of(MARIADB);
            case MYSQL -> List.of(MYSQL);
        };
    }

    Engine engine() {
        return engine;
    }

    /** Returns an administrator's URL: from the environment, else from Testcontainers. With neither, skips the test. */
    String url() {
        String variable = "TXGATE_TEST_" + name() + "_URL";
        String url;
        synchronized (URLS) {
            url = URLS.computeIfAbsent(
                    this, server -> System.getenv(variable) != null ? System.getenv(variable) : container());
        }
        if (url.isEmpty()) {
            String reason = this + " is skipped: set " + variable + " (see scripts/test-servers)"
                    + (image == null ? "" : ", or start Docker");
            if (Boolean.parseBoolean(System.getenv("TXGATE_TEST_REQUIRE_ALL"))) {
                throw new IllegalStateException(reason);
            }
            abort(reason);
        }
        return url;
    }

    /** Returns an administrator's URL for one of the server's databases. */
    public String url(String database) {
        return url().replaceFirst("(//[^/]+/)[^?]*", "$1" + database);
    }

    @SuppressWarnings("resource") // Testcontainers stops it when the JVM ends
    private String container() {
        if (image == null) {
            return "";
        }
        if (!DockerClientFactory.instance().isDockerAvailable()) {
            System.err.println("No server and no Docker, so the tests on " + this + " are skipped");
            return "";
        }
        JdbcDatabaseContainer<?> container = switch (engine) {
            case POSTGRESQL ->
                new PostgreSQLContainer(image)
                        .withCommand("postgres", "-c", "fsync=off", "-c", "max_prepared_transactions=20");
            case MARIADB -> new MariaDBContainer(image).withUsername("root");
            default -> new MySQLContainer(image).withUsername("root").withCommand("--skip-log-bin", "--local-infile=1");
        };
        container.start();
        return container.getJdbcUrl().replaceFirst("\\?.*", "") + "?user=" + container.getUsername() + "&password="
                + container.getPassword();
    }
}
