package dev.txgate.internal.query;

import dev.txgate.internal.query.QueryBlock.ColumnRef;
import dev.txgate.internal.query.QueryBlock.RowSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.operators.relational.EqualsTo;
import net.sf.jsqlparser.expression.operators.relational.ExistsExpression;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Reads one block's joins, filter and subqueries into the graph. */
final class PredicateAnalyzer {
    private final ColumnEqualityGraph graph;
    private final QueryBlock block;
    private final List<JoinClause> joins = new ArrayList<>();
    private final Set<Select> read = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The columns that a LEFT JOIN's equality keeps from being NULL in a row that found a partner. */
    private final Set<ColumnRef> matched = new HashSet<>();

    private record JoinClause(Join join, List<RowSource> left, List<RowSource> right) {}

    PredicateAnalyzer(ColumnEqualityGraph graph, QueryBlock block) {
        this.graph = graph;
        this.block = block;
    }

    void join(Join join, List<RowSource> left, List<RowSource> right) {
        joins.add(new JoinClause(join, left, right));
        if (join.isLeft() || join.isFull()) {
            right.forEach(PredicateAnalyzer::makeNullable);
        }
        if (join.isRight() || join.isFull()) {
            left.forEach(PredicateAnalyzer::makeNullable);
            block.hasRightJoin = true;
        }
    }

    private static void makeNullable(RowSource source) {
        source.nullable = true;
        source.sign = 0;
    }

    /** Call once all the block's sources are known. */
    void read() {
        joins.forEach(this::readJoin);
        for (Expression conjunct : Expressions.conjuncts(block.select.getWhere())) {
            boolean negated = conjunct instanceof NotExpression not && !not.isExclamationMark();
            Expression test = negated ? Expressions.unbracketed(((NotExpression) conjunct).getExpression()) : conjunct;
            if (test instanceof ExistsExpression exists && exists.getRightExpression() instanceof Select select) {
                subquery(select).sign = negated == exists.isNot() ? 1 : -1;
            } else if (test instanceof InExpression in && in.getRightExpression() instanceof Select select) {
                in(in.getLeftExpression(), select, negated != in.isNot());
            } else if (conjunct instanceof IsNullExpression isNull && !isNull.isNot() && !isNull.isUseNotNull()) {
                antiJoin(graph.names.resolve(isNull.getLeftExpression(), block));
            } else {
                equality(conjunct, block.sources);
            }
        }
        for (Select select : AstWalker.outsideSubqueries(expressions(), Select.class)) {
            if (!read.contains(select)) {
                RowSource source = subquery(select);
                source.sign = 0;
                graph.readsUnnamedColumns |= source.branches.stream().anyMatch(ColumnEqualityGraph::hasStar);
            }
        }
    }

    /** Returns every expression of the block. */
    List<@Nullable Object> expressions() {
        PlainSelect select = block.select;
        List<@Nullable Object> parts = new ArrayList<>();
        Collections.addAll(
                parts,
                select.getSelectItems(),
                select.getDistinct(),
                select.getWhere(),
                select.getGroupBy(),
                select.getHaving(),
                select.getWindowDefinitions(),
                select.getOrderByElements(),
                select.getLimit(),
                select.getOffset(),
                select.getFetch(),
                select.getTop());
        joins.forEach(clause -> parts.add(clause.join().getOnExpressions()));
        return parts;
    }

    private RowSource subquery(Select select) {
        read.add(select);
        return graph.subquery(select, block, block);
    }

    private void readJoin(JoinClause clause) {
        Join join = clause.join();
        // An outer join keeps its preserved rows whatever the condition, so that restricts only the other side.
        List<RowSource> restricted = new ArrayList<>();
        if (!join.isLeft() && !join.isFull()) {
            restricted.addAll(clause.left());
        }
        if (!join.isRight() && !join.isFull()) {
            restricted.addAll(clause.right());
        }
        for (Expression on : join.getOnExpressions()) {
            Expressions.conjuncts(on).forEach(conjunct -> equality(conjunct, restricted));
        }
        for (Column using : join.getUsingColumns()) {
            String name = graph.names.key(using.getColumnName());
            link(only(clause.left(), name), only(clause.right(), name), restricted);
        }
    }

    private static @Nullable ColumnRef only(List<RowSource> sources, String column) {
        List<RowSource> holders = sources.stream()
                .filter(source -> source.columns.contains(column))
                .toList();
        return holders.size() == 1 ? ColumnResolver.column(holders.get(0), column) : null;
    }

    private void equality(Expression conjunct, List<RowSource> restricted) {
        if (conjunct instanceof EqualsTo equals) {
            if (equals.getOldOracleJoinSyntax() != 0) {
                throw new UnsupportedQueryException("it marks an outer join with (+)");
            }
            List<Expression> left = fields(equals.getLeftExpression());
            List<Expression> right = fields(equals.getRightExpression());
            for (int i = 0; i < left.size() && left.size() == right.size(); i++) {
                link(graph.names.resolve(left.get(i), block), graph.names.resolve(right.get(i), block), restricted);
            }
        }
    }

    private void link(@Nullable ColumnRef one, @Nullable ColumnRef other, List<RowSource> restricted) {
        if (one == null || other == null) {
            return;
        }
        for (ColumnRef to : List.of(one, other)) {
            if (restricted.contains(to.source())) {
                graph.addEdge(to.equals(one) ? other : one, to);
                matched.add(to);
            }
        }
    }

    private void in(Expression left, Select select, boolean negated) {
        RowSource source = subquery(select);
        source.sign = negated ? -1 : 1;
        graph.readsUnnamedColumns |= source.branches.stream().anyMatch(ColumnEqualityGraph::hasStar);
        List<Expression> fields = fields(left);
        for (int i = 0; i < fields.size() && fields.size() == source.columns.size(); i++) {
            ColumnRef from = graph.names.resolve(fields.get(i), block);
            ColumnRef to = new ColumnRef(source, i);
            // Under NOT IN, one NULL on either side bears on every key.
            if (from != null && !(negated && (from.isNullable() || to.isNullable()))) {
                graph.addEdge(from, to);
            }
        }
    }

    /** Notes a LEFT JOIN that keeps only the rows without a partner. */
    private void antiJoin(@Nullable ColumnRef ref) {
        if (ref == null || !ref.expression().isNone() || block.hasRightJoin) {
            return;
        }
        RowSource source = ref.source();
        boolean neverNull = source.table != null && !source.table.isNullable(ref.name());
        List<JoinClause> outer = joins.stream()
                .filter(clause -> clause.join().isLeft() && clause.right().contains(source))
                .toList();
        if (outer.size() == 1 && outer.get(0).right().size() == 1 && (neverNull || matched.contains(ref))) {
            source.sign = -1;
        }
    }

    private static List<Expression> fields(Expression expression) {
        Expression inner = Expressions.unbracketed(expression);
        return inner instanceof ExpressionList<?> row ? List.copyOf(row) : List.of(inner);
    }
}
