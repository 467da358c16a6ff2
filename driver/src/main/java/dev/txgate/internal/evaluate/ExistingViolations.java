package dev.txgate.internal.evaluate;

import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Rows;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.connection.SqlRunner.SqlFunction;
import dev.txgate.internal.dialect.CommitProtocol;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.plan.CheckDependencies;
import dev.txgate.internal.plan.CompiledCheck;
import java.sql.ResultSet;
import java.sql.SQLException;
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
 * between, and what was rolled back to a savepoint is in neither view.
 */
final class ExistingViolations {
    static final int MAX_OFFENDERS = 10_000;

    private final SqlRunner runner;
    private final EvaluationContext context;
    private final Dialect dialect;

    private final CheckOutcome failed;
    private final CompiledCheck check;
    private final Deadline deadline;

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
            BoundQuery query = Objects.requireNonNull(failed.run().rows());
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
            throw e instanceof CommittedState.Unavailable || dialect.errors().endsTransaction(runner, e)
                    ? e
                    : new CommittedState.Unavailable(CommittedState.why(e));
        }
    }

    private CheckOutcome conclude(NewAndOldViolations sorted) throws CommittedState.Unavailable {
        if (sorted.all > MAX_OFFENDERS) {
            throw new CommittedState.Unavailable("there are more than " + MAX_OFFENDERS);
        }
        if (sorted.all < Objects.requireNonNull(failed.measurement().failedRows())) {
            throw new CommittedState.Unavailable("fewer rows were listed than counted");
        }
        return sorted.fresh == 0
                ? failed.withRows(sorted.firstOld).as(Status.WARN, "Tolerated: no offender is new.")
                : failed.withRows(sorted.firstFresh)
                        .as(Status.FAIL, "New offenders, the only ones listed: " + sorted.fresh + ".");
    }

    private CommittedViolations committed(BoundQuery query) throws SQLException {
        CheckDependencies dependencies = check.dependencies();
        if (Collections.disjoint(dependencies.watched(), dependencies.reads())) {
            throw new CommittedState.Unavailable("it watches no table that it reads, so new ones commit unchecked");
        }
        return new CommittedState(context)
                .read(
                        dependencies,
                        aside -> dialect.protocol().read(aside, query, 2 * MAX_OFFENDERS, deadline, rows -> {
                            RowIdentity identity = RowIdentity.of(dependencies, rows.getMetaData());
                            Map<List<@Nullable Object>, Integer> offenders = new HashMap<>();
                            while (rows.next()) {
                                offenders.merge(identity.of(rows), 1, Integer::sum);
                            }
                            return new CommittedViolations(identity, offenders);
                        }));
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
