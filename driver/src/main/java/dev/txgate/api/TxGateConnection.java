package dev.txgate.api;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A guarded connection. Reach it through any pool with {@code connection.unwrap(TxGateConnection.class)}. */
public interface TxGateConnection extends Connection {

    /**
     * Runs the checks that a commit would run now, and leaves the transaction open whatever they find. It takes no
     * locks, so the commit itself can still lose a race.
     */
    Verdict check() throws SQLException;

    /** Runs every check over whole tables, as this transaction sees them, and leaves the transaction open. */
    Verdict checkAll() throws SQLException;

    /**
     * Checks whole tables in one snapshot, as a pipeline does after a load. A check that cannot run does not stop the
     * others. Any script is published afterwards, and only if no error check failed or could not run and the audit, if
     * there is one, has stored the results. The connection must be in auto-commit mode, and is left so.
     *
     * @throws GateException before any check runs, if the options select no check or the script cannot be one
     *     transaction
     * @throws java.io.UncheckedIOException if the export fails, in which case nothing is published
     */
    RunResult run(RunOptions options) throws SQLException;

    /**
     * Has the database compile every check, and returns each problem with the check's file and line. The connection
     * must be in auto-commit mode.
     */
    List<String> validate() throws SQLException;

    /**
     * Reads the configuration's files again, for every connection that shares them. Open transactions finish under the
     * checks that they started with.
     *
     * @throws GateException if the files are bad, in which case the old checks stay
     */
    void reload() throws GateException;

    /** Dry-runs each join, and returns its fields by its name. The connection must be in auto-commit mode. */
    Map<String, List<JoinEngine.Field>> joins() throws SQLException;

    /**
     * Returns a row for each field of a join or a table, with the columns field, type, rows, nulls, distinct, min and
     * max. Masks apply. The connection must be in auto-commit mode.
     */
    Rows profile(String joinOrTable) throws SQLException;

    /** Tells how each check runs on this database. */
    List<Explanation> explain() throws SQLException;

    /**
     * Tells which checks a statement would wake, and how each would run. Nothing is executed. It assumes that the
     * values which are bound have the types of their columns.
     *
     * @throws GateException if the statement would be refused, or writes a table that does not exist
     */
    default List<WriteEffect> explain(String statement) throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    /**
     * Returns what will make checks run whole or long on this schema, such as a trigger that cannot be read or a
     * missing index, each with its fix. Also returns the entries of {@code trust} that name nothing.
     */
    default List<String> advice() throws SQLException {
        throw new SQLFeatureNotSupportedException();
    }

    /**
     * Runs migrations or repairs with the gate open. The bypass is logged with its reason, and ends when the work
     * returns or throws. Only what the work commits escapes the checks: writes that it leaves pending are checked
     * when they are committed.
     *
     * @throws GateException if the transaction already holds unchecked writes
     */
    <E extends Exception> void bypass(String reason, Work<E> work) throws E, SQLException;

    /**
     * Names the batch under which the audit stores this connection's results. It holds until it is changed, so set it
     * back to null before the connection returns to a pool.
     *
     * @throws GateException if it is blank, longer than {@link Audit#MAX_BATCH_ID}, or more than one line
     */
    void setBatchId(@Nullable String batchId) throws SQLException;

    /** Returns the batch id, or null. */
    @Nullable
    String getBatchId();

    /** Returns the audit, if the configuration has one. */
    Optional<Audit> audit();

    /** Adds a listener to every connection that shares this one's configuration. Adding it again does nothing. */
    void addListener(GateListener listener);

    /** Removes a listener that {@link #addListener} added. */
    void removeListener(GateListener listener);

    /**
     * Work to do with the gate open.
     *
     * @param <E> what it may throw
     */
    @FunctionalInterface
    interface Work<E extends Exception> {
        /** Does the work. */
        void run() throws E;
    }
}
