package dev.txgate.internal.capture;

import dev.txgate.internal.impact.ChangeLogPlan;
import dev.txgate.internal.impact.StatementImpact;
import dev.txgate.internal.oldrows.OldRowLog;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.sql.lexer.Identifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a transaction has changed, with what is known of their old and new values. Short cuts read it to show that
 * a check still holds.
 *
 * <p>Too many keys only cost time, but one value too many gives a wrong sum. So unlike {@link TouchedKeys}, the log
 * follows savepoints and failures. A write is entered before it is sent, as one that may have changed any number of rows,
 * and becomes certain when its update count arrives. It is dropped by a rollback to a savepoint before it, and is in
 * doubt again after anything that may have undone or committed it. For example, a deposit that is in doubt still cannot
 * overdraw an account, but no longer makes up for a withdrawal.
 */
public final class ChangeLog {
    private static final int MAX_ROWS = 10_000;
    private static final int MAX_SAVEPOINTS = 1000;

    private final List<LoggedWrite> writes = new ArrayList<>();
    private final OldRowLog oldRows = new OldRowLog();

    /** By the savepoint's object and by its name; null once it is not certain which savepoint a rollback means. */
    private @Nullable Map<Object, Mark> savepoints = Map.of();

    /** How many of the writes, from the first on, are in doubt. */
    private int doubtful;

    private int rows;
    private boolean complete = true;
    private @Nullable Object planToken;

    private record Mark(int writes, int doubtful, OldRowLog.Position oldRows) {}

    /** Returns the part of the log that the rules about change read. */
    public OldRowLog oldRows() {
        return oldRows;
    }

    void clear() {
        oldRows.clear();
        writes.clear();
        savepoints = Map.of();
        doubtful = 0;
        rows = 0;
        complete = true;
        planToken = null;
    }

    /** Enters a write that is about to be sent. */
    void add(StatementImpact impact) {
        oldRows.add(impact.oldRowTasks());
        if (impact.elsewhere() != null || (planToken != null && planToken != impact.planToken())) {
            abandon();
        }
        planToken = impact.planToken();
        if (complete && !impact.log().changes().isEmpty()) {
            writes.add(new LoggedWrite(impact.log()));
            grow(1);
        }
    }

    /** Gives the write that was just entered its bound values, and returns it; null if it is not in the log. */
    @Nullable
    LoggedWrite bind(ChangeLogPlan plan, List<@Nullable Object[]> bindings) {
        plan.changes().forEach(change -> grow((long) change.rows().size() * bindings.size()));
        if (!complete || plan.changes().isEmpty()) {
            return null;
        }
        LoggedWrite write = writes.get(writes.size() - 1);
        write.bind(bindings);
        return write;
    }

    private void grow(long more) {
        rows = (int) Math.min(rows + more, MAX_ROWS + 1);
        if (rows > MAX_ROWS) {
            abandon();
        }
    }

    private void abandon() {
        complete = false;
        writes.clear();
    }

    public boolean hasCertainWrites() {
        return doubtful < writes.size();
    }

    /** Notes that any of the writes so far may have been undone or committed. */
    public void doubt() {
        doubtful = writes.size();
    }

    /** Notes a new savepoint, which is known by its object or by its name. */
    public void savepoint(Object savepoint, @Nullable String name) {
        Map<Object, Mark> known = savepoints;
        if (known == null) {
            return;
        }
        // A database may take two long or accented names for one, and a name that is used twice can mean either.
        String key = name == null ? null : Identifier.key(name);
        if (known.size() >= MAX_SAVEPOINTS || (key != null && (!key.matches("\\w{1,60}") || known.containsKey(key)))) {
            forgetSavepoints();
            return;
        }
        known = known.isEmpty() ? new HashMap<>() : known;
        Mark mark = new Mark(writes.size(), doubtful, oldRows.position());
        known.put(savepoint, mark);
        known.put(key == null ? savepoint : key, mark);
        savepoints = known;
    }

    /** Notes a rollback that has succeeded, which also shows that nothing before its savepoint has been undone since. */
    public void rolledBackTo(Object savepoint) {
        Map<Object, Mark> known = savepoints;
        Mark mark = known == null ? null : known.get(savepoint);
        if (known == null || mark == null || (complete && mark.writes > writes.size())) {
            forgetSavepoints();
            doubt();
            oldRows.doubt();
            return;
        }
        known.values().removeIf(later -> later.writes > mark.writes || later.oldRows.writes() > mark.oldRows.writes());
        oldRows.rollBackTo(mark.oldRows);
        if (complete) {
            writes.subList(mark.writes, writes.size()).clear();
            doubtful = mark.doubtful;
        }
    }

    /** Notes that savepoints may have been set or released unseen. */
    public void forgetSavepoints() {
        savepoints = null;
    }

    /** Returns the changes in their order; null if the log lacks some, or they were made under another plan. */
    public @Nullable List<ChangedRows> changes(CheckPlan plan) {
        if (!complete || planToken != plan.token()) {
            return null;
        }
        List<ChangedRows> changes = new ArrayList<>();
        for (int i = 0; i < writes.size(); i++) {
            writes.get(i).addChanges(i >= doubtful, changes);
        }
        return changes;
    }
}
