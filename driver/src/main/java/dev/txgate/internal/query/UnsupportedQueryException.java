package dev.txgate.internal.query;

/** A query has a form that an analysis does not cover. The message says which, for the user to read. */
final class UnsupportedQueryException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnsupportedQueryException(String reason) {
        super(reason, null, false, false);
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
