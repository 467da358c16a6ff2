package dev.txgate.api;

import java.sql.SQLIntegrityConstraintViolationException;
import java.util.List;

/** An error check failed. The message lists the violating rows, with masks applied; its first line is a summary. */
public final class CheckViolationException extends SQLIntegrityConstraintViolationException {
    private static final long serialVersionUID = 1L;

    /** The SQLState, which is that of a violated CHECK constraint. */
    public static final String SQL_STATE = "23514";

    private final Verdict verdict;

    /** Creates the exception for a verdict in which an error check failed. */
    public CheckViolationException(String message, Verdict verdict) {
        super(message, SQL_STATE);
        this.verdict = verdict;
    }

    /** Returns the result of every check that ran, passes included. */
    public List<CheckResult> results() {
        return verdict.results();
    }

    /** Returns the results that refused the commit. */
    public List<CheckResult> failures() {
        return results().stream().filter(CheckResult::refuses).toList();
    }

    /** Returns the {@link CheckResult#messages() messages} of all results that refused the commit. */
    public List<String> messages() {
        return failures().stream().flatMap(result -> result.messages().stream()).toList();
    }
}
