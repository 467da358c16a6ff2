package dev.txgate.internal.session;

import dev.txgate.internal.message.SafeText;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens every gate for one thread, for work such as a migration, which takes its connections by itself. */
public final class Bypass implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Bypass.class);
    private static final ThreadLocal<@Nullable Bypass> INNERMOST = new ThreadLocal<>();

    private final @Nullable Bypass outer = innermost();
    private final String reason;
    private final BooleanSupplier lasts;
    private volatile boolean closed;
    private boolean unwrapped;

    private Bypass(String reason, BooleanSupplier lasts) {
        this.reason = SafeText.oneLine(reason);
        this.lasts = lasts;
    }

    /**
     * Starts a bypass on this thread.
     *
     * @param lasts ends it by turning false, for a caller who cannot be sure of getting to close it
     */
    public static Bypass open(String reason, BooleanSupplier lasts) {
        Bypass bypass = new Bypass(reason, lasts);
        LOG.warn("Checks are bypassed on one thread: {}", bypass.reason);
        INNERMOST.set(bypass);
        return bypass;
    }

    static boolean isOpen() {
        return innermost() != null;
    }

    /** Drops those that have ended, and returns the innermost of the rest. */
    private static @Nullable Bypass innermost() {
        Bypass bypass = INNERMOST.get();
        while (bypass != null && (bypass.closed || !bypass.lasts.getAsBoolean())) {
            bypass = bypass.outer;
            INNERMOST.set(bypass);
        }
        return bypass;
    }

    public static void noteUnwrapped() {
        Bypass bypass = innermost();
        if (bypass != null) {
            bypass.unwrapped = true;
        }
    }

    /** Returns whether the work took hold of a real connection, whose checks run whole from then on. */
    public boolean exposedAConnection() {
        return unwrapped;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            Bypass unused = innermost();
            LOG.info("The bypass has ended: {}", reason);
        }
    }
}
