package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.plan.CheckPlan;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a statement is known to write, as far as that matters for counting their rows.
 *
 * @param any whether it writes any table at all
 * @param counted the one whose rows its update count counts; null if there is none
 * @param uncounted whether it also writes a watched table by a number of rows that nobody is told
 */
public record WrittenTables(boolean any, @Nullable TableId counted, boolean uncounted) {
    static WrittenTables of(CheckPlan plan, List<RowChange> changes) {
        Catalog catalog = plan.catalog();
        RowChange main = changes.stream().filter(RowChange::isMain).findFirst().orElse(null);
        // A rule, even a trusted one, can report the rows of another statement.
        boolean counts = main != null
                && !Objects.requireNonNull(main.table()).traits().contains(Table.TableTrait.CANNOT_RETURN)
                && changes.stream()
                        .noneMatch(change -> change.cause() instanceof RowChange.Untraced untraced
                                && untraced.route().isEmpty());
        return new WrittenTables(
                !changes.isEmpty(),
                main != null && counts ? main.id() : null,
                changes.stream()
                        .filter(change -> !(counts && change.isMain()))
                        .flatMap(change -> Stream.concat(
                                Stream.of(change.id()),
                                catalog.relatives().getOrDefault(change.id(), Set.of()).stream()))
                        .anyMatch(table -> !plan.watchers(table).isEmpty()));
    }
}
