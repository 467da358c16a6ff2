package dev.txgate.internal.gate;

import dev.txgate.api.Explanation;
import dev.txgate.api.JoinEngine.Field;
import dev.txgate.api.Rows;
import dev.txgate.api.RunOptions;
import dev.txgate.api.RunResult;
import dev.txgate.api.TxGateConnection.Work;
import dev.txgate.api.Verdict;
import dev.txgate.api.Verdict.Outcome;
import dev.txgate.internal.dialect.Wire;
import dev.txgate.internal.gate.Execution.Call;
import dev.txgate.internal.gate.Trial.Purpose;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a {@link dev.txgate.api.TxGateConnection} offers beyond JDBC: verdicts on demand, explanations, and a bypass. */
public final class Requests {
    private static final Logger LOG = LoggerFactory.getLogger(Requests.class);

    private final Guard guard;
    private final Transaction transaction;
    private final Wire wire;
    private final Outlook outlook;

    Requests(Guard guard, Transaction transaction) {
        this.guard = guard;
        this.transaction = transaction;
        wire = transaction.wire;
        outlook = transaction.outlook;
    }

    public Verdict check(boolean all) throws SQLException {
        return guard.upToDate(() -> {
            boolean alone = transaction.commitsEachStatement();
            if (outlook.database.rules.isEmpty()
                    || (!all && (alone || (transaction.changes.isEmpty() && !outlook.exposed)))) {
                return new Verdict(List.of(), Outcome.OPEN, Duration.ZERO);
            }
            Trial trial = new Trial(wire, outlook);
            Call<Boolean> judge = Guard.asCall(() -> {
                if (all) {
                    trial.judgeAll(outlook.plan(wire, false));
                } else {
                    trial.judge(transaction.changes, outlook.planForCommit(wire), Purpose.ASKING);
                }
            });
            try {
                Boolean unused = alone ? transaction.around(judge) : judge.run();
            } catch (SQLException e) {
                throw guard.failure(e);
            }
            return transaction.reporter.report(trial, Outcome.OPEN);
        });
    }

    /** The guarded connection is the one that publishes. */
    public RunResult run(RunOptions options, Connection guarded) throws SQLException {
        return guard.upToDate(() -> new Pipeline(transaction).run(options, guarded));
    }

    public List<String> validate() throws SQLException {
        return guard.upToDate(() -> {
            Plan plan = new Pipeline(transaction).plan();
            DryRun dryRun = new DryRun(wire, plan, outlook.race(wire));
            return transaction.reading(() -> {
                List<String> problems = dryRun.problems(rule -> true);
                problems.addAll(new Survey(wire, plan).problems());
                return problems;
            });
        });
    }

    public Map<String, List<Field>> joins() throws SQLException {
        return survey(Survey::fields);
    }

    public Rows profile(String name) throws SQLException {
        return survey(survey -> survey.profile(name));
    }

    private <T> T survey(Wire.Reader<Survey, T> question) throws SQLException {
        return guard.upToDate(() -> {
            Survey survey = new Survey(wire, new Pipeline(transaction).plan());
            return transaction.reading(() -> question.read(survey));
        });
    }

    public List<Explanation> explain() throws SQLException {
        return guard.upToDate(() -> {
            List<Explanation> explanations = new ArrayList<>();
            Plan plan = outlook.plan(wire, transaction.commitsEachStatement());
            Explainer explainer = new Explainer(wire, outlook.database.dialect, outlook.race(wire));
            for (PlannedCheck check : plan.checks) {
                explanations.add(explainer.explain(check));
            }
            return List.copyOf(explanations);
        });
    }

    public <E extends Exception> void bypass(String reason, Work<E> work) throws E, SQLException {
        if (transaction.changes.mustBeJudged) {
            throw Refusals.statement(
                    "a bypass cannot start while the transaction holds unchecked writes. Commit or roll back first");
        }
        boolean outermost = transaction.bypassFor != Thread.currentThread();
        LOG.warn("Checks are bypassed on one connection: {}", Text.oneLine(Objects.requireNonNull(reason)));
        transaction.bypassFor = Thread.currentThread();
        try {
            work.run();
        } finally {
            if (outermost) {
                transaction.bypassFor = null;
                LOG.info("The bypass has ended: {}", Text.oneLine(reason));
            }
        }
    }
}
