package dev.txgate.internal.capture;

import dev.txgate.internal.dialect.TextKeys;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.plan.RunScope;
import dev.txgate.internal.plan.RunScope.Whole;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a transaction's writes mean for one check. Only {@link TouchedKeys} adds to it. */
public final class CheckKeys {
    final Set<List<Object>> keys = new LinkedHashSet<>();
    final Map<KeyRequirement, Set<List<Object>>> joins = new LinkedHashMap<>();
    final Map<KeyRequirement, Set<List<Object>>> lookups = new LinkedHashMap<>();
    final Map<KeyRequirement, Long> firstIds = new LinkedHashMap<>();

    /** For each write whose generated keys have not all been seen, the reason to give. */
    final Map<Object, String> awaited = new HashMap<>();

    /** Why it must run whole, or null. Once set, the rest is empty. */
    @Nullable
    Whole whole;

    public @Nullable Whole whyWhole() {
        return whole != null || awaited.isEmpty()
                ? whole
                : new Whole(awaited.values().iterator().next(), true);
    }

    /** Returns what is to be checked, leaving aside the rows whose keys are yet to be read. */
    public RunScope scope() {
        Whole why = whyWhole();
        if (why != null) {
            return why;
        }
        Map<KeyRequirement, Set<List<Object>>> joinValues = new LinkedHashMap<>();
        joins.forEach((requirement, values) -> joinValues.put(requirement, Set.copyOf(values)));
        return new RunScope.ByKeys(Set.copyOf(keys), Collections.unmodifiableMap(joinValues));
    }

    /** Returns the primary keys of the rows whose keys are to be read at commit. */
    public Map<KeyRequirement, Set<List<Object>>> lookups() {
        return Collections.unmodifiableMap(lookups);
    }

    /** Returns the least generated id of the new rows whose keys are to be read at commit. */
    public Map<KeyRequirement, Long> firstIds() {
        return Collections.unmodifiableMap(firstIds);
    }

    CheckKeys without(Predicate<KeyRequirement> needless) {
        if (whyWhole() != null || (joins.isEmpty() && lookups.isEmpty() && firstIds.isEmpty())) {
            return this;
        }
        CheckKeys rest = new CheckKeys();
        rest.keys.addAll(keys);
        rest.joins.putAll(joins);
        rest.lookups.putAll(lookups);
        rest.firstIds.putAll(firstIds);
        List.of(rest.joins, rest.lookups, rest.firstIds)
                .forEach(values -> values.keySet().removeIf(needless));
        return rest;
    }

    public boolean isCarriedBy(TextKeys text) {
        return text == TextKeys.ALL
                || Stream.of(List.of(keys), joins.values(), lookups.values())
                        .flatMap(Collection::stream)
                        .flatMap(Set::stream)
                        .flatMap(List::stream)
                        .allMatch(text::carries);
    }
}
