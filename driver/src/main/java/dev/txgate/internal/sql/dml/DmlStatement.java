package dev.txgate.internal.sql.dml;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The writes of one statement.
 *
 * @param main those of the statement itself, to which its update count and its {@code RETURNING} belong
 * @param nested those of its CTEs
 * @param returning the columns that it returns as they are, by position; null without {@code RETURNING}
 * @param filterEnd where one more condition can be added that sees each row just before it is updated; null if nowhere
 * @param end where its last token ends in the text
 */
public record DmlStatement(
        Verb verb,
        List<RowWrite> main,
        List<RowWrite> nested,
        @Nullable List<String> returning,
        @Nullable FilterEnd filterEnd,
        int end) {

    /** What the statement is. */
    public enum Verb {
        INSERT,
        UPDATE,
        DELETE,
        MERGE,
        QUERY
    }

    /** A place in the text, and the keyword that must go before a condition there. */
    public record FilterEnd(int position, String keyword) {}

    /** Returns whether each execution writes at most a few rows that the text lists. */
    public boolean listsItsRows() {
        return verb == Verb.INSERT && ((RowWrite.Insert) main.get(0)).listed();
    }
}
