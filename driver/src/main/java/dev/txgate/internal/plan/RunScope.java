package dev.txgate.internal.plan;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** How much of the data one run of a check covers. */
public sealed interface RunScope {
    /**
     * The rows that have these keys.
     *
     * @param joinValues the values of the joins that lie between the written rows and their keys
     */
    record ByKeys(Set<List<Object>> keys, Map<KeyRequirement, Set<List<Object>>> joinValues) implements RunScope {}

    /**
     * All rows.
     *
     * @param writesRows false if only the schema has changed. A missing table is then no error, since more DDL may follow
     */
    record Whole(String reason, boolean writesRows) implements RunScope {
        public Whole or(Whole other) {
            return writesRows || !other.writesRows ? this : other;
        }
    }
}
