package dev.txgate.internal.config.yaml;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A setting with one value for the whole configuration. */
public final class SingleValue<T> {
    private @Nullable T value;
    private @Nullable SourceLocation origin;

    public void set(T given, YamlValue source) {
        if (value == null) {
            value = given;
            origin = source.place();
        } else if (!value.equals(given)) {
            throw origin == null
                    ? source.problem("is changed by an included file", "set it in the main file")
                    : source.problem("has another value at " + origin, "set it in one place, or make them agree");
        }
    }

    public void settle(T fallback) {
        value = or(fallback);
    }

    public @Nullable T orNull() {
        return value;
    }

    public T or(T fallback) {
        return Objects.requireNonNullElse(value, fallback);
    }
}
