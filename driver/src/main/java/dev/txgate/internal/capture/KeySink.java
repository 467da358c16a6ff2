package dev.txgate.internal.capture;

import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.KeyRequirement;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes the values that a source finds.
 *
 * @param failure is told why some values cannot be had
 * @param waiter makes the values count as missing, for the given reason, until its result is run
 * @param enforced whether a check that can refuse a commit depends on them
 * @param requirement set if they are keys of a check, or primary keys by which the commit reads those
 */
record KeySink(
        Consumer<Set<List<Object>>> values,
        Consumer<String> failure,
        Function<String, Runnable> waiter,
        BooleanSupplier enforced,
        @Nullable KeyRequirement requirement) {

    static KeySink of(KeyRequirement requirement, TouchedKeys changes) {
        CompiledCheck check = requirement.check();
        return new KeySink(
                keys -> changes.add(requirement, keys),
                why -> changes.runWhole(check, why),
                why -> changes.awaitKeys(check, why),
                check.parsed()::isEnforced,
                requirement);
    }

    static KeySink of(CollectedValues values) {
        return new KeySink(values::add, why -> values.fail(), why -> values.await(), values.task::enforced, null);
    }

    /** Returns a sink for the values from which those of this one follow. */
    KeySink fedBy(Consumer<Set<List<Object>>> earlier, @Nullable KeyRequirement lookedUp) {
        return new KeySink(earlier, failure, waiter, enforced, lookedUp);
    }

    void accept(Set<List<Object>> some) {
        values.accept(some);
    }

    void fail(String why) {
        failure.accept(why);
    }

    Runnable await(String why) {
        return waiter.apply(why);
    }
}
