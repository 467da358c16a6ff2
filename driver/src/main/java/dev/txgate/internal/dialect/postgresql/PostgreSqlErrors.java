package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ErrorKind;
import java.sql.SQLException;

/** The errors of PostgreSQL. */
final class PostgreSqlErrors implements ErrorClassifier {
    @Override
    public ErrorKind classify(SQLException e) {
        return switch (String.valueOf(e.getSQLState())) {
            case "25P02" -> ErrorKind.ALREADY_ABORTED;
            case "55P03" -> ErrorKind.RACE;
            case "42P01", "42703" -> ErrorKind.UNDEFINED_NAME;
            case "2D000", "25001" -> ErrorKind.NEEDS_AUTO_COMMIT;
            case "57P01", "57P02", "57P03", "57P04", "57P05" -> ErrorKind.CONNECTION_LOST;
            default -> PgJdbc.isStaleStatement(e) ? ErrorKind.STALE_STATEMENT : ErrorClassifier.super.classify(e);
        };
    }

    /** Parsers of values, such as that of {@code tsquery}, report the same SQLStates as the parser of SQL. */
    @Override
    public boolean quotesNoValue(SQLException e) {
        return classify(e).isAboutSql() && PgJdbc.cameBeforeAnyRow(e);
    }

    @Override
    public boolean errorsAbort() {
        return true;
    }

    /** A lock timeout or a deadlock undoes only the savepoint that a read runs in. */
    @Override
    public boolean survives(SqlRunner runner, SQLException e) throws SQLException {
        return (ErrorClassifier.hasState(e, "55P03") || ErrorClassifier.hasState(e, "40P01")) && !hasAborted(runner);
    }

    @Override
    public boolean hasAborted(SqlRunner runner) throws SQLException {
        PgJdbc.DriverState state = PgJdbc.of(runner).state();
        if (state != PgJdbc.DriverState.UNKNOWN || runner.firstFailure() == null) {
            return state == PgJdbc.DriverState.FAILED;
        }
        try {
            runner.execute("SELECT 1");
            return false;
        } catch (SQLException e) {
            if (classify(e) != ErrorKind.ALREADY_ABORTED) {
                throw e;
            }
            runner.forbidCommit(); // the driver may have answered that error by going back to a savepoint
            return true;
        }
    }

    @Override
    public boolean undoesStatement(SQLException e) {
        return ErrorClassifier.hasState(e, "23");
    }
}
