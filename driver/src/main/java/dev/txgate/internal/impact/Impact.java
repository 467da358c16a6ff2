package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog.Flag;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.message.Refusals;
import dev.txgate.internal.plan.Need;
import dev.txgate.internal.plan.Plan;
import dev.txgate.internal.plan.PlannedCheck;
import dev.txgate.internal.plan.RunScope.Whole;
import dev.txgate.internal.plan.RunStrategy;
import dev.txgate.internal.query.Narrowing.Use;
import dev.txgate.internal.sql.statement.Footprint;
import dev.txgate.internal.sql.statement.RowWrite;
import dev.txgate.internal.sql.statement.Script;
import dev.txgate.internal.sql.statement.Script.Trait;
import dev.txgate.internal.sql.statement.Write.Kind;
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
public final class Impact {

    final Object planToken;

    /** The checks that run whole after it. */
    private final Map<PlannedCheck, Whole> wholes = new LinkedHashMap<>();

    /** How to learn the keys for the other checks that it can break; null if there are none. */
    private final @Nullable Capture capture;

    /** Why it may write any table, or null. */
    private @Nullable String anything;

    /** The plan for another namespace that it may write in, or null. */
    private @Nullable Plan elsewhere;

    /** Whether it calls code that could change how the session resolves names. */
    private final boolean changesSessionUnseen;

    /** Whether it wakes a check whose missing table or unfit column may have been made or mended since the catalog was read. */
    private final boolean awaitsTable;

    /** Why it must not run, with the fix; null if it may. */
    private @Nullable String refusal;

    private final List<Capture.Task> tasks = new ArrayList<>();

    public Impact(Plan plan, Sql sql) {
        planToken = plan.token();
        Script script = sql.script();
        Widening pending = new Widening(plan);
        pending.add(script.pending(), script.has(Trait.CALLS_PROCEDURE));
        boolean watched = pending.changes.stream()
                .anyMatch(change -> !plan.watchers(change.table()).isEmpty());
        RowWrite write = watched && sql.tellsRows() ? RowWrite.read(sql.text(), sql.syntax()) : null;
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
        for (Change change : pending.changes) {
            plan.watchers(change.table()).forEach(check -> weigh(plan, change, check));
        }
        tasks.removeIf(task -> wholes.containsKey(task.need().check()));
        capture = write == null || table == null || tasks.isEmpty()
                ? null
                : new Capture(write, table, tasks, plan.catalog().has(table.id(), Flag.ROW_SECURITY));
        if (anything != null) {
            plan.watchersOfAnything()
                    .forEach(check -> check.footing().watched().forEach(id -> requireRollback(plan, id, check)));
        }
        if (!script.unguarded().equals(Footprint.NONE)) {
            refuseUnguarded(plan, script);
        }
    }

    public @Nullable Capture capture() {
        return capture;
    }

    public Map<PlannedCheck, Whole> wholes() {
        return wholes;
    }

    public boolean awaitsTable() {
        return awaitsTable;
    }

    public boolean changesSessionUnseen() {
        return changesSessionUnseen;
    }

