package dev.txgate.api;

/** What becomes of a commit that fails an error check. */
public enum Mode {
    /** The commit is refused and rolled back. */
    ENFORCE,
    /** The failure is reported and the commit goes ahead. */
    OBSERVE,
    /** No check runs. */
    OFF
}
