package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.Catalog.Action;
import dev.txgate.internal.catalog.Catalog.ForeignKey;
import dev.txgate.internal.catalog.Catalog.Trigger;
import dev.txgate.internal.catalog.Catalog.View;
import dev.txgate.internal.catalog.Column.Fill;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.Table.Quirk;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.config.Configuration.Trust;
import dev.txgate.internal.plan.Plan;
import dev.txgate.internal.sql.lexer.Syntax.Behaviour;
import dev.txgate.internal.sql.statement.Footprint;
import dev.txgate.internal.sql.statement.Write;
import dev.txgate.internal.sql.statement.Write.Kind;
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
final class Widening {
    private static final Set<String> ASSIGNING = Set.of("set", "into", "call");

    final Set<Change> changes = new LinkedHashSet<>();

    /** Why any other table may be written too, with what would help; null if none can be. */
    @Nullable
    String anything;

    private final Plan plan;
    private final Catalog catalog;
    private final Deque<Change> open = new ArrayDeque<>();
    private final Set<Change> followed = new HashSet<>();
    private final Set<Trigger> fired = new HashSet<>();

    /** Whether a write may replace rows. On some databases the writes of its triggers then do so too. */
    private boolean replaces;

    Widening(Plan plan) {
        this.plan = plan;
        catalog = plan.catalog();
    }

    /** Adds what a statement's text tells. */
    void add(Footprint footprint, boolean callsProcedure) {
        addCode(footprint, callsProcedure);
        noteReplacing(footprint);
        for (Write write : footprint.writes()) {
            List<TableId> tables = catalog.candidates(write.table(), plan.namespace());
            if (tables.isEmpty() && !catalog.listsEveryTable() && write.kind() != Kind.RESHAPE) {
                anything = write.table() + " is not among the tables that the driver lists, so it may stand for any";
            }
            for (TableId table : tables.isEmpty()
                    ? List.of(new TableId("", write.table().name().text()))
                    : tables) {
                add(table, write.kind(), write.kind() == Kind.CONVERT ? write.columns() : null, Map.of(), "");
            }
        }
    }

    private void noteReplacing(Footprint footprint) {
        if (!replaces && footprint.words().contains("replace")) {
            replaces = footprint.writes().stream().anyMatch(write -> write.kind() == Kind.ANY);
            if (replaces) {
                fired.clear();
                followed.clear();
            }
        }
    }

    /** Adds the functions that a statement may call. */
    void addCode(Footprint footprint, boolean callsProcedure) {
        if (footprint.anything()) {
            anything = "txgate cannot tell from a statement's text what it writes";
        }
        for (String call : footprint.calls()) {
            boolean unlisted = callsProcedure
                    && !catalog.knowsCall(call)
                    && !plan.context().configuration().trust().functions().contains(call);
            if (unlisted || plan.isUntrustedRoutine(call)) {
                anything = Plan.calling(call);
            }
        }
        for (String word : footprint.words().contains(Footprint.ANY_NAME)
                ? plan.riskyWords().keySet()
                : footprint.words()) {
            anything = plan.riskyWords().getOrDefault(word, anything);
        }
    }

    void add(TableId id, Kind kind, @Nullable Set<String> columns, Map<String, String> origins, String route) {
        queue(id, kind, columns, origins, route);
        while (!open.isEmpty()) {
            Change change = open.remove();
            if (followed.add(change)) {
                follow(change);
            }
        }
    }

    private void queue(
            TableId id, Kind kind, @Nullable Set<String> columns, Map<String, String> origins, String route) {
        Table table = catalog.tables().get(id);
        if (kind == Kind.ANY) {
            List.of(Kind.INSERT, Kind.UPDATE, Kind.DELETE).forEach(part -> queue(id, part, null, Map.of(), route));
            return;
        }
        Set<String> changed = columns;
        if (kind == Kind.UPDATE && columns != null && table != null) {
            changed = new HashSet<>(columns);
            for (String column : table.columnNames()) {
                if (table.column(column).fill() == Fill.COMPUTED) {
                    changed.add(column);
                }
            }
        }
        open.add(new Change(id, kind, kind == Kind.UPDATE && table == null ? null : changed, origins, route));
        if ((kind == Kind.INSERT || kind == Kind.UPDATE)
                && table != null
                && table.quirks().contains(Quirk.REPLACES_ON_CONFLICT)) {
            open.add(new Change(id, Kind.DELETE, null, Map.of(), "its ON CONFLICT REPLACE"));
        }
    }

