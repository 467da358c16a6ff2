package dev.txgate.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.RollbackException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.orm.jpa.DefaultJpaDialect;
import org.springframework.orm.jpa.JpaSystemException;
import org.springframework.test.web.servlet.ResultActions;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Runs the {@link RefusalHandler} of docs/messages.md behind Spring MVC. */
class ProblemDetailIT {
    private static final String CONFIG = "txgate.config=classpath:messages.yaml";
    private static final String BAD_ORDER = "INSERT INTO orders VALUES (90, -5)";

    /** The shop's component scan finds it too, so it takes no argument. */
    @RestController
    static final class Endpoint {
        private Runnable work = () -> {};

        @PostMapping("/orders")
        void post() {
            work.run();
        }
    }

    /** Many applications have one, and it must not take the refusals. */
    @RestControllerAdvice
    static final class CatchAll {
        @ExceptionHandler
        ProblemDetail failed(Exception any) {
            return ProblemDetail.forStatus(500);
        }
    }

    private static ResultActions request(Runnable work) throws Exception {
        Endpoint endpoint = new Endpoint();
        endpoint.work = work;
        return MockMvcBuilders.standaloneSetup(endpoint)
                .setControllerAdvice(new CatchAll(), new RefusalHandler())
                .build()
                .perform(post("/orders"));
    }

    @OnEngines({Engine.H2, Engine.POSTGRESQL, Engine.MARIADB, Engine.MYSQL})
    void aRefusalBecomesAProblemDetailWhateverWrapsIt(TestDatabase db) throws Exception {
        record Route(Class<? extends Exception> wrapper, Runnable work) {}
        try (ConfigurableApplicationContext context = Apps.shop(db, CONFIG)) {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            EntityManagerFactory factory = context.getBean(EntityManagerFactory.class);
            TransactionTemplate jpa = context.getBean(TransactionTemplate.class);
            TransactionTemplate untranslated =
                    new TransactionTemplate(new DataSourceTransactionManager(context.getBean(DataSource.class)));
            Runnable withoutSpring = () -> {
                try (EntityManager manager = factory.createEntityManager()) {
                    manager.getTransaction().begin();
                    manager.createNativeQuery(BAD_ORDER).executeUpdate();
                    manager.getTransaction().commit();
                }
            };
            Runnable withoutHibernatesDialect = () -> {
                try {
                    withoutSpring.run();
                } catch (RollbackException e) {
                    throw new DefaultJpaDialect().translateExceptionIfPossible(e);
                }
            };

            for (Route route : List.of(
                    new Route(
                            DataIntegrityViolationException.class, () -> jpa.execute(status -> jdbc.update(BAD_ORDER))),
                    new Route(DataIntegrityViolationException.class, () -> jdbc.update(BAD_ORDER)),
                    new Route(
                            DataIntegrityViolationException.class,
                            () -> jdbc.batchUpdate("INSERT INTO orders VALUES (91, 5)", BAD_ORDER)),
                    new Route(
                            TransactionSystemException.class,
                            () -> untranslated.execute(status -> jdbc.update(BAD_ORDER))),
                    new Route(RollbackException.class, withoutSpring),
                    new Route(JpaSystemException.class, withoutHibernatesDialect))) {
                assertThatThrownBy(route.work::run).isInstanceOf(route.wrapper);
                request(route.work)
                        .andExpect(status().is(422))
                        .andExpect(content().contentType(MediaType.APPLICATION_PROBLEM_JSON))
                        .andExpect(jsonPath("$.codes").value("BAD_TOTAL"))
                        .andExpect(jsonPath("$.messages").value("Order 90 may not have a total of -5."));
            }
            request(() -> context.getBean(Purchases.class).save(Purchase.of(0))).andExpect(status().is(422));
            request(() -> jdbc.update("INSERT INTO order_lines VALUES ('a', 77, 1)"))
                    .andExpect(status().is(409))
                    .andExpect(jsonPath("$.messages").value("There is no order 77."));
            request(() -> jdbc.update("INSERT INTO orders VALUES (1, 1)")).andExpect(status().is(500));
        }
    }

    @OnEngines(Engine.H2)
    void aPlaceholderThatTheRowsLackStopsStartUp(TestDatabase db) {
        Path file = db.file("- {name: c, query: SELECT * FROM orders WHERE total <= 0, message: '{totl}'}");

        assertThatThrownBy(() -> Apps.plain(db, "txgate.config=" + file).close())
                .hasStackTraceContaining("did you mean 'total'?");
    }

    @Test
    void theDocsShowTheHandlerAndTheChecksThatAreTested() throws Exception {
        String handler = Files.readString(Path.of("../src/test/java/dev/txgate/frameworks/RefusalHandler.java"));

        assertThat(Files.readString(Path.of("../../../docs/messages.md")))
                .contains("```java\n" + handler.substring(handler.indexOf("@RestControllerAdvice")) + "```")
                .contains("```yaml\n" + Files.readString(Path.of("../src/test/resources/messages.yaml")) + "```");
    }
}
