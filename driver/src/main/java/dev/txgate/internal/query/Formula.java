package dev.txgate.internal.query;

import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a check's arithmetic and logic that txgate can follow without the database. Numbers are exact: integers and
 * decimals, never floats. A condition is only asked whether it is true, so each {@code NOT} is pushed down to the tests
 * under it.
 */
public sealed interface Formula {

    record Constant(BigDecimal value) implements Formula {}

    record NullConstant() implements Formula {}

    /** A column of the row that the formula is about. */
    record ColumnValue(String name) implements Formula {}

    record Plus(Formula left, Formula right) implements Formula {}

    record Times(Formula left, Formula right) implements Formula {}

    record Coalesce(Formula value, Formula fallback) implements Formula {}

    record Case(Formula when, Formula then, Formula otherwise) implements Formula {}

    /**
     * SQL's {@code SUM} over the rows of one key. A count is a sum of ones, and a filter is a {@link Case} in the term.
     *
     * @param use the index of the table among {@link QueryOutline#uses}
     * @param term a formula about a row of that table
     */
    record Sum(int use, List<String> key, Formula term) implements Formula {
        /** Returns the columns that must not be NULL for a row to count; null if it takes more than that. */
        public @Nullable Set<String> countedColumns() {
            return term instanceof Case filtered
                            && filtered.when.isAlwaysTrue()
                            && (filtered.then instanceof Constant || filtered.then instanceof ColumnValue)
                    ? filtered.then.ownColumns()
                    : null;
        }
    }

    /** Whether the left number is below the right one, equal to it or above it: true where the flag of that case is. */
    record Comparison(Formula left, Formula right, boolean below, boolean equal, boolean above) implements Formula {}

    record TextEquals(String column, String text, boolean negated) implements Formula {}

    record IsNull(Formula value, boolean negated) implements Formula {}

    record All(List<Formula> conditions) implements Formula {}

    record Any(List<Formula> conditions) implements Formula {}

    /** A number or a condition of which only this is known: it depends on no other columns of the row. */
    record Opaque(Set<String> columns) implements Formula {}

    /** Returns the formulas that it is made of. The term of a sum is about another row, and is not among them. */
    default List<Formula> operands() {
        if (this instanceof Plus plus) {
            return List.of(plus.left, plus.right);
        } else if (this instanceof Times times) {
            return List.of(times.left, times.right);
        } else if (this instanceof Coalesce coalesce) {
            return List.of(coalesce.value, coalesce.fallback);
        } else if (this instanceof Case choice) {
            return List.of(choice.when, choice.then, choice.otherwise);
        } else if (this instanceof Comparison comparison) {
            return List.of(comparison.left, comparison.right);
        } else if (this instanceof IsNull test) {
            return List.of(test.value);
        } else if (this instanceof All all) {
            return all.conditions;
        }
        return this instanceof Any any ? any.conditions : List.of();
    }

    /** Returns the columns that it names itself, leaving its operands aside. */
    default Set<String> ownColumns() {
        if (this instanceof ColumnValue column) {
            return Set.of(column.name);
        } else if (this instanceof TextEquals test) {
            return Set.of(test.column);
        }
        return this instanceof Opaque opaque ? opaque.columns : Set.of();
    }

    default boolean isAlwaysTrue() {
        return this instanceof All all && all.conditions.isEmpty();
    }

    /** Returns it and all formulas under it. */
    default Stream<Formula> walk() {
        return Stream.concat(Stream.of(this), operands().stream().flatMap(Formula::walk));
    }

    default Set<String> columns() {
        return walk().flatMap(part -> part.ownColumns().stream()).collect(Collectors.toSet());
    }
}
