package dev.txgate.internal.query;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.QueryBlock.ColumnRef;
import dev.txgate.internal.query.QueryBlock.RowSource;
import dev.txgate.internal.query.QueryOutline.SumRule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/**
 * Reads a query as a {@link SumRule}. It knows these forms, also inside derived tables and CTEs that only filter them:
 *
 * <pre>{@code
 * FROM entry GROUP BY account_id HAVING SUM(amount) < 0
 * FROM account a WHERE a.balance <> (SELECT COALESCE(SUM(amount), 0) FROM entry WHERE account_id = a.id)
 * FROM account a [LEFT] JOIN entry e ON e.account_id = a.id GROUP BY a.id HAVING SUM(e.amount) > a.cap
 * FROM account a [LEFT] JOIN (SELECT account_id, SUM(amount) AS s FROM entry GROUP BY account_id) t ON … WHERE t.s > a.cap
 * }</pre>
 */
final class SumRuleReader extends FormulaReader {
    private final List<Formula> conditions = new ArrayList<>();
    private final List<Formula.Sum> groups = new ArrayList<>();
    private final Map<QueryBlock, Summed> summed = new HashMap<>();
    private @Nullable RowSource parent;
    private @Nullable List<String> parentKey;

    /** The rows that a block's aggregates run over. */
    private record Summed(RowSource rows, List<String> key, Formula filter, WhenEmpty whenEmpty) {}

    /** What becomes of a key that has no such rows. */
    private enum WhenEmpty {
        NO_GROUP,
        EMPTY_GROUP,
        ONE_ROW_OF_NULLS,
        NULL_RESULTS
    }

    private SumRuleReader(ColumnEqualityGraph graph) {
        super(graph);
    }

    /** Returns null if the query has another form. */
    static @Nullable SumRule read(ColumnEqualityGraph graph) {
        try {
            return new SumRuleReader(graph).rule();
        } catch (UnsupportedQueryException e) {
            return null;
        }
    }

    private static void require(boolean understood) {
        if (!understood) {
            throw new UnsupportedQueryException("it is no rule about sums");
        }
    }

    private SumRule rule() {
        QueryBlock block = graph.top.get(0);
        require(graph.top.size() == 1 && !graph.readsUnnamedColumns);
        require(!block.groupings.isEmpty() || countsEachRow(block));
        List<QueryBlock> filtering = new ArrayList<>();
        for (;
                block.groupings.isEmpty()
                        && block.sources.size() == 1
                        && block.sources.get(0).branches.size() == 1;
                block = block.sources.get(0).branches.get(0)) {
            filtering.add(block);
        }
        RowSource first = block.sources.get(0);
        require(first.table != null && !block.hasRightJoin);
        if (block.groupings.isEmpty()) {
            parent = first;
            joinGroups(block, first);
            filtering.add(block);
        } else {
            group(block);
            conditions.add(all(Expressions.conjuncts(block.select.getHaving()), block));
        }
        filtering.forEach(filter -> conditions.add(all(Expressions.conjuncts(filter.select.getWhere()), filter)));
        Formula violation = new Formula.All(List.copyOf(conditions));
        List<Formula.Sum> sums = new ArrayList<>(violation
                .walk()
                .filter(Formula.Sum.class::isInstance)
                .map(Formula.Sum.class::cast)
                .toList());
        // With no sum, the parent's own numbers can still move alike, or away from a limit.
        require(!sums.isEmpty()
                || (parent != null
                        && violation
                                .walk()
                                .anyMatch(part -> part instanceof Formula.Comparison
                                        && part.walk().anyMatch(Formula.ColumnValue.class::isInstance))));
        sums.addAll(groups);
        return new SumRule(
                graph.tables.indexOf(parent),
                parentKey != null
                        ? parentKey
                        : parent == null
                                ? List.of()
                                : Objects.requireNonNull(parent.table).primaryKey(),
                violation.columns(),
                violation,
                List.copyOf(groups),
                List.copyOf(sums));
    }

    /** The select list of a count can hold conditions too. */
    static boolean countsEachRow(QueryBlock top) {
        return !Expressions.hasAggregate(top.select.getSelectItems())
                || countsRows(top.select.getSelectItem(0).getExpression());
    }

