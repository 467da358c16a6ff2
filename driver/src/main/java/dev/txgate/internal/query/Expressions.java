package dev.txgate.internal.query;

import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.lexer.Keywords;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.AnalyticType;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.JsonAggregateFunction;
import net.sf.jsqlparser.expression.MySQLGroupConcat;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.conditional.XorExpression;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Questions about the expressions of one query block. None looks into a subquery. */
final class Expressions {
    private Expressions() {}

    static Expression unbracketed(Expression expression) {
        Expression inner = expression;
        while (inner instanceof ParenthesedExpressionList<?> list && list.size() == 1) {
            inner = list.get(0);
        }
        return inner;
    }

    static List<Expression> conjuncts(@Nullable Expression condition) {
        List<Expression> conjuncts = new ArrayList<>();
        Deque<Expression> open = new ArrayDeque<>(condition == null ? List.of() : List.of(condition));
        while (!open.isEmpty()) {
            Expression next = unbracketed(open.pop());
            if (next instanceof AndExpression and && !and.isUseOperator()) {
                open.push(and.getRightExpression());
                open.push(and.getLeftExpression());
            } else {
                conjuncts.add(next);
            }
        }
        return conjuncts;
    }

    /** Returns the lower-case name of the function that the node calls outside a window; else "". */
    static String functionName(Object node) {
        String name = node instanceof Function function
                ? function.getName()
                : node instanceof AnalyticExpression call && !isWindow(call) ? call.getName() : null;
        return name == null ? "" : Identifier.key(name);
    }

    /**
     * Returns whether the parser has taken an AND or an OR into an operand, as it does after {@code INTERVAL n DAY} and
     * {@code MEMBER OF}. The database binds those more loosely, so the tree then means something else than the text.
     */
    static boolean hasMisplacedLogic(Object root) {
        for (Object node : AstWalker.outsideSubqueries(AstWalker.children(root))) {
            boolean takesConditions = !(node instanceof Expression)
                    || isLogic(node)
                    || node instanceof ExpressionList
                    || node instanceof WhenClause
                    || node instanceof CaseExpression
                    || node instanceof AnalyticExpression
                    || node instanceof CastExpression
                    || node instanceof Select;
            if (takesConditions
                    ? node instanceof Select && hasMisplacedLogic(node)
                    : AstWalker.children(node).stream().anyMatch(Expressions::isLogic)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isLogic(Object node) {
        return node instanceof AndExpression || node instanceof OrExpression || node instanceof XorExpression;
    }

    static boolean isWindow(Object node) {
        AnalyticType type = node instanceof AnalyticExpression call
                ? call.getType()
                : node instanceof JsonAggregateFunction call ? call.getAnalyticType() : null;
        return type == AnalyticType.OVER || type == AnalyticType.WITHIN_GROUP_OVER;
    }

    static boolean hasAggregate(@Nullable Object root) {
        return AstWalker.outsideSubqueries(root).stream().anyMatch(Expressions::isAggregate);
    }

    /** Returns whether it calls a function that might be an aggregate, or give several rows. */
    static boolean hasUnknownFunction(@Nullable Object root) {
        return hasUnknownFunction(root, function -> false);
    }

    /** The same, where some more functions are known to be neither. */
    static boolean hasUnknownFunction(@Nullable Object root, Predicate<Function> known) {
        return AstWalker.outsideSubqueries(root, Function.class).stream()
                .filter(known.negate())
                .map(Expressions::functionName)
                .anyMatch(name -> !Keywords.SCALARS.contains(name) && !Keywords.AGGREGATES.contains(name));
    }

    static boolean isAggregate(Object node) {
        if (node instanceof Function function) {
            String name = functionName(function);
            boolean several =
                    function.getParameters() != null && function.getParameters().size() > 1;
            // With several arguments, MIN and MAX pick among those.
            return Keywords.AGGREGATES.contains(name) && !(several && (name.equals("min") || name.equals("max")));
        }
        return !isWindow(node)
                && (node instanceof AnalyticExpression
                        || node instanceof JsonAggregateFunction
                        || node instanceof MySQLGroupConcat);
    }
}
