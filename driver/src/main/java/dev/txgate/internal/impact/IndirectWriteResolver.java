package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.Catalog.Action;
import dev.txgate.internal.catalog.Catalog.ForeignKey;
import dev.txgate.internal.catalog.Catalog.Trigger;
import dev.txgate.internal.catalog.Catalog.View;
import dev.txgate.internal.catalog.Column.Fill;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.Table.TableTrait;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.config.Configuration.Trust;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.sql.lexer.SqlSyntax.Behaviour;
import dev.txgate.internal.sql.statement.TableWrite;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import dev.txgate.internal.sql.statement.WriteSet;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows a statement's writes through views, partitions, triggers and cascades to every table that they change. */
final class IndirectWriteResolver {
    private static final Set<String> ASSIGNING = Set.of("set", "into", "call");

    final Set<TableChange> changes = new LinkedHashSet<>();

    /** Why any other table may be written too, with what would help; null if none can be. */
    @Nullable
    String unknownWriteReason;

    private final CheckPlan plan;
    private final Catalog catalog;
    private final Deque<TableChange> open = new ArrayDeque<>();
    private final Set<TableChange> followed = new HashSet<>();
    private final Set<Trigger> fired = new HashSet<>();

    /** Whether a write may replace rows. On some databases the writes of its triggers then do so too. */
    private boolean replaces;

    IndirectWriteResolver(CheckPlan plan) {
        this.plan = plan;
        catalog = plan.catalog();
    }

    /** Adds what a statement's text tells. */
    void add(WriteSet writeSet, boolean callsProcedure) {
        addCode(writeSet, callsProcedure);
        noteReplacing(writeSet);
        for (TableWrite write : writeSet.writes()) {
            List<TableId> tables = catalog.candidates(write.table(), plan.searchPath());
            if (tables.isEmpty() && !catalog.listsEveryTable() && write.kind() != WriteKind.DDL_CHANGES_COLUMNS) {
                unknownWriteReason =
                        write.table() + " is not among the tables that the driver lists, so it may stand for any";
            }
            for (TableId table : tables.isEmpty()
                    ? List.of(new TableId("", write.table().name().text()))
                    : tables) {
                add(
                        table,
                        write.kind(),
                        write.kind() == WriteKind.DDL_CONVERTS_VALUES ? write.columns() : null,
                        Map.of(),
                        "");
            }
        }
    }

    private void noteReplacing(WriteSet writeSet) {
        if (!replaces && writeSet.words().contains("replace")) {
            replaces = writeSet.writes().stream().anyMatch(write -> write.kind() == WriteKind.ANY);
            if (replaces) {
                fired.clear();
                followed.clear();
            }
        }
    }

    /** Adds the functions that a statement may call. */
    void addCode(WriteSet writeSet, boolean callsProcedure) {
        if (writeSet.mayWriteAnyTable()) {
            unknownWriteReason = "txgate cannot tell from a statement's text what it writes";
        }
        for (String call : writeSet.calls()) {
            boolean unlisted = callsProcedure
                    && !catalog.knowsCall(call)
                    && !plan.context().configuration().trust().functions().contains(call);
            if (unlisted || plan.isUntrustedRoutine(call)) {
                unknownWriteReason = CheckPlan.calling(call);
            }
        }
        for (String word :
                writeSet.words().contains(WriteSet.ANY_NAME) ? plan.riskyWords().keySet() : writeSet.words()) {
            unknownWriteReason = plan.riskyWords().getOrDefault(word, unknownWriteReason);
        }
    }

    void add(TableId id, WriteKind kind, @Nullable Set<String> columns, Map<String, String> origins, String route) {
        queue(id, kind, columns, origins, route);
        while (!open.isEmpty()) {
            TableChange change = open.remove();
            if (followed.add(change)) {
                follow(change);
            }
        }
    }

    private void queue(
            TableId id, WriteKind kind, @Nullable Set<String> columns, Map<String, String> origins, String route) {
        Table table = catalog.tables().get(id);
        if (kind == WriteKind.ANY) {
            List.of(WriteKind.INSERT, WriteKind.UPDATE, WriteKind.DELETE)
                    .forEach(part -> queue(id, part, null, Map.of(), route));
            return;
        }
        Set<String> changed = columns;
        if (kind == WriteKind.UPDATE && columns != null && table != null) {
            changed = new HashSet<>(columns);
            for (String column : table.columnNames()) {
                if (table.column(column).fill() == Fill.COMPUTED) {
                    changed.add(column);
                }
            }
        }
        open.add(new TableChange(id, kind, kind == WriteKind.UPDATE && table == null ? null : changed, origins, route));
        if ((kind == WriteKind.INSERT || kind == WriteKind.UPDATE)
                && table != null
                && table.traits().contains(TableTrait.REPLACES_ON_CONFLICT)) {
            open.add(new TableChange(id, WriteKind.DELETE, null, Map.of(), "its ON CONFLICT REPLACE"));
        }
    }

