package dev.txgate.api;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Two queries of one row each, which must agree column by column. The check's value is the number that do not.
 *
 * @param source the side that is taken to be right
 * @param target the side that must match it
 * @param tolerances by a column's name in lower case, or by {@code *} for all others
 */
public record Reconciliation(Side source, Side target, Map<String, Tolerance> tolerances) implements Serializable {
    /** Copies the map. */
    public Reconciliation {
        tolerances = Map.copyOf(tolerances);
    }

    /**
     * A query, and where it runs.
     *
     * @param datastore null for the guarded connection
     * @param query a query that gives one row
     */
    public record Side(@Nullable String datastore, String query) implements Serializable {}

    /**
     * How far two numbers, or two timestamps in seconds, may differ.
     *
     * @param amount the greatest difference that passes
     * @param percent whether that is a percentage of the source's number
     */
    public record Tolerance(BigDecimal amount, boolean percent) implements Serializable {}
}
