package dev.txgate.internal.plan;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.Narrowing.JoinedKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a table whose values a check must learn from each written row.
 *
 * @param joined null if the values are the check's key; else the join whose values they are
 * @param leads whether those values lead over that join to keys, or are only to be locked
 */
public record KeyRequirement(
        CompiledCheck check,
        Table table,
        List<String> columns,
        @Nullable JoinedKey joined,
        boolean leads) {}
