package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog.EntryFlag;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.message.RefusalMessages;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.plan.RunScope.Whole;
import dev.txgate.internal.plan.RunStrategy;
import dev.txgate.internal.query.Narrowing.TableReference;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.Classification.Trait;
import dev.txgate.internal.sql.statement.SimpleDml;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import dev.txgate.internal.sql.statement.WriteSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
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

    /** The plan for another search path that it may write in, or null. */
    private @Nullable CheckPlan elsewhere;

    /** Whether it calls code that could change how the session resolves names. */
    private final boolean changesSessionUnseen;

    /** Whether it writes a table of a check whose missing table or unfit column may have been made or mended since the catalog was read. */
    private final boolean awaitsTable;

    /** Why it must not run, with the fix; null if it may. */
    private @Nullable String refusal;

    private final List<KeyCapturePlan.KeyTask> tasks = new ArrayList<>();

    public StatementImpact(CheckPlan plan, AnalyzedStatement sql) {
        planToken = plan.token();
        Classification classification = sql.classification();
        IndirectWriteResolver pending = new IndirectWriteResolver(plan);
        pending.add(classification.pending(), classification.has(Trait.CALLS_PROCEDURE));
        boolean watched = pending.changes.stream()
                .anyMatch(change -> !plan.watchers(change.table()).isEmpty());
        SimpleDml write = watched && sql.identifiesRows() ? SimpleDml.read(sql.text(), sql.syntax()) : null;
        Table table = write == null ? null : target(plan, write, classification.pending());
        if (write != null && table != null) {
            pending = resolveExactly(plan, write, table, classification);
        }
        unknownWriteReason = plan.watchersOfAnything().isEmpty() ? null : pending.unknownWriteReason;
        changesSessionUnseen = unknownWriteReason != null
                && (classification.pending().mayWriteAnyTable()
                        || classification.pending().calls().stream().anyMatch(plan::isUntrustedRoutine));
        awaitsTable = pending.changes.stream()
                .anyMatch(change -> plan.watchers(change.table()).stream()
                        .anyMatch(check -> !check.dependencies().missing().isEmpty()
                                || (check.parsed().obstacle() != null
                                        && check.parsed().isEnforced())));
        for (TableChange change : pending.changes) {
            plan.watchers(change.table()).forEach(check -> addEffect(plan, change, check));
        }
        tasks.removeIf(task -> wholeRuns.containsKey(task.requirement().check()));
        capture = write == null || table == null || tasks.isEmpty()
                ? null
                : new KeyCapturePlan(write, table, tasks, plan.catalog().has(table.id(), EntryFlag.ROW_SECURITY));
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

    /** Returns the table that is written, if the catalog knows it and every column that the statement names. */
    private static @Nullable Table target(CheckPlan plan, SimpleDml write, WriteSet writeSet) {
        List<TableId> candidates = plan.catalog().candidates(write.table(), plan.searchPath());
        Table table = candidates.size() == 1 ? plan.catalog().tables().get(candidates.get(0)) : null;
        if (table == null
                || plan.catalog().views().containsKey(table.id())
                || !table.id().equals(plan.catalog().find(write.table(), plan.searchPath()))
                || !writeSet.writes().stream()
                        .allMatch(other -> other.table().equals(write.table()) && other.kind() != WriteKind.ANY)) {
            return null;
        }
        Set<String> named = new HashSet<>();
        if (write instanceof SimpleDml.Update update) {
            named.addAll(update.assignments().keySet());
        } else if (write instanceof SimpleDml.Insert insert) {
            named.addAll(insert.columns());
            named.addAll(insert.upsert() == null ? Set.of() : insert.upsert().assigned());
        }
        return table.columns().keySet().containsAll(named) ? table : null;
    }

    private static IndirectWriteResolver resolveExactly(
            CheckPlan plan, SimpleDml write, Table table, Classification classification) {
        IndirectWriteResolver resolver = new IndirectWriteResolver(plan);
        resolver.addCode(classification.pending(), false);
        Map<String, String> own =
                table.columnNames().stream().collect(Collectors.toMap(Function.identity(), Function.identity()));
        if (write instanceof SimpleDml.Insert insert) {
            resolver.add(table.id(), WriteKind.INSERT, null, own, "");
            if (insert.upsert() != null) {
                resolver.add(table.id(), WriteKind.UPDATE, insert.upsert().assigned(), own, "");
            }
        } else if (write instanceof SimpleDml.Update update) {
            resolver.add(table.id(), WriteKind.UPDATE, update.assignments().keySet(), own, "");
        } else {
            resolver.add(table.id(), WriteKind.DELETE, null, own, "");
        }
        return resolver;
    }

    private void addEffect(CheckPlan plan, TableChange change, CompiledCheck check) {
        List<TableReference> references = check.references(change.table());
        if (check.maySkipWrites() && !references.isEmpty()) {
            references = references.stream()
                    .filter(reference -> canBreak(plan, change, check, reference))
                    .toList();
            if (references.isEmpty()) {
                return;
            }
        }
        requireRollback(plan, change.table(), check);
        String why = whyWhole(change, check, references);
        if (why != null) {
            wholeRuns.merge(check, new Whole(why, change.writesRows()), Whole::or);
            return;
        }
        for (TableReference reference : references) {
            for (KeyRequirement requirement : check.requirements(reference)) {
                List<String> origins = requirement.columns().stream()
                        .map(change.origins()::get)
                        .toList();
                tasks.add(new KeyCapturePlan.KeyTask(
                        requirement,
                        origins,
                        change.kind(),
                        change.columns(),
                        change.removes() && reference.removingBreaks(),
                        change.adds() && reference.addingBreaks()));
            }
        }
    }

    private static boolean canBreak(CheckPlan plan, TableChange change, CompiledCheck check, TableReference reference) {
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
                        .getOrDefault(change.table(), Set.of())
                        .isEmpty();
        if (emptied && check.references(change.table()).stream().anyMatch(TableReference::drives)) {
            return false;
        }
        return (change.adds() && reference.addingBreaks()) || (change.removes() && reference.removingBreaks());
    }

    private static @Nullable String whyWhole(TableChange change, CompiledCheck check, List<TableReference> references) {
        TableId table = change.table();
        if (check.strategy() instanceof RunStrategy.AlwaysWhole whole) {
            return whole.reason();
        }
        if (references.isEmpty()) {
            return table + " was written, which it watches and does not read";
        }
        if (references.stream().anyMatch(reference -> reference.link() == null)) {
            return table + " was written, and a row of it can bear on any key";
        }
        boolean traced = references.stream()
                .flatMap(reference -> check.requirements(reference).stream())
                .allMatch(requirement -> change.origins().keySet().containsAll(requirement.columns()));
        if (traced) {
            return null;
        }
        return change.route().isEmpty()
                ? "a statement wrote " + table + " in a way that does not tell which rows"
                : table + " was written through " + change.route();
    }

    private void requireRollback(CheckPlan plan, TableId table, CompiledCheck check) {
        if (check.parsed().isEnforced() && plan.catalog().has(table, EntryFlag.NO_ROLLBACK)) {
            refusal = "it may write " + table + ", which " + check.parsed().check() + " watches, and "
                    + plan.context().dialect().catalogReader().rollbackFix();
        }
    }

    private void refuseUnguarded(CheckPlan plan, Classification classification) {
        IndirectWriteResolver unguarded = new IndirectWriteResolver(plan);
        unguarded.add(classification.unguarded(), classification.has(Trait.CALLS_PROCEDURE));
        boolean several = classification.control() == Classification.Control.EMBEDDED_TRANSACTION_CONTROL
                || !classification.has(Trait.SINGLE);
        String fix = several
                ? RefusalMessages.EMBEDDED_CONTROL_FIX
                : "Make the change with INSERT, UPDATE or DELETE, or run it inside TxGateConnection.bypass";
        for (CompiledCheck check :
                unguarded.unknownWriteReason == null ? List.<CompiledCheck>of() : plan.watchersOfAnything()) {
            if (check.parsed().isEnforced()) {
                refusal = "it may write any table, and commit that before "
                        + check.parsed().check() + " can run. " + fix;
            }
        }
        for (TableChange change : unguarded.changes) {
            for (CompiledCheck check : plan.watchers(change.table())) {
                List<TableReference> references = check.references(change.table());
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
                        ? "a temporary table called " + change.table() + " would hide the real one from "
                                + check.parsed().check() + ". Give it another name"
                        : "its change to " + change.table() + " could break "
                                + check.parsed().check() + ", and cannot be rolled back. " + fix;
            }
        }
    }
}
