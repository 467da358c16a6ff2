package dev.txgate.micrometer;

import dev.txgate.api.CheckResult;
import dev.txgate.api.GateListener;
import dev.txgate.api.Verdict;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Locale;

/**
 * Records each check's runs as two timers, tagged with its name. Under Spring Boot it is added by itself; elsewhere,
 * {@code gate.addListener(new TxGateMeters(registry))}.
 *
 * <ul>
 *   <li>{@code txgate.check}, also by {@code status}, {@code mode}, {@code extent} and {@code outcome}
 *   <li>{@code txgate.check.lock.wait}: the wait for the locks of the commits that ran it
 * </ul>
 *
 * @param registry where the meters go
 */
public record TxGateMeters(MeterRegistry registry) implements GateListener {
    @Override
    public void onVerdict(Verdict verdict) {
        for (CheckResult result : verdict.results()) {
            Tags check = Tags.of("check", result.check().name());
            registry.timer(
                            "txgate.check",
                            check.and("status", word(result.status()))
                                    .and("mode", word(result.mode()))
                                    .and("extent", result.extent().narrowed() ? "narrowed" : "whole")
                                    .and("outcome", word(verdict.outcome())))
                    .record(result.duration());
            registry.timer("txgate.check.lock.wait", check).record(verdict.lockWait());
        }
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
