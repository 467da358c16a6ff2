package dev.txgate.internal.gate;

import dev.txgate.internal.dialect.Column;
import java.util.List;

/** Whether a commit can run a check for some keys only. */
sealed interface RunStrategy {
    /**
     * It can.
     *
     * @param columns those that hold the key, in one of the check's tables
     */
    record ByKey(List<Column> columns, String inWords) implements RunStrategy {}

    record AlwaysWhole(String reason) implements RunStrategy {}
}
