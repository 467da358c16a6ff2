package dev.txgate.internal.query;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a check's query gives, and how to write the two queries from it.
 *
 * @param rows null where no rows can be derived
 */
record Shape(
        Kind kind,
        boolean nullIsZero,
        Consumer<Splice> scalar,
        @Nullable Consumer<Splice> rows) {

    /** What the author wrote. */
    enum Kind {
        VALUE,
        COUNT,
        ROWS
    }
}
