package dev.txgate.spring;

import dev.txgate.TxGateDriver;
import dev.txgate.api.GateException;
import dev.txgate.internal.config.ConnectionSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MapPropertySource;

/**
 * The properties that hold a {@code jdbc:txgate:} URL.
 *
 * @param keys their names
 */
record GuardedUrls(Set<String> keys) {
    private static final String MAIN = "spring.datasource.url";
    private static final String DRIVER = "driver-class-name";
    private static final List<String> KNOWN =
            List.of(MAIN, "spring.datasource.hikari.jdbc-url", "spring.flyway.url", "spring.liquibase.url");
    private static final Pattern URL_KEY =
            Pattern.compile("(?i)(.*(?:data-?source|flyway|liquibase).*\\.)(?:url|jdbc-?url)");
    private static final List<String> POOLS = List.of("hikari.", "dbcp2.", "tomcat.");

    /** Finds the URLs, names txgate as the driver of each, and gives each the environment's settings. */
    static GuardedUrls complete(ConfigurableEnvironment environment) {
        Set<String> candidates = new TreeSet<>(KNOWN);
        Map<String, String> settings = new HashMap<>();
        for (var source : environment.getPropertySources()) {
            if (source instanceof EnumerablePropertySource<?> listed) {
                candidates.addAll(List.of(listed.getPropertyNames()));
            }
        }
        Set<String> keys = new TreeSet<>();
        for (String key : candidates) {
            if (URL_KEY.matcher(key).matches() && ConnectionSettings.accepts(read(environment, key))) {
                keys.add(key);
            }
        }
        candidates.addAll(List.of(ConnectionSettings.CONFIG, ConnectionSettings.MODE));
        candidates.stream()
                .filter(key -> key.startsWith("txgate.") && !keys.contains(key) && !keys.isEmpty())
                .forEach(key -> settings.put(key, environment.getProperty(key, "")));

        Map<String, Object> completed = new HashMap<>();
        for (String key : keys) {
            try {
                completed.put(key, ConnectionSettings.addTo(read(environment, key), settings, "Spring's environment"));
            } catch (GateException e) {
                throw new IllegalStateException(e.getMessage() + " (for " + key + ")", e);
            }
            Matcher parts = URL_KEY.matcher(key);
            String prefix = parts.matches() ? parts.group(1) : "";
            completed.put(prefix + DRIVER, TxGateDriver.class.getName());
            POOLS.stream()
                    .map(pool -> prefix + pool + DRIVER)
                    .filter(environment::containsProperty)
                    .forEach(leftOver -> completed.put(leftOver, TxGateDriver.class.getName()));
        }
        if (!completed.isEmpty()) {
            environment.getPropertySources().addFirst(new MapPropertySource("txgate", completed));
        }
        return new GuardedUrls(keys);
    }

    /** A URL with a placeholder that has no value is for whoever uses it to complain about. */
    private static String read(ConfigurableEnvironment environment, String key) {
        try {
            return environment.getProperty(key, "");
        } catch (IllegalArgumentException unresolved) {
            return "";
        }
    }

    boolean hasMain() {
        return keys.contains(MAIN);
    }

    /** Returns those that are meant for a data source of the application, not for a migration tool's own. */
    List<String> ofDataSources() {
        return keys.stream()
                .filter(key -> !key.contains("flyway") && !key.contains("liquibase"))
                .toList();
    }
}
