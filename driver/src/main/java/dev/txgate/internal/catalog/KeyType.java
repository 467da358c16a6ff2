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
    /** A date and time without a zone. */
    TIMESTAMP,
    /** A point in time, which does not depend on the session's zone. */
    INSTANT,
    DECIMAL,
    ENUM,
    NONE;

    /**
     * Returns whether a value that a statement gives can be a key. If not, it can only find the row, which tells the
     * key.
     */
    public boolean isTakenAsGiven() {
        return this != TIMESTAMP && this != INSTANT && this != ENUM;
    }

    /**
     * Returns whether its values go into the name of a lock. Every version of txgate must lock alike, and the first one
     * knows no other keys.
     */
    public boolean namesLocks() {
        return isTakenAsGiven() && this != DECIMAL;
    }
}
