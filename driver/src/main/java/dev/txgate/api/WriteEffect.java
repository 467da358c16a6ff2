package dev.txgate.api;

/**
 * How one check would run after a statement.
 *
 * @param check the check
 * @param narrowed whether it would run for the statement's keys alone
 * @param how where the keys would come from, or why it would run whole
 */
public record WriteEffect(Check check, boolean narrowed, String how) {
    /** Returns the effect as one line. */
    @Override
    public String toString() {
        return check + (narrowed ? ": narrowed, " : ": whole, because ") + how;
    }
}
