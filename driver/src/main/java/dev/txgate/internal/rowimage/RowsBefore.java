package dev.txgate.internal.rowimage;

import java.util.List;
import java.util.Map;

/**
 * What the rows of one table were before a transaction. Every row that it has changed is here, and some that it has not may be.
 *
 * @param columns those whose values the images have
 * @param images by primary key
 */
public record RowsBefore(List<String> columns, Map<List<Object>, RowImage> images) {
    public static final RowsBefore NONE = new RowsBefore(List.of(), Map.of());
}
