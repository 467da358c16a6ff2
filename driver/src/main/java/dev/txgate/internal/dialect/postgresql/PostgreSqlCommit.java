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
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Locks, checks and commits in one round trip. A check that does not pass raises an error, so that the server skips the
 * {@code COMMIT}. That error is never shown: the caller runs the checks again, one step at a time. Above another
 * wrapper the {@code COMMIT} is left out, since that wrapper may have work of its own to do in {@code commit()}.
 *
 * <p>The checks of each role are a statement of their own, followed by a rollback to the savepoint. So the role is gone
 * before the {@code COMMIT} runs the application's deferred triggers.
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
        message.add("; " + PostgreSqlSavepoint.SET);
        List<PostgreSqlRole.Group> groups = PostgreSqlRole.groups(scalars);
        groups.forEach(group -> addGroup(message, group));
        BoundQuery query = message.add(
                        PgJdbc.of(runner).isDirectlyBelow() ? "; COMMIT" : "; RELEASE " + PostgreSqlSavepoint.SET)
                .build();
        if (query.parameters().size() > new PostgreSqlWriter().maxParameters()) {
            return null;
        }
        try {
            return runner.run(query, null, statement -> {
                try {
                    return values(statement, fires ? 4 : 2, groups, scalars.size());
                } finally {
                    if (deferred) {
                        runner.keepWarnings(statement);
                    }
                }
            });
        } catch (SQLException e) {
            recover(e, fires, scalars.stream().anyMatch(scalar -> scalar.role() != null));
            return null;
        }
    }

    private static void addGroup(BoundQuery.QueryBuilder message, PostgreSqlRole.Group group) {
        PostgreSqlRole role = group.role();
        if (role != null) {
            message.add("; ").add(role.take());
        }
        addChecks(message.add("; "), group.scalars());
        if (role != null) {
            message.add("; " + PostgreSqlSavepoint.ROLL_BACK);
        }
    }

    /** Sends the message, in which so many statements come before the first group's. */
    private static List<@Nullable Object> values(
            PreparedStatement message, int before, List<PostgreSqlRole.Group> groups, int count) throws SQLException {
        List<@Nullable Object> values = new ArrayList<>(Collections.nCopies(count, null));
        ResultSet rows = PostgreSqlSavepoint.result(message, before);
        for (PostgreSqlRole.Group group : groups) {
            boolean hasRole = group.role() != null;
            try (ResultSet own = hasRole ? next(message) : rows) {
                group.place(CommitProtocol.row(own), values);
            }
            if (hasRole) {
                message.getMoreResults(); // the rollback's
                rows = next(message);
            }
        }
        return values;
    }

    private static ResultSet next(PreparedStatement message) throws SQLException {
        message.getMoreResults();
        return message.getResultSet();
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
    private void recover(SQLException e, boolean fired, boolean hasRole) throws SQLException {
        // A function that ran as a role can quote a hidden row, under any SQLState.
        SQLException shown = hasRole && PgJdbc.cameFromFunction(e) ? PostgreSqlRole.withoutMessage(e) : e;
        if (ERRORS.isLost(runner, e)) {
            throw shown;
        }
        if (PgJdbc.of(runner).state() == PgJdbc.DriverState.IDLE) {
            throw new CommitFailure(e);
        }
        if (ERRORS.classify(e) == ErrorKind.RACE) {
            throw shown;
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
