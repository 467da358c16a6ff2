package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ErrorKind;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * Runs a query of txgate's own inside a savepoint. On PostgreSQL any error would otherwise abort the application's
 * transaction. Going back to the savepoint also restores the session's {@code statement_timeout}.
 *
 * @param allRows whether row-level security is to raise an error, rather than hide rows
 * @param prepares false for a query whose result can change its type in a migration. Prepared on the server, that would
 *     fail with an error for which pools close the connection
 */
record PostgreSqlSavepoint(SqlRunner runner, boolean allRows, boolean prepares) {
    private static final ErrorClassifier ERRORS = new PostgreSqlErrors();

    static final String SET = "SAVEPOINT txgate_own_query";
    private static final String ROLL_BACK = "ROLLBACK TO " + SET;
    private static final String RELEASE = "RELEASE " + SET;

    PostgreSqlSavepoint(SqlRunner runner) {
        this(runner, false, true);
    }

    <T> T read(BoundQuery query, int maxRows, Deadline deadline, SqlRunner.SqlFunction<ResultSet, T> reader)
            throws SQLException {
        for (boolean retried = false; ; retried = true) {
            try {
                return PgJdbc.of(runner).sendsStatementsTogether()
                        ? inOneTrip(query, maxRows, deadline, reader)
                        : stepByStep(query, maxRows, deadline, reader);
            } catch (SQLException e) {
                if (retried || !PgJdbc.isStaleStatement(e)) {
                    throw ErrorClassifier.hasState(e, "57014") && deadline.hasPassed() ? deadline.exceeded() : e;
                }
            }
        }
    }

    private <T> T inOneTrip(
            BoundQuery query, int maxRows, Deadline deadline, SqlRunner.SqlFunction<ResultSet, T> reader)
            throws SQLException {
        BoundQuery message = new BoundQuery.QueryBuilder()
                .add(
                        SET + "; SELECT pg_catalog.set_config('statement_timeout', ?, true)",
                        Long.toString(deadline.millisLeft()))
                .add(allRows ? ", pg_catalog.set_config('row_security', 'off', true); " : "; ")
                .add(query)
                .add("; " + ROLL_BACK + "; " + RELEASE)
                .build();
        try {
            return run(message, 2, maxRows, reader);
        } catch (SQLException e) {
            if (ERRORS.classify(e) != ErrorKind.ALREADY_ABORTED
                    && !ERRORS.isLost(runner, e)
                    && ERRORS.hasAborted(runner)) {
                rollBack();
            }
            throw e;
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
            result = run(query, 0, maxRows, reader);
        } catch (SQLException e) {
            if (!ERRORS.isLost(runner, e)) {
                rollBack();
            }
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
            try (ResultSet rows = result(statement, index)) {
                return reader.read(rows);
            }
        });
    }

    /** Goes back to the savepoint, and releases it. */
    void rollBack() throws SQLException {
        control(ROLL_BACK);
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
