package dev.txgate.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txgate.TxGate;
import dev.txgate.TxGateDataSource;
import dev.txgate.api.CheckViolationException;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import java.io.File;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.ClassUtils;

class StartUpIT {
    private static final String BAD = "INSERT INTO orders (id, total) VALUES (90, -5)";
    private static final String NO_FLYWAY = "spring.flyway.enabled=false";
    private static final String DETAILS = "org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails";
    private static final String BOOT_3_DETAILS = "org.springframework.boot.autoconfigure.jdbc.JdbcConnectionDetails";

    private static <T> SpringApplicationBuilder withConnectionDetails(Class<T> type, String url) {
        InvocationHandler details = (proxy, method, arguments) -> switch (method.getName()) {
            case "getJdbcUrl" -> url;
            case "hashCode" -> 1;
            case "equals" -> proxy == arguments[0];
            default -> method.isDefault() ? InvocationHandler.invokeDefault(proxy, method, arguments) : "";
        };
        return withBean(type, type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, details)));
    }

    private static <T> SpringApplicationBuilder withBean(Class<T> type, T bean) {
        return new SpringApplicationBuilder()
                .initializers(context -> ((GenericApplicationContext) context).registerBean(type, () -> bean));
    }

    /** Asserts that the migrations ran, that the gate is closed again, and that they left no connection exposed. */
    private static void assertGuarded(ConfigurableApplicationContext started, TestDatabase db) throws SQLException {
        try (ConfigurableApplicationContext context = started) {
            assertThat(db.number("SELECT SUM(amount) FROM order_lines")).isEqualTo(7);
            assertThatThrownBy(() -> context.getBean(JdbcTemplate.class).update(BAD))
                    .isInstanceOf(DataIntegrityViolationException.class)
                    .cause()
                    .isInstanceOfSatisfying(
                            CheckViolationException.class,
                            refusal -> assertThat(refusal.results())
                                    .allMatch(result -> result.extent().narrowed()));
        }
    }

    @OnEngines(Engine.POSTGRESQL)
    void inAFatJarOnAnEmptyDatabaseOnlyTheUrlChanges(TestDatabase db) throws Exception {
        File log = db.folder().resolve("shop.log").toFile();
        ProcessBuilder java = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-jar",
                        System.getProperty("fat.jar"),
                        "--spring.datasource.driver-class-name=org.postgresql.Driver")
                .directory(db.folder().toFile())
                .redirectErrorStream(true)
                .redirectOutput(log);
        java.environment().put("SPRING_DATASOURCE_URL", Apps.url(db));
        int status = java.start().waitFor();

        assertThat(Files.readString(log.toPath()))
                .contains("The shop caught: Commit refused and rolled back: adds_up (1)")
                .doesNotContain("password=");
        assertThat(status).isZero();
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(12);
    }

    @OnEngines({Engine.H2, Engine.POSTGRESQL, Engine.MYSQL})
    void liquibaseFillsOneWatchedTableBeforeTheNextExists(TestDatabase db) throws Exception {
        assertGuarded(
                Apps.plain(
                        db,
                        NO_FLYWAY,
                        "spring.liquibase.enabled=true",
                        "spring.liquibase.analytics-enabled=false",
                        "spring.liquibase.change-log=classpath:liquibase/changelog.sql",
                        "spring.datasource.hikari.maximum-pool-size=1"),
                db);
    }

    @OnEngines(Engine.MARIADB)
    void soDoesSchemaSqlEvenUnderLazyInitialization(TestDatabase db) throws Exception {
        assertGuarded(
                Apps.plain(
                        db,
                        NO_FLYWAY,
                        "spring.main.lazy-initialization=true",
                        "spring.sql.init.mode=always",
                        "spring.sql.init.schema-locations=classpath:scripts/schema.sql"),
                db);
    }

    @OnEngines(Engine.POSTGRESQL)
    void soDoesFlywayOnAUrlOfItsOwnBesideAnotherPool(TestDatabase db) throws Exception {
        assertGuarded(
                Apps.plain(
                        db,
                        "spring.flyway.url=" + Apps.url(db),
                        "spring.datasource.type=org.apache.commons.dbcp2.BasicDataSource",
                        "spring.datasource.dbcp2.driver-class-name=org.postgresql.Driver"),
                db);
    }

    @OnEngines(Engine.POSTGRESQL)
    void aMigrationThatCopiesLeavesNoUnwrappedConnectionInThePool(TestDatabase db) throws Exception {
        Verdicts verdicts = new Verdicts();
        try (ConfigurableApplicationContext context = Apps.plain(
                withBean(Verdicts.class, verdicts),
                db,
                "spring.flyway.locations=classpath:db/migration/postgresql,classpath:copy",
                "spring.datasource.hikari.maximum-pool-size=2")) {
            DataSource pool = context.getBean(DataSource.class);
            try (Connection one = pool.getConnection();
                    Connection other = pool.getConnection()) {
                TestDatabase.run(one, "UPDATE orders SET total = 7 WHERE id = 1");
                TestDatabase.run(other, "UPDATE orders SET total = 7 WHERE id = 1");
            }
        }
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isEqualTo(2);
        assertThat(verdicts.takeResults())
                .hasSize(4)
                .allMatch(result -> result.extent().narrowed());
    }

    @OnEngines(Engine.H2)
    void aDataSourceThatIsWrappedInCodeGetsTheSameCare(TestDatabase db) throws Exception {
        DataSource wrapped = new TxGateDataSource(new DriverManagerDataSource(db.url()), TxGate.load());

        assertGuarded(Apps.plain(withBean(DataSource.class, wrapped), db, "spring.datasource.url="), db);
    }

    @OnEngines(Engine.H2)
    void aCheckThatDoesNotFitTheSchemaStopsStartUp(TestDatabase db) {
        String config = "txgate.config=" + db.file("- {name: typo, query: SELECT * FROM orders WHERE totl < 0}");

        assertThatThrownBy(() -> Apps.plain(db, config))
                .hasMessageContainingAll("check 'typo'", "TOTL", "Correct these checks");
    }

    @OnEngines(Engine.POSTGRESQL)
    void anIsolationLevelThatCannotBeGuardedStopsStartUpUnlessValidationIsOff(TestDatabase db) throws Exception {
        db.url(); // without a server, this skips the test; inside the assertion it would fail it
        String level = "spring.datasource.hikari.transaction-isolation=TRANSACTION_REPEATABLE_READ";

        assertThatThrownBy(() -> Apps.plain(db, level)).hasMessageContainingAll("adds_up", "Use READ COMMITTED");
        Apps.plain(db, level, "txgate-spring.validate=false").close();
    }

    @OnEngines(Engine.H2)
    void aBadSettingStopsStartUp(TestDatabase db) {
        assertThatThrownBy(() -> Apps.plain(db, "txgate.mod=observe"))
                .hasMessageContainingAll("Spring's environment", "did you mean 'txgate.mode'");
        assertThatThrownBy(() -> Apps.plain(db, "txgate.mode=watch"))
                .hasMessageContaining("use enforce, observe or off");
    }

    @OnEngines(Engine.H2)
    void aBeanThatOverridesTheUrlStopsStartUp(TestDatabase db) throws Exception {
        SpringApplicationBuilder overridden = withConnectionDetails(
                Class.forName(ClassUtils.isPresent(DETAILS, null) ? DETAILS : BOOT_3_DETAILS), db.url());

        assertThatThrownBy(() -> Apps.plain(overridden, db))
                .hasMessageContainingAll("spring.datasource.url", "is not guarded", "JdbcConnectionDetails");
    }

    @OnEngines(Engine.H2)
    void aMigrationThatFailsLeavesTheGateClosed(TestDatabase db) throws Exception {
        db.execute("CREATE TABLE orders (id INT PRIMARY KEY, total INT)", "CREATE TABLE order_lines (id INT)");
        assertThatThrownBy(() -> Apps.plain(db)).hasMessageContaining("flywayInitializer");

        assertThatThrownBy(() -> TestDatabase.run(db.open(Apps.url(db)), BAD))
                .isInstanceOf(CheckViolationException.class);
    }

    @OnEngines(Engine.POSTGRESQL)
    void theRolloutConfigurationComesFromSpringsEnvironmentAndIsMetered(TestDatabase db) throws Exception {
        try (ConfigurableApplicationContext context = Apps.plain(db, "txgate.config=classpath:rollout.yaml")) {
            db.execute("UPDATE orders SET total = -1");
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            jdbc.update("UPDATE orders SET total = -2 WHERE id = 1");
            assertThatThrownBy(() -> jdbc.update(BAD)).isInstanceOf(DataIntegrityViolationException.class);

            MeterRegistry registry = context.getBean(MeterRegistry.class);
            assertThat(registry.get("txgate.check").timers())
                    .allMatch(timer -> timer.count() == 1 && timer.totalTime(timer.baseTimeUnit()) > 0)
                    .map(timer ->
                            timer.getId().getTags().stream().map(Tag::getValue).collect(Collectors.joining(" ")))
                    .containsExactlyInAnyOrder(
                            "positive narrowed enforce committed warn",
                            "positive narrowed enforce rolled_back fail",
                            "adds_up narrowed observe committed fail",
                            "adds_up narrowed observe rolled_back fail");
            assertThat(registry.get("txgate.check.lock.wait")
                            .tag("check", "positive")
                            .timer()
                            .count())
                    .isEqualTo(2);
        }
    }

    @OnEngines(Engine.H2)
    void soDoesTheMode(TestDatabase db) throws Exception {
        try (ConfigurableApplicationContext context = Apps.plain(db, "txgate.mode=observe")) {
            assertThat(context.getBean(JdbcTemplate.class).update(BAD)).isOne();
        }
    }
}
