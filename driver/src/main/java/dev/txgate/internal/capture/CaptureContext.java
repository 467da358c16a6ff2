package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlCall;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ErrorKind;
import dev.txgate.internal.dialect.TextKeys;
import dev.txgate.internal.plan.PlanContext;
import dev.txgate.internal.sql.dml.DmlValue;
import dev.txgate.internal.sql.dml.RowWrite;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the sources of keys work with during one execution of a statement.
 *
 * @param bindings the bound values of each execution in a batch
 * @param mayReadFirst false if a query before the statement would change what it does
 * @param readsCommitted whether each statement of the transaction has a snapshot of its own
 * @param privileges tells which privileges on a table the session lacks
 * @param limit how many rows are worth reading for their keys
 */
public record CaptureContext(
        TouchedKeys changes,
        StatementExecution execution,
        List<@Nullable Object[]> bindings,
        SqlRunner runner,
        PlanContext plans,
        TextKeys textKeys,
        boolean mayReadFirst,
        boolean readsCommitted,
        SqlRunner.SqlFunction<Table, Set<TableTrait>> privileges,
        int limit) {

    Dialect dialect() {
        return plans.dialect();
    }

    Deadline deadline() {
        return Deadline.after(plans.configuration().timeout());
    }

    boolean lacks(Table table, TableTrait privilege) throws SQLException {
        return privileges.read(table).contains(privilege);
    }

    /** Returns pieces of the statement with the values that are bound to them; null if those are not all known. */
    @Nullable
    BoundQuery bound(RowWrite.SqlPart part) {
        if (bindings.size() != 1) {
            return null;
        }
        List<Object> parameters = new ArrayList<>();
        for (int index : part.parameters()) {
            Object given = KeyExtractor.given(new DmlValue.Parameter(index), bindings.get(0));
            if (given == null || given == Column.Null.NULL) {
                return null;
            }
            parameters.add(given instanceof ByteBuffer ? given : new SqlRunner.AsGiven(given));
        }
        return new BoundQuery(part.text(), parameters);
    }

    /**
     * Runs a query before the statement, and returns its result; null if it failed and the statement can still run.
     *
     * @param locks whether it takes locks that the write would take, and so may wait as long as that
     * @param shielded whether it may fail where the write would not, so that its error must not end the transaction
     */
    <T> @Nullable T readFirst(
            BoundQuery query, boolean locks, boolean shielded, SqlRunner.SqlFunction<ResultSet, T> reader)
            throws SQLException {
        ErrorClassifier errors = dialect().errors();
        try {
            if (!locks) {
                return dialect().protocol().read(runner, query, 0, deadline(), reader);
            }
            SqlCall<T> read = () -> runner.run(query, null, statement -> {
                statement.setQueryTimeout(execution.statement().getQueryTimeout());
                statement.setMaxRows(0);
                try (ResultSet rows = statement.executeQuery()) {
                    return reader.read(rows);
                }
            });
            return shielded ? dialect().protocol().shielded(runner, read) : read.run();
        } catch (SQLException e) {
            ErrorKind kind = errors.classify(e);
            boolean aboutQuery =
                    kind.isAboutSql() || e instanceof SQLSyntaxErrorException || ErrorClassifier.hasState(e, "22");
            if (locks && (kind == ErrorKind.RACE || aboutQuery || ErrorClassifier.hasState(e, "57014"))) {
                runner.blameApplication(e);
            }
            // The write would have met the same error, or can no longer run.
            if (errors.isTransactionError(runner, e)
                    || (locks
                            && (shielded
                                    ? ErrorClassifier.hasState(e, "57014")
                                    : errors.errorsAbort() || !aboutQuery))) {
                throw e;
            }
            return null;
        }
    }
}
