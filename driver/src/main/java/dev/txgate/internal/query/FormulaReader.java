package dev.txgate.internal.query;

import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.QueryBlock.ColumnRef;
import dev.txgate.internal.query.QueryBlock.RowSource;
import dev.txgate.internal.sql.lexer.Token;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.arithmetic.Addition;
import net.sf.jsqlparser.expression.operators.arithmetic.Multiplication;
import net.sf.jsqlparser.expression.operators.arithmetic.Subtraction;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.EqualsTo;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Turns expressions into {@link Formula}s. A subclass says what columns, aggregates and subqueries stand for. */
abstract class FormulaReader {
    static final Formula NULL = new Formula.NullConstant();
    static final Formula ZERO = new Formula.Constant(BigDecimal.ZERO);
    static final Formula ONE = new Formula.Constant(BigDecimal.ONE);
    static final Formula TRUE = new Formula.All(List.of());

    private static final Set<String> RELATIONS = Set.of("<", "<=", "=", "<>", "!=", ">=", ">");
    private static final Formula MINUS_ONE = new Formula.Constant(BigDecimal.ONE.negate());

    /** Formulas are worked out by recursion, and a long chain of operators is a deep tree. */
    private static final int MAX_DEPTH = 64;

    final ColumnEqualityGraph graph;
    private int depth;

    FormulaReader(ColumnEqualityGraph graph) {
        this.graph = graph;
    }

    /** Returns whether the column belongs to the row that the formulas are about. */
    abstract boolean isOwn(ColumnRef ref);

    /** Returns the exact number that any other column, an aggregate or a subquery gives; null if it may give none. */
    abstract @Nullable Formula otherNumber(Expression expression, QueryBlock block);

    /** Returns the formula for what is not understood. */
    abstract Formula opaque(Expression expression, QueryBlock block);

    /** Returns a reader for formulas about one row. With {@code alone}, it refuses what depends on more than that. */
    static FormulaReader aboutRow(ColumnEqualityGraph graph, RowSource row, boolean alone) {
        return new FormulaReader(graph) {
            @Override
            boolean isOwn(ColumnRef ref) {
                return ref.source() == row;
            }

            @Override
            @Nullable
            Formula otherNumber(Expression expression, QueryBlock block) {
                return null;
            }

            @Override
            Formula opaque(Expression expression, QueryBlock block) {
                Set<String> columns = new HashSet<>();
                for (Object node : AstWalker.outsideSubqueries(expression)) {
                    ColumnRef ref = node instanceof Column column ? graph.names.resolve(column, block) : null;
                    if (ref != null && isOwn(ref)) {
                        columns.add(ref.name());
                    } else if (alone && (node instanceof Column || node instanceof Select)) {
                        throw new UnsupportedQueryException("it depends on more than one row");
                    }
                }
                return new Formula.Opaque(columns);
            }
        };
    }

    Formula all(List<Expression> conditions, QueryBlock block) {
        return new Formula.All(
                conditions.stream().map(one -> condition(one, block, false)).toList());
    }

    private Formula condition(Expression given, QueryBlock block, boolean negated) {
        try {
            return ++depth > MAX_DEPTH
                    ? opaque(given, block)
                    : readCondition(Expressions.unbracketed(given), block, negated);
        } finally {
            depth--;
        }
    }

