package dev.txgate.internal.dialect.h2;

import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ErrorKind;
import java.sql.SQLException;
import java.util.Set;

/** The errors of H2. */
final class H2Errors implements ErrorClassifier {
    private static final int LOCK_TIMEOUT = 50200;

    /** A lock timeout, and a concurrent update. */
    private static final Set<Integer> RACES = Set.of(LOCK_TIMEOUT, 90131);

    @Override
    public ErrorKind classify(SQLException e) {
        return RACES.contains(e.getErrorCode()) ? ErrorKind.RACE : ErrorClassifier.super.classify(e);
    }

    @Override
    public boolean survives(SqlRunner runner, SQLException e) {
        return e.getErrorCode() == LOCK_TIMEOUT;
    }

    @Override
    public boolean undoesStatement(SQLException e) {
        return ErrorClassifier.hasState(e, "23");
    }
}
