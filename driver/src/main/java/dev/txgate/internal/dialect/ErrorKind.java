package dev.txgate.internal.dialect;

/** What a database's error means to txgate. */
public enum ErrorKind {
    CONNECTION_LOST,
    /** A deadlock, a serialization failure or a lock timeout: a retry can succeed. */
    RACE,
    /** An earlier error has aborted the transaction. */
    ALREADY_ABORTED,
    /** The statement will not run inside a transaction. */
    NEEDS_AUTO_COMMIT,
    /** Outside a transaction, the driver would have prepared the statement anew and run it again. */
    STALE_STATEMENT,
    /** A table or a column does not exist. */
    UNDEFINED_NAME,
    /** The SQL is wrong in another way, or not permitted. */
    INVALID_SQL,
    OTHER;

    public boolean isAboutSql() {
        return this == UNDEFINED_NAME || this == INVALID_SQL;
    }
}
