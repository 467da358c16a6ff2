package dev.txgate.internal.gate;

import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.GateException;
import dev.txgate.api.Mode;
import dev.txgate.api.RunOptions;
import dev.txgate.api.Verdict;
import dev.txgate.api.Verdict.Outcome;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.dialect.Deadline;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.Lock;
import dev.txgate.internal.dialect.Locking;
import dev.txgate.internal.dialect.Probe;
import dev.txgate.internal.dialect.Race;
import dev.txgate.internal.dialect.TableId;
import dev.txgate.internal.dialect.Wire;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to judge a transaction: choose, lock, run. A check's own error becomes its result. An error of the
 * transaction, such as a lost race or a lost connection, is thrown.
 */
final class Trial {
    private static final Locking UNLOCKED = Locking.none("none");

    /** A statement cannot have many more columns on some databases. */
    private static final int MAX_COMBINED = 250;

    /** So few keys fit in any statement. */
    private static final int FEW_KEYS = 16;

    private final Wire wire;
    private final Outlook outlook;
    private final Database database;
    private final Dialect dialect;
    private final Evaluation evaluation;
    private Deadline deadline;
    private List<Run> runs = List.of();
    private Locking locking = UNLOCKED;
    private long lockNanos;

    /** Whether the transaction may hold deferred constraints that have not run yet. */
    private boolean deferred;

    /** What the trial is for. */
    enum Purpose {
        /** The application asks for the verdict. */
        ASKING,
        /** A statement or a call that commits is to follow. */
        CLEARING,
        /** A plain commit is wanted, which may as well be sent with the checks. */
        COMMITTING
    }

    Trial(Wire wire, Outlook outlook) {
        this.wire = wire;
        this.outlook = outlook;
        database = outlook.database;
        dialect = database.dialect;
        deadline = Deadline.after(database.configuration.timeout());
        evaluation = new Evaluation(wire, database);
    }

    List<Run> runs() {
        return runs;
    }

    Verdict verdict(Outcome outcome) {
        return new Verdict(runs.stream().map(Run::result).toList(), outcome, Duration.ofNanos(lockNanos));
    }

    boolean refuses() {
        return runs.stream().anyMatch(Run::refuses);
    }

    /** Runs every check whole, each with the whole timeout. */
    void judgeAll(Plan plan) throws SQLException {
        try (Excursion excursion = new Excursion(wire, database, false)) {
            judgeAll(Selection.everything(plan), RunOptions.ALL.progress(), excursion);
        }
    }

    void judgeAll(List<Run> whole, RunOptions.Progress progress, Excursion excursion) throws SQLException {
        runs = whole;
        dialect.protocol().forgetResults(wire);
        int done = 0;
        for (Run run : runs) {
            run.mayTolerate = false;
            progress.starting(run.check.rule.check, done++, runs.size());
            deadline = Deadline.after(database.configuration.timeout());
            requireAllRowsVisible(run);
            if (run.status == null && run.check.rule.reach != null) {
                excursion.judge(run, false, null);
            } else if (run.status == null) {
                probe(List.of(run));
            }
        }
    }

