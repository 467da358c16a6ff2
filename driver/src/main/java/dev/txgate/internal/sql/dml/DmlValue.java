package dev.txgate.internal.sql.dml;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a statement gives for a column. */
public sealed interface DmlValue {
    /** A {@code ?}, counted from 1. */
    record Parameter(int index) implements DmlValue {}

    /** An integer, a decimal, a plain string, or NULL. */
    record Literal(@Nullable Object value) implements DmlValue {}

    /** A value with a cast to the type of the given name, or in a variable of that type. */
    record Cast(DmlValue value, String type) implements DmlValue {}

    /** One of several values. */
    record AnyOf(List<DmlValue> values) implements DmlValue {}

    /** A value that the column equals, as opposed to one that is stored in it. */
    record Compared(DmlValue value) implements DmlValue {}

    /** A value that an insert would store, and that a row which is in its way has. NULL is in nobody's way. */
    record Conflicting(DmlValue value) implements DmlValue {}

    /** A trigger's {@code NEW.column} or {@code OLD.column}. */
    record RowValue(Image image, String column) implements DmlValue {}

    /** A routine's argument, counted from 0. */
    record Argument(int position) implements DmlValue {}

    /** A variable, unless the written table has a column of its name. */
    record Variable(String name, DmlValue value) implements DmlValue {}

    /** In an upsert, what the insert gives for a column. */
    record Proposed(String column) implements DmlValue {}

    /** What the text does not tell. */
    enum Unresolved implements DmlValue {
        DEFAULT,
        EXPRESSION
    }

    /** A row before a write, or after it. */
    enum Image {
        OLD,
        NEW
    }

    /** Returns a NULL that is not spelled as a literal, and so equals nothing under any setting. */
    static DmlValue absent() {
        return new Cast(new Literal(null), "");
    }

    /** Returns this value with each of its innermost parts replaced. */
    default DmlValue map(UnaryOperator<DmlValue> replacement) {
        if (this instanceof AnyOf any) {
            return new AnyOf(
                    any.values().stream().map(value -> value.map(replacement)).toList());
        }
        if (this instanceof Cast cast) {
            return new Cast(cast.value().map(replacement), cast.type());
        }
        if (this instanceof Compared compared) {
            return new Compared(compared.value().map(replacement));
        }
        return this instanceof Conflicting conflicting
                ? new Conflicting(conflicting.value().map(replacement))
                : replacement.apply(this);
    }

    /** Returns the values, none of them with an {@link AnyOf} in it, that it is one of. */
    default List<DmlValue> alternatives() {
        if (this instanceof AnyOf any) {
            return any.values().stream()
                    .flatMap(value -> value.alternatives().stream())
                    .toList();
        }
        if (this instanceof Cast cast) {
            return cast.value().alternatives().stream()
                    .<DmlValue>map(value -> new Cast(value, cast.type()))
                    .toList();
        }
        if (this instanceof Compared compared) {
            return compared.value().alternatives().stream()
                    .<DmlValue>map(Compared::new)
                    .toList();
        }
        return this instanceof Conflicting conflicting
                ? conflicting.value().alternatives().stream()
                        .<DmlValue>map(Conflicting::new)
                        .toList()
                : List.of(this);
    }

    /** Returns its innermost parts. */
    default List<DmlValue> parts() {
        List<DmlValue> parts = new ArrayList<>();
        DmlValue unused = map(part -> {
            parts.add(part);
            return part;
        });
        return parts;
    }
}
