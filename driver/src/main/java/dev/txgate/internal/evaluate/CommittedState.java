package dev.txgate.internal.evaluate;

import dev.txgate.internal.connection.ConnectionSource;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.connection.SqlRunner.SqlFunction;
import dev.txgate.internal.dialect.SessionIdentity;
import dev.txgate.internal.dialect.TransactionBehaviour;
import dev.txgate.internal.plan.CheckDependencies;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Map;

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

    /** Runs queries on a check's tables. They must take no locks, or they would wait for the transaction, and must take the check's role, if it has one. */
    public <T> T read(CheckDependencies dependencies, SqlFunction<SqlRunner, T> queries) throws SQLException {

        TransactionBehaviour transactions = context.dialect().transactions();
        SessionIdentity own = transactions.identity(context.runner());
        ConnectionSource connectionSource = context.connectionSource();
        if (connectionSource == null) {
            throw new Unavailable("that takes a second connection, so guard a URL or a data source");
        }
        if (own == null) {
            throw new Unavailable("a second connection cannot be shown to reach this database");
        }
        if (!dependencies.secured().isEmpty() && dependencies.parsed().check().role() == null) {
            throw new Unavailable(
                    "row-level security may show a second connection other rows, since the check has no `role`");
        }
        if (!dependencies.resolved().keySet().containsAll(dependencies.parsed().reads())) {
            throw new Unavailable("a second connection may not see the tables as this one does");
        }
        Map<String, String> settings = transactions.valueSettings(context.runner());
        try (Connection other = connectionSource.getConnection()) {
            SqlRunner aside = new SqlRunner(other);
            SessionIdentity identity = transactions.identity(aside);
            boolean idle = own.session() == null && other.getAutoCommit() && !transactions.inTransaction(aside);
            if (identity == null || !identity.isBeside(own, idle)) {
                throw new Unavailable("the second connection is not another session on the same database");
            }
            return readCommitted(aside, settings, queries);
        } catch (Unavailable e) {
            throw e;
        } catch (SQLException e) {
            throw new Unavailable("on a second connection, " + why(e)); // it says nothing of this transaction
        }
    }

    static String why(SQLException e) {
        return e instanceof SQLTimeoutException
                ? "reading them timed out"
                : e.getSQLState() == null
                        ? "reading them failed"
                        : "reading them failed with SQLState " + e.getSQLState();
    }

    private <T> T readCommitted(SqlRunner aside, Map<String, String> settings, SqlFunction<SqlRunner, T> queries)
            throws SQLException {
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
        TransactionBehaviour transactions = context.dialect().transactions();
        Map<String, String> own = transactions.valueSettings(aside);
        try {
            apply(aside, settings, own);
            return queries.read(aside);
        } finally {
            other.rollback();
            apply(aside, own, transactions.valueSettings(aside));
            aside.forgetStatements();
            other.rollback();
            other.setAutoCommit(autoCommit);
            other.setTransactionIsolation(level);
        }
    }

    private void apply(SqlRunner aside, Map<String, String> wanted, Map<String, String> present) throws SQLException {
        for (Map.Entry<String, String> setting : wanted.entrySet()) {
            if (!setting.getValue().equals(present.get(setting.getKey()))) {
                aside.run(
                        context.dialect().transactions().change(setting.getKey(), setting.getValue()),
                        null,
                        PreparedStatement::execute);
            }
        }
    }
}
