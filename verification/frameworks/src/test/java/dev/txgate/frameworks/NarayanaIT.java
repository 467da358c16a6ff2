package dev.txgate.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txgate.TxGateXADataSource;
import dev.txgate.api.CheckViolationException;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.XaSources;
import jakarta.transaction.RollbackException;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;

/** Two databases in one transaction. */
class NarayanaIT {
    private final TransactionManager manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
    private final List<XAConnection> opened = new ArrayList<>();

    private XAConnection connect(TestDatabase db) throws Exception {
        db.execute(
                "CREATE TABLE orders (id BIGINT PRIMARY KEY, total INT NOT NULL)",
                "CREATE TABLE order_lines (id {id}, order_id BIGINT NOT NULL, amount INT NOT NULL)");
        XAConnection connection = new TxGateXADataSource(XaSources.of(db)).getXAConnection();
        opened.add(connection);
        return connection;
    }

    /** Saves an order with a total of 5 in each database, with a line of the amount at the same index. */
    private void save(long id, List<XAConnection> databases, int... amounts) throws Exception {
        manager.begin();
        for (int i = 0; i < databases.size(); i++) {
            use(databases.get(i), "INSERT INTO orders VALUES (" + id + ", 5)");
            use(databases.get(i), "INSERT INTO order_lines (order_id, amount) VALUES (" + id + ", " + amounts[i] + ")");
        }
        manager.commit();
    }

    /** Enlists a connection for one statement, as a pool does. */
    private void use(XAConnection physical, String sql) throws Exception {
        manager.getTransaction().enlistResource(physical.getXAResource());
        try (Connection connection = physical.getConnection()) {
            TestDatabase.run(connection, sql);
        }
        manager.getTransaction().delistResource(physical.getXAResource(), XAResource.TMSUCCESS);
    }

    @OnEngines({Engine.H2, Engine.MARIADB, Engine.MYSQL})
    void aRefusalInEitherDatabaseRollsBackBoth(TestDatabase db) throws Exception {
        try (TestDatabase other = new TestDatabase(Engine.POSTGRESQL)) {
            XAConnection first = connect(db);
            List<XAConnection> both = List.of(first, connect(other));
            assertThatThrownBy(() -> save(1, both, 5, 4))
                    .isInstanceOf(RollbackException.class)
                    .hasStackTraceContaining(CheckViolationException.class.getName());
            assertThatThrownBy(() -> save(1, both, 4, 5)).isInstanceOf(RollbackException.class);
            assertThatThrownBy(() -> save(1, List.of(first), 4)).isInstanceOf(RollbackException.class);
            assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
            assertThat(other.number("SELECT COUNT(*) FROM orders")).isZero();

            save(1, both, 5, 5);
            assertThat(db.number("SELECT SUM(amount) FROM order_lines")).isEqualTo(5);
            assertThat(other.number("SELECT SUM(amount) FROM order_lines")).isEqualTo(5);
        } finally {
            for (XAConnection connection : opened) {
                connection.close();
            }
        }
    }
}
