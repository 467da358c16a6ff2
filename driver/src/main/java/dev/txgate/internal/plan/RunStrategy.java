package dev.txgate.internal.plan;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.query.KeyExpression;
import java.util.List;
import java.util.stream.IntStream;

/** Whether a commit can run a check for some keys only. */
public sealed interface RunStrategy {
    /**
     * It can.
     *
     * @param columns those that hold the key, in one of the check's tables
     * @param expressions what is computed from each of them
     */
    record ByKey(List<Column> columns, List<KeyExpression> expressions, String inWords) implements RunStrategy {
        /** Returns whether any part is an expression, so that different values may stand for one key. */
        public boolean isComputed() {
            return !expressions.stream().allMatch(KeyExpression::isNone);
        }

        /** Returns whether these values are certain to lead to the key of the row that they were taken from. */
        public boolean isCertainFor(List<Object> values) {
            return IntStream.range(0, columns.size())
                    .allMatch(i -> expressions.get(i).isCertainFor(columns.get(i), values.get(i)));
        }
    }

    /** It is a rule about change that reads nothing but the changed rows, and so needs no key. */
    record ByChangedRows() implements RunStrategy {}

    record AlwaysWhole(String reason) implements RunStrategy {}
}
