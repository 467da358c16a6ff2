package dev.txgate.internal.plan;

import dev.txgate.internal.connection.BoundQuery;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A short cut that shows that a transaction has added no violation of a check, if all of its queries count nothing. If
 * one counts something, that proves nothing, and the check's own query decides.
 *
 * @param locks whether the check's locks are to be held meanwhile
 * @param joint whether it sets changes against each other, so that a part of them alone could break the check
 * @param queries none if the changes are proof enough
 */
public record Acquittal(ShortCut shortCut, boolean locks, boolean joint, List<ProofQuery> queries) {
    /** A query that must count nothing. */
    @FunctionalInterface
    public interface ProofQuery {
        /** Takes the keys that the check would have run for; null for all. */
        BoundQuery forKeys(@Nullable Set<List<Object>> keys);
    }

    /** The kinds of proof. */
    public enum ShortCut {
        KNOWN_VALUES("known values: the written values cannot break it"),
        DIRECTION("direction: the change leads away from its limit"),
        EQUAL_CHANGES("equal changes: both of its sides changed by the same amount"),
        CHANGED_ROWS("changed rows: none of them is part of a violation"),
        BUDGET("budget: the changed rows hold no violation, so its count did not rise"),
        PATH("path: no changed row lies on a cycle");

        private final String words;

        ShortCut(String words) {
            this.words = words;
        }

        /** Returns the reason that a result's extent gives. */
        public String inWords() {
            return "by " + words;
        }
    }

    /** Returns the sum of its queries. It must have some. */
    public BoundQuery query(@Nullable Set<List<Object>> keys) {
        if (queries.size() == 1) {
            return queries.get(0).forKeys(keys);
        }
        BoundQuery.QueryBuilder sum = new BoundQuery.QueryBuilder();
        for (int i = 0; i < queries.size(); i++) {
            sum.add(i == 0 ? "SELECT COALESCE((" : " + COALESCE((")
                    .add(queries.get(i).forKeys(keys))
                    .add("), 0)");
        }
        return sum.build();
    }
}
