package dev.txgate.internal.evaluate;

import dev.txgate.internal.connection.Deadline;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Runs the checks whose queries the guarded database does not run. It holds what it has read until it is closed. */
public interface ExternalEvaluator extends AutoCloseable {
    /**
     * Runs one check. Whatever fails outside the guarded database is the check's error, and never the transaction's.
     *
     * @param commit the commit's deadline; null outside a commit
     */
    CheckOutcome evaluate(CheckRun run, boolean lockingRead, @Nullable Deadline commit) throws SQLException;

    @Override
    void close();
}