    private static boolean countsRows(Expression call) {
        List<Expression> arguments = arguments(call, Set.of("count"));
        return arguments.size() == 1
                && (arguments.get(0).getClass() == AllColumns.class || arguments.get(0) instanceof LongValue);
    }

    private static List<Join> joins(QueryBlock block) {
        List<Join> joins = Objects.requireNonNullElse(block.select.getJoins(), List.of());
        require(joins.size() == block.sources.size() - 1
                && joins.stream().allMatch(join -> join.getUsingColumns().isEmpty()));
        return joins;
    }

    private static List<Expression> on(Join join) {
        return join.getOnExpressions().stream()
                .flatMap(on -> Expressions.conjuncts(on).stream())
                .toList();
    }

    /** Returns the columns of the block's GROUP BY, which must be all that ties its rows together. */
    private static Set<ColumnRef> groupColumns(QueryBlock block) {
        require(block.groupings.size() == 1 && block.select.getGroupBy() != null);
        Set<ColumnRef> columns = block.groupings.get(0);
        require(!columns.isEmpty()
                && columns.size()
                        == block.select.getGroupBy().getGroupByExpressionList().size());
        return columns;
    }

    private void group(QueryBlock block) {
        Set<ColumnRef> columns = groupColumns(block);
        List<Expression> where = Expressions.conjuncts(block.select.getWhere());
        if (block.sources.size() == 1) {
            sum(
                    block,
                    block.sources.get(0),
                    columns.stream().map(ColumnRef::name).sorted().toList(),
                    where,
                    WhenEmpty.NO_GROUP);
            return;
        }
        require(block.sources.size() == 2 && block.sources.get(1).table != null);
        Join join = joins(block).get(0);
        List<Expression> all = new ArrayList<>(on(join));
        all.addAll(join.isLeft() ? List.of() : where);
        for (int i = 0; i < (join.isLeft() ? 1 : 2); i++) {
            RowSource one = block.sources.get(i);
            RowSource rows = block.sources.get(1 - i);
            Correlation link = Correlation.of(graph, all, block, one, rows);
            if (!link.columns().isEmpty() && keepsApart(columns, one, link, join.isLeft())) {
                parent = one;
                correlate(link);
                List<Expression> ofParent = join.isLeft()
                        ? where
                        : link.rest().stream()
                                .filter(test -> !names(test, rows))
                                .toList();
                conditions.add(aboutRow(graph, one, true).all(ofParent, block));
                link.rest().removeAll(ofParent);
                sum(
                        block,
                        rows,
                        link.secondColumns(),
                        link.rest(),
                        join.isLeft() ? WhenEmpty.ONE_ROW_OF_NULLS : WhenEmpty.NO_GROUP);
                return;
            }
        }
        require(false);
    }

    private boolean names(Expression expression, RowSource source) {
        return AstWalker.outsideSubqueries(expression, Column.class).stream()
                .map(column -> graph.names.resolve(column, source.block))
                .anyMatch(ref -> ref == null || ref.source() == source);
    }

    /** Returns whether each group is one row of the parent with all of its partners. */
    private static boolean keepsApart(Set<ColumnRef> columns, RowSource parent, Correlation link, boolean outer) {
        Set<String> own = new HashSet<>();
        for (ColumnRef column : columns) {
            int joined = outer ? -1 : List.copyOf(link.columns().values()).indexOf(column);
            if (column.source() != parent && joined < 0) {
                return false;
            }
            own.add(joined < 0 ? column.name() : link.firstColumns().get(joined));
        }
        List<String> key = Objects.requireNonNull(parent.table).primaryKey();
        return !key.isEmpty() && own.containsAll(key);
    }

