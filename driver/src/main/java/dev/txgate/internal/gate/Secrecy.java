package dev.txgate.internal.gate;

import dev.txgate.internal.config.Federation.Join;
import dev.txgate.internal.sql.CheckQuery;
import dev.txgate.internal.sql.Identifier;
import dev.txgate.internal.sql.Lineage;
import dev.txgate.internal.sql.Lineage.ViewText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The masks of a check that reaches other datastores. Their catalogs are not read, so a mask hides its column in every
 * table, and whatever a {@link Join} or a view of the guarded database computes from it.
 */
final class Secrecy {
    private final Set<String> columns = new HashSet<>();
    private final List<ViewText> views;
    private final boolean all;

    /** The definition is that of the join, or empty. */
    Secrecy(List<String> masks, Footing footing, String definition) {
        masks.forEach(mask -> columns.add(Identifier.key(mask.substring(mask.indexOf('.') + 1))));
        views = new ArrayList<>(footing.views().values());
        all = masks.contains("*")
                || (!masks.isEmpty()
                        && views.stream().anyMatch(view -> view.definition().isEmpty()));
        views.add(new ViewText(definition, List.of()));
    }

    /** Returns, for each label of a query's result, whether it is masked. */
    List<Boolean> hidden(CheckQuery query, boolean ownList, List<String> labels) {
        Lineage lineage = query.lineage(columns, views);
        return IntStream.range(0, labels.size())
                .mapToObj(i -> all || lineage.isSecret(ownList ? i : -1, labels.get(i), false))
                .toList();
    }
}
