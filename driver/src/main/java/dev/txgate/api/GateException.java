package dev.txgate.api;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** txgate could not tell whether the checks hold, so it refused. The SQLState says why. */
public final class GateException extends SQLException {
    private static final long serialVersionUID = 1L;

    /** The SQLState when an error check could not run. */
    public static final String CHECK_ERROR = "TG001";

    /** The SQLState when a statement or an isolation level cannot be guarded. */
    public static final String CANNOT_GUARD = "TG002";

    /** The SQLState when the configuration is bad or missing. */
    public static final String BAD_CONFIGURATION = "TG003";

    private final @Nullable Verdict verdict;

    /** Creates an exception that no check's result belongs to. */
    public GateException(String message, String sqlState) {
        super(message, sqlState);
        this.verdict = null;
    }

    /** Creates the exception for a verdict in which an error check could not run. */
    public GateException(String message, Verdict verdict) {
        super(message, CHECK_ERROR);
        this.verdict = verdict;
    }

    /** Returns the result of every check that was tried, passes included. */
    public List<CheckResult> results() {
        return verdict == null ? List.of() : verdict.results();
    }
}
