package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog.Timing;
import dev.txgate.internal.catalog.Catalog.Trigger;
import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.sql.dml.Routine;
import dev.txgate.internal.sql.dml.RoutineBody;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells which triggers a write fires, and what they do to the row that is being written. */
record Triggers(CheckPlan plan) {
    /** Returns the triggers that are not trusted, with those of the table's partitions. */
    Set<Trigger> firedBy(TableId id, WriteKind kind) {
        Set<Trigger> fired = new LinkedHashSet<>();
        add(id, Set.of(kind), fired);
        for (TableId partition : plan.catalog().descendants(id)) {
            // An update can move a row from one partition to another.
            add(partition, kind == WriteKind.UPDATE ? CatalogBuilder.ALL_EVENTS : Set.of(kind), fired);
        }
        return fired;
    }

    private void add(TableId id, Set<WriteKind> kinds, Set<Trigger> fired) {
        Configuration.Trust trust = plan.context().configuration().trust();
        for (Trigger trigger : plan.catalog().triggers().getOrDefault(id, List.of())) {
            String name = trigger.name();
            boolean trusted = name == null
                    ? trust.triggers().isAll()
                    : trust.triggers().contains(name)
                            || (!trigger.function().isEmpty()
                                    && trust.functions().contains(trigger.function()));
            if (!trusted && !Collections.disjoint(trigger.events(), kinds)) {
                fired.add(trigger);
            }
        }
    }

    Set<Routine> sources(Trigger trigger) {
        return trigger.body() != null ? Set.of(trigger.body()) : plan.code().sources(trigger.function());
    }

    /** Returns whether something else is done in the write's place. */
    boolean replace(TableId id, WriteKind kind) {
        return firedBy(id, kind).stream()
                .anyMatch(trigger -> trigger.timing() == Timing.INSTEAD || trigger.timing() == Timing.RULE);
    }

    /** Returns whether an update may move rows from one partition to another. */
    boolean mayChangePartition(RowChange change) {
        return change.kind() == WriteKind.UPDATE
                && Stream.concat(Stream.of(change.id()), plan.catalog().descendants(change.id()).stream())
                        .map(id -> plan.catalog().partitionKeys().getOrDefault(id, Set.of()))
                        .anyMatch(key -> !key.isEmpty() && (key.contains("") || change.assigns(key)));
    }

    /**
     * Returns the columns that they, or a partition's own definition, may set in a new or updated row; null for all.
     */
    @Nullable
    Set<String> assigned(TableId id, WriteKind kind) {
        Set<String> columns = new HashSet<>();
        for (TableId descendant : plan.catalog().descendants(id)) {
            Table table = plan.catalog().tables().get(descendant);
            if (table == null) {
                return null;
            }
            table.columnNames().stream()
                    .filter(column -> table.column(column).fill() == Column.Fill.COMPUTED)
                    .forEach(columns::add);
        }
        for (Routine source : before(id, kind)) {
            RoutineBody body = plan.code().body(source);
            if (body == null || body.assigned() == null) {
                return null;
            }
            columns.addAll(body.assigned());
        }
        return columns;
    }

    /** Returns whether they may keep a row from being written. MySQL's can only fail the statement. */
    boolean maySkip(TableId id, WriteKind kind) {
        return !plan.context().dialect().syntax().has(SqlSyntax.Behaviour.COMPOUND_STATEMENTS)
                && before(id, kind).stream()
                        .map(plan.code()::body)
                        .anyMatch(body -> body == null || body.maySkip() || kind == WriteKind.DELETE);
    }

    private List<Routine> before(TableId id, WriteKind kind) {
        return firedBy(id, kind).stream()
                .filter(trigger -> trigger.timing() == Timing.BEFORE_ROW)
                .flatMap(trigger -> sources(trigger).stream())
                .toList();
    }
}