    /** Judges the changes. If they pass and the purpose is to commit, they may be committed too. */
    void judge(Changes changes, Plan plan, Purpose purpose) throws SQLException {
        String unseen = changes.anything != null || !outlook.exposed
                ? changes.anything
                : "the application unwrapped the real connection, and may write through it unseen";
        deferred = purpose != Purpose.ASKING && (plan.catalog.hasDeferred() || outlook.exposed);
        if (unseen != null) {
            fireDeferred(true);
        }
        Selection selection = new Selection(wire, database, outlook.textKeys(), deadline);
        runs = selection.of(changes, plan, unseen);
        if (purpose != Purpose.ASKING && runs.stream().anyMatch(run -> run.check.needsLock())) {
            locking = chooseLocking(plan);
        }
        boolean joins = followJoins(selection);
        widenOversized();
        LockList names = new LockList(wire, dialect, deadline);
        List<Lock> locks = locking == UNLOCKED ? List.of() : names.of(runs, locking.usesKeys());
        if (joins && !locks.isEmpty() && locking.usesKeys()) {
            // Only now that the joins' values are locked can no other transaction change where they lead.
            acquire(locks);
            followJoins(selection);
            widenOversized();
            locks = names.of(runs, true);
        }
        runs = runs.stream()
                .filter(run -> run.keys == null || !run.keys.isEmpty())
                .toList();
        for (Run run : runs) {
            requireAllRowsVisible(run);
        }
        List<Run> open = runs.stream().filter(run -> run.status == null).toList();
        if (!open.isEmpty()) {
            dialect.protocol().forgetResults(wire);
        }
        if (open.stream().anyMatch(run -> run.check.rule.reach != null)) {
            acquire(locks);
            judgeWithExcursion(open);
            retryWhole(names);
            return;
        }
        if (purpose == Purpose.COMMITTING && !open.isEmpty() && open.size() == runs.size()) {
            if (commitIfPassing(locks)) {
                return;
            }
            open = runs.stream().filter(run -> run.status == null).toList();
        }
        if (!open.isEmpty()) {
            acquire(locks);
            probeEnforcedFirst(open);
            retryWhole(names);
        }
    }

    private Locking chooseLocking(Plan plan) throws SQLException {
        Race race = outlook.race(wire);
        String configured = race.lockTable();
        if (configured != null) {
            Set<String> tables = new HashSet<>();
            for (Run run : runs) {
                if (run.check.needsLock()) {
                    tables.add(plan.lockTable(configured, run.check));
                }
            }
            if (tables.size() > 1) {
                throw Plan.ambiguous(configured);
            }
            race = race.withLockTable(tables.iterator().next());
        }
        for (Run run : runs) {
            Footing footing = run.check.footing;
            if (run.check.needsLock() && footing.opaque() != null) {
                race = race.callingFunctions();
            }
            if (run.check.needsLock() && !footing.foreign().isEmpty() && !race.bestEffort()) {
                requireUnwritten(footing.foreign(), run);
            }
        }
        return dialect.protocol().locking(wire, race);
    }

    /** A check may read a foreign table, as long as no guarded transaction writes that. */
    private void requireUnwritten(Set<TableId> foreign, Run run) throws SQLException {
        Map<TableId, Boolean> written = dialect.keys().written(wire);
        for (TableId table : foreign) {
            if (written == null || written.getOrDefault(table, false)) {
                throw new GateException(
                        Text.oneLine(
                                "another server or storage engine keeps the rows of " + table + ", and may show "
                                        + run.check.rule.check
                                        + " an old snapshot of them, so two transactions could each pass it and break it together. Guard the database that holds the table; or accept the risk with concurrency.bestEffort: true"),
                        GateException.CANNOT_GUARD);
            }
        }
    }

    private void widenOversized() {
        for (Run run : runs) {
            if (run.keys != null
                    && run.keys.size() > FEW_KEYS
                    && run.check.scalar(run.keys).parameters().size()
                            > dialect.writer().maxParameters()) {
                run.widen("its keys are more than one statement can carry");
            }
        }
    }

    /** The filter that txgate adds can name a column that has been renamed, or that the user may not read. */
    private void retryWhole(LockList names) throws SQLException {
        List<Run> failed = runs.stream().filter(run -> run.narrowingFailed).toList();
        if (failed.isEmpty()) {
            return;
        }
        for (Run run : failed) {
            run.widen("its narrowed query could not run");
            run.status = null;
            run.note = null;
            run.loggableNote = null;
        }
        acquire(locking == UNLOCKED ? List.of() : names.of(runs, locking.usesKeys()));
        probeEnforcedFirst(failed);
        if (failed.stream().anyMatch(run -> run.status != Status.ERROR)) {
            outlook.suspectCatalog();
        }
    }

