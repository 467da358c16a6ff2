package dev.txgate.frameworks;

import static dev.txgate.spring.TxGateAssertions.assertChecksHold;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** A user's test, on a schema that Hibernate makes. */
@SpringBootTest(
        classes = ShopApplication.class,
        properties = {"spring.flyway.enabled=false", "spring.jpa.hibernate.ddl-auto=create"})
@Transactional
class RollingBackTestIT {
    @Autowired
    private Purchases orders;

    @DynamicPropertySource
    static void database(DynamicPropertyRegistry properties) {
        properties.add("spring.datasource.url", () -> "jdbc:txgate:h2:mem:rolling_back");
    }

    @Test
    void anOrderThatAddsUpPasses() {
        orders.save(Purchase.of(5, 2, 3));
        assertChecksHold();
    }

    @Test
    void aChangeThatHibernateHasNotFlushedYetFails() {
        orders.saveAndFlush(Purchase.of(5, 2, 3)).total = 6;

        assertThatThrownBy(() -> assertChecksHold())
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("adds_up (1)");
    }

    @Test
    @Transactional(propagation = Propagation.NOT_SUPPORTED)
    void withoutATransactionItFailsRatherThanPassForNothing() {
        assertThatThrownBy(() -> assertChecksHold()).hasMessageContaining("no transaction");
    }
}
