package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlCall;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ErrorKind;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a query of txgate's own inside a savepoint. On PostgreSQL any error would otherwise abort the application's
 * transaction. Going back to the savepoint also restores the session's {@code statement_timeout} and its role.
 *
 * @param allRows whether row-level security is to raise an error, rather than hide rows
 * @param prepares false for a query whose result can change its type in a migration. Prepared on the server, that would
 *     fail with an error for which pools close the connection
 * @param role the role to run it as; null for the application's own
 */
record PostgreSqlSavepoint(
        SqlRunner runner,
        boolean allRows,
        boolean prepares,
        @Nullable PostgreSqlRole role) {
    private static final ErrorClassifier ERRORS = new PostgreSqlErrors();

    static final String SET = "SAVEPOINT txgate_own_query";
    static final String ROLL_BACK = "ROLLBACK TO " + SET;
    private static final String RELEASE = "RELEASE " + SET;

    /** More rows than this are fetched in parts, which takes separate round trips. */
    private static final int FETCH_SIZE = 10_000;

    PostgreSqlSavepoint(SqlRunner runner) {
        this(runner, false, true, null);
    }

    <T> T read(BoundQuery query, int maxRows, Deadline deadline, SqlRunner.SqlFunction<ResultSet, T> reader)
            throws SQLException {
        for (boolean retried = false; ; retried = true) {
            try {
                return PgJdbc.of(runner).sendsStatementsTogether() && !streams(maxRows)
                        ? inOneTrip(query, maxRows, deadline, reader)
                        : stepByStep(query, maxRows, deadline, reader);
            } catch (SQLException e) {
                if (retried || !PgJdbc.isStaleStatement(e)) {
                    if (ErrorClassifier.hasState(e, "57014") && deadline.hasPassed()) {
                        throw deadline.exceeded();
                    }
                    throw role == null ? e : role.explain(e);
                }
            }
        }
    }

    /** Runs a query whose savepoint is rolled back only if it fails. */
    <T> T keepingLocks(SqlCall<T> query) throws SQLException {
        control(SET);
        T result;
        try {
            result = query.run();
        } catch (SQLException e) {
            if (!ERRORS.isLost(runner, e)) {
                rollBack();
            }
            throw e;
        }
        control(RELEASE);
        return result;
    }

    private boolean streams(int maxRows) {
        return role != null && maxRows > FETCH_SIZE;
    }

    private <T> T inOneTrip(
            BoundQuery query, int maxRows, Deadline deadline, SqlRunner.SqlFunction<ResultSet, T> reader)
            throws SQLException {
        BoundQuery.QueryBuilder message = new BoundQuery.QueryBuilder()
                .add(
                        SET + "; SELECT pg_catalog.set_config('statement_timeout', ?, true)",
                        Long.toString(deadline.millisLeft()))
                .add(allRows ? ", pg_catalog.set_config('row_security', 'off', true); " : "; ");
        if (role != null) {
            message.add(role.take()).add("; ");
        }
        message.add(query).add("; " + ROLL_BACK + "; " + RELEASE);
        try {
            return run(message.build(), role == null ? 2 : 3, maxRows, reader);
        } catch (SQLException e) {
            if (ERRORS.classify(e) != ErrorKind.ALREADY_ABORTED
                    && !ERRORS.isLost(runner, e)
                    && (ERRORS.hasAborted(runner) || mayHoldRole())) {
                rollBack();
            }
            throw e;
        }
    }

    /** After an error of its own, the driver may have sent only the first statements of a message. */
    private boolean mayHoldRole() {
        try {
            return role != null && role.name().equals(runner.first("SELECT current_user", row -> row.getString(1)));
        } catch (SQLException e) {
            return true;
        }
    }

    private <T> T stepByStep(
            BoundQuery query, int maxRows, Deadline deadline, SqlRunner.SqlFunction<ResultSet, T> reader)
            throws SQLException {
        control(SET);
        T result;
        try {
            runner.execute("SET LOCAL statement_timeout = " + deadline.millisLeft());
            if (allRows) {
                runner.execute("SET LOCAL row_security = off");
            }
            if (role != null) {
                runner.run(role.take(), null, statement -> result(statement, 0).next());
            }
            result = run(query, 0, maxRows, reader);
        } catch (SQLException e) {
            // A function can raise any SQLState, and so make a connection that holds the role seem lost.
            if (!ERRORS.isLost(runner, e)
                    || (role != null && !runner.connection().isClosed())) {
                rollBack();
            }
            throw e;
        } catch (RuntimeException | Error e) {
            rollBack();
            throw e;
        }
        rollBack();
        return result;
    }

    private <T> T run(BoundQuery statements, int index, int maxRows, SqlRunner.SqlFunction<ResultSet, T> reader)
            throws SQLException {
        return runner.run(statements, null, statement -> {
            statement.setMaxRows(maxRows);
            if (!prepares) {
                PgJdbc.of(runner).neverPrepare(statement);
            }
            try (ResultSet rows = streams(maxRows) ? cursor(statement) : result(statement, index)) {
                return reader.read(rows);
            }
        });
    }

    private static ResultSet cursor(PreparedStatement statement) throws SQLException {
        statement.setFetchSize(FETCH_SIZE);
        statement.setQueryTimeout(0);
        return statement.executeQuery();
    }

    /** Goes back to the savepoint, and releases it. If a role cannot be left that way, the session must end. */
    void rollBack() throws SQLException {
        try {
            control(ROLL_BACK);
        } catch (SQLException | RuntimeException | Error e) {
            if (role != null) {
                try (Connection connection = runner.connection()) {
                    connection.abort(Runnable::run);
                }
            }
            throw e;
        }
        control(RELEASE);
    }

    /** Where the savepoint itself fails, nobody can say which of the application's writes are left. */
    private void control(String sql) throws SQLException {
        try {
            runner.execute(sql);
        } catch (SQLException e) {
            if (ERRORS.classify(e) == ErrorKind.ALREADY_ABORTED || ERRORS.isLost(runner, e)) {
                throw e;
            }
            runner.forbidCommit();
            throw new SQLException("a savepoint of txgate's own failed, and the transaction cannot commit", "25P02", e);
        }
    }

    /** Runs several statements, and returns the result of the one with the given index. */
    static ResultSet result(PreparedStatement statements, int index) throws SQLException {
        statements.setFetchSize(0); // a cursor would not outlive the statements that follow
        statements.setQueryTimeout(0); // the driver may give every statement one, and txgate has its own
        statements.execute();
        for (int i = 0; i < index; i++) {
            statements.getMoreResults();
        }
        return statements.getResultSet();
    }
}
