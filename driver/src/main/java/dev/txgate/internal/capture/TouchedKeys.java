package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.connection.SqlAction;
import dev.txgate.internal.impact.StatementImpact;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.plan.RunScope.Whole;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction has done that checks must judge. It only grows until the transaction ends: after a rollback to a
 * savepoint it holds too much, which costs time and never a verdict. Its size is bounded by the checks and
 * the {@link #limit}.
 */
public final class TouchedKeys {

    private static final int MOST_KEYS = 100_000;

    private final Map<CompiledCheck, CheckKeys> touched = new LinkedHashMap<>();

    /** The plan under which each search path was last written. */
    private final Map<SearchPath, CheckPlan> plans = new HashMap<>();

    /** Why any table may have been written, or null. */
    private @Nullable String unknownWriteReason;

    /** Whether any of it was done with the gate closed. */
    private boolean needsValidation;

    /** The reads that must be made before anything else is written. */
    private final List<SqlAction> readsPutOff = new ArrayList<>();

    private RowCounters counters = new RowCounters();
    private ChangeLog log = new ChangeLog();
    private int limit;
    private long transaction;

    public boolean isEmpty() {
        return touched.isEmpty() && unknownWriteReason == null;
    }

    public Map<CompiledCheck, CheckKeys> byCheck() {
        return Collections.unmodifiableMap(touched);
    }

    public Collection<CheckPlan> plans() {
        return Collections.unmodifiableCollection(plans.values());
    }

    public @Nullable String unknownWriteReason() {
        return unknownWriteReason;
    }

    public void mayHaveWrittenAnyTable(String reason) {
        unknownWriteReason = reason;
    }

    public boolean needsValidation() {
        return needsValidation;
    }

    /** Lets a bypass cover all that has been done so far. */
    public void excuse() {
        needsValidation = false;
    }

    /** Returns a number that changes when the transaction ends. */
    long transaction() {
        return transaction;
    }

    public void clear() {
        touched.clear();
        plans.clear();
        log.clear();
        readsPutOff.clear();
        counters = counters.isUnused() ? counters : new RowCounters();
        unknownWriteReason = null;
        needsValidation = false;
        transaction++;
    }

    public ChangeLog log() {
        return log;
    }

    /** Notes a statement that writes a table, whether or not it can break a check. */
    public void noteWrite(StatementImpact impact) {
        counters.noteWrite();
        if (impact.truncates()) {
            log.doubt();
        }
    }

    public RowCounters counters() {
        return counters;
    }

    /**
     * Returns whether even a write that can break no check must be announced, for the sake of what is known of others.
     */
    public boolean followsAllWrites() {
        return !readsPutOff.isEmpty() || unknownWriteReason != null;
    }

    /** Returns how many keys are collected for a check. */
    public int limit() {
        return limit;
    }

    /** Past a hundred queries for one check, the whole one is likely to be cheaper. */
    public static int limit(Configuration configuration) {
        return Math.max(configuration.maxKeys(), Math.min(100 * configuration.maxKeys(), MOST_KEYS));
    }

    public String tooMany() {
        return "the transaction touched more than " + limit + " keys";
    }

    void putOff(SqlAction read) {
        readsPutOff.add(read);
    }

    /** Makes the reads that were put off. Without them, their checks run whole. */
    public void catchUp(boolean mayRead) throws SQLException {
        List<SqlAction> reads = List.copyOf(mayRead ? readsPutOff : List.of());
        readsPutOff.clear();
        for (SqlAction read : reads) {
            read.run();
        }
    }

    /** Records all of an impact but its keys. */
    public void record(CheckPlan plan, StatementImpact impact) {
        under(plan);
        CheckPlan elsewhere = impact.elsewhere();
        if (elsewhere != null) {
            under(elsewhere);
        }
        needsValidation = true;
        log.add(impact);
        impact.wholeRuns().forEach(this::runWhole);
        impact.changeRules().forEach(this::open);
        unknownWriteReason = unknownWriteReason == null ? impact.unknownWriteReason() : unknownWriteReason;
    }

    public void under(CheckPlan plan) {
        plans.put(plan.searchPath(), plan);
        limit = limit(plan.context().configuration());
    }

    public boolean isWhole(CompiledCheck check) {
        CheckKeys keys = touched.get(check);
        return keys != null && keys.whole != null && keys.whole.writesRows();
    }

    public void runWhole(CompiledCheck check, String reason) {
        runWhole(check, new Whole(reason, true));
    }

    public void runWhole(CompiledCheck check, Whole whole) {
        CheckKeys known = touched.get(check);
        CheckKeys keys = new CheckKeys();
        keys.whole =
                known == null ? whole : known.whole == null ? new Whole(whole.reason(), true) : known.whole.or(whole);
        touched.put(check, keys);
    }

    /** Adds values that a check needs. */
    public void add(KeyRequirement requirement, Set<List<Object>> values) {
        CheckKeys keys = open(requirement.check());
        if (keys != null) {
            collect(
                    requirement,
                    requirement.joined() == null
                            ? keys.keys
                            : keys.joins.computeIfAbsent(requirement, key -> new LinkedHashSet<>()),
                    values);
        }
    }

    /** Adds the keys that were collected elsewhere for a check. Returns false if that runs whole anyway. */
    public boolean addKeys(CompiledCheck check, CheckKeys other) {
        CheckKeys keys = open(check);
        if (keys != null) {
            keys.keys.addAll(other.keys);
            other.joins.forEach((requirement, values) -> keys.joins.put(requirement, new LinkedHashSet<>(values)));
        }
        return keys != null;
    }

    /** Returns a copy to read from, without some checks, and without the values that lead to the keys of some requirements. */
    public TouchedKeys without(Predicate<CompiledCheck> checks, Predicate<KeyRequirement> requirements) {
        TouchedKeys rest = new TouchedKeys();
        rest.plans.putAll(plans);
        rest.counters = counters;
        rest.log = log;
        touched.forEach((check, keys) -> {
            if (!checks.test(check)) {
                rest.touched.put(check, keys.without(requirements));
            }
        });
        return rest;
    }

    /** Adds primary keys of the need's table by which to read those values at commit. */
    void lookUp(KeyRequirement requirement, Set<List<Object>> primaryKeys) {
        CheckKeys keys = open(requirement.check());
        if (keys != null) {
            collect(requirement, keys.lookups.computeIfAbsent(requirement, key -> new HashSet<>()), primaryKeys);
        }
    }

    /** Has the values read at commit from all rows of the need's table whose id is this or greater. */
    void lookUpFrom(KeyRequirement requirement, long firstId) {
        CheckKeys keys = open(requirement.check());
        if (keys != null) {
            keys.firstIds.merge(requirement, firstId, Math::min);
        }
    }

    /** Makes the check run whole unless the result has been run by then. */
    Runnable awaitKeys(CompiledCheck check, String reason) {
        CheckKeys keys = open(check);
        if (keys == null) {
            return () -> {};
        }
        Object write = new Object();
        keys.awaited.put(write, reason);
        if (keys.awaited.size() > limit) {
            runWhole(check, reason);
        }
        return () -> keys.awaited.remove(write);
    }

    /** Returns where to collect for a check that rows were written for; null if it runs whole anyway. */
    private @Nullable CheckKeys open(CompiledCheck check) {
        CheckKeys keys = touched.computeIfAbsent(check, key -> new CheckKeys());
        if (keys.whole != null) {
            keys.whole = new Whole(keys.whole.reason(), true);
            return null;
        }
        return keys;
    }

    private void collect(KeyRequirement requirement, Set<List<Object>> collected, Set<List<Object>> more) {
        collected.addAll(more);
        if (collected.size() > limit) {
            runWhole(requirement.check(), tooMany());
        }
    }
}
