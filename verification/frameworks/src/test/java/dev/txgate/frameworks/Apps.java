package dev.txgate.frameworks;

import dev.txgate.testing.TestDatabase;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts Spring Boot applications on a test's database. */
final class Apps {
    /** Boot 3's name and Boot 4's; each ignores the other's. */
    private static final String WITHOUT_JPA = "spring.autoconfigure.exclude="
            + "org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration,"
            + "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration";

    private Apps() {}

    /** An application with no code of its own. */
    @EnableAutoConfiguration
    static final class Plain {}

    static String url(TestDatabase db) throws SQLException {
        return db.url().replace("jdbc:", "jdbc:txgate:");
    }

    static ConfigurableApplicationContext shop(TestDatabase db, String... properties) throws SQLException {
        return run(new SpringApplicationBuilder(ShopApplication.class), db, Stream.of(properties));
    }

    /** Starts one with JDBC alone. */
    static ConfigurableApplicationContext plain(TestDatabase db, String... properties) throws SQLException {
        return plain(new SpringApplicationBuilder(), db, properties);
    }

    static ConfigurableApplicationContext plain(SpringApplicationBuilder builder, TestDatabase db, String... properties)
            throws SQLException {
        return run(
                builder.sources(Plain.class).properties(WITHOUT_JPA, "spring.data.jpa.repositories.enabled=false"),
                db,
                Stream.of(properties));
    }

    private static ConfigurableApplicationContext run(
            SpringApplicationBuilder builder, TestDatabase db, Stream<String> properties) throws SQLException {
        return builder.properties("spring.datasource.url=" + url(db), "spring.datasource.hikari.minimum-idle=1")
                .run(properties.map(property -> "--" + property).toArray(String[]::new));
    }
}
