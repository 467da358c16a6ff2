package dev.txgate.internal.rowimage;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row as it was before a transaction changed it.
 *
 * @param values those of a {@link RowLayout}'s columns, in the database's own encoding
 * @param digest a hash of all its columns, which tells later whether it is still the same
 */
public record RowImage(List<@Nullable Object> values, String digest) {

    /** There was no such row. */
    public static final RowImage ABSENT = new RowImage(List.of(), "-");

    /** Returns roughly how many bytes it takes. */
    public long size() {
        long size = digest.length();
        for (Object value : values) {
            size += value instanceof String text
                    ? text.length()
                    : value instanceof byte[] bytes ? bytes.length : Long.BYTES;
        }
        return size;
    }
}
