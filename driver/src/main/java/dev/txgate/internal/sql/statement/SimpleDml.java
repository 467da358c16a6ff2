package dev.txgate.internal.sql.statement;

import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A write to one table whose text tells which rows it touches. Column names are in lower case. */
public sealed interface SimpleDml {

    /** Reads a single statement; null unless it is a plain insert, update or delete of one table. */
    static @Nullable SimpleDml read(String sql, SqlSyntax syntax) {
        return SimpleDmlParser.read(sql, syntax);
    }

    TableName table();

    /**
     * An {@code INSERT … VALUES}.
     *
     * @param columns empty where the statement lists none
     * @param skips whether a row that conflicts may be left out
     * @param returning the columns that it returns as they are, by position; null without {@code RETURNING}
     * @param end where its last token ends in the text
     */
    record Insert(
            TableName table,
            List<String> columns,
            List<List<DmlValue>> rows,
            boolean skips,
            @Nullable Upsert upsert,
            @Nullable List<String> returning,
            int end)
            implements SimpleDml {}

    /**
     * What an insert does to the row that is in its way.
     *
     * @param target the columns of the conflict; empty for any unique key
     */
    record Upsert(Set<String> target, Set<String> assigned) {}

    /** An {@code UPDATE}. */
    record Update(TableName table, Map<String, DmlValue> assignments, WhereClause filter) implements SimpleDml {}

    /** A {@code DELETE}. */
    record Delete(TableName table, WhereClause filter) implements SimpleDml {}

    /**
     * A {@code WHERE} clause.
     *
     * @param equalityPredicates for some columns, the values among which a matching row's is
     * @param selection the statement's table and condition, from which a query can read the same rows; null if
     *     reading them twice could give different rows, or have an effect
     * @param parameters the indexes of the parameters in the selection
     */
    record WhereClause(
            Map<String, List<DmlValue>> equalityPredicates,
            @Nullable String selection,
            List<Integer> parameters) {}
}
