package dev.txgate.internal.capture;

import java.util.List;

/**
 * How to send an insert so that the driver reports the keys that the database generates.
 *
 * @param sql the text to send, which may have a {@code RETURNING} clause that the application's lacks
 */
public record KeyRequest(String sql, List<String> columns) {
    public String[] columnArray() {
        return columns.toArray(String[]::new);
    }
}
