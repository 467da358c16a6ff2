package dev.txgate.spring;

import dev.txgate.TxGate;
import dev.txgate.api.TxGateConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;
import org.springframework.util.ClassUtils;

/** For tests that roll back, such as {@code @Transactional} ones, and so never meet the gate. */
public final class TxGateAssertions {
    private TxGateAssertions() {}

    /**
     * Flushes the thread's Spring transaction, and runs the checks that its commit would run.
     *
     * @throws AssertionError with the violating rows, if an error check fails or cannot run; also if the thread has no
     *     transaction on a guarded connection
     */
    public static void assertChecksHold() {
        List<Object> resources =
                List.copyOf(TransactionSynchronizationManager.getResourceMap().values());
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationUtils.triggerFlush();
        }
        if (ClassUtils.isPresent("org.springframework.orm.jpa.EntityManagerHolder", TxGate.class.getClassLoader())) {
            resources.forEach(Jpa::flush);
        }
        boolean checked = false;
        for (Object resource : resources) {
            if (resource instanceof ConnectionHolder holder && isGuarded(holder.getConnection())) {
                TxGate.assertChecksHold(holder.getConnection());
                checked = true;
            }
        }
        if (!checked) {
            throw new AssertionError("This thread has no transaction on a guarded connection. Make the test"
                    + " @Transactional, and give its DataSource a jdbc:txgate: URL");
        }
    }

    private static boolean isGuarded(Connection connection) {
        try {
            return connection.isWrapperFor(TxGateConnection.class);
        } catch (SQLException e) {
            throw new AssertionError("The transaction's connection has failed", e);
        }
    }

    /** Is loaded only where Spring's JPA support is present. */
    private static final class Jpa {
        static void flush(Object resource) {
            if (resource instanceof EntityManagerHolder holder
                    && holder.getEntityManager().isJoinedToTransaction()) {
                holder.getEntityManager().flush();
            }
        }
    }
}
