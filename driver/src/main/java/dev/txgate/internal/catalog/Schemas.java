package dev.txgate.internal.catalog;

import dev.txgate.internal.sql.statement.WriteSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The schemas of a database, and which of them a catalog covers. With a schema for each tenant, most are never needed.
 *
 * @param all by their lower-case names; empty where they are not listed, and so all are read
 * @param read null for all
 */
public record Schemas(
        Map<String, List<String>> all, @Nullable Set<String> read) {
    /** Past so many schemas besides a session's own, it is cheaper to read all once than some for each session. */
    public static final int MAX_EXTRA = 8;

    public boolean covers(String schema) {
        return read == null || read.contains(schema);
    }

    public boolean coversAll() {
        return read == null
                || (all.size() <= read.size() && all.values().stream().allMatch(read::containsAll));
    }

    /** Returns the schemas that were not read, and that one of these lower-case words may mean. */
    public Set<String> unreadAmong(Set<String> words) {
        return (words.contains(WriteSet.ANY_NAME) ? all.keySet() : words)
                .stream()
                        .flatMap(word -> all.getOrDefault(word, List.of()).stream())
                        .filter(schema -> !covers(schema))
                        .collect(Collectors.toSet());
    }
}
