package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog.EntryFlag;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.plan.RunScope.Whole;
import dev.txgate.internal.query.Narrowing.TableReference;
import dev.txgate.internal.sql.dml.DmlParser;
import dev.txgate.internal.sql.dml.DmlStatement;
import dev.txgate.internal.sql.dml.DmlValue.Image;
import dev.txgate.internal.sql.dml.RoutineCall;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.TableName;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.Classification.Trait;
import dev.txgate.internal.sql.statement.WriteSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What running one text means for the checks of one plan. It is worked out once, and kept with the text. */
public final class StatementImpact {

    final Object planToken;

    private final ChangeLogPlan log;
    private final boolean truncates;

    /** The checks that run whole after it. */
    private final Map<CompiledCheck, Whole> wholeRuns = new LinkedHashMap<>();

    /** How to learn the keys for the other checks that it can break; null if there are none. */
    private final @Nullable KeyCapturePlan capture;

    /** Why it may write any table, or null. */
    private @Nullable String unknownWriteReason;

    private final List<String> unknownWriteReasons;
    private final WrittenTables writtenTables;
    private final Set<CompiledCheck> changeRules = new LinkedHashSet<>();
    private final Set<CompiledCheck> writtenByCode = new HashSet<>();

    /** The plan for another search path that it may write in, or null. */
    private @Nullable CheckPlan elsewhere;

    /** Whether it calls code that could change how the session resolves names. */
    private final boolean changesSessionUnseen;

    /**
     * Whether it names a schema that has not been read, or wakes a check whose missing table or unfit column may be
     * there by now.
     */
    private final boolean awaitsTable;

    /** Why it must not run, with the fix; null if it may. */
    private @Nullable String refusal;

    private final List<OldRowTask> oldRowTasks = new ArrayList<>();

    private final List<KeyCapturePlan.KeyTask> tasks = new ArrayList<>();

    public StatementImpact(CheckPlan plan, AnalyzedStatement sql) {
        planToken = plan.token();
        Classification classification = sql.classification();
        WriteSet writeSet = classification.pending();
        Set<String> routines =
                writeSet.calls().stream().filter(plan.code()::mayWrite).collect(Collectors.toSet());
        List<RoutineCall> calls = routines.isEmpty() || !sql.identifiesRows()
                ? null
                : RoutineCall.read(sql.text(), sql.syntax(), routines);
        IndirectWriteResolver pending = resolve(plan, classification, null, calls);
        DmlStatement statement = sql.identifiesRows()
                        && !writeSet.writes().isEmpty()
                        && !CheckEffect.of(plan, pending.changes).isEmpty()
                ? DmlParser.read(sql.text(), sql.syntax())
                : null;
        if (statement != null && covers(statement, writeSet, sql.syntax())) {
            pending = resolve(plan, classification, statement, calls);
        } else {
            statement = null;
        }
        boolean unread = !sql.unreadSchemas(plan.catalog()).isEmpty();
        if (unread) {
            pending.unknownWriteReasons.add("a statement names a schema whose catalog has not been read");
        }
        unknownWriteReasons =
                plan.watchersOfAnything().isEmpty() ? List.of() : List.copyOf(pending.unknownWriteReasons);
        unknownWriteReason = unknownWriteReasons.isEmpty() ? null : unknownWriteReasons.get(0);
        changesSessionUnseen = unknownWriteReason != null && (writeSet.mayWriteAnyTable() || !routines.isEmpty());
        List<CheckEffect> effects = CheckEffect.of(plan, pending.changes);
        writtenTables = WrittenTables.of(plan, pending.changes);
        awaitsTable = unread
                || effects.stream()
                        .map(CheckEffect::check)
                        .anyMatch(check -> !check.dependencies().missing().isEmpty()
                                || (check.parsed().obstacle() != null
                                        && check.parsed().isEnforced()));
        StatementFacts facts = new StatementFacts(
                plan,
                statement,
                pending.changes,
                writeSet.words(),
                routines.isEmpty() && plan.code().whyNamingWrites(writeSet.words()) == null,
                effects.stream().anyMatch(effect -> effect.check().parsed().isEnforced()));
        KeySourcePlanner planner = new KeySourcePlanner(facts);
        effects.forEach(effect -> addEffect(plan, effect, planner));
        tasks.removeIf(task -> wholeRuns.containsKey(task.requirement().check()));
        RowChange main =
                pending.changes.stream().filter(RowChange::isMain).findFirst().orElse(null);
        log = tasks.isEmpty() && wholeRuns.isEmpty()
                ? ChangeLogPlan.NONE
                : new ChangeLogPlanner(facts, planner, sql).plan(effects);
        truncates = pending.changes.stream().anyMatch(change -> !change.writesRows());
        oldRowTasks.addAll(new OldRowPlanner(facts, planner).plan(effects));
        effects.stream()
                .filter(CheckEffect::changesRowsOfRule)
                .map(CheckEffect::check)
                .forEach(changeRules::add);
        capture = tasks.isEmpty() && log.changes().isEmpty() && oldRowTasks.isEmpty()
                ? null
                : new KeyCapturePlan(tasks, log, oldRowTasks, statement, main);
        if (unknownWriteReason != null) {
            plan.watchersOfAnything()
                    .forEach(check -> check.dependencies().watched().forEach(id -> requireRollback(plan, id, check)));
        }
        if (!classification.unguarded().equals(WriteSet.NONE)) {
            String unguarded = UnguardedWrites.refusal(plan, classification);
            refusal = unguarded != null ? unguarded : refusal;
        }
    }

