package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ErrorKind;
import java.sql.SQLException;
import java.util.Set;

/** The errors of MySQL and MariaDB. */
final class MySqlErrors implements ErrorClassifier {
    static final int DEADLOCK = 1213;

    private static final int LOCK_WAIT_TIMEOUT = 1205;

    /** A changed record under snapshot isolation, a lock wait timeout, no room for more locks, and two deadlocks. */
    private static final Set<Integer> RACES = Set.of(1020, LOCK_WAIT_TIMEOUT, 1206, DEADLOCK, 3058);

    private static final int SIGNALLED = 1644;

    private static final Set<Integer> COLLATION_CONFLICTS = Set.of(1267, 1270, 1271);

    @Override
    public ErrorKind classify(SQLException e) {
        if (RACES.contains(e.getErrorCode())) {
            return ErrorKind.RACE;
        }
        return COLLATION_CONFLICTS.contains(e.getErrorCode())
                ? ErrorKind.INVALID_SQL
                : ErrorClassifier.super.classify(e);
    }

    @Override
    public boolean survives(SqlRunner runner, SQLException e) throws SQLException {
        return e.getErrorCode() == LOCK_WAIT_TIMEOUT
                && !runner.first("SELECT @@innodb_rollback_on_timeout LIMIT 1", row -> row.getBoolean(1));
    }

    @Override
    public boolean quotesNoValue(SQLException e) {
        return classify(e).isAboutSql() && e.getErrorCode() != SIGNALLED;
    }
}
