package dev.txgate.internal.capture;

import java.util.List;

/**
 * How to send a write so that the driver reports its rows as generated keys.
 *
 * @param sql the text to send, which may have a {@code RETURNING} clause that the application's lacks
 * @param streams whether the keys may be too many to fetch at once
 */
public record KeyRequest(String sql, List<String> columns, boolean streams) {
    public String[] columnArray() {
        return columns.toArray(String[]::new);
    }
}
