package dev.txgate.cli;

/** The command cannot do what it was asked to. The message is one line, with the cause and the fix. */
final class BadUsage extends Exception {
    private static final long serialVersionUID = 1L;

    BadUsage(String message) {
        super(message);
    }
}