    public @Nullable KeyCapturePlan capture() {
        return capture;
    }

    public List<OldRowTask> oldRowTasks() {
        return oldRowTasks;
    }

    /** Returns the rules about change whose tables it writes. */
    public Set<CompiledCheck> changeRules() {
        return changeRules;
    }

    public Object planToken() {
        return planToken;
    }

    public ChangeLogPlan log() {
        return log;
    }

    /** Returns whether it can take rows away other than by writing them, and so unseen by the change log. */
    public boolean truncates() {
        return truncates;
    }

    public Map<CompiledCheck, Whole> wholeRuns() {
        return wholeRuns;
    }

    public boolean awaitsTable() {
        return awaitsTable;
    }

    public boolean changesSessionUnseen() {
        return changesSessionUnseen;
    }

    /** Adds what the text means under another plan, where it is not known which of the two holds. */
    public StatementImpact orUnder(CheckPlan plan, AnalyzedStatement sql) {
        StatementImpact other = new StatementImpact(plan, sql);
        Whole whole = new Whole("a statement was made before the session changed its schema", true);
        other.tasks.forEach(task -> wholeRuns.merge(task.requirement().check(), whole, Whole::or));
        other.wholeRuns.forEach((check, why) -> wholeRuns.merge(check, why, Whole::or));
        unknownWriteReason = unknownWriteReason != null ? unknownWriteReason : other.unknownWriteReason;
        refusal = refusal != null ? refusal : other.refusal;
        changeRules.addAll(other.changeRules);
        oldRowTasks.addAll(other.oldRowTasks);
        oldRowTasks.replaceAll(task -> task.unknown(whole.reason() + ". Prepare it again after that change"));
        elsewhere = plan;
        return this;
    }

    public @Nullable String unknownWriteReason() {
        return unknownWriteReason;
    }

    /** Returns all the reasons of that kind. */
    public List<String> unknownWriteReasons() {
        return unknownWriteReasons;
    }

    /** Returns whether the check runs whole because a trigger or a routine does not tell its rows. */
    public boolean isWrittenByCode(CompiledCheck check) {
        return writtenByCode.contains(check);
    }

