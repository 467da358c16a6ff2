package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.CommitFailure;
import dev.txgate.internal.dialect.CommitProtocol;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ErrorKind;
import dev.txgate.internal.dialect.ScalarQuery;
import dev.txgate.internal.lock.CheckLock;
import dev.txgate.internal.lock.LockProtocol;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Locks, checks and commits in one round trip. A check that does not pass raises an error, so that the server skips the
 * {@code COMMIT}. That error is never shown: the caller runs the checks again, one step at a time. Above another
 * wrapper the {@code COMMIT} is left out, since that wrapper may have work of its own to do in {@code commit()}.
 */
record PostgreSqlCommit(SqlRunner runner, Deadline deadline) {
    private static final ErrorClassifier ERRORS = new PostgreSqlErrors();

    /** At a commit, deferred triggers run with no {@code statement_timeout}. */
    static final String FIRE_DEFERRED = "SET LOCAL statement_timeout = 0; SET CONSTRAINTS ALL IMMEDIATE";

    /** A row of a result cannot have many more columns. */
    private static final int MAX_SCALAR_QUERIES = 1000;

    /** See {@link CommitProtocol#commitIfPassing}. */
    @Nullable
    List<@Nullable Object> run(LockProtocol locking, List<CheckLock> locks, List<ScalarQuery> scalars, boolean deferred)
            throws SQLException {
        boolean inline =
                locks.isEmpty() || (locking instanceof AdvisoryLockProtocol advisory && advisory.needNoReply(locks));
        if (!inline
                || scalars.size() > MAX_SCALAR_QUERIES
                || scalars.stream().anyMatch(scalar -> scalar.passes() == null || scalar.allRows())) {
            return null;
        }
        boolean fires = deferred && !locks.isEmpty();
        BoundQuery.QueryBuilder message =
                new BoundQuery.QueryBuilder().add(fires ? FIRE_DEFERRED + "; SELECT " : "SELECT ");
        addLocks(message, locking, locks);
        // The checks are a statement of their own, so that their snapshot is taken after the locks.
        message.add("; " + PostgreSqlSavepoint.SET + "; ");
        addChecks(message, scalars);
        BoundQuery query = message.add(
                        PgJdbc.of(runner).isDirectlyBelow() ? "; COMMIT" : "; RELEASE " + PostgreSqlSavepoint.SET)
                .build();
        if (query.parameters().size() > new PostgreSqlWriter().maxParameters()) {
            return null;
        }
        try {
            return runner.run(query, null, statement -> {
                try (ResultSet rows = PostgreSqlSavepoint.result(statement, fires ? 4 : 2)) {
                    return CommitProtocol.row(rows);
                } finally {
                    if (deferred) {
                        runner.keepWarnings(statement);
                    }
                }
            });
        } catch (SQLException e) {
            recover(e, fires);
            return null;
        }
    }

    private void addLocks(BoundQuery.QueryBuilder message, LockProtocol locking, List<CheckLock> locks) {
        if (locking instanceof AdvisoryLockProtocol advisory && !locks.isEmpty()) {
            advisory.addCalls(locks, deadline, message);
            message.add(", pg_catalog.set_config('statement_timeout', CAST(GREATEST(1, ")
                    .add("?", deadline.millisLeft())
                    .add(
                            " - CAST(1000 * pg_catalog.date_part('epoch', pg_catalog.clock_timestamp() - pg_catalog.statement_timestamp()) AS bigint)) AS text), true)");
        } else {
            message.add("pg_catalog.set_config('statement_timeout', ?, true)", Long.toString(deadline.millisLeft()));
        }
    }

    private static void addChecks(BoundQuery.QueryBuilder message, List<ScalarQuery> scalars) {
        message.add("SELECT * FROM (SELECT ");
        StringJoiner passes = new StringJoiner(" AND ");
        for (int i = 0; i < scalars.size(); i++) {
            message.add(i == 0 ? "(" : ", (").add(scalars.get(i).query()).add(") AS v" + i);
            passes.add("COALESCE(v" + i + ", 0) " + scalars.get(i).passes());
        }
        message.add(" OFFSET 0) txgate WHERE CAST(CASE WHEN " + passes
                + " THEN '1' ELSE 'txgate: a check did not pass' END AS integer) = 1");
    }

    /** Returns only if the error was a check's, and the transaction is again as it was. */
    private void recover(SQLException e, boolean fired) throws SQLException {
        if (ERRORS.isLost(runner, e)) {
            throw e;
        }
        if (PgJdbc.of(runner).state() == PgJdbc.DriverState.IDLE) {
            throw new CommitFailure(e);
        }
        if (ERRORS.classify(e) == ErrorKind.RACE) {
            throw e;
        }
        try {
            new PostgreSqlSavepoint(runner).rollBack();
        } catch (SQLException failed) {
            boolean beforeTheChecks =
                    failed.getCause() instanceof SQLException cause && ErrorClassifier.hasState(cause, "3B001");
            if (!beforeTheChecks) {
                throw failed;
            }
            if (ErrorClassifier.hasState(e, "57014")) {
                throw LockProtocol.notHadInTime(e);
            }
            throw fired ? new CommitFailure(e) : e;
        }
        if (ErrorClassifier.hasState(e, "57014") && deadline.hasPassed()) {
            throw deadline.exceeded();
        }
    }
}
