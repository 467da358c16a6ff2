package dev.txgate.internal.evaluate;

import dev.txgate.internal.connection.ConnectionSource;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.connection.SqlRunner.SqlFunction;
import dev.txgate.internal.dialect.SessionIdentity;
import dev.txgate.internal.dialect.TransactionBehaviour;
import dev.txgate.internal.plan.CheckDependencies;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;

/**
 * Reads the committed data on a second connection, since a transaction cannot see past its own writes. That connection must
 * prove to be another session on the same server: the transaction itself, or a replica that lags, would show other rows.
 */
public record CommittedState(EvaluationContext context) {

    /** Why the committed data cannot tell what is wanted. The message quotes no value. */
    public static final class Unavailable extends SQLException {
        private static final long serialVersionUID = 1L;

        Unavailable(String why) {
            super(why);
        }
    }

    /** Runs queries on a check's tables. They must take no locks, or they would wait for the transaction. */
    public <T> T read(CheckDependencies dependencies, SqlFunction<SqlRunner, T> queries) throws SQLException {
        if (dependencies.parsed().check().role() != null) {
            throw new Unavailable("the check has a `role`, and a second connection does not take it");
        }
        TransactionBehaviour transactions = context.dialect().transactions();
        SessionIdentity own = transactions.identity(context.runner());
        ConnectionSource connectionSource = context.connectionSource();
        if (connectionSource == null) {
            throw new Unavailable("that takes a second connection, so guard a URL or a data source");
        }
        if (own == null) {
            throw new Unavailable("a second connection cannot be shown to reach this database");
        }
        if (!dependencies.secured().isEmpty()
                || !dependencies
                        .resolved()
                        .keySet()
                        .containsAll(dependencies.parsed().reads())) {
            throw new Unavailable("a second connection may not see the tables as this one does");
        }
        try (Connection other = connectionSource.getConnection()) {
            SqlRunner aside = new SqlRunner(other);
            SessionIdentity identity = transactions.identity(aside);
            boolean idle = own.session() == null && other.getAutoCommit() && !transactions.inTransaction(aside);
            if (identity == null || !identity.isBeside(own, idle)) {
                throw new Unavailable("the second connection is not another session on the same database");
            }
            return readCommitted(aside, queries);
        } catch (Unavailable e) {
            throw e;
        } catch (SQLException e) {
            throw new Unavailable("on a second connection, " + why(e)); // it says nothing of this transaction
        }
    }

    static String why(SQLException e) {
        return e instanceof SQLTimeoutException
                ? "reading them timed out"
                : "reading them failed with SQLState " + e.getSQLState();
    }

    private <T> T readCommitted(SqlRunner aside, SqlFunction<SqlRunner, T> queries) throws SQLException {
        Connection other = aside.connection();
        boolean autoCommit = other.getAutoCommit();
        int level = other.getTransactionIsolation();
        if (!autoCommit) {
            other.rollback();
        }
        if (context.plans().checks().needsFunctions()) {
            context.dialect().functions().install(aside);
        }
        // Below this level it would see the transaction's writes, and above it may wait for them.
        other.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        other.setAutoCommit(false);
        try {
            return queries.read(aside);
        } finally {
            aside.forgetStatements();
            other.rollback();
            other.setAutoCommit(autoCommit);
            other.setTransactionIsolation(level);
        }
    }
}
