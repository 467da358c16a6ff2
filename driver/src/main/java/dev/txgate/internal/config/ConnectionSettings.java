package dev.txgate.internal.config;

import dev.txgate.api.GateException;
import dev.txgate.api.Mode;
import dev.txgate.internal.message.SafeText;
import dev.txgate.internal.message.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * txgate's own settings for a connection, and what is left for the real driver. A setting is read from the URL, then
 * the connection's properties, the system properties and the environment. An empty value counts as not given.
 */
public final class ConnectionSettings {
    /** What stands in place of {@code jdbc:} in a guarded URL. */
    public static final String URL_PREFIX = "jdbc:txgate:";

    /** The name of the setting that locates the configuration. */
    public static final String CONFIG = "txgate.config";

    /** The name of the setting that overrides the configuration's mode. */
    public static final String MODE = "txgate.mode";

    private static final String NAMESPACE = "txgate.";

    private final String realUrl;
    private final Properties realProperties;
    private final @Nullable String config;
    private final @Nullable Mode mode;

    private ConnectionSettings(String realUrl, Properties realProperties, Map<String, GivenSetting> given)
            throws GateException {
        this.realUrl = realUrl;
        this.realProperties = realProperties;
        GivenSetting givenConfig = given.get(CONFIG);
        GivenSetting givenMode = given.get(MODE);
        this.config = givenConfig == null ? null : givenConfig.value();
        this.mode = givenMode == null ? null : parseMode(givenMode);
    }

    private record GivenSetting(String value, String where) {}

    /** Returns whether the URL is txgate's. */
    public static boolean accepts(String url) {
        return url.regionMatches(true, 0, URL_PREFIX, 0, URL_PREFIX.length());
    }

    /** Reads the settings for a {@code jdbc:txgate:} URL. The properties are not changed. */
    public static ConnectionSettings of(String url, @Nullable Properties info) throws GateException {
        return of(url, info == null ? new Properties() : info, System.getProperties(), System.getenv());
    }

    static ConnectionSettings of(String url, Properties info, Properties system, Map<String, String> environment)
            throws GateException {
        String rest = accepts(url) ? url.substring(URL_PREFIX.length()) : "";
        if (rest.isEmpty() || rest.regionMatches(true, 0, "jdbc:", 0, 5) || accepts("jdbc:" + rest)) {
            throw bad("the URL is not of the form jdbc:txgate:DRIVER:...; put 'txgate:' once after 'jdbc:' in the"
                    + " real URL, as in jdbc:txgate:postgresql://db/shop");
        }
        JdbcUrl split = JdbcUrl.of("jdbc:" + rest);
        Map<String, GivenSetting> given = ambient(system, environment);
        given.putAll(layer(settingsIn(info), "the connection properties"));
        given.putAll(layer(split.settings(), "the URL"));
        return new ConnectionSettings(split.rest(), withoutSettings(info), given);
    }

    /**
     * Returns a {@code jdbc:txgate:} URL with those of the settings that it does not have itself.
     *
     * @param where names their source in a message
     */
    public static String addTo(String url, Map<String, String> settings, String where) throws GateException {
        Map<String, GivenSetting> given = layer(List.copyOf(settings.entrySet()), where);
        ConnectionSettings unused = new ConnectionSettings("", new Properties(), given);
        JdbcUrl.of(url).settings().forEach(own -> given.remove(own.getKey().toLowerCase(Locale.ROOT)));
        String longer = url;
        for (Map.Entry<String, GivenSetting> setting : given.entrySet()) {
            longer = JdbcUrl.append(longer, setting.getKey(), setting.getValue().value());
        }
        return longer;
    }

    /** Reads the system properties and the environment only. The real URL and properties are empty. */
    public static ConnectionSettings ambient() throws GateException {
        return new ConnectionSettings("", new Properties(), ambient(System.getProperties(), System.getenv()));
    }

    private static Map<String, GivenSetting> ambient(Properties system, Map<String, String> environment)
            throws GateException {
        Function<String, Map.Entry<String, String>> variable = name ->
                Map.entry(name, environment.getOrDefault(name.replace('.', '_').toUpperCase(Locale.ROOT), ""));
        Map<String, GivenSetting> given =
                layer(List.of(variable.apply(CONFIG), variable.apply(MODE)), "the environment");
        given.putAll(layer(settingsIn(system), "the system properties"));
        return given;
    }

    /** Returns the URL for the real driver. */
    public String realUrl() {
        return realUrl;
    }

    /** Returns a new copy of the properties for the real driver. */
    public Properties realProperties() {
        return withoutSettings(realProperties);
    }

    /** Returns the location of the configuration, or null for the default search. */
    public @Nullable String config() {
        return config;
    }

    /** Returns the mode that overrides the configuration's, if one is set. */
    public @Nullable Mode mode() {
        return mode;
    }

    private static Map<String, GivenSetting> layer(List<Map.Entry<String, String>> settings, String where)
            throws GateException {
        Map<String, GivenSetting> layer = new HashMap<>();
        for (Map.Entry<String, String> setting : settings) {
            String name = setting.getKey().toLowerCase(Locale.ROOT);
            if (!name.equals(CONFIG) && !name.equals(MODE)) {
                throw bad("unknown setting " + Suggestions.quote(setting.getKey()) + " in " + where + "; "
                        + Suggestions.suggest(name, List.of(CONFIG, MODE)));
            }
            GivenSetting given = new GivenSetting(setting.getValue().strip(), where);
            GivenSetting earlier = given.value().isEmpty() ? null : layer.put(name, given);
            if (earlier != null && !earlier.equals(given)) {
                throw bad(name + " has two values in " + where + "; keep one");
            }
        }
        return layer;
    }

    private static Mode parseMode(GivenSetting given) throws GateException {
        for (Mode mode : Mode.values()) {
            if (mode.name().equalsIgnoreCase(given.value())) {
                return mode;
            }
        }
        // Anything but a word may be the rest of a mistyped URL, with its password.
        String shown = given.value().matches("\\w+") ? Suggestions.quote(given.value()) : "no mode";
        throw bad(MODE + " in " + given.where() + " is " + shown + "; use enforce, observe or off");
    }

    private static List<Map.Entry<String, String>> settingsIn(Properties properties) {
        List<Map.Entry<String, String>> settings = new ArrayList<>();
        properties.forEach((key, value) -> {
            if (isSetting(key)) {
                settings.add(Map.entry(key.toString(), value.toString()));
            }
        });
        for (String name : properties.stringPropertyNames()) {
            if (isSetting(name) && !properties.containsKey(name)) {
                settings.add(Map.entry(name, properties.getProperty(name, "")));
            }
        }
        return settings;
    }

    /** Defaults stay defaults, because some drivers read them and others do not. */
    private static Properties withoutSettings(Properties properties) {
        Properties defaults = new Properties();
        for (String name : properties.stringPropertyNames()) {
            if (!isSetting(name) && !(properties.get(name) instanceof String)) {
                defaults.setProperty(name, properties.getProperty(name));
            }
        }
        Properties copy = new Properties(defaults);
        Map<Object, Object> entries = copy;
        entries.putAll(properties);
        entries.keySet().removeIf(ConnectionSettings::isSetting);
        return copy;
    }

    private static boolean isSetting(Object key) {
        return key instanceof String name && name.regionMatches(true, 0, NAMESPACE, 0, NAMESPACE.length());
    }

    static GateException bad(String causeAndFix) {
        return new GateException(
                "Bad txgate setting: " + SafeText.printable(causeAndFix), GateException.BAD_CONFIGURATION);
    }
}
