package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.connection.RealDriver;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.ErrorClassifier;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What pgjdbc says of one connection. No answer takes a round trip. */
record PgJdbc(RealDriver driver) {
    private static final String CONNECTION = "org.postgresql.jdbc.PgConnection";

    /** The state of the transaction, as the server last reported it. */
    enum DriverState {
        IDLE,
        OPEN,
        FAILED,
        /** The driver is not pgjdbc. */
        UNKNOWN
    }

    static PgJdbc of(SqlRunner runner) {
        return new PgJdbc(runner.driver());
    }

    private @Nullable Object get(String getter) {
        return RealDriver.call(driver.as(CONNECTION), getter);
    }

    DriverState state() {
        return get("getTransactionState") instanceof Enum<?> state
                ? DriverState.valueOf(state.name())
                : DriverState.UNKNOWN;
    }

    /**
     * Returns whether statements that are sent together reach the server as they are, and stop at the first error.
     * With {@code autosave} the driver goes back to savepoints of its own, in simple mode it goes on after an error,
     * and with a negative {@code prepareThreshold} it describes all statements before it runs the first.
     */
    boolean sendsStatementsTogether() {
        return get("getAutosave") instanceof Enum<?> autosave
                && autosave.name().equals("NEVER")
                && get("getPreferQueryMode") instanceof Enum<?> mode
                && !mode.name().equals("SIMPLE")
                && get("getPrepareThreshold") instanceof Integer threshold
                && threshold >= 0
                && Objects.equals(get("getForceBinary"), false)
                && !Boolean.getBoolean("org.postgresql.forceBinary");
    }

    /** Returns whether no wrapper below txgate could act on, or refuse, the call to {@code commit()}. */
    boolean isDirectlyBelow() {
        return driver.isDirectly(CONNECTION);
    }

    /** Returns whether it is pgjdbc, and will not join the inserts of a prepared batch into one. */
    boolean sendsEachInsert(boolean prepared) {
        return RealDriver.call(get("getQueryExecutor"), "isReWriteBatchedInsertsEnabled") instanceof Boolean rewrites
                && !(rewrites && prepared);
    }

    /** Keeps the statement from being prepared on the server. */
    void neverPrepare(Statement statement) {
        Object unused = RealDriver.call(driver.as(statement, "org.postgresql.PGStatement"), "setPrepareThreshold", 0);
    }

    /** Returns whether the server raised the error while it read the SQL or checked privileges, and so before any row. */
    static boolean cameBeforeAnyRow(SQLException e) {
        Object error = RealDriver.call(e, "getServerErrorMessage");
        return e.getClass() == SQLException.class
                || (RealDriver.call(error, "getPosition") instanceof Integer position && position > 0)
                || (ErrorClassifier.hasState(e, "42501")
                        && error != null
                        && RealDriver.call(error, "getWhere") == null);
    }

    /** Returns the name of the server's function that raised the error, which no locale changes; empty if not known. */
    static String routine(SQLException e) {
        return RealDriver.call(RealDriver.call(e, "getServerErrorMessage"), "getRoutine") instanceof String routine
                ? routine
                : "";
    }

    /** Returns whether the error was raised inside a stored function. */
    static boolean cameFromFunction(SQLException e) {
        return RealDriver.call(RealDriver.call(e, "getServerErrorMessage"), "getWhere") != null;
    }

    /** Returns whether the server refused a statement that was prepared before a migration or a DEALLOCATE. */
    static boolean isStaleStatement(SQLException e) {
        return ErrorClassifier.hasState(e, "26000")
                || (ErrorClassifier.hasState(e, "0A000") && routine(e).startsWith("RevalidateCached"));
    }
}
