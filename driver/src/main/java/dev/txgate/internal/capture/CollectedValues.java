package dev.txgate.internal.capture;

import dev.txgate.internal.dialect.TextKeys;
import dev.txgate.internal.impact.ChangeLogPlan.ValueTask;
import dev.txgate.internal.impact.KeySource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the sources have found for one {@link ValueTask} in one execution of its statement. */
final class CollectedValues {
    /** Past so many rows, a probe is no cheaper than the check's own query. */
    private static final int MAX_ROWS = 1024;

    final ValueTask task;
    private final Set<List<Object>> values = new HashSet<>(4);
    private final int limit;
    private final TextKeys text;
    private boolean failed;
    private int awaited;
    private boolean extracted;

    /** A source that has found more rows than the limit gives only some of them. */
    CollectedValues(ValueTask task, int limit, TextKeys text) {
        this.text = text;
        this.task = task;
        this.limit = Math.min(limit, MAX_ROWS);
    }

    /** Returns whether the statement's own values give them. Those are read only if a probe comes to need them. */
    boolean areBound() {
        return task.need().sources().get(0) instanceof KeySource.Given;
    }

    void add(Set<List<Object>> more) {
        failed |= values.size() + more.size() > limit
                || (text != TextKeys.ALL && !more.stream().flatMap(List::stream).allMatch(text::carries));
        if (!failed) {
            values.addAll(more);
        }
    }

    void fail() {
        failed = true;
    }

    /** Makes the values count as missing until the result is run. */
    Runnable await() {
        awaited++;
        return () -> awaited--;
    }

    /** Returns at least the values of all changed rows; null if some may be missing. */
    @Nullable
    Set<List<Object>> all(List<@Nullable Object[]> bindings) {
        if (!extracted && task.need().sources().get(0) instanceof KeySource.Given given) {
            extracted = true;
            Set<List<Object>> keys = new KeyExtractor(task.need(), bindings, limit).keys(given.tuples(), Map.of());
            failed = keys == null;
            add(keys == null ? Set.of() : keys);
        }
        return failed || awaited > 0 ? null : values;
    }
}
