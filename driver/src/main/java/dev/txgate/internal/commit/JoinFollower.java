package dev.txgate.internal.commit;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.connection.SqlAction;
import dev.txgate.internal.evaluate.CheckRun;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.plan.RunScope;
import dev.txgate.internal.query.Narrowing.JoinedKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Follows the joins that lie between the written rows and their keys, such as from a line to its order, and from there
 * to the order's customer and the customer's region.
 *
 * <p>Whoever writes a row that a join leads to locks the join's value. So where a value leads is certain only if it is
 * read while that lock is held. The joins are first followed without locks, so that all locks can be taken together and
 * in their order, and then again. If a row has moved in between, the second reading finds values that are not locked yet,
 * and both steps are repeated. Each round settles at least one more join of a chain.
 *
 * @param lockingClause gives what makes a run's reads see the latest rows, where the protocol needs that; else empty
 * @param lock takes the locks of the selection as it stands; null if the protocol locks no keys
 */
record JoinFollower(
        CheckSelector selector,
        Function<CheckRun, String> lockingClause,
        @Nullable SqlAction lock) {

    /** Some values of one check's join. */
    private record JoinStep(CompiledCheck check, JoinedKey join, Set<List<Object>> values, String lockingClause) {}

    /** One query, which serves all checks that follow the same join from the same values. */
    private record Read(Table via, List<String> viaColumns, Set<List<Object>> values, String lockingClause) {}

    void follow() throws SQLException {
        int longest = steps().stream().mapToInt(step -> step.join.hops()).max().orElse(0);
        followAll(longest);
        for (int round = 0; lock != null && round < longest; round++) {
            List<JoinStep> locked = steps();
            lock.run();
            followAll(longest);
            if (locked.containsAll(steps())) {
                return;
            }
        }
    }

    /** Starts farthest from the keys, since each join gives values to the next. */
    private void followAll(int longest) throws SQLException {
        for (int hops = longest; hops > 0; hops--) {
            Map<Read, Set<KeyRequirement>> reads = new LinkedHashMap<>();
            for (JoinStep step : steps()) {
                JoinedKey join = step.join;
                if (join.hops() == hops) {
                    reads.computeIfAbsent(
                                    new Read(join.via(), join.viaColumns(), step.values, step.lockingClause),
                                    read -> new LinkedHashSet<>())
                            .add(KeyRequirement.toFollow(step.check, join.via(), join.onward()));
                }
            }
            for (Map.Entry<Read, Set<KeyRequirement>> entry : reads.entrySet()) {
                Read read = entry.getKey();
                selector.readJoined(read.via, read.viaColumns, read.values, entry.getValue(), read.lockingClause);
            }
        }
    }

    /** Returns what there is to follow. A NULL is equal to nothing, and so leads nowhere. */
    private List<JoinStep> steps() {
        List<JoinStep> steps = new ArrayList<>();
        for (CheckRun run : selector.runs()) {
            if (run.scope() instanceof RunScope.ByKeys scope) {
                scope.joinValues().forEach((requirement, all) -> {
                    Set<List<Object>> values = all.stream()
                            .filter(value -> !value.contains(Column.Null.NULL))
                            .collect(Collectors.toSet());
                    if (requirement.joined() != null && requirement.leads() && !values.isEmpty()) {
                        steps.add(new JoinStep(run.check(), requirement.joined(), values, lockingClause.apply(run)));
                    }
                });
            }
        }
        return steps;
    }
}
