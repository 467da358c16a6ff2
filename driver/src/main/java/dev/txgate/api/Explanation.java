package dev.txgate.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a check runs on one database.
 *
 * @param check the check
 * @param scalarQuery the query that decides
 * @param rowQuery the query for the violating rows; null if none can be derived
 * @param narrowedQuery the query that decides for one key; null if the check always runs whole
 * @param watches the tables whose change runs the check; {@code *} stands for every table
 * @param key the columns by which the check falls apart, one entry a table; empty if it always runs whole
 * @param whyWhole why the check, or a write to one of its tables, is not narrowed; null if every table narrows it
 * @param locks what a commit locks at the connection's isolation level
 * @param missingIndexes a {@code CREATE INDEX} statement for each index that narrowed runs need and lack
 */
public record Explanation(
        Check check,
        String scalarQuery,
        @Nullable String rowQuery,
        @Nullable String narrowedQuery,
        List<String> watches,
        List<String> key,
        @Nullable String whyWhole,
        String locks,
        List<String> missingIndexes) {

    /** Copies the lists. */
    public Explanation {
        watches = List.copyOf(watches);
        key = List.copyOf(key);
        missingIndexes = List.copyOf(missingIndexes);
    }

    /** Returns the explanation as text, one fact a line. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(check.toString());
        line(text, "watches", watches.isEmpty() ? "nothing; it runs on demand" : String.join(", ", watches));
        line(text, "key", key.isEmpty() ? null : String.join("; ", key));
        line(text, "runs whole", whyWhole);
        line(text, "locks", locks);
        line(text, "value", scalarQuery);
        line(text, "narrowed", narrowedQuery);
        line(text, "rows", rowQuery == null ? "none can be derived" : rowQuery);
        missingIndexes.forEach(index -> line(text, "needs index", index));
        return text.toString();
    }

    private static void line(StringBuilder text, String label, @Nullable String value) {
        if (value != null) {
            text.append("\n  %-13s".formatted(label + ":")).append(value.replace("\n", "\n" + " ".repeat(15)));
        }
    }
}
