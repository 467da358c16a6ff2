package dev.txgate.internal.config.yaml;

import dev.txgate.internal.message.Text;

/** One fault in a configuration. It ends the reading of one value or file, and {@link Problems} collects it. */
public final class Problem extends RuntimeException {
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("serial") // never leaves the loader
    private final Place place;

    public Problem(Place place, String cause, String fix) {
        this(place, cause + "; " + fix);
    }

    public Problem(Place place, String causeAndFix) {
        super(causeAndFix, null, false, false);
        this.place = place;
    }

    Place place() {
        return place;
    }

    /** Returns {@code file:line: cause; fix}, on one line. */
    String describe() {
        return Text.printable(place + ": " + getMessage());
    }
}
