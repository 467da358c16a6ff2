package dev.txgate.api;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a pipeline's run is to do. Start from {@link #ALL}:
 *
 * <pre>{@code
 * connection.run(RunOptions.ALL.withBatchId("run-04").withPublish("UPDATE load_watermark SET batch = 4"));
 * }</pre>
 *
 * @param batchId null for the connection's, or else a new one
 * @param names with {@code tags}, selects the checks that have one of these names or ids, or one of the tags; with
 *     neither, all run
 * @param publish SQL statements, separated by semicolons, to run in one guarded transaction if the run passes
 * @param progress told of each check as it starts
 * @param variables values in the place of the defaults that the configuration declares
 * @param timeout the time for each check; null for the configuration's {@code runTimeout}
 */
public record RunOptions(
        @Nullable String batchId,
        List<String> names,
        List<String> tags,
        @Nullable String publish,
        @Nullable Export export,
        Progress progress,
        Map<String, String> variables,
        @Nullable Duration timeout) {

    /** Runs every check, and neither publishes nor exports. */
    public static final RunOptions ALL =
            new RunOptions(null, List.of(), List.of(), null, null, (check, done, all) -> {});

    /** Follows a run. */
    @FunctionalInterface
    public interface Progress {
        /** Called before a check runs, with how many have ended and how many there are. */
        void starting(Check check, int done, int all);
    }

    /** Copies the lists. */
    public RunOptions {
        names = List.copyOf(names);
        tags = List.copyOf(tags);
        variables = Map.copyOf(variables);
        if (timeout != null && (timeout.toMillis() < 1 || timeout.compareTo(Duration.ofHours(24)) > 0)) {
            throw new IllegalArgumentException("A run's timeout must be from 1 ms to 24 h");
        }
    }

    /** Creates options with the configuration's variables and timeout. */
    public RunOptions(
            @Nullable String batchId,
            List<String> names,
            List<String> tags,
            @Nullable String publish,
            @Nullable Export export,
            Progress progress) {
        this(batchId, names, tags, publish, export, progress, Map.of(), null);
    }

    /** Returns these options with values for some of the declared variables. */
    public RunOptions withVariables(Map<String, String> values) {
        return new RunOptions(batchId, names, tags, publish, export, progress, values, timeout);
    }

    /** Returns these options with a time for each check. */
    public RunOptions withTimeout(@Nullable Duration each) {
        return new RunOptions(batchId, names, tags, publish, export, progress, variables, each);
    }

    /** Returns these options with a batch id. */
    public RunOptions withBatchId(@Nullable String id) {
        return new RunOptions(id, names, tags, publish, export, progress, variables, timeout);
    }

    /** Returns these options for only the checks with one of these names or ids, or one of these tags. */
    public RunOptions withChecks(List<String> withNames, List<String> withTags) {
        return new RunOptions(batchId, withNames, withTags, publish, export, progress, variables, timeout);
    }

    /** Returns these options with a script to publish by. */
    public RunOptions withPublish(@Nullable String script) {
        return new RunOptions(batchId, names, tags, script, export, progress, variables, timeout);
    }

    /** Returns these options with a receiver of the violating rows. */
    public RunOptions withExport(@Nullable Export receiver) {
        return new RunOptions(batchId, names, tags, publish, receiver, progress, variables, timeout);
    }

    /** Returns these options with a follower. */
    public RunOptions withProgress(Progress follower) {
        return new RunOptions(batchId, names, tags, publish, export, follower, variables, timeout);
    }
}
