package dev.txgate.api;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a check measures, where txgate writes the query for the database at hand.
 *
 * <pre>{@code
 * Check unique = Check.builder("one_account_an_email", new Metric.DuplicateValues("accounts", List.of("email"))).build();
 * }</pre>
 *
 * <p>A table is {@code name} or {@code schema.name}. A name means the table or column that is spelled exactly so, or
 * else the one that differs only in case.
 */
public sealed interface Metric extends Serializable {
    /** Returns the table that is measured. */
    String table();

    /**
     * The number of rows.
     *
     * @param table the table
     */
    record RowCount(String table) implements Metric {}

    /**
     * The rows in which a column is NULL, or holds a value that stands for none.
     *
     * @param table the table
     * @param column the column
     * @param standIns the values that count as NULL does
     */
    record MissingValues(String table, String column, List<String> standIns) implements Metric {
        /** Copies the list. */
        public MissingValues {
            standIns = List.copyOf(standIns);
        }
    }

    /**
     * The rows in which a column is not NULL and breaks a requirement.
     *
     * @param table the table
     * @param column the column
     * @param requirements what each value must meet
     */
    record InvalidValues(String table, String column, List<Requirement> requirements) implements Metric {
        /** Copies the list, and rejects an empty one. */
        public InvalidValues {
            requirements = List.copyOf(requirements);
            if (requirements.isEmpty()) {
                throw new IllegalArgumentException("invalidValues needs a requirement, such as validValues or pattern");
            }
        }
    }

    /**
     * The rows that share their values in some columns with another row. A row with a NULL there shares nothing.
     *
     * @param table the table
     * @param columns the columns
     */
    record DuplicateValues(String table, List<String> columns) implements Metric {
        /** Copies the list, and rejects an empty one. */
        public DuplicateValues {
            columns = List.copyOf(columns);
            if (columns.isEmpty()) {
                throw new IllegalArgumentException("duplicateValues needs a column; name one or more");
            }
        }
    }

    /**
     * The rows whose key has no NULL in it and is in no row of the parent.
     *
     * @param table the table that refers
     * @param columns its key
     * @param parent the table that is referred to
     * @param parentColumns its columns, in the key's order
     */
    record Orphans(String table, List<String> columns, String parent, List<String> parentColumns) implements Metric {
        /** Copies the lists, and rejects keys that do not pair up. */
        public Orphans {
            columns = List.copyOf(columns);
            parentColumns = List.copyOf(parentColumns);
            if (columns.isEmpty() || columns.size() != parentColumns.size()) {
                throw new IllegalArgumentException("the relationship pairs " + columns.size() + " columns with "
                        + parentColumns.size() + "; give each side the same number");
            }
        }
    }

    /**
     * The age in seconds of a column's latest date or timestamp; NULL if it has none.
     *
     * @param table the table
     * @param column the column
     */
    record Freshness(String table, String column) implements Metric {}

    /**
     * The number of rows, which must stay near that of the last audited run.
     *
     * @param table the table
     * @param maxChange how far it may move, up or down
     * @param percent whether that is a percentage of the earlier count, rather than a number of rows
     */
    record Volume(String table, BigDecimal maxChange, boolean percent) implements Metric {
        /** Rejects a negative change. */
        public Volume {
            if (maxChange.signum() < 0) {
                throw new IllegalArgumentException(
                        "maxChange is negative; it holds both up and down, so drop the sign");
            }
        }
    }

    /**
     * A query in which {@code {table}} and {@code {column}} stand for names.
     *
     * @param table the table
     * @param column the column, if there is one
     * @param query the query
     */
    record Template(String table, @Nullable String column, String query) implements Metric {}

    /**
     * The rows that a transaction has changed or deleted, and must not have.
     *
     * @param table the table
     * @param when a condition in SQL on the old row, which picks the rows that are final; null for all
     * @param columns the columns that must stay; empty for all
     * @param except the columns that may change, where {@code columns} is empty
     */
    record Immutable(String table, @Nullable String when, List<String> columns, List<String> except) implements Metric {
        /** Copies the lists, and rejects a use of both. */
        public Immutable {
            columns = List.copyOf(columns);
            except = List.copyOf(except);
            if (!columns.isEmpty() && !except.isEmpty()) {
                throw new IllegalArgumentException("immutable has both columns and except; keep one");
            }
        }
    }

    /**
     * The rows in which a transaction has taken a column from one value to another that may not follow it. To stay is allowed.
     *
     * @param table the table
     * @param column the column
     * @param allowed for each value, those that may follow it
     * @param initial the values that a new row may have; null for any
     */
    record Transitions(
            String table,
            String column,
            Map<String, List<String>> allowed,
            @Nullable List<String> initial) implements Metric {
        /** Copies the map and the lists. */
        public Transitions {
            Map<String, List<String>> copy = new LinkedHashMap<>();
            allowed.forEach((from, to) -> copy.put(from, List.copyOf(to)));
            allowed = Collections.unmodifiableMap(copy);
            initial = initial == null ? null : List.copyOf(initial);
        }
    }

    /**
     * A rule that txgate cannot enforce, and lists as skipped.
     *
     * @param table the table that it is about
     * @param reason why
     */
    record Unenforced(String table, String reason) implements Metric {}
}
