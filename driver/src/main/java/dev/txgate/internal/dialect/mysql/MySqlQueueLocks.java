package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.lock.QueueLocks;
import java.sql.SQLException;
import java.util.Collection;
import java.util.stream.Collectors;

/**
 * The queue's locks on MySQL and MariaDB. An assignment takes and releases them, because a {@code SELECT}, and on MySQL a
 * {@code DO}, would change {@code FOUND_ROWS()}. An assignment gives no result, so only the clock tells that a wait ran out.
 */
record MySqlQueueLocks(SqlRunner runner) implements QueueLocks {
    @Override
    public boolean take(Collection<String> names) throws SQLException {
        long start = System.nanoTime();
        try {
            // A lock that is taken twice would have to be released twice.
            assign(names, "(IS_USED_LOCK(@) <=> CONNECTION_ID() OR GET_LOCK(@, " + WAIT.toSeconds() + "))", " AND ");
        } catch (SQLException e) {
            if (new MySqlErrors().isLost(runner, e)) {
                throw e;
            }
            // Even a deadlock among named locks leaves the transaction as it was, and it may well commit without them.
        }
        // The server's timer is not the JVM's.
        return System.nanoTime() - start < WAIT.toNanos() * 0.95;
    }

    @Override
    public void release(Collection<String> names) throws SQLException {
        assign(names, "ISNULL(RELEASE_LOCK(@))", " + ");
    }

    private void assign(Collection<String> names, String term, String operator) throws SQLException {
        runner.execute(names.stream()
                .map(name -> term.replace("@", "'" + name + "'"))
                .collect(Collectors.joining(operator, "SET @txgate_queue = ", "")));
    }
}
