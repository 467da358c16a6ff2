package dev.txgate.internal.session;

import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.TableWrite;
import dev.txgate.internal.sql.statement.WriteSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tells when a statement names a table or a function that the catalog lacks, and that is worth reading it again for.
 */
final class UnknownNames {
    private static final int MAX_TEMPORARY_TABLES = 1000;

    /** The tables that the session has made without the catalog being read again. */
    private final Set<String> temporaryTables = new HashSet<>();

    void noteTemporary(String table) {
        if (temporaryTables.size() == MAX_TEMPORARY_TABLES) {
            temporaryTables.clear();
        }
        temporaryTables.add(table);
    }

    /** Returns true for each such name once only, whichever connection meets it. */
    boolean areNewIn(Classification statement, CheckPlan plan) {
        boolean pending = areNewIn(statement.pending(), plan);
        return areNewIn(statement.unguarded(), plan) || pending;
    }

    private boolean areNewIn(WriteSet writeSet, CheckPlan current) {
        boolean unknown = false;
        for (TableWrite write : writeSet.writes()) {
            boolean absent = current.searchPath().schemas().isEmpty()
                    ? current.catalog().entriesNamed(write.table().key()).isEmpty()
                    : current.catalog().find(write.table(), current.searchPath()) == null;
            unknown |= absent
                    && !temporaryTables.contains(write.table().key())
                    && current.context().isNew(List.of(write.table(), current.searchPath()));
        }
        for (String call : writeSet.calls()) {
            unknown |= !current.catalog().knowsCall(call)
                    && !temporaryTables.contains(call)
                    && current.context().isNew(List.of(call));
        }
        return unknown;
    }
}
