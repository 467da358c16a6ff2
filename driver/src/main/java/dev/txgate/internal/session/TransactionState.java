package dev.txgate.internal.session;

/**
 * What txgate knows of who opened a connection's transaction. JDBC's auto-commit mode does not tell it all, since SQL
 * such as {@code BEGIN} can open a transaction behind the driver's back, and an error or a procedure can end one.
 */
public enum TransactionState {
    /** The driver is right: a transaction is open in manual mode, and none in auto-commit mode. */
    AS_DRIVER_SAYS,
    /** The driver is in auto-commit mode, and SQL has opened a transaction. */
    OPENED_BY_SQL,
    /** A transaction may have ended or begun unseen, so the database must be asked. */
    IN_DOUBT,
    /** The transaction that SQL opened may have ended, so the database must be asked. */
    OPENED_BY_SQL_IN_DOUBT;

    public boolean isInDoubt() {
        return this == IN_DOUBT || this == OPENED_BY_SQL_IN_DOUBT;
    }

    public boolean isOpenedBySql() {
        return this == OPENED_BY_SQL || this == OPENED_BY_SQL_IN_DOUBT;
    }

    TransactionState inDoubt(boolean doubt) {
        if (isOpenedBySql()) {
            return doubt ? OPENED_BY_SQL_IN_DOUBT : OPENED_BY_SQL;
        }
        return doubt ? IN_DOUBT : AS_DRIVER_SAYS;
    }

    TransactionState openedBySql(boolean opened) {
        return (opened ? OPENED_BY_SQL : AS_DRIVER_SAYS).inDoubt(isInDoubt());
    }
}
