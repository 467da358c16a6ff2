package dev.txgate.api;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;

/**
 * The results of the checks that ran together, and what became of their transaction.
 *
 * @param results one result a check, in the configuration's order
 * @param outcome what became of the transaction
 * @param lockWait the time spent taking locks, where they were taken apart from the checks
 */
public record Verdict(List<CheckResult> results, Outcome outcome, Duration lockWait) implements Serializable {

    /** What became of a transaction. */
    public enum Outcome {
        /** It was committed. */
        COMMITTED,
        /** It was rolled back. */
        ROLLED_BACK,
        /** It had not ended: the verdict was asked for, or the transaction was prepared for a two-phase commit. */
        OPEN,
        /** The connection or the committing statement failed, and the transaction may have been committed. */
        UNKNOWN
    }

    /** Copies the list. */
    public Verdict {
        results = List.copyOf(results);
    }

    /** Returns whether no error check failed or was unable to run. */
    public boolean passed() {
        return failures().isEmpty();
    }

    /** Returns the results of the error checks that failed or could not run. */
    public List<CheckResult> failures() {
        return results.stream().filter(CheckResult::isFailure).toList();
    }
}
