package dev.txgate.internal.dialect;

import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.message.SafeText;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;

/** Tells what an error means, and what it has done to the transaction. The defaults go by the standard SQLStates. */
public interface ErrorClassifier {
    int MAX_MESSAGE_LENGTH = 400;

    default ErrorKind classify(SQLException e) {
        // MariaDB's driver makes a transient connection error of every SQLState that it does not know.
        if (hasState(e, "08")
                || e instanceof SQLNonTransientConnectionException
                || e instanceof SQLRecoverableException
                || (e instanceof SQLTransientConnectionException && e.getSQLState() == null)) {
            return ErrorKind.CONNECTION_LOST;
        }
        if (hasState(e, "42")) {
            return hasState(e, "42S") ? ErrorKind.UNDEFINED_NAME : ErrorKind.INVALID_SQL;
        }
        return hasState(e, "40") ? ErrorKind.RACE : ErrorKind.OTHER;
    }

    /** Returns whether a race that a query of txgate's own has met left the transaction as it was. */
    default boolean survives(SqlRunner runner, SQLException e) throws SQLException {
        return false;
    }

    /** Returns whether the error's message is certain to quote no stored value. */
    default boolean quotesNoValue(SQLException e) {
        return classify(e).isAboutSql();
    }

    /** Returns whether a statement that has failed in this way is certain to have left no row changed. */
    default boolean undoesStatement(SQLException e) {
        return false;
    }

    /** Returns whether any error aborts the transaction. */
    default boolean errorsAbort() {
        return false;
    }

    /** Returns whether the transaction is known to be aborted, so that a commit would roll back. */
    default boolean hasAborted(SqlRunner runner) throws SQLException {
        return false;
    }

    default boolean isLost(SqlRunner runner, SQLException e) throws SQLException {
        return classify(e) == ErrorKind.CONNECTION_LOST || runner.connection().isClosed();
    }

    /** Returns whether the transaction cannot go on after this error of one of txgate's own queries. */
    default boolean endsTransaction(SqlRunner runner, SQLException e) throws SQLException {
        return isTransactionError(runner, e) && !survives(runner, e);
    }

    /** Returns whether the error is no fault of the query that met it. That includes a race that can be survived. */
    default boolean isTransactionError(SqlRunner runner, SQLException e) throws SQLException {
        ErrorKind kind = classify(e);
        return kind == ErrorKind.RACE || kind == ErrorKind.ALREADY_ABORTED || isLost(runner, e);
    }

    /** Returns the error as the end of a sentence. A message about data can quote a stored value. */
    default String describe(SQLException e, boolean mayShowValues) {
        if (!mayShowValues && !(e instanceof SQLTimeoutException) && !quotesNoValue(e)) {
            return "the database reported SQLState " + e.getSQLState()
                    + "; its message is left out, since it may quote a value.";
        }
        return SafeText.sentence(String.valueOf(e.getMessage()), MAX_MESSAGE_LENGTH);
    }

    static boolean hasState(SQLException e, String prefix) {
        return e.getSQLState() != null && e.getSQLState().startsWith(prefix);
    }
}
