package dev.txgate.internal.query;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a check's query gives, and how to write the two queries from it.
 *
 * @param rows null where no rows can be derived
 */
record ResultShape(
        ShapeKind kind,
        boolean nullIsZero,
        Consumer<SqlRewriter> scalar,
        @Nullable Consumer<SqlRewriter> rows) {

    /** What the author wrote. */
    enum ShapeKind {
        VALUE,
        COUNT,
        ROWS
    }
}
