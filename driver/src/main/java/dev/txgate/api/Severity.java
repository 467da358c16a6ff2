package dev.txgate.api;

/** How much a failed check matters. Only {@link #ERROR} refuses a commit. */
public enum Severity {
    /** A failure refuses the commit. */
    ERROR,
    /** A failure is logged as a warning and added to the connection's warnings. */
    WARNING,
    /** A failure is logged as information and added to the connection's warnings. */
    INFO
}
