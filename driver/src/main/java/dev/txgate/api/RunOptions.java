package dev.txgate.api;

import java.util.List;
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
 */
public record RunOptions(
        @Nullable String batchId,
        List<String> names,
        List<String> tags,
        @Nullable String publish,
        @Nullable Export export,
        Progress progress) {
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
    }

    /** Returns these options with a batch id. */
    public RunOptions withBatchId(@Nullable String id) {
        return new RunOptions(id, names, tags, publish, export, progress);
    }

    /** Returns these options for only the checks with one of these names or ids, or one of these tags. */
    public RunOptions withChecks(List<String> withNames, List<String> withTags) {
        return new RunOptions(batchId, withNames, withTags, publish, export, progress);
    }

    /** Returns these options with a script to publish by. */
    public RunOptions withPublish(@Nullable String script) {
        return new RunOptions(batchId, names, tags, script, export, progress);
    }

    /** Returns these options with a receiver of the violating rows. */
    public RunOptions withExport(@Nullable Export receiver) {
        return new RunOptions(batchId, names, tags, publish, receiver, progress);
    }

    /** Returns these options with a follower. */
    public RunOptions withProgress(Progress follower) {
        return new RunOptions(batchId, names, tags, publish, export, follower);
    }
}