    private void joinGroups(QueryBlock block, RowSource first) {
        List<Join> joins = joins(block);
        for (int i = 0; i < joins.size(); i++) {
            RowSource derived = block.sources.get(i + 1);
            require(derived.branches.size() == 1);
            QueryBlock inner = derived.branches.get(0);
            Correlation link = Correlation.of(graph, on(joins.get(i)), block, first, derived);
            List<ColumnRef> key = link.columns().values().stream()
                    .map(ref -> Objects.requireNonNull(ref.behind().get(0)))
                    .toList();
            require(link.rest().isEmpty()
                    && inner.sources.size() == 1
                    && inner.select.getHaving() == null
                    && groupColumns(inner).equals(Set.copyOf(key)));
            correlate(link);
            sum(
                    inner,
                    inner.sources.get(0),
                    key.stream().map(ColumnRef::name).toList(),
                    Expressions.conjuncts(inner.select.getWhere()),
                    derived.nullable ? WhenEmpty.NULL_RESULTS : WhenEmpty.NO_GROUP);
        }
    }

    /** All sums must be tied to the parent by the same columns, so that their changes can be set against each other. */
    private void correlate(Correlation link) {
        require(parentKey == null || parentKey.equals(link.firstColumns()));
        parentKey = link.firstColumns();
    }

    private void sum(QueryBlock block, RowSource rows, List<String> key, List<Expression> filter, WhenEmpty whenEmpty) {
        require(rows.table != null
                && (key.isEmpty() || Objects.requireNonNull(rows.table).canBeKey(key)));
        Summed read = new Summed(rows, key, aboutRow(graph, rows, true).all(filter, block), whenEmpty);
        summed.put(block, read);
        if (whenEmpty == WhenEmpty.NO_GROUP) {
            groups.add(sumOf(read, ONE));
        }
    }

    private Formula.Sum sumOf(Summed rows, Formula term) {
        return new Formula.Sum(graph.tables.indexOf(rows.rows), rows.key, new Formula.Case(rows.filter, term, NULL));
    }

    @Override
    boolean isOwn(ColumnRef ref) {
        return ref.source() == parent;
    }

    @Override
    @Nullable
    Formula otherNumber(Expression expression, QueryBlock block) {
        if (expression instanceof Select select) {
            return subquery(select, block);
        }
        ColumnRef ref = graph.names.resolve(expression, block);
        if (ref == null) {
            Summed rows = summed.get(block);
            return rows == null ? null : aggregate(expression, block, rows);
        }
        if (ref.source().branches.size() != 1) {
            return null;
        }
        QueryBlock inner = ref.source().branches.get(0);
        ColumnRef behind = inner.outputs.get(ref.index()).ref();
        if (behind != null && isOwn(behind)) {
            return isExact(behind) ? new Formula.ColumnValue(behind.name()) : null;
        }
        if (ColumnEqualityGraph.hasStar(inner)) {
            return null;
        }
        Expression item = inner.select.getSelectItem(ref.index()).getExpression();
        // Where an outer join finds no group, the whole expression is NULL, and not only its sums.
        return ref.source().nullable
                ? aggregate(item, inner, Objects.requireNonNull(summed.get(inner)))
                : number(item, inner);
    }

    private @Nullable Formula aggregate(Expression call, QueryBlock block, Summed rows) {
        List<Expression> arguments = arguments(call, Set.of("sum", "count"));
        if (arguments.size() != 1) {
            return null;
        }
        boolean counts = Expressions.functionName(call).equals("count");
        FormulaReader row = aboutRow(graph, rows.rows, true);
        Formula value = countsRows(call)
                ? ONE
                : counts ? row.value(arguments.get(0), block) : row.number(arguments.get(0), block);
        if (value == null
                || (rows.whenEmpty == WhenEmpty.ONE_ROW_OF_NULLS && !isNullWithItsRow(value))
                || (rows.whenEmpty == WhenEmpty.NULL_RESULTS && counts && !countsRows(call))) {
            return null;
        }
        Formula sum = sumOf(rows, counts ? new Formula.Case(new Formula.IsNull(value, true), ONE, NULL) : value);
        boolean neverNull = counts
                ? rows.whenEmpty != WhenEmpty.NULL_RESULTS
                : rows.whenEmpty == WhenEmpty.NO_GROUP && isNeverNull(value, Objects.requireNonNull(rows.rows.table));
        return neverNull ? new Formula.Coalesce(sum, ZERO) : sum;
    }

