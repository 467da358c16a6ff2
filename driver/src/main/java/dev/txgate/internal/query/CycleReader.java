package dev.txgate.internal.query;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.ParsedSelect.FilterSpot;
import dev.txgate.internal.query.QueryOutline.Cycle;
import dev.txgate.internal.sql.lexer.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.operators.relational.EqualsTo;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SelectItem;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.UnionOp;
import net.sf.jsqlparser.statement.select.WithItem;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a recursive query whose every violating row is a walk that ends where it began:
 *
 * <pre>{@code
 * WITH RECURSIVE walk (origin, reached) AS (
 *   SELECT id, parent_id FROM node
 *   UNION SELECT w.origin, n.parent_id FROM walk w JOIN node n ON n.id = w.reached)
 * SELECT origin FROM walk WHERE origin = reached
 * }</pre>
 *
 * <p>More columns and conditions, such as a depth with a limit, do no harm, since they depend on the walk's rows alone.
 */
final class CycleReader {
    private static final Set<String> CLAUSES = Set.of("selectItems", "fromItem", "joins", "where");
    private static final Set<String> AT_TOP =
            Set.of("withItemsList", "selectItems", "distinct", "fromItem", "where", "orderByElements");

    private final ParsedSelect tree;
    private final Table table;
    private final WithItem<?> walk;
    private final List<String> walkColumns = new ArrayList<>();

    private CycleReader(ParsedSelect tree, Table table, WithItem<?> walk) {
        this.tree = tree;
        this.table = table;
        this.walk = walk;
    }

    /** Returns null for any other query. */
    static @Nullable Cycle read(ParsedSelect tree, Function<TableName, @Nullable Table> catalog) {
        if (!(ResultShapeAnalyzer.body(tree.root) instanceof PlainSelect top)
                || AstWalker.otherClause(top, AT_TOP) != null
                || top.getWithItemsList() == null
                || top.getWithItemsList().size() != 1
                || tree.tables().size() != 2
                || tree.tokens.list().stream()
                                .filter(token -> token.is("select"))
                                .count()
                        != 3) {
            return null;
        }
        tree.requireSoundLogic();
        Table table = catalog.apply(tree.name(tree.tables().get(0)));
        return table == null
                        || !table.equals(catalog.apply(tree.name(tree.tables().get(1))))
                ? null
                : new CycleReader(tree, table, top.getWithItemsList().get(0)).read(top);
    }

    private @Nullable Cycle read(PlainSelect top) {
        Select body = ResultShapeAnalyzer.body(walk.getSelect());
        if (walk.getCycleClause() != null
                || !(body instanceof SetOperationList union)
                || AstWalker.otherClause(union, Set.of("selects", "operations")) != null
                || union.getSelects().size() != 2
                || !(union.getOperation(0) instanceof UnionOp)
                || !(union.getSelect(0) instanceof PlainSelect anchor && isPlain(anchor, 0))
                || !(union.getSelect(1) instanceof PlainSelect step && isPlain(step, 1))) {
            return null;
        }
        for (SelectItem<?> item : Objects.requireNonNullElse(walk.getWithItemList(), anchor.getSelectItems())) {
            walkColumns.add(
                    item.getAlias() != null
                            ? tree.identifier(item.getAlias().getName()).key()
                            : item.getExpression() instanceof Column column ? name(column) : "");
        }
        Join join = step.getJoins().get(0);
        FromItem walked = isWalk(join.getFromItem()) ? join.getFromItem() : step.getFromItem();
        FromItem next = isWalk(join.getFromItem()) ? step.getFromItem() : join.getFromItem();
        if (!isWalk(top.getFromItem())
                || !isWalk(walked)
                || !isStored(next)
                || !isStored(anchor.getFromItem())
                || walkColumns.size() != anchor.getSelectItems().size()
                || walkColumns.size() != step.getSelectItems().size()
                || !namesOnlyColumns(anchor)
                || !namesOnlyColumns(step)) {
            return null;
        }
        List<Expression> stepConditions = new ArrayList<>(Expressions.conjuncts(step.getWhere()));
        join.getOnExpressions().forEach(on -> stepConditions.addAll(Expressions.conjuncts(on)));
        for (int origin = 0; origin < walkColumns.size(); origin++) {
            for (int reached = 0; reached < walkColumns.size(); reached++) {
                String from = column(anchor.getSelectItem(origin).getExpression(), anchor.getFromItem(), null);
                String to = column(anchor.getSelectItem(reached).getExpression(), anchor.getFromItem(), null);
                if (table.domain(from) != null
                        && !from.equals(to)
                        && Objects.equals(table.domain(from), table.domain(to))
                        && table.column(from).type().equality().equals("=")
                        && column(step.getSelectItem(origin).getExpression(), walked, next)
                                .equals(walkColumns.get(origin))
                        && column(step.getSelectItem(reached).getExpression(), next, walked)
                                .equals(to)
                        && equates(stepConditions, next, from, walked, walkColumns.get(reached))
                        && equates(
                                Expressions.conjuncts(top.getWhere()),
                                top.getFromItem(),
                                walkColumns.get(origin),
                                top.getFromItem(),
                                walkColumns.get(reached))) {
                    // A walk up a tree has one way to go. In a graph it could take longer than the author's query.
                    FilterSpot spot = tree.filterSpot(anchor);
                    return table.isStrictlyUniqueBy(List.of(from))
                            ? new Cycle(table, from, to, spot)
                            : table.isStrictlyUniqueBy(List.of(to)) ? new Cycle(table, to, from, spot) : null;
                }
            }
        }
        return null;
    }

