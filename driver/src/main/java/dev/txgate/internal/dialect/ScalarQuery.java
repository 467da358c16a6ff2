package dev.txgate.internal.dialect;

import dev.txgate.internal.connection.BoundQuery;
import org.jspecify.annotations.Nullable;

/**
 * A query for one value.
 *
 * @param lockingRead whether it must read and lock the latest rows, as {@code LockProtocol.locksByReading} asks
 * @param latestInFunctions whether the functions that it calls must be shown to do the same
 * @param allRows whether it must fail, rather than give a value, where row-level security would hide rows
 * @param passes SQL that follows the value, such as {@code = 0}, to tell that it passes; null if only Java can tell
 * @param role the role to run it as, which must see all rows; null for the application's own
 */
public record ScalarQuery(
        BoundQuery query,
        boolean lockingRead,
        boolean latestInFunctions,
        boolean allRows,
        @Nullable String passes,
        @Nullable String role) {}