    private static boolean isNullWithItsRow(Formula number) {
        return number instanceof Formula.ColumnValue
                || ((number instanceof Formula.Plus || number instanceof Formula.Times)
                        && number.operands().stream().anyMatch(SumRuleReader::isNullWithItsRow));
    }

    private static boolean isNeverNull(Formula number, Table table) {
        if (number instanceof Formula.Case choice) {
            return isNeverNull(choice.then(), table) && isNeverNull(choice.otherwise(), table);
        }
        if (number instanceof Formula.Coalesce coalesce) {
            return isNeverNull(coalesce.fallback(), table);
        }
        return !number.equals(NULL)
                && number.ownColumns().stream().noneMatch(table::isNullable)
                && number.operands().stream().allMatch(operand -> isNeverNull(operand, table));
    }

    /** A subquery that is no plain sum can still stand beside one, as long as its own tables do not change. */
    private @Nullable Formula subquery(Select select, QueryBlock outer) {
        QueryBlock block = graph.tables.stream()
                .map(source -> source.block)
                .filter(own -> own.outer == outer && own.select == ResultShapeAnalyzer.body(select))
                .findFirst()
                .orElse(null);
        if (block == null || parent == null || !isPlainParentBlock(outer)) {
            return null;
        }
        PlainSelect plain = block.select;
        Expression item = plain.getSelectItem(0).getExpression();
        if (block.sources.size() == 1
                && Expressions.hasAggregate(item)
                && AstWalker.otherClause(plain, Set.of("selectItems", "fromItem", "where")) == null) {
            try {
                Correlation link = Correlation.of(
                        graph, Expressions.conjuncts(plain.getWhere()), block, parent, block.sources.get(0));
                sum(block, block.sources.get(0), link.secondColumns(), link.rest(), WhenEmpty.EMPTY_GROUP);
                Formula sum = number(item, block);
                if (sum != null) {
                    correlate(link);
                    return sum;
                }
            } catch (UnsupportedQueryException e) {
                summed.remove(block);
            }
        }
        return new ExactnessReader(graph).number(item, block) == null ? null : opaque(select, outer);
    }

    private boolean isPlainParentBlock(QueryBlock block) {
        return block.groupings.isEmpty() && block.sources.size() == 1 && block.sources.get(0) == parent;
    }

    @Override
    Formula opaque(Expression expression, QueryBlock block) {
        Set<String> columns = new HashSet<>();
        for (Object node : AstWalker.outsideSubqueries(expression)) {
            require(!Expressions.isAggregate(node));
            if (node instanceof Select select) {
                require(isPlainParentBlock(block));
                addNames(select, columns);
            } else if (node instanceof Column column) {
                ColumnRef ref = graph.names.resolve(column, block);
                while (ref != null && ref.source().branches.size() == 1 && !ref.source().nullable) {
                    ref = ref.behind().get(0);
                }
                require(ref != null
                        && (isOwn(ref) || (parent == null && ref.source().block.admits(ref))));
                columns.add(Objects.requireNonNull(ref).name());
            }
        }
        columns.retainAll(parent == null ? List.of() : parent.columns);
        return new Formula.Opaque(columns);
    }

    private void addNames(Select select, Set<String> names) {
        for (Object node : AstWalker.outsideSubqueries(AstWalker.children(select))) {
            if (node instanceof Column column) {
                names.add(graph.names.key(column.getColumnName()));
            } else if (node instanceof Select inner) {
                addNames(inner, names);
            }
        }
    }

    /** Only tells whether an expression is an exact number. */
    private static final class ExactnessReader extends FormulaReader {
        ExactnessReader(ColumnEqualityGraph graph) {
            super(graph);
        }

        @Override
        boolean isOwn(ColumnRef ref) {
            return true;
        }

        @Override
        @Nullable
        Formula otherNumber(Expression expression, QueryBlock block) {
            List<Expression> arguments = arguments(expression, Set.of("sum", "min", "max"));
            return Expressions.functionName(expression).equals("count")
                    ? ONE
                    : arguments.size() == 1 ? number(arguments.get(0), block) : null;
        }

        @Override
        Formula opaque(Expression expression, QueryBlock block) {
            return TRUE;
        }
    }
}