    /** The checks that can refuse go first, so that a slow datastore of a warning does not use up their time. */
    private void judgeWithExcursion(List<Run> open) throws SQLException {
        try (Excursion excursion = new Excursion(wire, database, false)) {
            for (boolean enforced : new boolean[] {true, false}) {
                List<Run> some = open.stream()
                        .filter(run -> run.check.rule.isEnforced() == enforced)
                        .toList();
                probeEnforcedFirst(some.stream()
                        .filter(run -> run.check.rule.reach == null)
                        .toList());
                for (Run run : some) {
                    if (run.check.rule.reach != null && needsLatestInFunctions(run)) {
                        throw Locking.functionReadsSnapshot();
                    } else if (run.check.rule.reach != null) {
                        excursion.judge(run, isLatest(run), deadline);
                    }
                }
            }
        }
    }

    /** Returns whether any run has joins to follow. */
    private boolean followJoins(Selection selection) throws SQLException {
        boolean any = false;
        for (Run run : runs) {
            if (!run.joins.isEmpty()) {
                any |= run.joins.keySet().stream().anyMatch(Need::leads);
                selection.followJoins(run, isLatest(run) ? dialect.writer().latestClause() : "");
            }
        }
        return any;
    }

    private void requireAllRowsVisible(Run run) throws SQLException {
        for (TableId table : run.check.footing.secured()) {
            if (!database.configuration.trust().rowSecurity().contains(table.name())
                    && dialect.catalogReader().hidesRows(wire, table)) {
                run.end(
                        Status.ERROR,
                        "row-level security hides rows of " + table
                                + " from this user. Use a role that bypasses it, or, if no hidden row can matter to the check, list the table under trust.rowSecurity");
            }
        }
    }

    /**
     * Deferred triggers can write, and deferred constraints wait for other transactions' rows. So they run before it is
     * asked what was written, and before any lock is taken that those transactions may need.
     */
    private void fireDeferred(boolean untilQuiet) throws SQLException {
        if (deferred) {
            deferred = false;
            dialect.protocol().fireDeferred(wire, untilQuiet);
            deadline = Deadline.after(deadline.timeout());
        }
    }

    private void acquire(List<Lock> locks) throws SQLException {
        if (!locks.isEmpty()) {
            fireDeferred(false);
        }
        long start = System.nanoTime();
        try {
            if (!locks.isEmpty()) {
                locking.acquire(locks, deadline);
            }
        } catch (SQLException e) {
            if (e instanceof GateException || dialect.errors().concernsTransaction(wire, e)) {
                throw e;
            }
            if (e instanceof SQLTimeoutException || deadline.hasPassed()) {
                throw new SQLException(
                        "a lock was not had within the timeout of "
                                + deadline.timeout().toMillis() + " ms",
                        "40001",
                        e);
            }
            GateException refusal = new GateException(
                    "its locks could not be taken: " + Text.flowed(String.valueOf(e.getMessage())),
                    GateException.CANNOT_GUARD);
            refusal.initCause(e);
            throw refusal;
        } finally {
            lockNanos += System.nanoTime() - start;
        }
    }

    /** Takes what more is needed for the verdict to hold from a prepare to its commit. */
    void outlastPrepare() throws SQLException {
        Locking more = locking.forPrepare();
        if (more != null) {
            locking = more;
            acquire(new LockList(wire, dialect, deadline).of(runs, true));
        }
    }

    /** Lets go of the locks. Call it whatever has happened, once the transaction has ended or the attempt has. */
    void release() throws SQLException {
        locking.release();
    }

    private boolean commitIfPassing(List<Lock> locks) throws SQLException {
        // Sent with the commit, an observed check's wait for a table could fail the transaction.
        if (!dialect.protocol().commitsWithChecks(wire)
                || runs.stream().anyMatch(run -> run.check.rule.mode == Mode.OBSERVE)) {
            return false;
        }
        // The notices of a check's function could not be told from those of a deferred trigger.
        if (deferred && runs.stream().anyMatch(run -> run.check.footing.opaque() != null)) {
            return false;
        }
        long start = System.nanoTime();
        try {
            List<@Nullable Object> values =
                    dialect.protocol().commitIfPassing(wire, locking, locks, probes(runs), deferred, deadline);
            for (int i = 0; values != null && i < runs.size(); i++) {
                evaluation.passed(runs.get(i), values.get(i), System.nanoTime() - start);
            }
            return values != null;
        } catch (SQLTimeoutException e) {
            timedOut(runs, e, start);
            return false;
        }
    }

