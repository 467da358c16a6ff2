package dev.txgate.spring;

import dev.txgate.TxGateDataSource;
import dev.txgate.internal.session.Bypass;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Opens the gate, on its thread, while a bean that builds the schema initializes. */
final class Migrations implements BeanPostProcessor {
    /** By name, since each is optional, and Spring Boot 4 moved one. */
    private static final Set<String> TYPES = Set.of(
            "org.flywaydb.core.Flyway",
            "org.springframework.boot.autoconfigure.flyway.FlywayMigrationInitializer",
            "org.springframework.boot.flyway.autoconfigure.FlywayMigrationInitializer",
            "liquibase.integration.spring.SpringLiquibase",
            "liquibase.integration.spring.MultiTenantSpringLiquibase",
            "org.springframework.boot.sql.init.AbstractScriptDatabaseInitializer",
            "org.springframework.jdbc.datasource.init.DataSourceInitializer",
            "org.springframework.orm.jpa.AbstractEntityManagerFactoryBean");

    private final ConfigurableListableBeanFactory beans;
    private final Map<String, Bypass> running = new ConcurrentHashMap<>();
    private volatile boolean guarded;
    private volatile boolean exposed;

    Migrations(ConfigurableListableBeanFactory beans, GuardedUrls urls) {
        this.beans = beans;
        guarded = !urls.keys().isEmpty();
    }

    private static boolean migrates(@Nullable Class<?> type) {
        return type != null && (TYPES.contains(type.getName()) || migrates(type.getSuperclass()));
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof TxGateDataSource) {
            guarded = true;
        }
        if (guarded && migrates(bean.getClass())) {
            // No callback follows a migration that throws, so the bypass also ends with the bean's creation.
            running.put(
                    name,
                    Bypass.open("the bean " + name + " sets up the schema", () -> beans.isCurrentlyInCreation(name)));
        }
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        try (Bypass bypass = running.remove(name)) {
            if (bypass != null && bypass.exposedAConnection()) {
                exposed = true;
            }
        }
        return bean;
    }

    boolean isGuarded() {
        return guarded;
    }

    boolean exposedAConnection() {
        return exposed;
    }

    /** Runs those that lazy initialization has put off. */
    void runAll() {
        for (String name : beans.getBeanNamesForType(Object.class, false, false)) {
            if (migrates(beans.getType(name, false))) {
                beans.getBean(name);
            }
        }
    }
}
