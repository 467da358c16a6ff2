package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.Catalog.EntryFlag;
import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.message.RefusalMessages;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.plan.RunScope.Whole;
import dev.txgate.internal.plan.RunStrategy;
import dev.txgate.internal.query.Narrowing.TableReference;
import dev.txgate.internal.sql.dml.DmlParser;
import dev.txgate.internal.sql.dml.DmlStatement;
import dev.txgate.internal.sql.dml.DmlValue.Image;
import dev.txgate.internal.sql.dml.RoutineCall;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.TableName;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.Classification.Trait;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import dev.txgate.internal.sql.statement.WriteSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What running one text means for the checks of one plan. It is worked out once, and kept with the text. */
public final class StatementImpact {

    final Object planToken;

    /** The checks that run whole after it. */
    private final Map<CompiledCheck, Whole> wholeRuns = new LinkedHashMap<>();

    /** How to learn the keys for the other checks that it can break; null if there are none. */
    private final @Nullable KeyCapturePlan capture;

    /** Why it may write any table, or null. */
    private @Nullable String unknownWriteReason;

    private final List<String> unknownWriteReasons;
    private final WrittenTables writtenTables;
    private final Set<CompiledCheck> writtenByCode = new HashSet<>();

    /** The plan for another search path that it may write in, or null. */
    private @Nullable CheckPlan elsewhere;

    /** Whether it calls code that could change how the session resolves names. */
    private final boolean changesSessionUnseen;

    /** Whether it names a schema that has not been read, or wakes a check whose missing table or unfit column may be there by now. */
    private final boolean awaitsTable;

    /** Why it must not run, with the fix; null if it may. */
    private @Nullable String refusal;

    private final List<KeyCapturePlan.KeyTask> tasks = new ArrayList<>();

