package dev.txgate.internal.sql.statement;

import org.jspecify.annotations.Nullable;

/** What a statement gives for a column. */
public sealed interface Value {

    /** A {@code ?}, counted from 1. */
    record Parameter(int index) implements Value {}

    /** An integer, a plain string, or NULL. */
    record Literal(@Nullable Object value) implements Value {}

    /** A value with a cast to the type of the given name. */
    record Cast(Value value, String type) implements Value {}

    /** What the text does not tell. */
    enum Open implements Value {
        DEFAULT,
        EXPRESSION
    }
}
