package dev.txgate.internal.dialect;

import java.util.List;

/** The ids that a counter gave to the rows of an insert, or a superset of them. */
public sealed interface CounterValues {
    record Exactly(List<Long> ids) implements CounterValues {}

    /** The rows are found at commit, since a query just after the insert would replace MySQL's {@code ROW_COUNT()}. */
    record AtLeast(long first) implements CounterValues {}
}