    /** Adds what the text means under another plan, where it is not known which of the two holds. */
    public Impact orUnder(Plan plan, Sql sql) {
        Impact other = new Impact(plan, sql);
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

    public @Nullable Plan elsewhere() {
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
    private static @Nullable Table target(Plan plan, RowWrite write, Footprint footprint) {
        List<TableId> candidates = plan.catalog().candidates(write.table(), plan.namespace());
        Table table = candidates.size() == 1 ? plan.catalog().tables().get(candidates.get(0)) : null;
        if (table == null
                || plan.catalog().views().containsKey(table.id())
                || !table.id().equals(plan.catalog().find(write.table(), plan.namespace()))
                || !footprint.writes().stream()
                        .allMatch(other -> other.table().equals(write.table()) && other.kind() != Kind.ANY)) {
            return null;
        }
        Set<String> named = new HashSet<>();
        if (write instanceof RowWrite.Update update) {
            named.addAll(update.assignments().keySet());
        } else if (write instanceof RowWrite.Insert insert) {
            named.addAll(insert.columns());
            named.addAll(insert.upsert() == null ? Set.of() : insert.upsert().assigned());
        }
        return table.columns().keySet().containsAll(named) ? table : null;
    }

    private static Widening precisely(Plan plan, RowWrite write, Table table, Script script) {
        Widening widening = new Widening(plan);
        widening.addCode(script.pending(), false);
        Map<String, String> own =
                table.columnNames().stream().collect(Collectors.toMap(Function.identity(), Function.identity()));
        if (write instanceof RowWrite.Insert insert) {
            widening.add(table.id(), Kind.INSERT, null, own, "");
            if (insert.upsert() != null) {
                widening.add(table.id(), Kind.UPDATE, insert.upsert().assigned(), own, "");
            }
        } else if (write instanceof RowWrite.Update update) {
            widening.add(table.id(), Kind.UPDATE, update.assignments().keySet(), own, "");
        } else {
            widening.add(table.id(), Kind.DELETE, null, own, "");
        }
        return widening;
    }

    private void weigh(Plan plan, Change change, PlannedCheck check) {
        List<Use> uses = check.uses(change.table());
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
        for (Use use : uses) {
            for (Need need : check.needs(use)) {
                List<String> origins =
                        need.columns().stream().map(change.origins()::get).toList();
                tasks.add(new Capture.Task(
                        need,
                        origins,
                        change.kind(),
                        change.columns(),
                        change.removes() && use.removingBreaks(),
                        change.adds() && use.addingBreaks()));
            }
        }
    }

    private static boolean canBreak(Plan plan, Change change, PlannedCheck check, Use use) {
        Set<String> columns = change.columns();
        if (columns != null
                && !columns.contains(Footprint.ANY_NAME)
                && !use.table().columnNames().isEmpty()) {
            Set<String> own = new HashSet<>(columns);
            own.retainAll(use.table().columnNames());
            // Rows whose keys are yet to be looked up are remembered by their primary keys.
            boolean renumbers = change.kind() == Kind.UPDATE
                    && use.table().primaryKey().stream().anyMatch(own::contains);
            if (!renumbers && (own.isEmpty() || !check.readsAny(own))) {
                return false;
            }
        }
        if (!check.rule().allowsNoOffender()) {
            return true;
        }
        // With partitions or children, only a part of its rows may be gone.
        boolean emptied = change.kind() == Kind.TRUNCATE
                && plan.catalog()
                        .relatives()
                        .getOrDefault(change.table(), Set.of())
                        .isEmpty();
        if (emptied && check.uses(change.table()).stream().anyMatch(Use::drives)) {
            return false;
        }
        return (change.adds() && use.addingBreaks()) || (change.removes() && use.removingBreaks());
    }

    private static @Nullable String whyWhole(Change change, PlannedCheck check, List<Use> uses) {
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

    private void requireRollback(Plan plan, TableId table, PlannedCheck check) {
        if (check.rule().isEnforced() && plan.catalog().has(table, Flag.NO_ROLLBACK)) {
            refusal = "it may write " + table + ", which " + check.rule().check() + " watches, and "
                    + plan.context().dialect().catalogReader().rollbackFix();
        }
    }

    private void refuseUnguarded(Plan plan, Script script) {
        Widening unguarded = new Widening(plan);
        unguarded.add(script.unguarded(), script.has(Trait.CALLS_PROCEDURE));
        boolean several = script.control() == Script.Control.BURIED || !script.has(Trait.SINGLE);
        String fix = several
                ? Refusals.BURIED_FIX
                : "Make the change with INSERT, UPDATE or DELETE, or run it inside TxGateConnection.bypass";
        for (PlannedCheck check : unguarded.anything == null ? List.<PlannedCheck>of() : plan.watchersOfAnything()) {
            if (check.rule().isEnforced()) {
                refusal = "it may write any table, and commit that before "
                        + check.rule().check() + " can run. " + fix;
            }
        }
        for (Change change : unguarded.changes) {
            for (PlannedCheck check : plan.watchers(change.table())) {
                List<Use> uses = check.uses(change.table());
                boolean excused = check.excusesWrites()
                        && !uses.isEmpty()
                        && uses.stream().noneMatch(use -> canBreak(plan, change, check, use));
                boolean building = change.kind() == Kind.RESHAPE
                        || (!change.writesRows()
                                && (!check.footing().missing().isEmpty()
                                        || check.rule().obstacle() != null));
                if (!check.rule().isEnforced() || excused || building) {
                    continue;
                }
                refusal = change.kind() == Kind.HIDE
                        ? "a temporary table called " + change.table() + " would hide the real one from "
                                + check.rule().check() + ". Give it another name"
                        : "its change to " + change.table() + " could break "
                                + check.rule().check() + ", and cannot be rolled back. " + fix;
            }
        }
    }
}
