package dev.txgate.internal.query;

import dev.txgate.internal.query.QueryBlock.ColumnRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.WindowDefinition;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.GreaterThan;
import net.sf.jsqlparser.expression.operators.relational.GreaterThanEquals;
import net.sf.jsqlparser.statement.select.GroupByElement;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Reads what ties one block's rows together: groups, aggregates, windows and limits. */
final class GroupingAnalyzer {
    private final ColumnResolver names;
    private final QueryBlock block;
    private final PlainSelect select;

    GroupingAnalyzer(ColumnResolver names, QueryBlock block) {
        this.names = names;
        this.block = block;
        select = block.select;
    }

    void read(boolean onlyCounts, boolean limited) {
        List<@Nullable Object> computed = new ArrayList<>();
        Collections.addAll(computed, select.getSelectItems(), select.getHaving(), select.getOrderByElements());
        GroupByElement groupBy = select.getGroupBy();
        if (groupBy != null) {
            Set<ColumnRef> columns = rollsUp(groupBy)
                    ? Set.of()
                    : refs(groupBy.getGroupByExpressionList(), entry -> names.resolveGrouping(entry, block));
            block.groupings.add(columns);
            block.tiedBy = !columns.isEmpty() ? null : rollsUp(groupBy) ? "a rollup" : "a grouping by expressions";
            block.scalar = columns.isEmpty();
            block.monotone = !columns.isEmpty() && onlyDemandsMoreRows(select.getHaving()) && showsNoAggregate(columns);
        } else if (!onlyCounts
                && (select.getHaving() != null
                        || Expressions.hasAggregate(computed)
                        || Expressions.hasUnknownFunction(computed, names::isUsersFunction))) {
            block.scalar = true;
            tie(Set.of(), "an aggregate over all rows");
        }
        if ((limited && !onlyCounts)
                || (select.getDistinct() != null && select.getDistinct().getOnSelectItems() != null)) {
            tie(Set.of(), limited && !onlyCounts ? "a limit" : "DISTINCT ON");
        }
        for (Object node : AstWalker.outsideSubqueries(computed)) {
            if (Expressions.isWindow(node)) {
                tie(
                        node instanceof AnalyticExpression window ? partition(window) : Set.of(),
                        "a window without PARTITION BY");
            }
        }
    }

    private void tie(Set<ColumnRef> columns, String cause) {
        block.tiedBy = columns.isEmpty() ? cause : block.tiedBy;
        block.groupings.add(columns);
        block.monotone = false;
    }

    private static boolean rollsUp(GroupByElement groupBy) {
        return AstWalker.otherClause(groupBy, Set.of("groupByExpressions", "groupBySortDirections")) != null
                || AstWalker.outsideSubqueries(groupBy).stream()
                        .map(Expressions::functionName)
                        .anyMatch(name -> name.equals("rollup") || name.equals("cube"));
    }

    private Set<ColumnRef> partition(AnalyticExpression window) {
        ExpressionList<?> columns = window.getPartitionExpressionList();
        if (window.getWindowName() != null && select.getWindowDefinitions() != null) {
            for (WindowDefinition named : select.getWindowDefinitions()) {
                if (names.key(named.getWindowName()).equals(names.key(window.getWindowName()))) {
                    columns = named.getPartitionExpressionList();
                }
            }
        }
        return refs(columns, entry -> names.resolve(entry, block));
    }

    private static Set<ColumnRef> refs(
            @Nullable ExpressionList<?> entries, Function<Expression, @Nullable ColumnRef> resolver) {
        Set<ColumnRef> refs = new HashSet<>();
        for (Expression entry : entries == null ? List.<Expression>of() : entries) {
            ColumnRef ref = resolver.apply(entry);
            if (ref != null) {
                refs.add(ref);
            }
        }
        return refs;
    }

    /** Returns whether a group that passes HAVING still passes with more rows. */
    private static boolean onlyDemandsMoreRows(@Nullable Expression having) {
        return Expressions.conjuncts(having).stream()
                .allMatch(test -> (test instanceof GreaterThan || test instanceof GreaterThanEquals)
                        && Expressions.functionName(((ComparisonOperator) test).getLeftExpression())
                                .equals("count")
                        && ((ComparisonOperator) test).getRightExpression() instanceof LongValue
                        && AstWalker.outsideSubqueries(test, Select.class).isEmpty());
    }

    /** Returns whether nothing above the block can depend on its aggregates' values. */
    private boolean showsNoAggregate(Set<ColumnRef> columns) {
        QueryBlock above = block.owner == null ? null : block.owner.block;
        boolean onlyCounted = above == null
                || (above.owner == null
                        && above.select.getWhere() == null
                        && above.select.getJoins() == null
                        && above.select.getGroupBy() == null
                        && above.select.getHaving() == null
                        && above.select.getSelectItems().size() == 1
                        && above.select
                                .getSelectItem(0)
                                .getExpression()
                                .toString()
                                .matches("(?i)(count\\((\\*|1)\\)|\\*)"));
        return onlyCounted
                || block.outputs.stream().allMatch(output -> output.ref() != null && columns.contains(output.ref()));
    }
}
