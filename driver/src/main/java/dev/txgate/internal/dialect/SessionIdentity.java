package dev.txgate.internal.dialect;

import org.jspecify.annotations.Nullable;

/**
 * Where a connection leads, as the database tells it.
 *
 * @param database differs between any two servers, replicas included
 * @param session null where sessions have no name
 */
public record SessionIdentity(String database, @Nullable String session) {
    /**
     * Returns whether this is for certain another session on the same database.
     *
     * @param idle whether this one has no transaction open, while the other has
     */
    public boolean isBeside(SessionIdentity other, boolean idle) {
        return database.equals(other.database) && (session == null ? idle : !session.equals(other.session));
    }
}
