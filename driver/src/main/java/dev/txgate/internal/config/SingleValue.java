package dev.txgate.internal.config;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A setting with one value for the whole configuration. */
final class SingleValue<T> {
    private @Nullable T value;
    private @Nullable Place origin;

    void set(T given, Value source) {
        if (value == null) {
            value = given;
            origin = source.place();
        } else if (!value.equals(given)) {
            throw origin == null
                    ? source.problem("is changed by an included file", "set it in the main file")
                    : source.problem("has another value at " + origin, "set it in one place, or make them agree");
        }
    }

    void settle(T fallback) {
        value = or(fallback);
    }

    @Nullable
    T orNull() {
        return value;
    }

    T or(T fallback) {
        return Objects.requireNonNullElse(value, fallback);
    }
}
