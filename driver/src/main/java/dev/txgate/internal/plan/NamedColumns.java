package dev.txgate.internal.plan;

import dev.txgate.api.Check;
import dev.txgate.internal.message.Suggestions;
import dev.txgate.internal.query.CheckQuery;
import dev.txgate.internal.text.ColumnNames;
import dev.txgate.internal.text.MessageTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The columns of the violating rows that a check names in {@code message} and {@code mustNotGrow}. */
public record NamedColumns(Check check) {
    public boolean isEmpty() {
        return check.mustNotGrow() == null && placeholders().isEmpty();
    }

    /** Returns whether it names no column that the other does not name for the same use. */
    public boolean areAmong(NamedColumns other) {
        String measured = check.mustNotGrow();
        return other.placeholders().containsAll(placeholders())
                && (measured == null || measured.equals(other.check.mustNotGrow()));
    }

    private List<String> placeholders() {
        return check.message() == null ? List.of() : new MessageTemplate(check.message()).placeholders();
    }

    /** Returns the cause and the fix for each that is not among the rows' columns. A check without rows has none. */
    public List<String> problems(List<String> columns) {
        List<String> problems = new ArrayList<>();
        for (String name : placeholders()) {
            if (ColumnNames.indexOf(name, columns) < 0) {
                problems.add("`message` has the placeholder {" + name + "}, " + lack(name, columns));
            }
        }
        String measured = check.mustNotGrow();
        if (measured != null && ColumnNames.indexOf(measured, columns) < 0) {
            problems.add("`mustNotGrow` names " + measured + ", " + lack(measured, columns));
        }
        return problems;
    }

    private static String lack(String name, List<String> columns) {
        return columns.isEmpty()
                ? "and the check lists no rows; remove it, or list them with `rowsQuery`"
                : "and the violating rows have no such column; " + Suggestions.suggest(name, columns);
    }

    /**
     * Returns the same as far as the text of the queries tells, which needs no database.
     *
     * @param listing the query whose select list the rows have; null if txgate writes that list
     */
    List<String> problemsInText(@Nullable CheckQuery listing) {
        List<String> columns = listing == null || listing.whyUnparsed() != null ? null : listing.columnNames();
        // The database makes up the name of an expression, and txgate that of a repeated column.
        boolean certain = columns != null
                && !columns.isEmpty()
                && columns.stream().allMatch(name -> name.matches("\\w+"))
                && Set.copyOf(columns).size() == columns.size();
        return columns != null && certain ? problems(columns) : List.of();
    }
}
