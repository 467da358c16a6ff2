package dev.txgate.internal.plan;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.Narrowing.JoinedKey;
import dev.txgate.internal.query.Narrowing.KeyLink;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a table whose values a check must learn from each written row.
 *
 * @param joined null if the values are the check's key; else the join by which the key is reached, such as from a
 * line's {@code order_id} to its order's {@code customer_id}
 * @param leads whether the values are followed over that join to keys. If not, they are only locked, so that nobody
 * follows the join while the row moves
 */
public record KeyRequirement(
        CompiledCheck check,
        Table table,
        List<String> columns,
        @Nullable JoinedKey joined,
        boolean leads) {

    /** Returns what leads from a row of the table towards its key. */
    public static KeyRequirement toFollow(CompiledCheck check, Table table, KeyLink link) {
        return link instanceof JoinedKey joined
                ? new KeyRequirement(check, table, link.columns(), joined, true)
                : new KeyRequirement(check, table, link.columns(), null, false);
    }
}
