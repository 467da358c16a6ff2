package dev.txgate.internal.config.yaml;

import dev.txgate.api.GateException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The faults found so far, kept so that one exception reports them all. */
public final class ConfigErrors {
    /** By text, since a fault in an anchor is met again at each of its aliases. */
    private final Map<String, SourceLocation> found = new LinkedHashMap<>();

    private boolean overflowed;

    public void add(ConfigError problem) {
        if (found.size() < ParserLimits.PROBLEMS) {
            found.putIfAbsent(problem.describe(), problem.place());
        } else if (!overflowed) {
            overflowed = !found.containsKey(problem.describe());
        }
    }

    /** Returns what the step gives, or records its problem and returns nothing. */
    public <T> Optional<T> attempt(Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (ConfigError problem) {
            add(problem);
            return Optional.empty();
        }
    }

    /** Runs the step, and records its problem if it has one. */
    public void run(Runnable step) {
        try {
            step.run();
        } catch (ConfigError problem) {
            add(problem);
        }
    }

    public void throwIfAny() throws GateException {
        if (found.isEmpty()) {
            return;
        }
        String lines = found.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(
                        Comparator.comparing(SourceLocation::file).thenComparingInt(SourceLocation::line)))
                .map(Map.Entry::getKey)
                .collect(Collectors.joining("\n"));
        String count = (overflowed ? "more than " : "") + found.size();
        String heading = found.size() == 1 ? ": " : ", " + count + " problems:\n";
        throw new GateException("Bad txgate configuration" + heading + lines, GateException.BAD_CONFIGURATION);
    }
}
