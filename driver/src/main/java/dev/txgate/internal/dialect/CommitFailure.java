package dev.txgate.internal.dialect;

import java.sql.SQLException;

/** Carries the driver's own exception from a commit, which must reach the application unchanged. */
public final class CommitFailure extends SQLException {
    private static final long serialVersionUID = 1L;

    private final SQLException original;

    public CommitFailure(SQLException original) {
        this.original = original;
    }

    public SQLException original() {
        return original;
    }
}