    /** A change that may bear on a check, through this table: the changed one, or a partition or a parent of it. */
    private record Effect(CompiledCheck check, TableId table, RowChange change) {}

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
                        && !effects(plan, pending).isEmpty()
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
        List<Effect> effects = effects(plan, pending);
        writtenTables = WrittenTables.of(plan, pending.changes);
        awaitsTable = unread
                || effects.stream()
                        .map(Effect::check)
                        .anyMatch(check -> !check.dependencies().missing().isEmpty()
                                || (check.parsed().obstacle() != null
                                        && check.parsed().isEnforced()));
        KeySourcePlanner planner = new KeySourcePlanner(new StatementFacts(
                plan,
                statement,
                pending.changes,
                writeSet.words(),
                routines.isEmpty() && plan.code().whyNamingWrites(writeSet.words()) == null,
                effects.stream().anyMatch(effect -> effect.check().parsed().isEnforced())));
        effects.forEach(effect -> addEffect(plan, effect, planner));
        tasks.removeIf(task -> wholeRuns.containsKey(task.requirement().check()));
        RowChange main =
                pending.changes.stream().filter(RowChange::isMain).findFirst().orElse(null);
        capture = tasks.isEmpty() ? null : new KeyCapturePlan(tasks, statement, main);
        if (unknownWriteReason != null) {
            plan.watchersOfAnything()
                    .forEach(check -> check.dependencies().watched().forEach(id -> requireRollback(plan, id, check)));
        }
        if (!classification.unguarded().equals(WriteSet.NONE)) {
            refuseUnguarded(plan, classification);
        }
    }

    public @Nullable KeyCapturePlan capture() {
        return capture;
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

    /** Returns whether the parser has found every write that the classifier has. That takes each table of a join for written. */
    private static boolean covers(DmlStatement statement, WriteSet writeSet, SqlSyntax syntax) {
        Set<TableName> parsed = Stream.concat(statement.main().stream(), statement.nested().stream())
                .map(write -> write.target().name())
                .collect(Collectors.toSet());
        boolean joins = syntax.has(SqlSyntax.Grammar.MULTI_TABLE_WRITES)
                && (statement.verb() == DmlStatement.Verb.UPDATE || statement.verb() == DmlStatement.Verb.DELETE);
        return writeSet.writes().stream().allMatch(write -> joins || parsed.contains(write.table()));
    }

    private static List<Effect> effects(CheckPlan plan, IndirectWriteResolver resolver) {
        Catalog catalog = plan.catalog();
        List<Effect> effects = new ArrayList<>();
        BiConsumer<TableId, RowChange> add =
                (table, change) -> plan.watchers(table).forEach(check -> effects.add(new Effect(check, table, change)));
        for (RowChange change : resolver.changes) {
            add.accept(change.id(), change);
            catalog.ancestors().getOrDefault(change.id(), Set.of()).forEach(ancestor -> add.accept(ancestor, change));
            for (TableId partition : catalog.descendants(change.id())) {
                // An update can move a row from one partition to another.
                for (WriteKind kind :
                        change.kind() == WriteKind.UPDATE ? CatalogBuilder.ALL_EVENTS : Set.of(change.kind())) {
                    add.accept(
                            partition,
                            new RowChange(
                                    partition,
                                    null,
                                    kind,
                                    null,
                                    RowChange.ANY_ROWS,
                                    RowChange.ANY_ROWS,
                                    true,
                                    new RowChange.Untraced("its parent " + change.id())));
                }
            }
        }
        return effects;
    }

    private void addEffect(CheckPlan plan, Effect effect, KeySourcePlanner planner) {
        CompiledCheck check = effect.check();
        RowChange change = effect.change();
        List<TableReference> references = check.references(effect.table());
        if (check.maySkipWrites() && !references.isEmpty()) {
            references = references.stream()
                    .filter(reference -> canBreak(plan, change, check, reference))
                    .toList();
            if (references.isEmpty()) {
                return;
            }
        }
        requireRollback(plan, effect.table(), check);
        String why = whyWhole(effect.table(), check, references);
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

    private static boolean canBreak(CheckPlan plan, RowChange change, CompiledCheck check, TableReference reference) {
        Set<String> columns = change.columns();
        if (columns != null
                && !columns.contains(WriteSet.ANY_NAME)
                && !reference.table().columnNames().isEmpty()) {
            Set<String> own = new HashSet<>(columns);
            own.retainAll(reference.table().columnNames());
            // Rows whose keys are yet to be looked up are remembered by their primary keys.
            boolean renumbers = change.kind() == WriteKind.UPDATE
                    && reference.table().primaryKey().stream().anyMatch(own::contains);
            if (!renumbers && (own.isEmpty() || !check.readsAny(own))) {
                return false;
            }
        }
        if (!check.parsed().allowsNoViolation()) {
            return true;
        }
        // With partitions or children, only a part of its rows may be gone.
        boolean emptied = change.kind() == WriteKind.TRUNCATE
                && plan.catalog()
                        .relatives()
                        .getOrDefault(reference.table().id(), Set.of())
                        .isEmpty();
        if (emptied && check.references(change.id()).stream().anyMatch(TableReference::drives)) {
            return false;
        }
        return (change.adds() && reference.addingBreaks()) || (change.removes() && reference.removingBreaks());
    }

    private static @Nullable String whyWhole(TableId table, CompiledCheck check, List<TableReference> references) {
        if (check.strategy() instanceof RunStrategy.AlwaysWhole whole) {
            return whole.reason();
        }
        if (references.isEmpty()) {
            return table + " was written, which it watches and does not read";
        }
        if (references.stream().anyMatch(reference -> reference.link() == null)) {
            return table + " was written, and a row of it can bear on any key";
        }
        return null;
    }

    private void requireRollback(CheckPlan plan, TableId table, CompiledCheck check) {
        if (check.parsed().isEnforced() && plan.catalog().has(table, EntryFlag.NO_ROLLBACK)) {
            refusal = "it may write " + table + ", which " + check.parsed().check() + " watches, and "
                    + plan.context().dialect().catalogReader().rollbackFix();
        }
    }

    private void refuseUnguarded(CheckPlan plan, Classification classification) {
        IndirectWriteResolver unguarded = new IndirectWriteResolver(plan);
        unguarded.addWrites(classification.unguarded());
        unguarded.addCode(classification.unguarded(), List.of(), classification.has(Trait.CALLS_PROCEDURE));
        boolean several = classification.control() == Classification.Control.EMBEDDED_TRANSACTION_CONTROL
                || !classification.has(Trait.SINGLE);
        String fix = several
                ? RefusalMessages.EMBEDDED_CONTROL_FIX
                : "Make the change with INSERT, UPDATE or DELETE, or run it inside TxGateConnection.bypass";
        for (CompiledCheck check :
                unguarded.unknownWriteReasons.isEmpty() ? List.<CompiledCheck>of() : plan.watchersOfAnything()) {
            if (check.parsed().isEnforced()) {
                refusal = "it may write any table, and commit that before "
                        + check.parsed().check() + " can run. " + fix;
            }
        }
        for (Effect effect : effects(plan, unguarded)) {
            RowChange change = effect.change();
            CompiledCheck check = effect.check();
            List<TableReference> references = check.references(effect.table());
            boolean excused = check.maySkipWrites()
                    && !references.isEmpty()
                    && references.stream().noneMatch(reference -> canBreak(plan, change, check, reference));
            boolean building = change.kind() == WriteKind.DDL_CHANGES_COLUMNS
                    || (!change.writesRows()
                            && (!check.dependencies().missing().isEmpty()
                                    || check.parsed().obstacle() != null));
            if (!check.parsed().isEnforced() || excused || building) {
                continue;
            }
            refusal = change.kind() == WriteKind.SHADOWED_BY_TEMP_TABLE
                    ? "a temporary table called " + effect.table() + " would hide the real one from "
                            + check.parsed().check() + ". Give it another name"
                    : "its change to " + effect.table() + " could break "
                            + check.parsed().check() + (several ? ", and is committed within the same text. " : ", and cannot be rolled back. ") + fix;
        }
    }
}