    private Formula readCondition(Expression expression, QueryBlock block, boolean negated) {
        Formula read = null;
        // Without brackets, a setting of MySQL changes how far NOT reaches.
        if (expression instanceof NotExpression not && not.getExpression() instanceof ParenthesedExpressionList) {
            read = condition(not.getExpression(), block, !negated);
        } else if (expression instanceof AndExpression and
                ? !and.isUseOperator()
                : expression instanceof OrExpression) {
            BinaryExpression both = (BinaryExpression) expression;
            read = joined(
                    (expression instanceof AndExpression) != negated,
                    List.of(
                            condition(both.getLeftExpression(), block, negated),
                            condition(both.getRightExpression(), block, negated)));
        } else if (expression instanceof ComparisonOperator test && RELATIONS.contains(test.getStringExpression())) {
            read = comparison(
                    test.getLeftExpression(), test.getStringExpression(), test.getRightExpression(), block, negated);
        } else if (expression instanceof IsNullExpression test && !test.isUseIsNull() && !test.isUseNotNull()) {
            Formula value = value(test.getLeftExpression(), block);
            read = value == null ? null : new Formula.IsNull(value, test.isNot() != negated);
        } else if (expression instanceof Between range && !range.isUsingSymmetric()) {
            boolean outside = range.isNot() != negated;
            Formula low =
                    comparison(range.getLeftExpression(), ">=", range.getBetweenExpressionStart(), block, outside);
            Formula high = comparison(range.getLeftExpression(), "<=", range.getBetweenExpressionEnd(), block, outside);
            read = low == null || high == null ? null : joined(!outside, List.of(low, high));
        } else if (expression instanceof InExpression in
                && in.getRightExpression() instanceof ParenthesedExpressionList<?> list) {
            boolean outside = in.isNot() != negated;
            List<Formula> tests = list.stream()
                    .map(item -> comparison(in.getLeftExpression(), "=", item, block, outside))
                    .filter(Objects::nonNull)
                    .toList();
            read = tests.size() < list.size() ? null : joined(outside, tests);
        }
        return read != null ? read : opaque(expression, block);
    }

    private static Formula joined(boolean all, List<Formula> conditions) {
        return all ? new Formula.All(conditions) : new Formula.Any(conditions);
    }

    private @Nullable Formula comparison(
            Expression left, String relation, Expression right, QueryBlock block, boolean negated) {
        boolean below = (relation.contains("<") || relation.equals("!=")) != negated;
        boolean above = (relation.contains(">") || relation.equals("!=")) != negated;
        boolean equal = (relation.contains("=") && !relation.equals("!=")) != negated;
        if (right instanceof StringValue text) {
            return below == above ? textEquals(left, text, block, !equal) : null;
        }
        Formula one = number(left, block);
        Formula other = number(right, block);
        return one == null || other == null ? null : new Formula.Comparison(one, other, below, equal, above);
    }

    private @Nullable Formula textEquals(Expression left, StringValue right, QueryBlock block, boolean negated) {
        ColumnRef ref = graph.names.resolve(left, block);
        if (ref == null || !isOwn(ref) || keyType(ref) != KeyType.TEXT || right.getASTNode() == null) {
            return null;
        }
        Token token = graph.tree.tokens.get(graph.tree.first(right));
        String source = token.source(graph.tree.tokens.sql());
        return graph.tree.first(right) == graph.tree.last(right) && source.matches("'([\\w -]*\\w)'")
                ? new Formula.TextEquals(ref.name(), source.substring(1, source.length() - 1), negated)
                : null;
    }

    /** Returns one of the row's columns, of any type, or else a number. */
    @Nullable
    Formula value(Expression expression, QueryBlock block) {
        ColumnRef ref = graph.names.resolve(expression, block);
        return ref != null && isOwn(ref) ? new Formula.ColumnValue(ref.name()) : number(expression, block);
    }

    /** Returns null unless the expression is certain to be an integer or a decimal. */
    @Nullable
    Formula number(Expression given, QueryBlock block) {
        try {
            return ++depth > MAX_DEPTH ? null : readNumber(Expressions.unbracketed(given), block);
        } finally {
            depth--;
        }
    }

