package dev.txgate.internal.connection;

import java.sql.SQLTimeoutException;
import java.time.Duration;

/** The moment by which a commit's checks must be done. */
public record Deadline(Duration timeout, String setting, long nanos) {

    public static Deadline after(Duration timeout) {
        return after(timeout, "timeout");
    }

    /** The setting is the one that a message names. */
    public static Deadline after(Duration timeout, String setting) {
        return new Deadline(timeout, setting, System.nanoTime() + timeout.toNanos());
    }

    /** Returns the time left, which is at least 1, since databases take 0 for no limit. */
    public long millisLeft() {
        return Math.max(1, Math.min(Integer.MAX_VALUE, (nanos - System.nanoTime() + 999_999) / 1_000_000));
    }

    public boolean hasPassed() {
        return System.nanoTime() - nanos >= 0;
    }

    public SQLTimeoutException exceeded() {
        return new SQLTimeoutException(
                "the timeout of " + timeout.toMillis() + " ms passed; `" + setting + "` sets it", "57014");
    }
}
