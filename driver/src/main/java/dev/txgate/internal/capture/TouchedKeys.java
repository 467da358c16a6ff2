package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.impact.StatementImpact;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.RunScope.Whole;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction has done that checks must judge. It only grows until the transaction ends: after a rollback to a
 * savepoint it holds too much, which costs time and never a verdict. Its size is bounded by the checks and
 * {@code maxKeys}.
 */
public final class TouchedKeys {

    private final Map<CompiledCheck, CheckKeys> touched = new LinkedHashMap<>();

    /** The plan under which each namespace was last written. */
    private final Map<SearchPath, CheckPlan> plans = new HashMap<>();

    /** Why any table may have been written, or null. */
    private @Nullable String anything;

    /** Whether any of it was done with the gate closed. */
    private boolean mustBeJudged;

    private int maxKeys;
    private long transaction;

    public boolean isEmpty() {
        return touched.isEmpty() && anything == null;
    }

    public Map<CompiledCheck, CheckKeys> byCheck() {
        return Collections.unmodifiableMap(touched);
    }

    public Collection<CheckPlan> plans() {
        return Collections.unmodifiableCollection(plans.values());
    }

    public @Nullable String anything() {
        return anything;
    }

    public void mayHaveWrittenAnyTable(String reason) {
        anything = reason;
    }

    public boolean mustBeJudged() {
        return mustBeJudged;
    }

    /** Lets a bypass cover all that has been done so far. */
    public void excuse() {
        mustBeJudged = false;
    }

    /** Returns a number that changes when the transaction ends. */
    long transaction() {
        return transaction;
    }

    public void clear() {
        touched.clear();
        plans.clear();
        anything = null;
        mustBeJudged = false;
        transaction++;
    }

    /** Records all of an impact but its keys. */
    public void record(CheckPlan plan, StatementImpact impact) {
        under(plan);
        CheckPlan elsewhere = impact.elsewhere();
        if (elsewhere != null) {
            under(elsewhere);
        }
        mustBeJudged = true;
        impact.wholes().forEach(this::whole);
        anything = anything == null ? impact.anything() : anything;
    }

    public void under(CheckPlan plan) {
        plans.put(plan.namespace(), plan);
        maxKeys = plan.context().configuration().maxKeys();
    }

    public boolean isWhole(CompiledCheck check) {
        CheckKeys touch = touched.get(check);
        return touch != null && touch.whole != null && touch.whole.writesRows();
    }

    public void whole(CompiledCheck check, String reason) {
        whole(check, new Whole(reason, true));
    }

    public void whole(CompiledCheck check, Whole whole) {
        CheckKeys known = touched.get(check);
        CheckKeys touch = new CheckKeys();
        touch.whole =
                known == null ? whole : known.whole == null ? new Whole(whole.reason(), true) : known.whole.or(whole);
        touched.put(check, touch);
    }

    /** Adds values that a check needs, and returns true; or returns false if they are null, and so not known. */
    public boolean add(KeyRequirement need, @Nullable Set<List<Object>> values) {
        CheckKeys touch = values == null ? null : open(need.check());
        if (touch != null && values != null) {
            collect(
                    need,
                    need.hop() == null ? touch.keys : touch.joins.computeIfAbsent(need, key -> new LinkedHashSet<>()),
                    values);
        }
        return values != null;
    }

    /** Adds the keys that were collected elsewhere for a check. Returns false if that runs whole anyway. */
    public boolean addKeys(CompiledCheck check, CheckKeys other) {
        CheckKeys touch = open(check);
        if (touch != null) {
            touch.keys.addAll(other.keys);
            other.joins.forEach((need, values) -> touch.joins.put(need, new LinkedHashSet<>(values)));
        }
        return touch != null;
    }

    /** Adds primary keys of the need's table by which to read those values at commit; false as for {@link #add}. */
    boolean lookUp(KeyRequirement need, @Nullable Set<List<Object>> primaryKeys) {
        CheckKeys touch = primaryKeys == null ? null : open(need.check());
        if (touch != null && primaryKeys != null) {
            collect(need, touch.lookups.computeIfAbsent(need, key -> new HashSet<>()), primaryKeys);
        }
        return primaryKeys != null;
    }

    /** Has the values read at commit from all rows of the need's table whose id is this or greater. */
    void lookUpFrom(KeyRequirement need, long firstId) {
        CheckKeys touch = open(need.check());
        if (touch != null) {
            touch.firstIds.merge(need, firstId, Math::min);
        }
    }

    /** Makes the check run whole unless the result has been run by then. */
    Runnable awaitKeys(CompiledCheck check, String reason) {
        CheckKeys touch = open(check);
        if (touch == null) {
            return () -> {};
        }
        Object write = new Object();
        touch.awaited.put(write, reason);
        if (touch.awaited.size() > maxKeys) {
            whole(check, reason);
        }
        return () -> touch.awaited.remove(write);
    }

    /** Returns where to collect for a check that rows were written for; null if it runs whole anyway. */
    private @Nullable CheckKeys open(CompiledCheck check) {
        CheckKeys touch = touched.computeIfAbsent(check, key -> new CheckKeys());
        if (touch.whole != null) {
            touch.whole = new Whole(touch.whole.reason(), true);
            return null;
        }
        return touch;
    }

    private void collect(KeyRequirement need, Set<List<Object>> collected, Set<List<Object>> more) {
        collected.addAll(more);
        if (collected.size() > maxKeys) {
            whole(need.check(), "the transaction touched more than " + maxKeys + " keys (maxKeys)");
        }
    }
}
