package dev.txgate.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.util.EnumMap;
import java.util.Map;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.JdbcDatabaseContainer;
import org.testcontainers.mariadb.MariaDBContainer;
import org.testcontainers.mysql.MySQLContainer;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** The databases that the tests run on. */
public enum Engine {
    H2,
    SQLITE,
    POSTGRESQL,
    MARIADB,
    MYSQL;

    private static final Map<Engine, String> SERVERS = new EnumMap<>(Engine.class);

    public boolean isMySqlFamily() {
        return this == MARIADB || this == MYSQL;
    }

    public boolean isServer() {
        return this != H2 && this != SQLITE;
    }

    /** Returns an administrator's URL: from the environment, else from Testcontainers. With neither, skips the test. */
    String serverUrl() {
        String variable = "TXGATE_TEST_" + name() + "_URL";
        String url;
        synchronized (SERVERS) {
            url = SERVERS.computeIfAbsent(
                    this, engine -> System.getenv(variable) != null ? System.getenv(variable) : container());
        }
        if (url.isEmpty()) {
            String reason = this + " is skipped: set " + variable + " (see scripts/test-servers), or start Docker";
            if (Boolean.parseBoolean(System.getenv("TXGATE_TEST_REQUIRE_ALL"))) {
                throw new IllegalStateException(reason);
            }
            abort(reason);
        }
        return url;
    }

    @SuppressWarnings("resource") // Testcontainers stops it when the JVM ends
    private String container() {
        if (!DockerClientFactory.instance().isDockerAvailable()) {
            System.err.println("No server and no Docker, so the tests on " + this + " are skipped");
            return "";
        }
        JdbcDatabaseContainer<?> container = switch (this) {
            case POSTGRESQL ->
                new PostgreSQLContainer("postgres:15")
                        .withCommand("postgres", "-c", "fsync=off", "-c", "max_prepared_transactions=20");
            case MARIADB -> new MariaDBContainer("mariadb:10.11").withUsername("root");
            default ->
                new MySQLContainer("mysql:9").withUsername("root").withCommand("--skip-log-bin", "--local-infile=1");
        };
        container.start();
        return container.getJdbcUrl().replaceFirst("\\?.*", "") + "?user=" + container.getUsername() + "&password="
                + container.getPassword();
    }
}
