package dev.txgate.internal.sql.dml;

import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.lexer.TableName;
import dev.txgate.internal.sql.lexer.TokenList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One kind of change to one table. An upsert, a {@code MERGE} or a write to a join is several of these. Column names
 * are in lower case.
 */
public sealed interface RowWrite {
    Target target();

    /** Returns which existing rows it touches; null for an insert. */
    default @Nullable RowFilter filter() {
        return null;
    }

    /**
     * A table that a statement names.
     *
     * @param qualifier its alias, or else its name without the schema, as the statement spells it
     * @param key the same in lower case and without quotes
     */
    record Target(TableName name, String qualifier, String key) {
        /** A join can have two tables of one name, from different schemas. */
        boolean isQualifierOf(TokenList column) {
            Identifier schema = name.schema();
            return column.get(column.size() - 3).text().equals(key)
                    && (column.size() == 3
                            || (schema != null
                                    && column.get(column.size() - 5).text().equals(schema.key())));
        }
    }

    /**
     * New rows.
     *
     * @param columns empty where the statement lists none
     * @param rows for a query, one row that stands for all
     * @param source the query that gives the rows, if it is one that txgate may run too
     * @param listed whether the rows are those of a {@code VALUES} list
     * @param skips whether a row may be left out, or change another in its place
     */
    record Insert(
            Target target,
            List<String> columns,
            List<List<DmlValue>> rows,
            @Nullable SourceQuery source,
            boolean listed,
            boolean skips)
            implements RowWrite {}

    /**
     * Changed rows.
     *
     * @param assignments one map, or one for each of the filter's alternatives
     * @param shared the assigned columns that may as well belong to another table of a join
     * @param increments the assignments that only add to their column, where the write is to one table
     */
    record Update(
            Target target,
            List<Map<String, DmlValue>> assignments,
            Set<String> shared,
            RowFilter filter,
            Map<String, Increment> increments)
            implements RowWrite {
        Update(Target target, List<Map<String, DmlValue>> assignments, Set<String> shared, RowFilter filter) {
            this(target, assignments, shared, filter, Map.of());
        }
    }

    /** An assignment such as {@code balance = balance - ?}. */
    record Increment(DmlValue amount, boolean subtracts) {}

    /** Deleted rows. */
    record Delete(Target target, RowFilter filter) implements RowWrite {}

    /** Which of the existing rows a write can touch. */
    sealed interface RowFilter {}

    /**
     * The rows that meet a condition.
     *
     * @param alternatives each row has, in some columns, the values of one of these
     * @param exact whether the condition says no more than that
     * @param selection null if the condition cannot be run a second time
     */
    record Where(
            List<Map<String, DmlValue>> alternatives,
            boolean exact,
            @Nullable Selection selection) implements RowFilter {
        static final Where UNKNOWN = new Where(List.of(Map.of()), false, null);
    }

    /**
     * The rows that are in an insert's way.
     *
     * @param columns those of the unique key; empty for any
     * @param counted whether every row that the insert gives adds to the statement's update count
     */
    record Conflict(Insert insert, Set<String> columns, boolean counted) implements RowFilter {}

    /**
     * The parts of a query that reads the rows which a write picks.
     *
     * @param with the statement's CTEs; may be empty
     * @param from its tables and its condition
     * @param joined whether there are other tables among them
     * @param limited whether it ends in a limit of its own
     * @param where where the keyword of its condition starts in {@code from}, if only that follows; else -1
     */
    record Selection(SqlPart with, SqlPart from, boolean joined, boolean limited, int where, Stability stability) {}

    /**
     * The query of an {@code INSERT … SELECT}.
     *
     * @param head up to its select list
     * @param items its select list
     * @param tail from its {@code FROM}
     * @param steady for each item, whether it gives the same each time that it is run on the same rows
     * @param separable whether an item can be left out without changing the rest
     */
    record SourceQuery(
            SqlPart head,
            List<SqlPart> items,
            SqlPart tail,
            List<Boolean> steady,
            boolean separable,
            Stability stability) {}

    /** A piece of a statement, with the indexes of the parameters in it. */
    record SqlPart(String text, List<Integer> parameters) {}

    /** How the rows that a query reads compare with those that the write then picks. */
    enum Stability {
        /** Once the rows that were read are locked, the write picks them all, and perhaps new ones. */
        GROWING,
        /** They are the same if no other transaction writes between the two. */
        REPEATABLE,
        /** They can differ in any way. */
        VARYING
    }
}
