package dev.txgate.internal.dialect;

/** What kind of values a column holds, whatever its database calls the type. */
public enum TypeFamily {
    INTEGER,
    DECIMAL,
    FLOAT,
    BOOLEAN,
    TEXT,
    /** No text, but written as text: a UUID, an enum, an address. */
    LABEL,
    DATE,
    TIMESTAMP,
    /** A point in time, rather than a reading of some clock. */
    INSTANT,
    TIME,
    JSON,
    ARRAY,
    OTHER;

    public boolean isNumeric() {
        return this == INTEGER || this == DECIMAL || this == FLOAT;
    }

    public boolean hasDay() {
        return this == DATE || this == TIMESTAMP || this == INSTANT;
    }
}
