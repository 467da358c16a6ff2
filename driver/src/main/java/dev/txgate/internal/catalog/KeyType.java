package dev.txgate.internal.catalog;

/** The kinds of column that can be a key. */
public enum KeyType {
    INTEGER,
    UUID,
    TEXT,
    BYTES,
    DATE,
    /** A date that a {@link java.sql.Date} reaches through the session's time zone. */
    ZONED_DATE,
    /** Any value, which the database converts in the same way when it stores it and when it compares it. */
    DYNAMIC,
    NONE
}
