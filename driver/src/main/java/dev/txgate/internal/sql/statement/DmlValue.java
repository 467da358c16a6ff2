package dev.txgate.internal.sql.statement;

import org.jspecify.annotations.Nullable;

/** What a statement gives for a column. */
public sealed interface DmlValue {

    /** A {@code ?}, counted from 1. */
    record Parameter(int index) implements DmlValue {}

    /** An integer, a plain string, or NULL. */
    record Literal(@Nullable Object value) implements DmlValue {}

    /** A value with a cast to the type of the given name. */
    record Cast(DmlValue value, String type) implements DmlValue {}

    /** What the text does not tell. */
    enum Unresolved implements DmlValue {
        DEFAULT,
        EXPRESSION
    }
}
