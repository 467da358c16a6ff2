package dev.txgate.micrometer;

import dev.txgate.api.CheckResult;
import dev.txgate.api.GateListener;
import dev.txgate.api.Verdict;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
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
            Tags run = check.and("status", word(result.status()))
                    .and("mode", word(result.mode()))
                    .and("extent", result.extent().narrowed() ? "narrowed" : "whole")
                    .and("outcome", word(verdict.outcome()));
            record("txgate.check", run, result.duration());
            record("txgate.check.lock.wait", check, verdict.lockWait());
        }
    }

    /** Takes an Iterable, since the Micrometer of Spring Boot 3 lacks the overload for Tags. */
    private void record(String timer, Iterable<Tag> tags, Duration time) {
        registry.timer(timer, tags).record(time);
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
