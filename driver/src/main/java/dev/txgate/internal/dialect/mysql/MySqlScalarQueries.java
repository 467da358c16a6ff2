package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.connection.SqlRunner.SqlFunction;
import dev.txgate.internal.dialect.CommitProtocol;
import dev.txgate.internal.dialect.ScalarQuery;
import dev.txgate.internal.lock.LockProtocol;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends some checks' scalar queries to MySQL or MariaDB, in as few round trips as their locking allows.
 *
 * <p>{@code FOR SHARE} does not reach into subqueries, CTEs and views. An assignment to a variable does: InnoDB reads and
 * locks the latest rows for any statement but a {@code SELECT}. An assignment gives no result, though, so a {@code SELECT}
 * must follow. MariaDB takes the two as one compound statement. MySQL has none, so there the assignment is made to fail
 * unless all the checks pass, and its success is the answer.
 */
record MySqlScalarQueries(SqlRunner runner, MySqlVersion version, List<ScalarQuery> scalars, Deadline deadline) {
    private static final Duration PLAIN_READ_GRACE = Duration.ofSeconds(1);
    private static final String ONLY_ZERO = "= 0";

    List<@Nullable Object> values() throws SQLException {
        if (scalars.stream().noneMatch(ScalarQuery::lockingRead)) {
            return selected();
        }
        boolean verifies = scalars.stream().anyMatch(ScalarQuery::latestInFunctions);
        if (version.mariaDb() && !verifies) {
            BoundQuery both = new BoundQuery.QueryBuilder()
                    .add("BEGIN NOT ATOMIC ")
                    .add(assignments())
                    .add("; ")
                    .add(select())
                    .add("; END")
                    .build();
            // A prepared one gives no result where a CTE with a parameter is used twice, though it has assigned its
            // variables.
            List<@Nullable Object> values = locking(both, MySqlScalarQueries::firstRow);
            return values.isEmpty() ? selected() : values;
        }
        if (passOnlyAtZero() && areSeenToPass()) {
            return Collections.nCopies(scalars.size(), 0L);
        }
        long before = verifies ? selectsSoFar() : 0;
        boolean unused = locking(assignments(), PreparedStatement::execute);
        if (verifies && selectsSoFar() != before) {
            throw LockProtocol.functionReadsSnapshot();
        }
        return selected();
    }

    /** Returns whether to know that they pass is to know their values. */
    boolean passOnlyAtZero() {
        return scalars.stream().allMatch(scalar -> ONLY_ZERO.equals(scalar.passes()));
    }

    /**
     * Returns true if one assignment has shown that all pass. After false they must be run for their values. A query that
     * needs no locks is never put in the assignment, where it would take them.
     */
    boolean areSeenToPass() throws SQLException {
        BoundQuery.QueryBuilder assignment = new BoundQuery.QueryBuilder().add("SET @txgate_passed = IF(");
        for (ScalarQuery scalar : scalars) {
            if (!scalar.lockingRead() || scalar.latestInFunctions() || scalar.passes() == null) {
                return false;
            }
            assignment.add("COALESCE((").add(scalar.query()).add("), 0) " + scalar.passes() + " AND ");
        }
        try {
            // A subquery of two rows is an error in every SQL mode, and one that leaves the transaction alone.
            boolean unused = locking(
                    assignment.add("TRUE, 1, (SELECT 1 UNION ALL SELECT 2))").build(), PreparedStatement::execute);
            return true;
        } catch (SQLException e) {
            if (e instanceof SQLTimeoutException || new MySqlErrors().isTransactionError(runner, e)) {
                throw e;
            }
            runner.blameApplication(e);
            return false;
        }
    }

    private BoundQuery assignments() {
        BoundQuery.QueryBuilder assignments = new BoundQuery.QueryBuilder();
        String before = "SET ";
        for (int i = 0; i < scalars.size(); i++) {
            if (scalars.get(i).lockingRead()) {
                assignments
                        .add(before + "@txgate_" + i + " = (")
                        .add(scalars.get(i).query())
                        .add(")");
                before = ", ";
            }
        }
        return assignments.build();
    }

    private BoundQuery select() {
        BoundQuery.QueryBuilder select = new BoundQuery.QueryBuilder();
        for (int i = 0; i < scalars.size(); i++) {
            select.add(i == 0 ? "SELECT " : ", ");
            if (scalars.get(i).lockingRead()) {
                select.add("@txgate_" + i);
            } else {
                select.add("(").add(scalars.get(i).query()).add(")");
            }
        }
        return select.add(" LIMIT 1").build();
    }

    private List<@Nullable Object> selected() throws SQLException {
        return runner.query(select(), 0, deadline, CommitProtocol::row);
    }

    private static List<@Nullable Object> firstRow(PreparedStatement statement) throws SQLException {
        statement.setFetchSize(0); // an unread end of the answer could hide an error
        statement.execute();
        try (ResultSet rows = statement.getResultSet()) {
            return rows == null ? List.of() : CommitProtocol.row(rows);
        }
    }

    private <T> T locking(BoundQuery query, SqlFunction<PreparedStatement, T> work) throws SQLException {
        try {
            return runner.run(query, deadline, work);
        } catch (SQLTimeoutException e) {
            throw wasWaiting() ? new SQLException(e.getMessage() + " in a wait for a lock", "40001", e) : e;
        }
    }

    /**
     * Inside an assignment a function's subqueries lock too, and its own SELECT statements do not. The server counts those,
     * also where the user may not see the function or the view that calls it.
     */
    private long selectsSoFar() throws SQLException {
        return runner.first("SHOW SESSION STATUS LIKE 'Com_select'", row -> row.getLong(2));
    }

    /** Tells a wait for a lock from a slow check, by whether the check is quick when it takes no locks. */
    private boolean wasWaiting() throws SQLException {
        try {
            List<ScalarQuery> plain = scalars.stream()
                    .map(scalar -> new ScalarQuery(scalar.query(), false, false, false, null, null))
                    .toList();
            List<@Nullable Object> unused =
                    new MySqlScalarQueries(runner, version, plain, Deadline.after(PLAIN_READ_GRACE)).selected();
            return true;
        } catch (SQLTimeoutException e) {
            return false;
        }
    }
}
