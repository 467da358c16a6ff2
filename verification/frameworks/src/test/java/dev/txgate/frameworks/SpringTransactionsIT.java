package dev.txgate.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckViolationException;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.sql.Connection;
import java.util.List;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class SpringTransactionsIT {
    private static void assertRefused(ThrowingCallable action) {
        assertThatThrownBy(action)
                .isInstanceOf(DataIntegrityViolationException.class)
                .hasRootCauseInstanceOf(CheckViolationException.class);
    }

    @OnEngines({Engine.H2, Engine.POSTGRESQL, Engine.MARIADB, Engine.MYSQL})
    void hibernatesWritesAreCheckedAndRunNarrowed(TestDatabase db) throws Exception {
        try (ConfigurableApplicationContext context = Apps.shop(db)) {
            Purchases orders = context.getBean(Purchases.class);
            TransactionTemplate transaction = context.getBean(TransactionTemplate.class);
            Verdicts verdicts;
            try (Connection connection = context.getBean(DataSource.class).getConnection()) {
                verdicts = Verdicts.of(connection);
            }

            List<Purchase> saved = orders.saveAll(List.of(Purchase.of(6, 1, 2, 3), Purchase.of(9, 4, 5)));
            long first = saved.get(0).id;
            long second = saved.get(1).id;
            transaction.executeWithoutResult(status -> {
                Purchase order = orders.findById(first).orElseThrow();
                order.lines.forEach(line -> line.amount *= 2);
                order.total *= 2;
            });
            assertRefused(() -> orders.save(Purchase.of(5, 4)));
            assertRefused(() -> transaction.executeWithoutResult(
                    status -> orders.findById(first).orElseThrow().lines.remove(0)));
            assertRefused(() -> transaction.executeWithoutResult(status -> {
                Purchase from = orders.findById(first).orElseThrow();
                Purchase to = orders.findById(second).orElseThrow();
                from.lines.get(0).order = to;
                to.total += from.lines.get(0).amount;
            }));
            orders.deleteById(second);

            assertThat(verdicts.take())
                    .hasSize(6)
                    .flatExtracting(verdict -> verdict.results())
                    .extracting(CheckResult::extent)
                    .allMatch(CheckResult.Extent::narrowed);
            assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(19);
            assertThat(db.number("SELECT SUM(amount) FROM order_lines")).isEqualTo(19);
        }
    }

    @OnEngines({Engine.POSTGRESQL, Engine.MYSQL})
    void aNestedTransactionIsJudgedWithItsParentAndANewOneByItself(TestDatabase db) throws Exception {
        try (ConfigurableApplicationContext context = Apps.plain(db)) {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            PlatformTransactionManager manager = context.getBean(PlatformTransactionManager.class);
            TransactionTemplate outer = new TransactionTemplate(manager);
            TransactionTemplate nested =
                    new TransactionTemplate(manager, new DefaultTransactionDefinition(PROPAGATION_NESTED));
            TransactionTemplate separate =
                    new TransactionTemplate(manager, new DefaultTransactionDefinition(PROPAGATION_REQUIRES_NEW));
            String bad = "INSERT INTO orders VALUES (90, -5)";

            assertRefused(() -> outer.execute(status -> nested.execute(inner -> jdbc.update(bad))));
            outer.executeWithoutResult(status -> {
                nested.executeWithoutResult(inner -> jdbc.update("INSERT INTO orders VALUES (10, 3)"));
                assertRefused(() -> separate.execute(inner -> jdbc.update(bad)));
                nested.executeWithoutResult(inner -> {
                    jdbc.update(bad);
                    inner.setRollbackOnly();
                });
                jdbc.update("INSERT INTO order_lines VALUES ('a', 10, 3)");
            });

            assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(10);
        }
    }
}
