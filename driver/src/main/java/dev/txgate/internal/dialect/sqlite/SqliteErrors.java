package dev.txgate.internal.dialect.sqlite;

import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ErrorKind;
import java.sql.SQLException;
import java.util.Set;

/** The errors of SQLite. */
final class SqliteErrors implements ErrorClassifier {
    private static final Set<Integer> BUSY_OR_LOCKED = Set.of(5, 6);

    @Override
    public ErrorKind classify(SQLException e) {
        String message = String.valueOf(e.getMessage());
        if (BUSY_OR_LOCKED.contains(e.getErrorCode())) {
            return ErrorKind.RACE;
        }
        if (message.matches("(?s).*no such (table|column).*")) {
            return ErrorKind.UNDEFINED_NAME;
        }
        return message.matches("(?s).*(no such |syntax error|ambiguous).*")
                ? ErrorKind.INVALID_SQL
                : ErrorClassifier.super.classify(e);
    }
}
