package dev.txgate.internal.config.reader;

import dev.txgate.api.Check;

/** Judges the SQL of a check while it is loaded, so that a fault is reported with its file and line. */
@FunctionalInterface
public interface CheckValidator {
    /**
     * Returns normally if the check can be used.
     *
     * @throws IllegalArgumentException with the cause and the fix
     */
    void validate(Check check);
}
