package dev.txgate.internal.config.yaml;

import dev.txgate.internal.message.SafeText;

/** One fault in a configuration. It ends the reading of one value or file, and {@link ConfigErrors} collects it. */
public final class ConfigError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("serial") // never leaves the loader
    private final SourceLocation place;

    public ConfigError(SourceLocation place, String cause, String fix) {
        this(place, cause + "; " + fix);
    }

    public ConfigError(SourceLocation place, String causeAndFix) {
        super(causeAndFix, null, false, false);
        this.place = place;
    }

    SourceLocation place() {
        return place;
    }

    /** Returns {@code file:line: cause; fix}, on one line. */
    public String describe() {
        return SafeText.printable(place + ": " + getMessage());
    }
}
