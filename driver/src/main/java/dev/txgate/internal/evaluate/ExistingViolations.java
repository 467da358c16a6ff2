package dev.txgate.internal.evaluate;

import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Rows;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.ConnectionSource;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.connection.SqlRunner.SqlFunction;
import dev.txgate.internal.dialect.CommitProtocol;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.SessionIdentity;
import dev.txgate.internal.plan.CheckDependencies;
import dev.txgate.internal.plan.CompiledCheck;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tells a failed check's new violations from those that the committed data already has.
 *
 * <p>A transaction cannot see past its own writes, so the committed data is read on a second connection. That happens
 * while the check's locks and the written rows' locks are held: no guarded commit can add a violation on these keys in
 * between, and what was rolled back to a savepoint is in neither view. The second connection must prove to be another
 * session on the same server, since the transaction itself, or a replica that lags, would excuse too much.
 */
final class ExistingViolations {
    static final int MAX_OFFENDERS = 10_000;

    private final SqlRunner runner;
    private final EvaluationContext context;
    private final Dialect dialect;

    private final CheckOutcome failed;
    private final CompiledCheck check;
    private final Deadline deadline;

    /** Why old and new cannot be told apart. The message quotes no value. */
    static final class CommittedStateUnavailable extends SQLException {
        private static final long serialVersionUID = 1L;

        CommittedStateUnavailable(String why) {
            super(why);
        }
    }

    private record CommittedViolations(RowIdentity identity, Map<List<@Nullable Object>, Integer> offenders) {}

    /** The transaction's violations: how many there are, how many are new, and the first of each kind. */
    private record NewAndOldViolations(long all, long fresh, Rows firstFresh, Rows firstOld) {}

    ExistingViolations(EvaluationContext context, CheckOutcome failed) {
        this.context = context;
        this.failed = failed;
        check = failed.run().check();
        runner = context.runner();
        dialect = context.dialect();
        deadline = context.newDeadline();
    }

    /** Returns the failed outcome with its rows, and with its final status. */
    CheckOutcome evaluate(boolean lockingRead) throws SQLException {
        try {
            BoundQuery query = Objects.requireNonNull(check.rows(failed.run().scope()));
            CommittedViolations committed = committed(query);
            return conclude(dialect.protocol()
                    .readRows(
                            runner,
                            query,
                            MAX_OFFENDERS + 1,
                            lockingRead ? CommitProtocol.RowVersions.LATEST : CommitProtocol.RowVersions.SNAPSHOT,
                            deadline,
                            labels -> {
                                SqlFunction<ResultSet, Rows> oneRow =
                                        context.masker(check).labelled(labels, 1);
                                return rows -> sort(rows, oneRow, committed);
                            }));
        } catch (SQLException e) {
            throw e instanceof CommittedStateUnavailable || dialect.errors().endsTransaction(runner, e)
                    ? e
                    : new CommittedStateUnavailable(why(e));
        }
    }

    private static String why(SQLException e) {

        return e instanceof SQLTimeoutException
                ? "reading them timed out"
                : "reading them failed with SQLState " + e.getSQLState();
    }

    private CheckOutcome conclude(NewAndOldViolations sorted) throws CommittedStateUnavailable {
        if (sorted.all > MAX_OFFENDERS) {
            throw new CommittedStateUnavailable("there are more than " + MAX_OFFENDERS);
        }
        if (sorted.all < Objects.requireNonNull(failed.measurement().failedRows())) {
            throw new CommittedStateUnavailable("fewer rows were listed than counted");
        }
        return sorted.fresh == 0
                ? failed.withRows(sorted.firstOld).as(Status.WARN, "Tolerated: no offender is new.")
                : failed.withRows(sorted.firstFresh)
                        .as(Status.FAIL, "New offenders, the only ones listed: " + sorted.fresh + ".");
    }

    private CommittedViolations committed(BoundQuery query) throws SQLException {
        CheckDependencies dependencies = check.dependencies();
        if (Collections.disjoint(dependencies.watched(), dependencies.reads())) {
            throw new CommittedStateUnavailable("it watches no table that it reads, so new ones commit unchecked");
        }
        SessionIdentity own = dialect.transactions().identity(runner);
        ConnectionSource connectionSource = context.connectionSource();
        if (connectionSource == null) {
            throw new CommittedStateUnavailable("that takes a second connection, so guard a URL or a data source");
        }
        if (own == null) {
            throw new CommittedStateUnavailable("a second connection cannot be shown to reach this database");
        }
        if (!dependencies.secured().isEmpty()
                || !dependencies
                        .resolved()
                        .keySet()
                        .containsAll(dependencies.parsed().reads())) {
            throw new CommittedStateUnavailable("a second connection may not see the tables as this one does");
        }
        try (Connection other = connectionSource.getConnection()) {
            SqlRunner aside = new SqlRunner(other);
            SessionIdentity identity = dialect.transactions().identity(aside);
            boolean idle = own.session() == null
                    && other.getAutoCommit()
                    && !dialect.transactions().inTransaction(aside);
            if (identity == null || !identity.isBeside(own, idle)) {
                throw new CommittedStateUnavailable(
                        "the second connection is not another session on the same database");
            }
            return readAside(aside, query);
        } catch (CommittedStateUnavailable e) {
            throw e;
        } catch (SQLException e) {
            throw new CommittedStateUnavailable(
                    "on a second connection, " + why(e)); // it says nothing of this transaction
        }
    }

    private CommittedViolations readAside(SqlRunner aside, BoundQuery query) throws SQLException {
        Connection other = aside.connection();
        boolean autoCommit = other.getAutoCommit();
        int level = other.getTransactionIsolation();
        if (!autoCommit) {
            other.rollback();
        }
        if (context.plans().checks().hasMetrics()) {
            dialect.functions().install(aside);
        }
        // Below this level it would see the transaction's writes, and above it may wait for them.
        other.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        other.setAutoCommit(false);
        try {
            return dialect.protocol().read(aside, query, 2 * MAX_OFFENDERS, deadline, rows -> {
                RowIdentity identity = RowIdentity.of(check.dependencies(), rows.getMetaData());
                Map<List<@Nullable Object>, Integer> offenders = new HashMap<>();
                while (rows.next()) {
                    offenders.merge(identity.of(rows), 1, Integer::sum);
                }
                return new CommittedViolations(identity, offenders);
            });
        } finally {
            aside.forgetStatements();
            other.rollback();
            other.setAutoCommit(autoCommit);
            other.setTransactionIsolation(level);
        }
    }

    /** Each committed violation excuses one row, so a second copy of it is new. */
    private NewAndOldViolations sort(ResultSet rows, SqlFunction<ResultSet, Rows> oneRow, CommittedViolations committed)
            throws SQLException {
        Map<List<@Nullable Object>, Integer> unused = new HashMap<>(committed.offenders);
        List<List<@Nullable Object>> firstFresh = new ArrayList<>();
        List<List<@Nullable Object>> firstOld = new ArrayList<>();
        long all = 0;
        long fresh = 0;
        Rows row = oneRow.read(rows);
        for (; row.size() > 0; row = oneRow.read(rows)) {
            boolean old = unused.merge(committed.identity.of(rows), -1, Integer::sum) >= 0;
            List<List<@Nullable Object>> shown = old ? firstOld : firstFresh;
            if (shown.size() < context.configuration().maxFailedRows()) {
                shown.addAll(row.values());
            }
            all++;
            fresh += old ? 0 : 1;
        }
        return new NewAndOldViolations(
                all, fresh, new Rows(row.columns(), firstFresh), new Rows(row.columns(), firstOld));
    }
}
