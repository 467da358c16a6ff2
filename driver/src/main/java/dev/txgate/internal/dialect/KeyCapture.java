package dev.txgate.internal.dialect;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ways in which a database tells which rows and tables a transaction wrote. */
public interface KeyCapture {
    /**
     * Returns the tables that the transaction changed, each with whether rows were written or only its definition; null
     * if the database cannot tell.
     */
    default @Nullable Map<TableId, Boolean> written(SqlRunner runner) throws SQLException {
        return null;
    }

    /** Prepares for reading, in a transaction that will then write the table. */
    default void beforeReadingToWrite(SqlRunner runner, TableId table) throws SQLException {}

    /** Returns whether an update's count includes the rows that it matched and left as they were. */
    default boolean countsMatchedRows(SqlRunner runner) {
        return true;
    }

    /**
     * Returns the text of an insert to send with a request for its generated keys; null if they are not to be requested.
     *
     * @param end where its last token ends
     */
    default @Nullable String askForKeys(SqlRunner runner, String sql, int end, List<Column> keys, boolean prepared) {
        return sql;
    }

    /** Returns the least value that the column's counter can give from now on; null if that is not known. */
    default @Nullable Long nextCounterValue(SqlRunner runner, Table table, Column counter, Deadline deadline)
            throws SQLException {
        return null;
    }

    /** Returns whether generated keys come from {@link #counterValues}, rather than with any column that is asked for. */
    default boolean reportsOnlyCounters() {
        return false;
    }

    /**
     * Returns the values that a counter gave in the statement's last execution, or null.
     *
     * @param statement null if its generated keys were not asked for
     * @param rowEach whether each of the rows was inserted by a statement of its own
     */
    default @Nullable CounterValues counterValues(
            SqlRunner runner, @Nullable Statement statement, Table table, Column counter, int rows, boolean rowEach)
            throws SQLException {
        return null;
    }
}
