package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog.EntryFlag;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.message.RefusalMessages;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.RunScope.Whole;
import dev.txgate.internal.plan.RunStrategy;
import dev.txgate.internal.query.Narrowing.TableReference;
import dev.txgate.internal.sql.statement.WriteSet;
import dev.txgate.internal.sql.statement.SimpleDml;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.Classification.Trait;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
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
    private final Map<CompiledCheck, Whole> wholes = new LinkedHashMap<>();

    /** How to learn the keys for the other checks that it can break; null if there are none. */
    private final @Nullable KeyCapturePlan capture;

    /** Why it may write any table, or null. */
    private @Nullable String anything;

    /** The plan for another namespace that it may write in, or null. */
    private @Nullable CheckPlan elsewhere;

    /** Whether it calls code that could change how the session resolves names. */
    private final boolean changesSessionUnseen;

    /** Whether it wakes a check whose missing table or unfit column may have been made or mended since the catalog was read. */
    private final boolean awaitsTable;

    /** Why it must not run, with the fix; null if it may. */
    private @Nullable String refusal;

    private final List<KeyCapturePlan.KeyTask> tasks = new ArrayList<>();

    public StatementImpact(CheckPlan plan, AnalyzedStatement sql) {
        planToken = plan.token();
        Classification script = sql.script();
        IndirectWriteResolver pending = new IndirectWriteResolver(plan);
        pending.add(script.pending(), script.has(Trait.CALLS_PROCEDURE));
        boolean watched = pending.changes.stream()
                .anyMatch(change -> !plan.watchers(change.table()).isEmpty());
        SimpleDml write = watched && sql.tellsRows() ? SimpleDml.read(sql.text(), sql.syntax()) : null;
        Table table = write == null ? null : target(plan, write, script.pending());
        if (write != null && table != null) {
            pending = precisely(plan, write, table, script);
        }
        anything = plan.watchersOfAnything().isEmpty() ? null : pending.anything;
        changesSessionUnseen = anything != null
                && (script.pending().anything()
                        || script.pending().calls().stream().anyMatch(plan::isUntrustedRoutine));
        awaitsTable = pending.changes.stream()
                .anyMatch(change -> plan.watchers(change.table()).stream()
                        .anyMatch(check -> !check.footing().missing().isEmpty()
                                || (check.rule().obstacle() != null
                                        && check.rule().isEnforced())));
        for (TableChange change : pending.changes) {
            plan.watchers(change.table()).forEach(check -> weigh(plan, change, check));
        }
        tasks.removeIf(task -> wholes.containsKey(task.need().check()));
        capture = write == null || table == null || tasks.isEmpty()
                ? null
                : new KeyCapturePlan(write, table, tasks, plan.catalog().has(table.id(), EntryFlag.ROW_SECURITY));
        if (anything != null) {
            plan.watchersOfAnything()
                    .forEach(check -> check.footing().watched().forEach(id -> requireRollback(plan, id, check)));
        }
        if (!script.unguarded().equals(WriteSet.NONE)) {
            refuseUnguarded(plan, script);
        }
    }

    public @Nullable KeyCapturePlan capture() {
        return capture;
    }

    public Map<CompiledCheck, Whole> wholes() {
        return wholes;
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
        other.tasks.forEach(task -> wholes.merge(task.need().check(), whole, Whole::or));
        other.wholes.forEach((check, why) -> wholes.merge(check, why, Whole::or));
        anything = anything != null ? anything : other.anything;
        refusal = refusal != null ? refusal : other.refusal;
        elsewhere = plan;
        return this;
    }

    public @Nullable String anything() {
        return anything;
    }

    public @Nullable CheckPlan elsewhere() {
        return elsewhere;
    }

    public @Nullable String refusal() {
        return refusal;
    }

    /** Returns whether it can break no check. */
    public boolean isFree() {
        return wholes.isEmpty() && capture == null && anything == null && refusal == null;
    }

    /** Returns the table that is written, if the catalog knows it and every column that the statement names. */
    private static @Nullable Table target(CheckPlan plan, SimpleDml write, WriteSet footprint) {
        List<TableId> candidates = plan.catalog().candidates(write.table(), plan.namespace());
        Table table = candidates.size() == 1 ? plan.catalog().tables().get(candidates.get(0)) : null;
        if (table == null
                || plan.catalog().views().containsKey(table.id())
                || !table.id().equals(plan.catalog().find(write.table(), plan.namespace()))
                || !footprint.writes().stream()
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

    private static IndirectWriteResolver precisely(CheckPlan plan, SimpleDml write, Table table, Classification script) {
        IndirectWriteResolver widening = new IndirectWriteResolver(plan);
        widening.addCode(script.pending(), false);
        Map<String, String> own =
                table.columnNames().stream().collect(Collectors.toMap(Function.identity(), Function.identity()));
        if (write instanceof SimpleDml.Insert insert) {
            widening.add(table.id(), WriteKind.INSERT, null, own, "");
            if (insert.upsert() != null) {
                widening.add(table.id(), WriteKind.UPDATE, insert.upsert().assigned(), own, "");
            }
        } else if (write instanceof SimpleDml.Update update) {
            widening.add(table.id(), WriteKind.UPDATE, update.assignments().keySet(), own, "");
        } else {
            widening.add(table.id(), WriteKind.DELETE, null, own, "");
        }
        return widening;
    }

    private void weigh(CheckPlan plan, TableChange change, CompiledCheck check) {
        List<TableReference> uses = check.uses(change.table());
        if (check.excusesWrites() && !uses.isEmpty()) {
            uses = uses.stream()
                    .filter(use -> canBreak(plan, change, check, use))
                    .toList();
            if (uses.isEmpty()) {
                return;
            }
        }
        requireRollback(plan, change.table(), check);
        String why = whyWhole(change, check, uses);
        if (why != null) {
            wholes.merge(check, new Whole(why, change.writesRows()), Whole::or);
            return;
        }
        for (TableReference use : uses) {
            for (KeyRequirement need : check.needs(use)) {
                List<String> origins =
                        need.columns().stream().map(change.origins()::get).toList();
                tasks.add(new KeyCapturePlan.KeyTask(
                        need,
                        origins,
                        change.kind(),
                        change.columns(),
                        change.removes() && use.removingBreaks(),
                        change.adds() && use.addingBreaks()));
            }
        }
    }

    private static boolean canBreak(CheckPlan plan, TableChange change, CompiledCheck check, TableReference use) {
        Set<String> columns = change.columns();
        if (columns != null
                && !columns.contains(WriteSet.ANY_NAME)
                && !use.table().columnNames().isEmpty()) {
            Set<String> own = new HashSet<>(columns);
            own.retainAll(use.table().columnNames());
            // Rows whose keys are yet to be looked up are remembered by their primary keys.
            boolean renumbers = change.kind() == WriteKind.UPDATE
                    && use.table().primaryKey().stream().anyMatch(own::contains);
            if (!renumbers && (own.isEmpty() || !check.readsAny(own))) {
                return false;
            }
        }
        if (!check.rule().allowsNoOffender()) {
            return true;
        }
        // With partitions or children, only a part of its rows may be gone.
        boolean emptied = change.kind() == WriteKind.TRUNCATE
                && plan.catalog()
                        .relatives()
                        .getOrDefault(change.table(), Set.of())
                        .isEmpty();
        if (emptied && check.uses(change.table()).stream().anyMatch(TableReference::drives)) {
            return false;
        }
        return (change.adds() && use.addingBreaks()) || (change.removes() && use.removingBreaks());
    }

    private static @Nullable String whyWhole(TableChange change, CompiledCheck check, List<TableReference> uses) {
        TableId table = change.table();
        if (check.strategy() instanceof RunStrategy.AlwaysWhole whole) {
            return whole.reason();
        }
        if (uses.isEmpty()) {
            return table + " was written, which it watches and does not read";
        }
        if (uses.stream().anyMatch(use -> use.link() == null)) {
            return table + " was written, and a row of it can bear on any key";
        }
        boolean traced = uses.stream()
                .flatMap(use -> check.needs(use).stream())
                .allMatch(need -> change.origins().keySet().containsAll(need.columns()));
        if (traced) {
            return null;
        }
        return change.route().isEmpty()
                ? "a statement wrote " + table + " in a way that does not tell which rows"
                : table + " was written through " + change.route();
    }

    private void requireRollback(CheckPlan plan, TableId table, CompiledCheck check) {
        if (check.rule().isEnforced() && plan.catalog().has(table, EntryFlag.NO_ROLLBACK)) {
            refusal = "it may write " + table + ", which " + check.rule().check() + " watches, and "
                    + plan.context().dialect().catalogReader().rollbackFix();
        }
    }

    private void refuseUnguarded(CheckPlan plan, Classification script) {
        IndirectWriteResolver unguarded = new IndirectWriteResolver(plan);
        unguarded.add(script.unguarded(), script.has(Trait.CALLS_PROCEDURE));
        boolean several = script.control() == Classification.Control.BURIED || !script.has(Trait.SINGLE);
        String fix = several
                ? RefusalMessages.BURIED_FIX
                : "Make the change with INSERT, UPDATE or DELETE, or run it inside TxGateConnection.bypass";
        for (CompiledCheck check : unguarded.anything == null ? List.<CompiledCheck>of() : plan.watchersOfAnything()) {
            if (check.rule().isEnforced()) {
                refusal = "it may write any table, and commit that before "
                        + check.rule().check() + " can run. " + fix;
            }
        }
        for (TableChange change : unguarded.changes) {
            for (CompiledCheck check : plan.watchers(change.table())) {
                List<TableReference> uses = check.uses(change.table());
                boolean excused = check.excusesWrites()
                        && !uses.isEmpty()
                        && uses.stream().noneMatch(use -> canBreak(plan, change, check, use));
                boolean building = change.kind() == WriteKind.RESHAPE
                        || (!change.writesRows()
                                && (!check.footing().missing().isEmpty()
                                        || check.rule().obstacle() != null));
                if (!check.rule().isEnforced() || excused || building) {
                    continue;
                }
                refusal = change.kind() == WriteKind.HIDE
                        ? "a temporary table called " + change.table() + " would hide the real one from "
                                + check.rule().check() + ". Give it another name"
                        : "its change to " + change.table() + " could break "
                                + check.rule().check() + ", and cannot be rolled back. " + fix;
            }
        }
    }
}
