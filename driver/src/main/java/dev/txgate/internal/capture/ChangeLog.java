package dev.txgate.internal.capture;

import org.jspecify.annotations.Nullable;

/** The rows that a transaction has changed. */
public final class ChangeLog {
    /** Notes that any of the writes so far may have been undone or committed. */
    public void doubt() {}

    public void savepoint(Object savepoint, @Nullable String name) {}

    public void rolledBackTo(Object savepoint) {}

    public void forgetSavepoints() {}
}
