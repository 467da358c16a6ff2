package dev.txgate.internal.gate;

import dev.txgate.internal.dialect.Session.Namespace;
import dev.txgate.internal.gate.Impact.Whole;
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
final class Changes {

    /** What has happened to one check's data. */
    static final class Touch {
        /** Why it must run whole, or null. Once set, the rest is empty. */
        @Nullable
        Whole whole;

        final Set<List<Object>> keys = new LinkedHashSet<>();

        /** The values of the joins that lie between written rows and their keys. */
        final Map<Need, Set<List<Object>>> joins = new LinkedHashMap<>();

        /** The primary keys of rows whose values are to be read at commit. */
        final Map<Need, Set<List<Object>>> lookups = new LinkedHashMap<>();

        /** The least generated id of new rows whose values are to be read at commit. */
        final Map<Need, Long> firstIds = new LinkedHashMap<>();

        /** For each write whose generated keys have not all been seen, the reason to give. */
        final Map<Object, String> awaited = new HashMap<>();
    }

    final Map<PlannedCheck, Touch> touched = new LinkedHashMap<>();

    /** The plan under which each namespace was last written. */
    final Map<Namespace, Plan> plans = new HashMap<>();

    /** Why any table may have been written, or null. */
    @Nullable
    String anything;

    /** Whether any of it was done with the gate closed. */
    boolean mustBeJudged;

    private int maxKeys;
    private long transaction;

    boolean isEmpty() {
        return touched.isEmpty() && anything == null;
    }

    /** Returns a number that changes when the transaction ends. */
    long transaction() {
        return transaction;
    }

    void clear() {
        touched.clear();
        plans.clear();
        anything = null;
        mustBeJudged = false;
        transaction++;
    }

    /** Records all of an impact but its keys. */
    void record(Plan plan, Impact impact) {
        under(plan);
        if (impact.elsewhere != null) {
            under(impact.elsewhere);
        }
        mustBeJudged = true;
        impact.wholes.forEach(this::whole);
        anything = anything == null ? impact.anything : anything;
    }

    void under(Plan plan) {
        plans.put(plan.namespace, plan);
        maxKeys = plan.database.configuration.maxKeys();
    }

    boolean isWhole(PlannedCheck check) {
        Touch touch = touched.get(check);
        return touch != null && touch.whole != null && touch.whole.writesRows();
    }

    void whole(PlannedCheck check, String reason) {
        whole(check, new Whole(reason, true));
    }

    void whole(PlannedCheck check, Whole whole) {
        Touch known = touched.get(check);
        Touch touch = new Touch();
        touch.whole =
                known == null ? whole : known.whole == null ? new Whole(whole.reason(), true) : known.whole.or(whole);
        touched.put(check, touch);
    }

    /** Adds values that a check needs, and returns true; or returns false if they are null, and so not known. */
    boolean add(Need need, @Nullable Set<List<Object>> values) {
        Touch touch = values == null ? null : open(need.check());
        if (touch != null && values != null) {
            collect(
                    need,
                    need.hop() == null ? touch.keys : touch.joins.computeIfAbsent(need, key -> new LinkedHashSet<>()),
                    values);
        }
        return values != null;
    }

    /** Adds primary keys of the need's table by which to read those values at commit; false as for {@link #add}. */
    boolean lookUp(Need need, @Nullable Set<List<Object>> primaryKeys) {
        Touch touch = primaryKeys == null ? null : open(need.check());
        if (touch != null && primaryKeys != null) {
            collect(need, touch.lookups.computeIfAbsent(need, key -> new HashSet<>()), primaryKeys);
        }
        return primaryKeys != null;
    }

    /** Has the values read at commit from all rows of the need's table whose id is this or greater. */
    void lookUpFrom(Need need, long firstId) {
        Touch touch = open(need.check());
        if (touch != null) {
            touch.firstIds.merge(need, firstId, Math::min);
        }
    }

    /** Makes the check run whole unless the result has been run by then. */
    Runnable awaitKeys(PlannedCheck check, String reason) {
        Touch touch = open(check);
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
    private @Nullable Touch open(PlannedCheck check) {
        Touch touch = touched.computeIfAbsent(check, key -> new Touch());
        if (touch.whole != null) {
            touch.whole = new Whole(touch.whole.reason(), true);
            return null;
        }
        return touch;
    }

    private void collect(Need need, Set<List<Object>> collected, Set<List<Object>> more) {
        collected.addAll(more);
        if (collected.size() > maxKeys) {
            whole(need.check(), tooMany(maxKeys));
        }
    }

    static String tooMany(int maxKeys) {
        return "the transaction touched more than " + maxKeys + " keys (maxKeys)";
    }
}
