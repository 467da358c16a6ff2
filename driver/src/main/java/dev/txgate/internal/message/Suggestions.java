package dev.txgate.internal.message;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** The parts that error messages are made of. */
public final class Suggestions {
    private static final int LONGEST_QUOTE = 60;

    private Suggestions() {}

    public static String quote(String text) {
        return "'" + (text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text) + "'";
    }

    /** Returns the fix for a word that is not among the known ones: the nearest of them, or else all. */
    public static String suggest(String word, Collection<String> known) {
        return nearest(word, known)
                .map(match -> "did you mean '" + match + "'?")
                .orElseGet(() -> "use one of " + String.join(", ", known));
    }

    public static Optional<String> nearest(String word, Collection<String> known) {
        if (word.length() > LONGEST_QUOTE) {
            return Optional.empty();
        }
        String typed = letters(word);
        int tolerance = Math.min(3, Math.max(1, typed.length() / 3));
        return known.stream()
                .filter(candidate -> distance(typed, letters(candidate)) <= tolerance
                        || (typed.length() >= 4 && letters(candidate).startsWith(typed)))
                .min(Comparator.comparingInt(candidate -> distance(typed, letters(candidate))));
    }

    private static String letters(String word) {
        return word.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
    }

    /** Counts insertions, deletions, substitutions and swaps of neighbours. */
    private static int distance(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int substitution = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(substitution, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
