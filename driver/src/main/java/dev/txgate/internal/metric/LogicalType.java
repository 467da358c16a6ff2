package dev.txgate.internal.metric;

import java.util.Arrays;
import java.util.Locale;

/** The logical types of the Open Data Contract Standard, and {@code any} for a column that only has to exist. */
public enum LogicalType {
    STRING,
    INTEGER,
    NUMBER,
    BOOLEAN,
    DATE,
    TIMESTAMP,
    TIME,
    OBJECT,
    MAP,
    ARRAY,
    VECTOR,
    ANY;

    static LogicalType named(String name) {
        return Arrays.stream(values())
                .filter(type -> type.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "there is no such logicalType; use one of " + Arrays.toString(values())));
    }

    public boolean isTemporal() {
        return this == DATE || this == TIMESTAMP || this == TIME;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
