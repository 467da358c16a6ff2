package dev.txgate.internal.plan;

import dev.txgate.internal.catalog.Column;
import java.util.List;

/** Whether a commit can run a check for some keys only. */
public sealed interface RunStrategy {
    /**
     * It can.
     *
     * @param columns those that hold the key, in one of the check's tables
     */
    record ByKey(List<Column> columns, String inWords) implements RunStrategy {}

    record AlwaysWhole(String reason) implements RunStrategy {}
}
