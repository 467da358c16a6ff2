package dev.txgate.differential;

/** Who ends a transaction. */
enum CommitMode {
    MANUAL,
    AUTO_COMMIT
}
