package dev.txgate.internal.dialect;

import dev.txgate.internal.catalog.TableId;
import java.util.Map;

/**
 * What a transaction has done to tables so far, as the database tells it.
 *
 * @param transaction differs between two transactions of a session
 * @param written as {@link KeyCapture#written} gives it; empty if that was not asked for
 * @param rows for some tables, a number that grows by at least one with each row that is written, by any route
 * @param changed the same without the rows that are inserted
 */
public record TableActivity(
        String transaction, Map<TableId, Boolean> written, Map<TableId, Long> rows, Map<TableId, Long> changed) {}
