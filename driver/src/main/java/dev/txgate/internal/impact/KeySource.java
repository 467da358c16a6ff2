package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.dialect.ReturnedColumn;
import dev.txgate.internal.sql.dml.DmlValue;
import dev.txgate.internal.sql.dml.RowWrite.Selection;
import dev.txgate.internal.sql.dml.RowWrite.SourceQuery;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One way to learn the values that some columns have in the rows which a statement changes. It may give more, never
 * fewer.
 */
public sealed interface KeySource {
    /** Returns it in words that can follow "keys from". */
    String inWords();

    /**
     * Columns whose values are wanted, with the ways to learn them, the best first.
     *
     * @param locates whether the values only serve to find the rows again
     */
    record KeyNeed(Table table, List<String> columns, boolean locates, List<KeySource> sources) {
        public String inWords() {
            return sources.stream()
                    .filter(source -> !(source instanceof Returned returned) || returned.certain())
                    .findFirst()
                    .map(KeySource::inWords)
                    .orElse("its generated keys, if the application asks for them");
        }
    }

    /** Literals and bound values, one tuple for each row or alternative. */
    record Given(List<List<DmlValue>> tuples) implements KeySource {
        @Override
        public String inWords() {
            return "the statement's values";
        }
    }

    /** A tuple in which some values are those of the rows that fire a trigger or a cascade. */
    record Inherited(List<DmlValue> tuple, KeyNeed parent) implements KeySource {
        @Override
        public String inWords() {
            return parent.inWords();
        }
    }

    /** Several sources, of which each covers some of the rows. */
    record Union(List<KeySource> parts) implements KeySource {
        @Override
        public String inWords() {
            return parts.isEmpty()
                    ? "the statement's values"
                    : parts.stream().map(KeySource::inWords).distinct().collect(Collectors.joining(" and "));
        }
    }

    /** A source that misses the values in between if a batch changes a row twice. */
    record Unbatched(KeySource source) implements KeySource {
        @Override
        public String inWords() {
            return source.inWords();
        }
    }

    /**
     * The rows that the statement returns, as its result or as its generated keys.
     *
     * @param asked whether txgate asks for these columns
     * @param certain false if they come only if the application happens to ask
     */
    record Returned(List<ReturnedColumn> columns, boolean asked, boolean certain) implements KeySource {
        @Override
        public String inWords() {
            return "the rows that it returns";
        }
    }

    /**
     * The counter that numbers new rows.
     *
     * @param given what the statement gives for the column, which must leave it to the counter
     * @param rows how many rows one execution lists; 0 if a query gives them
     * @param own whether it is the statement's own insert, of which the driver can tell
     */
    record Counter(List<DmlValue> given, int rows, boolean own, boolean maySkip) implements KeySource {
        @Override
        public String inWords() {
            return "the generated ids";
        }
    }

    /** A read at commit, of all rows of the transaction at once, by their primary keys. */
    record ReadAtCommit(KeyNeed primaryKey) implements KeySource {
        @Override
        public String inWords() {
            return "a read at commit";
        }
    }

    /** A read after the statement, before the next write can change the rows. */
    record ReadAfter(KeyNeed locator) implements KeySource {
        @Override
        public String inWords() {
            return "a read after it";
        }
    }

    /**
     * A locking read before the statement.
     *
     * @param named the view through which the statement writes the table, or else the table
     * @param family the table with its partitions and parents
     * @param scans whether it is an update of a table with a primary key that may pass over rows which it does not
     *     match
     * @param locators the values by which to find the rows; empty if there is a selection
     * @param names how the selection spells the table's columns
     * @param meetsOtherPolicies whether row-level security may fail the read where it lets the write pass
     */
    record ReadBefore(
            Table table,
            Table named,
            Set<TableId> family,
            boolean deletes,
            boolean scans,
            List<KeyNeed> locators,
            @Nullable Selection selection,
            String qualifier,
            Map<String, String> names,
            Evidence evidence,
            boolean meetsOtherPolicies)
            implements KeySource {
        @Override
        public String inWords() {
            return "a locking read before it";
        }
    }

    /**
     * What can show that a read before a write has missed none of its rows.
     *
     * @param complete no row can join those that were read
     * @param unique each of the locators' values finds one row at most, so it is enough that all were found
     * @param count how the statement's update count bounds the rows that it changed
     * @param growing the write picks all rows that were read, so an equal count is enough
     * @param witnesses the columns by which a second read can tell that a row has changed; null if it cannot
     * @param rowVersion a column that serves in their place, or null
     * @param inserted how many rows one execution of an upsert gives
     */
    record Evidence(
            boolean complete,
            boolean unique,
            UpdateCount count,
            boolean growing,
            @Nullable List<String> witnesses,
            @Nullable String rowVersion,
            int inserted) {}

    /** What an update count says of the existing rows that were changed. */
    enum UpdateCount {
        NOTHING,
        AT_MOST,
        /** They are at most as many as it exceeds the rows that an upsert gives. */
        BEYOND_INSERTED,
        /** Nothing, but the database's row counters tell. */
        BY_COUNTERS
    }

    /**
     * A run of an insert's query before the statement.
     *
     * @param positions of the wanted columns in its select list
     * @param counted whether the update count must confirm it
     */
    record Selected(SourceQuery query, List<Integer> positions, boolean counted) implements KeySource {
        @Override
        public String inWords() {
            return "a run of its query before it";
        }
    }
}