    private static boolean isPlain(PlainSelect select, int joinCount) {
        List<Join> joins = Objects.requireNonNullElse(select.getJoins(), List.of());
        return AstWalker.otherClause(select, CLAUSES) == null
                && joins.size() == joinCount
                && joins.stream()
                        .allMatch(join ->
                                AstWalker.otherClause(join, Set.of("onExpressions", "inner", "simple", "fromItem"))
                                        == null)
                && !Expressions.hasUnknownFunction(select.getSelectItems())
                && AstWalker.outsideSubqueries(select.getSelectItems()).stream()
                        .noneMatch(node -> node instanceof AllColumns
                                || Expressions.isAggregate(node)
                                || Expressions.isWindow(node));
    }

    private boolean namesOnlyColumns(PlainSelect select) {
        return AstWalker.outsideSubqueries(AstWalker.children(select), Column.class).stream()
                .map(this::name)
                .allMatch(name -> walkColumns.contains(name) || table.columns().containsKey(name));
    }

    private boolean isWalk(@Nullable FromItem item) {
        return item instanceof net.sf.jsqlparser.schema.Table named && isNamed(item) && tree.cte(named) != null;
    }

    private boolean isStored(@Nullable FromItem item) {
        return isNamed(item) && !isWalk(item);
    }

    private static boolean isNamed(@Nullable FromItem item) {
        return item instanceof net.sf.jsqlparser.schema.Table named
                && AstWalker.otherClause(named, Set.of("partItems", "partDelimiters", "alias")) == null
                && (named.getAlias() == null || named.getAlias().getAliasColumns() == null);
    }

    private boolean equates(List<Expression> conditions, FromItem one, String first, FromItem other, String second) {
        for (Expression condition : conditions) {
            if (condition instanceof EqualsTo test) {
                List<Expression> sides = List.of(test.getLeftExpression(), test.getRightExpression());
                if (sides.stream().anyMatch(side -> column(side, one, other).equals(first))
                        && sides.stream()
                                .anyMatch(side -> column(side, other, one).equals(second))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns the name of the item's column that the expression is, or else a name that no column has. */
    private String column(Expression expression, FromItem item, @Nullable FromItem beside) {
        if (!(Expressions.unbracketed(expression) instanceof Column column) || column.getArrayConstructor() != null) {
            return "\0";
        }
        String name = name(column);
        boolean own = (column.getTable() == null || column.getTable().getName() == null)
                ? (beside == null
                        || isWalk(beside) == isWalk(item)
                        || !columns(beside).contains(name))
                : (tree.identifier(column.getTable().getName()).key().equals(alias(item))
                        && (beside == null
                                || isWalk(beside) == isWalk(item)
                                || !alias(beside).equals(alias(item))));
        return own && columns(item).stream().filter(name::equals).count() == 1 ? name : "\0";
    }

    private List<String> columns(FromItem item) {
        return isWalk(item) ? walkColumns : table.columnNames();
    }

    private String alias(FromItem item) {
        return tree.identifier(
                        item.getAlias() != null
                                ? item.getAlias().getName()
                                : ((net.sf.jsqlparser.schema.Table) item).getName())
                .key();
    }

    private String name(Column column) {
        return tree.identifier(column.getColumnName()).key();
    }
}