    private void probeEnforcedFirst(List<Run> open) throws SQLException {
        if (dialect.protocol().combinesProbes()
                && open.size() > 1
                && open.size() <= MAX_COMBINED
                && fitInOneStatement(open)
                && probe(open)) {
            return;
        }
        // A slow warning must not use up the time of a check that can refuse.
        for (boolean enforced : new boolean[] {true, false}) {
            for (Run run : open) {
                if (run.status == null && run.check.rule.isEnforced() == enforced) {
                    probe(List.of(run));
                }
            }
        }
    }

    /** Runs some checks in one statement, and returns whether that worked. One check alone always gets its result. */
    private boolean probe(List<Run> some) throws SQLException {
        boolean worked = probeOnce(some);
        List<String> masks = database.configuration.mask();
        if (!masks.isEmpty()
                && some.stream().anyMatch(run -> new Masking(masks, run.check.footing).mayComputeOnMasked())) {
            dialect.protocol().forgetWarnings(wire);
        }
        return worked;
    }

    private boolean probeOnce(List<Run> some) throws SQLException {
        long start = System.nanoTime();
        List<@Nullable Object> values;
        try {
            if (deadline.hasPassed()) {
                throw deadline.exceeded();
            }
            values = dialect.protocol().values(wire, probes(some), deadline);
        } catch (SQLException e) {
            if (e instanceof GateException || evaluation.endsTrial(some, e)) {
                throw e;
            }
            if (some.size() == 1) {
                evaluation.erred(some.get(0), e, System.nanoTime() - start);
            } else if (e instanceof SQLTimeoutException) {
                timedOut(some, e, start);
            }
            return false;
        }
        long nanos = System.nanoTime() - start;
        for (int i = 0; i < some.size(); i++) {
            evaluation.judge(some.get(i), values.get(i), nanos, isLatest(some.get(i)), outlook.origin);
        }
        return true;
    }

    /** It is not known which check was slow, so if one that cannot refuse may have been, the others get another go. */
    private void timedOut(List<Run> some, SQLException e, long start) {
        if (some.stream().allMatch(run -> run.check.rule.isEnforced()) || some.size() == 1) {
            some.forEach(run -> evaluation.erred(run, e, System.nanoTime() - start));
        } else {
            deadline = Deadline.after(deadline.timeout());
        }
    }

    private List<Probe> probes(List<Run> some) {
        return some.stream()
                .map(run -> new Probe(
                        run.check.scalar(run.keys),
                        isLatest(run),
                        needsLatestInFunctions(run),
                        needsAllRows(run),
                        run.check.passesInSql))
                .toList();
    }

    private boolean fitInOneStatement(List<Run> some) {
        return probes(some).stream()
                        .mapToInt(probe -> probe.query().parameters().size())
                        .sum()
                <= dialect.writer().maxParameters();
    }

    private boolean isLatest(Run run) {
        return locking.locksByReading() && run.check.needsLock();
    }

    private boolean needsLatestInFunctions(Run run) {
        return locking.needsLatestInFunctions() && isLatest(run) && run.check.footing.opaque() != null;
    }

    /** The database cannot be told to let some policies apply and not others, so one trusted table ends the demand. */
    private boolean needsAllRows(Run run) {
        Footing footing = run.check.footing;
        Configuration.Names trusted = database.configuration.trust().rowSecurity();
        return footing.mayMeetRowSecurity()
                && (footing.opaque() != null
                        ? trusted.names().isEmpty()
                        : footing.secured().stream().noneMatch(table -> trusted.contains(table.name())));
    }
}