    public WrittenTables writtenTables() {
        return writtenTables;
    }

    public @Nullable CheckPlan elsewhere() {
        return elsewhere;
    }

    public @Nullable String refusal() {
        return refusal;
    }

    /** Returns whether it can break no check. */
    public boolean affectsNoCheck() {
        return wholeRuns.isEmpty() && capture == null && unknownWriteReason == null && refusal == null;
    }

    private static IndirectWriteResolver resolve(
            CheckPlan plan,
            Classification classification,
            @Nullable DmlStatement statement,
            @Nullable List<RoutineCall> calls) {
        IndirectWriteResolver resolver = new IndirectWriteResolver(plan);
        if (statement == null) {
            resolver.addWrites(classification.pending());
        } else {
            resolver.addWrites(statement, classification.pending());
        }
        resolver.addCode(
                classification.pending(), calls == null ? List.of() : calls, classification.has(Trait.CALLS_PROCEDURE));
        return resolver;
    }

    /**
     * Returns whether the parser has found every write that the classifier has. That takes each table of a join for
     * written.
     */
    private static boolean covers(DmlStatement statement, WriteSet writeSet, SqlSyntax syntax) {
        Set<TableName> parsed = Stream.concat(statement.main().stream(), statement.nested().stream())
                .map(write -> write.target().name())
                .collect(Collectors.toSet());
        boolean joins = syntax.has(SqlSyntax.Grammar.MULTI_TABLE_WRITES)
                && (statement.verb() == DmlStatement.Verb.UPDATE || statement.verb() == DmlStatement.Verb.DELETE);
        return writeSet.writes().stream().allMatch(write -> joins || parsed.contains(write.table()));
    }

    private void addEffect(CheckPlan plan, CheckEffect effect, KeySourcePlanner planner) {
        CompiledCheck check = effect.check();
        RowChange change = effect.change();
        if (effect.isHarmless(plan)) {
            return;
        }
        List<TableReference> references = effect.affectedReferences(plan);
        requireRollback(plan, effect.table(), check);
        String why = effect.whyWhole(references);
        if (why == null && !references.stream().allMatch(reference -> addTasks(check, change, reference, planner))) {
            if (!change.cause().route().isEmpty() && !(change.cause() instanceof RowChange.Cascaded)) {
                writtenByCode.add(check);
            }
            why = change.cause().route().isEmpty()
                    ? "a statement wrote " + effect.table() + " in a way that does not tell which rows"
                    : effect.table() + " was written through " + change.cause().route();
        }
        if (why != null) {
            wholeRuns.merge(check, new Whole(why, change.writesRows()), Whole::or);
        }
    }

    /** Returns false if some of the keys cannot be learned. */
    private boolean addTasks(
            CompiledCheck check, RowChange change, TableReference reference, KeySourcePlanner planner) {
        for (KeyRequirement requirement : check.requirements(reference)) {
            boolean moves = change.assigns(requirement.columns());
            for (Image image : Image.values()) {
                boolean needed = image == Image.OLD
                        ? moves ? reference.removingBreaks() : !change.adds()
                        : moves ? reference.addingBreaks() : change.adds();
                KeyNeed need = needed
                        ? planner.need(
                                change,
                                image,
                                requirement.columns(),
                                new KeySourcePlanner.Demand(requirement.table(), false, false, false))
                        : null;
                if (need != null) {
                    tasks.add(new KeyCapturePlan.KeyTask(requirement, image, need));
                } else if (needed) {
                    return false;
                }
            }
        }
        return true;
    }

    private void requireRollback(CheckPlan plan, TableId table, CompiledCheck check) {
        if (check.parsed().isEnforced() && plan.catalog().has(table, EntryFlag.NO_ROLLBACK)) {
            refusal = "it may write " + table + ", which " + check.parsed().check() + " watches, and "
                    + plan.context().dialect().catalogReader().rollbackFix();
        }
    }
}