    private void follow(TableChange change) {
        changes.add(change);
        TableId id = change.table();
        View view = catalog.views().get(id);
        if (view != null && change.kind() != WriteKind.DDL_CHANGES_COLUMNS) {
            if (view.hidden()) {
                unknownWriteReason = "the view " + id + " may stand for any table, since its definition is hidden; "
                        + plan.context().remedy(id, true) + "write to its table";
            }
            view.reads().forEach(table -> queue(table, change.kind(), null, Map.of(), "the view " + id));
        }
        react(id, change);
        for (TableId relative : catalog.relatives().getOrDefault(id, Set.of())) {
            // An update can move a row from one partition to another.
            for (WriteKind kind : change.kind() == WriteKind.UPDATE
                    ? List.of(WriteKind.UPDATE, WriteKind.INSERT, WriteKind.DELETE)
                    : List.of(change.kind())) {
                changes.add(new TableChange(relative, kind, null, Map.of(), "a partition or a parent"));
                triggers(relative, kind);
            }
            // Each partition has its own copy of the foreign keys, and may have more.
            react(relative, change);
        }
    }

    private void react(TableId id, TableChange change) {
        WriteKind kind = change.kind();
        triggers(id, kind);
        boolean dropsRows = plan.context().dialect().syntax().has(Behaviour.DROPPING_CASCADES)
                && (kind == WriteKind.TRUNCATE
                        || (kind == WriteKind.DDL_CHANGES_COLUMNS
                                && !change.route().isEmpty()));
        for (ForeignKey key : catalog.cascades().getOrDefault(id, List.of())) {
            Table parent = catalog.tables().get(change.table());
            List<String> referenced =
                    key.parentColumns().contains("") && parent != null ? parent.primaryKey() : key.parentColumns();
            boolean known = !key.childColumns().isEmpty()
                    && referenced.size() == key.childColumns().size()
                    && !referenced.contains("");
            Set<String> columns = change.columns();
            boolean moved = kind == WriteKind.UPDATE
                    && (!known || columns == null || referenced.stream().anyMatch(columns::contains));
            Action action = kind == WriteKind.DELETE ? key.onDelete() : moved ? key.onUpdate() : Action.NONE;
            if (dropsRows && key.onDelete() != Action.NONE) {
                // Not as a write of rows, so that a check which also reads the dropped table is skipped.
                queue(key.child(), WriteKind.DDL_CHANGES_COLUMNS, null, Map.of(), "a cascade");
                triggers(key.child(), key.onDelete() == Action.CASCADE ? WriteKind.DELETE : WriteKind.UPDATE);
            } else if (action == Action.CASCADE && kind == WriteKind.DELETE) {
                queue(
                        key.child(),
                        WriteKind.DELETE,
                        null,
                        known ? origins(key, referenced, parent, change) : Map.of(),
                        "a cascade");
            } else if (action != Action.NONE) {
                queue(
                        key.child(),
                        WriteKind.UPDATE,
                        known ? Set.copyOf(key.childColumns()) : null,
                        Map.of(),
                        "a cascade");
            }
        }
    }

    private Map<String, String> origins(
            ForeignKey key, List<String> referenced, @Nullable Table parent, TableChange change) {
        Table child = catalog.tables().get(key.child());
        Map<String, String> origins = new HashMap<>();
        for (int i = 0; i < referenced.size() && child != null && parent != null; i++) {
            String column = key.childColumns().get(i);
            String origin = change.origins().get(referenced.get(i));
            String domain = child.domain(column);
            if (origin != null && domain != null && domain.equals(parent.domain(referenced.get(i)))) {
                origins.put(column, origin);
            }
        }
        return origins;
    }

    private void triggers(TableId id, WriteKind kind) {
        Trust trust = plan.context().configuration().trust();
        for (Trigger trigger : catalog.triggers().getOrDefault(id, List.of())) {
            String name = trigger.name();
            boolean trusted = name == null
                    ? trust.triggers().isAll()
                    : trust.triggers().contains(name)
                            || (!trigger.function().isEmpty()
                                    && trust.functions().contains(trigger.function()));
            WriteSet body = trigger.body();
            if (trusted || !trigger.events().contains(kind)) {
                continue;
            }
            if (name == null) {
                unknownWriteReason = "the triggers of " + id + " are hidden, and may write any table; "
                        + plan.context().remedy(id, false) + "set trust.triggers to \"*\"";
            } else if (body == null) {
                unknownWriteReason = "the trigger or rule " + name + " on " + id
                        + " may write any table; if it writes nothing that a check reads, list it under trust.triggers";
            } else {
                fire(trigger, body, id, kind);
            }
        }
    }

    private void fire(Trigger trigger, WriteSet body, TableId id, WriteKind kind) {
        String route = "the trigger " + trigger.name();
        if (kind != WriteKind.DELETE
                && body.words().contains("new")
                && ASSIGNING.stream().anyMatch(body.words()::contains)) {
            queue(id, kind, null, Map.of(), route); // it may set any column of the new row
        }
        if (fired.add(trigger)) {
            addCode(body, body.words().contains("call"));
            noteReplacing(body);
            for (TableWrite write : body.writes()) {
                WriteKind done = replaces && write.kind() != WriteKind.DELETE ? WriteKind.ANY : write.kind();
                catalog.entriesNamed(write.table().key())
                        .forEach(entry -> queue(entry.id(), done, null, Map.of(), route));
            }
            // A trigger runs with its definer's grants, and so can reach what the user cannot see.
            if (body.writes().stream()
                            .anyMatch(write ->
                                    catalog.entriesNamed(write.table().key()).isEmpty())
                    || body.calls().stream().anyMatch(call -> !catalog.knowsCall(call))) {
                unknownWriteReason = route
                        + " uses a table or a function that is hidden; if it writes nothing that a check reads, list it under trust.triggers";
            }
        }
    }
}