    private void follow(Change change) {
        changes.add(change);
        TableId id = change.table();
        View view = catalog.views().get(id);
        if (view != null && change.kind() != Kind.RESHAPE) {
            if (view.hidden()) {
                anything = "the view " + id + " may stand for any table, since its definition is hidden; "
                        + plan.context().remedy(id, true) + "write to its table";
            }
            view.reads().forEach(table -> queue(table, change.kind(), null, Map.of(), "the view " + id));
        }
        react(id, change);
        for (TableId relative : catalog.relatives().getOrDefault(id, Set.of())) {
            // An update can move a row from one partition to another.
            for (Kind kind : change.kind() == Kind.UPDATE
                    ? List.of(Kind.UPDATE, Kind.INSERT, Kind.DELETE)
                    : List.of(change.kind())) {
                changes.add(new Change(relative, kind, null, Map.of(), "a partition or a parent"));
                triggers(relative, kind);
            }
            // Each partition has its own copy of the foreign keys, and may have more.
            react(relative, change);
        }
    }

    private void react(TableId id, Change change) {
        Kind kind = change.kind();
        triggers(id, kind);
        boolean dropsRows = plan.context().dialect().syntax().has(Behaviour.DROPPING_CASCADES)
                && (kind == Kind.TRUNCATE
                        || (kind == Kind.RESHAPE && !change.route().isEmpty()));
        for (ForeignKey key : catalog.cascades().getOrDefault(id, List.of())) {
            Table parent = catalog.tables().get(change.table());
            List<String> referenced =
                    key.parentColumns().contains("") && parent != null ? parent.primaryKey() : key.parentColumns();
            boolean known = !key.childColumns().isEmpty()
                    && referenced.size() == key.childColumns().size()
                    && !referenced.contains("");
            Set<String> columns = change.columns();
            boolean moved = kind == Kind.UPDATE
                    && (!known || columns == null || referenced.stream().anyMatch(columns::contains));
            Action action = kind == Kind.DELETE ? key.onDelete() : moved ? key.onUpdate() : Action.NONE;
            if (dropsRows && key.onDelete() != Action.NONE) {
                // Not as a write of rows, so that a check which also reads the dropped table sleeps.
                queue(key.child(), Kind.RESHAPE, null, Map.of(), "a cascade");
                triggers(key.child(), key.onDelete() == Action.CASCADE ? Kind.DELETE : Kind.UPDATE);
            } else if (action == Action.CASCADE && kind == Kind.DELETE) {
                queue(
                        key.child(),
                        Kind.DELETE,
                        null,
                        known ? origins(key, referenced, parent, change) : Map.of(),
                        "a cascade");
            } else if (action != Action.NONE) {
                queue(key.child(), Kind.UPDATE, known ? Set.copyOf(key.childColumns()) : null, Map.of(), "a cascade");
            }
        }
    }

    private Map<String, String> origins(
            ForeignKey key, List<String> referenced, @Nullable Table parent, Change change) {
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

    private void triggers(TableId id, Kind kind) {
        Trust trust = plan.context().configuration().trust();
        for (Trigger trigger : catalog.triggers().getOrDefault(id, List.of())) {
            String name = trigger.name();
            boolean trusted = name == null
                    ? trust.triggers().isAll()
                    : trust.triggers().contains(name)
                            || (!trigger.function().isEmpty()
                                    && trust.functions().contains(trigger.function()));
            Footprint body = trigger.body();
            if (trusted || !trigger.events().contains(kind)) {
                continue;
            }
            if (name == null) {
                anything = "the triggers of " + id + " are hidden, and may write any table; "
                        + plan.context().remedy(id, false) + "set trust.triggers to \"*\"";
            } else if (body == null) {
                anything = "the trigger or rule " + name + " on " + id
                        + " may write any table; if it writes nothing that a check reads, list it under trust.triggers";
            } else {
                fire(trigger, body, id, kind);
            }
        }
    }

    private void fire(Trigger trigger, Footprint body, TableId id, Kind kind) {
        String route = "the trigger " + trigger.name();
        if (kind != Kind.DELETE
                && body.words().contains("new")
                && ASSIGNING.stream().anyMatch(body.words()::contains)) {
            queue(id, kind, null, Map.of(), route); // it may set any column of the new row
        }
        if (fired.add(trigger)) {
            addCode(body, body.words().contains("call"));
            noteReplacing(body);
            for (Write write : body.writes()) {
                Kind done = replaces && write.kind() != Kind.DELETE ? Kind.ANY : write.kind();
                catalog.namesakes(write.table().key()).forEach(entry -> queue(entry.id(), done, null, Map.of(), route));
            }
            // A trigger runs with its definer's grants, and so can reach what the user cannot see.
            if (body.writes().stream()
                            .anyMatch(write ->
                                    catalog.namesakes(write.table().key()).isEmpty())
                    || body.calls().stream().anyMatch(call -> !catalog.knowsCall(call))) {
                anything = route
                        + " uses a table or a function that is hidden; if it writes nothing that a check reads, list it under trust.triggers";
            }
        }
    }
}
