package dev.txgate.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.entry;

import dev.txgate.api.GateException;
import dev.txgate.api.Mode;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    private final Properties info = new Properties();
    private final Properties system = new Properties();
    private Map<String, String> environment = Map.of();

    private ConnectionSettings settings(String realPart) throws GateException {
        return ConnectionSettings.of("jdbc:txgate:" + realPart, info, system, environment);
    }

    private String refusal(String realPart) {
        GateException refusal = catchThrowableOfType(GateException.class, () -> settings(realPart));
        assertThat(refusal.getSQLState()).isEqualTo("TG003");
        return refusal.getMessage();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql://db/shop?txgate.config=a.yaml                  | postgresql://db/shop             | a.yaml
            postgresql://db/shop?txgate.config=a%20b%26c&p=%2f+x       | postgresql://db/shop?p=%2f+x     | a b&c
            postgresql://db/shop?p=a;b&txgate.config=classpath:x&&q=&  | postgresql://db/shop?p=a;b&&q=&  | classpath:x
            h2:mem:x;txgate.config=100%+.yaml;MODE=MySQL               | h2:mem:x;MODE=MySQL              | 100%+.yaml
            h2:mem:x;PASSWORD=a?b&c;TXGATE.CONFIG=a                    | h2:mem:x;PASSWORD=a?b&c          | a
            h2:mem:x;INIT=a\\;b;txgate.config=a                        | h2:mem:x;INIT=a\\;b              | a
            sqlserver://db; txgate.config = {a;b}}c};user=sa;          | sqlserver://db;user=sa;          | a;b}c
            sqlserver://db;password={x}};txgate.config=y}              | sqlserver://db;password={x}};txgate.config=y} |
            db2://db:50000/shop:txgate.config=a;user=u;                | db2://db:50000/shop:user=u;      | a
            db2://db:50000/shop:txgate.config=a;                       | db2://db:50000/shop              | a
            sqlite:/data/txgate.db?                                    | sqlite:/data/txgate.db?          |
            sqlite:txgate.db                                           | sqlite:txgate.db                 |
            mysql://txgate.example/shop?user=txgate.app                | mysql://txgate.example/shop?user=txgate.app |
            """)
    void settingsLeaveTheUrlAndAllElseStays(String given, String real, String config) throws Exception {
        ConnectionSettings settings = settings(given);

        assertThat(settings.realUrl()).isEqualTo("jdbc:" + real);
        assertThat(settings.config()).isEqualTo(config);
        assertThat(settings.mode()).isNull();
    }

    @Test
    void theUrlBeatsPropertiesWhichBeatSystemPropertiesWhichBeatTheEnvironment() throws Exception {
        environment = Map.of("TXGATE_CONFIG", "environment", "TXGATE_MODE", "Observe");
        assertThat(settings("h2:mem:").config()).isEqualTo("environment");
        system.setProperty("txgate.config", "system");
        assertThat(settings("h2:mem:").config()).isEqualTo("system");
        info.setProperty("txgate.config", "info");
        assertThat(settings("h2:mem:").config()).isEqualTo("info");
        assertThat(settings("h2:mem:;txgate.config=").config()).isEqualTo("info");

        ConnectionSettings all = settings("h2:mem:;txgate.config=url");
        assertThat(all.config()).isEqualTo("url");
        assertThat(all.mode()).isEqualTo(Mode.OBSERVE);
    }

    @Test
    void propertiesKeepTheirDefaultsAndObjectsButNotTheSettings() throws Exception {
        Properties defaults = new Properties();
        defaults.setProperty("user", "shop");
        defaults.setProperty("txgate.config", "a.yaml");
        Properties given = new Properties(defaults);
        Map<Object, Object> entries = given;
        entries.putAll(Map.of("loginTimeout", 5, "txgate.mode", Mode.OFF));

        ConnectionSettings settings = ConnectionSettings.of("jdbc:txgate:h2:mem:", given, system, environment);

        assertThat(settings.config()).isEqualTo("a.yaml");
        assertThat(settings.mode()).isEqualTo(Mode.OFF);
        assertThat(settings.realProperties()).containsOnly(entry("loginTimeout", 5));
        assertThat(settings.realProperties().stringPropertyNames()).containsExactly("user");
        assertThat(given).containsKey("txgate.mode");
    }

    @Test
    void propertiesMayBeNull() throws Exception {
        assertThat(ConnectionSettings.of("jdbc:txgate:h2:mem:", null).realProperties())
                .isEmpty();
    }

    @Test
    void ambientSettingsComeFromTheSystemProperties() throws Exception {
        System.setProperty("txgate.mode", "observe");
        try {
            assertThat(ConnectionSettings.ambient().mode()).isEqualTo(Mode.OBSERVE);
        } finally {
            System.clearProperty("txgate.mode");
        }
    }

    @Test
    void anUnknownSettingIsRefusedWhereverItIs() {
        system.setProperty("txgate.confg", "x");
        assertThat(refusal("h2:mem:")).contains("in the system properties; did you mean 'txgate.config'?");
        system.clear();
        info.setProperty("txgate.maxFailedRows", "5");
        assertThat(refusal("h2:mem:")).contains("in the connection properties; use one of txgate.config, txgate.mode");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pg://db?password=secret&txgate.mdoe=off            | did you mean 'txgate.mode'?
            pg://db?password=secret&txgate.mode=audit          | is 'audit'; use enforce, observe or off
            pg://db?txgate.mode=off password=secret            | use enforce, observe or off
            pg://db?txgate.mode=off;password=secret            | parameters with '&'
            pg://db?password=secret?txgate.mode=off            | parameters with '&'
            h2:mem:x;txgate.config=a&password=secret           | parameters with ';'
            pg://u:secret@db&txgate.mode=off                   | put '?' or ';' before
            pg://db?password=secret&txgate.mode                | write txgate.mode=VALUE
            pg://db?password=secret&txgate.config=100%         | as %25
            pg://db?txgate.mode=off&txgate.mode=enforce        | keep one
            sqlserver://db;txgate.config={a;password=secret    | end it with '}'
            jdbc:pg://db?password=secret                       | once after 'jdbc:'
            txgate:pg://db?password=secret                     | once after 'jdbc:'
            """)
    void aBadUrlIsRefusedWithTheFixAndWithoutThePassword(String url, String fix) {
        assertThat(refusal(url)).contains(fix).doesNotContain("secret");
    }
}