    private @Nullable Formula readNumber(Expression expression, QueryBlock block) {
        if (expression instanceof LongValue || expression instanceof DoubleValue) {
            // With an exponent, MySQL reads a float.
            return expression.toString().matches("-?\\d{1,18}(\\.\\d{1,9})?")
                    ? new Formula.Constant(new BigDecimal(expression.toString()))
                    : null;
        }
        if (expression instanceof SignedExpression signed) {
            Formula inner = signed.getSign() == '-' ? number(signed.getExpression(), block) : null;
            return inner == null ? null : new Formula.Times(MINUS_ONE, inner);
        }
        if (expression instanceof Addition
                || expression instanceof Subtraction
                || expression instanceof Multiplication) {
            Formula left = number(((BinaryExpression) expression).getLeftExpression(), block);
            Formula right = number(((BinaryExpression) expression).getRightExpression(), block);
            if (left == null || right == null) {
                return null;
            }
            return expression instanceof Multiplication
                    ? new Formula.Times(left, right)
                    : new Formula.Plus(
                            left, expression instanceof Addition ? right : new Formula.Times(MINUS_ONE, right));
        }
        if (expression instanceof CaseExpression choice) {
            return choice(choice, block);
        }
        List<Expression> arguments = arguments(expression, Set.of("coalesce", "ifnull"));
        if (arguments.size() == 2) {
            Formula value = number(arguments.get(0), block);
            Formula fallback = number(arguments.get(1), block);
            return value == null || fallback == null ? null : new Formula.Coalesce(value, fallback);
        }
        ColumnRef ref = graph.names.resolve(expression, block);
        if (ref != null && isOwn(ref)) {
            return isExact(ref) ? new Formula.ColumnValue(ref.name()) : null;
        }
        return otherNumber(expression, block);
    }

    private @Nullable Formula choice(CaseExpression choice, QueryBlock block) {
        Expression last = choice.getElseExpression();
        Formula read = last == null || last instanceof NullValue ? NULL : number(last, block);
        for (int i = choice.getWhenClauses().size() - 1; i >= 0 && read != null; i--) {
            WhenClause branch = choice.getWhenClauses().get(i);
            Formula when = choice.getSwitchExpression() == null
                    ? condition(branch.getWhenExpression(), block, false)
                    : comparison(choice.getSwitchExpression(), "=", branch.getWhenExpression(), block, false);
            Formula then = number(branch.getThenExpression(), block);
            read = when == null || then == null ? null : new Formula.Case(when, then, read);
        }
        return read;
    }

    /** Returns the arguments of a plain call of one of these functions; else none. */
    static List<Expression> arguments(Expression expression, Set<String> names) {
        return expression instanceof Function call
                        && names.contains(Expressions.functionName(call))
                        && call.getParameters() != null
                        && AstWalker.otherClause(call, Set.of("nameparts", "parameters", "allColumns")) == null
                ? List.copyOf(call.getParameters())
                : List.of();
    }

    static boolean isExact(ColumnRef ref) {
        return keyType(ref) == KeyType.INTEGER || keyType(ref) == KeyType.DECIMAL;
    }

    private static KeyType keyType(ColumnRef ref) {
        Table table = ref.source().table;
        return table == null ? KeyType.NONE : table.column(ref.name()).type().key();
    }

    /**
     * Some conditions, split into the equalities between two sources and the rest.
     *
     * @param columns for each column of the first source, the one of the second that equals it
     */
    record Correlation(SortedMap<String, ColumnRef> columns, List<Expression> rest) {
        static Correlation of(
                ColumnEqualityGraph graph,
                List<Expression> conditions,
                QueryBlock block,
                RowSource first,
                RowSource second) {
            Correlation split = new Correlation(new TreeMap<>(), new ArrayList<>());
            for (Expression condition : conditions) {
                ColumnRef left = condition instanceof EqualsTo test
                        ? graph.names.resolve(test.getLeftExpression(), block)
                        : null;
                ColumnRef right = condition instanceof EqualsTo test
                        ? graph.names.resolve(test.getRightExpression(), block)
                        : null;
                if (left == null
                        || right == null
                        || !(split.add(left, right, first, second) || split.add(right, left, first, second))) {
                    split.rest.add(condition);
                }
            }
            return split;
        }

        private boolean add(ColumnRef one, ColumnRef other, RowSource first, RowSource second) {
            return one.source() == first
                    && other.source() == second
                    && one.domain() != null
                    && Objects.equals(one.domain(), other.domain())
                    && columns.putIfAbsent(one.name(), other) == null;
        }

        List<String> firstColumns() {
            return List.copyOf(columns.keySet());
        }

        List<String> secondColumns() {
            return columns.values().stream().map(ColumnRef::name).toList();
        }
    }
}
