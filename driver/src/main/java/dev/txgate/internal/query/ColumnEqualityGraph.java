package dev.txgate.internal.query;

import static dev.txgate.internal.sql.lexer.Keywords.words;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.QueryBlock.ColumnRef;
import dev.txgate.internal.query.QueryBlock.Output;
import dev.txgate.internal.query.QueryBlock.RowSource;
import dev.txgate.internal.sql.lexer.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SelectItem;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.UnionOp;
import net.sf.jsqlparser.statement.select.WithItem;
import org.jspecify.annotations.Nullable;

/**
 * A query's blocks, and the edges between their columns. An edge from one column to another says: if only rows with
 * some values in the first matter, then only rows with those values in the second do. A clause that is not listed here
 * is {@link UnsupportedQueryException}.
 */
final class ColumnEqualityGraph {
    private static final int MAX_BLOCKS = 200;
    private static final Set<String> LIMITS = words("limit offset fetch top");
    private static final Set<String> AROUND_QUERY =
            words("withItemsList orderByElements alias select selects operations");
    private static final Set<String> IN_BLOCK = words("""
            withItemsList orderByElements distinct selectItems fromItem joins where groupBy having windowDefinitions
            limit offset fetch top
            """);
    private static final Set<String> IN_JOIN =
            words("onExpressions usingColumns outer right left full inner simple cross straight fromItem");
    private static final Set<String> IN_TABLE = words("partItems partDelimiters alias mysqlHints fromItem joins");

    final ParsedSelect tree;
    final ColumnResolver names;
    final List<QueryBlock> top;
    final List<RowSource> tables = new ArrayList<>();
    boolean readsUnnamedColumns;
    boolean onlyUnions = true;

    private final Map<ColumnRef, List<ColumnRef>> edges = new HashMap<>();

    private final Function<TableName, @Nullable Table> catalog;
    private final @Nullable Select counted;
    private int blocks;

    /** With {@code counted}, the top block's aggregate only counts the rows, and so ties none together. */
    ColumnEqualityGraph(
            ParsedSelect tree, Function<TableName, @Nullable Table> catalog, boolean counted, ColumnResolver names) {
        this.tree = tree;
        this.catalog = catalog;
        this.counted = counted ? ResultShapeAnalyzer.body(tree.root) : null;
        this.names = names;
        tree.requireSoundLogic();
        top = branches(tree.root, null, null);
    }

    List<ColumnRef> edgesFrom(ColumnRef ref) {
        return edges.getOrDefault(ref, List.of());
    }

    void addEdge(ColumnRef from, ColumnRef to) {
        if (from.domain() != null && Objects.equals(from.domain(), to.domain())) {
            edges.computeIfAbsent(from, ref -> new ArrayList<>()).add(to);
        }
    }

    /** Returns the source for a subquery of the block, in which the names of {@code outer} are visible. */
    RowSource subquery(Select select, QueryBlock block, @Nullable QueryBlock outer) {
        RowSource source = new RowSource(block);
        source.branches.addAll(branches(select, source, outer));
        source.columns =
                source.branches.get(0).outputs.stream().map(Output::name).toList();
        if (source.branches.stream().anyMatch(branch -> branch.outputs.size() != source.columns.size())) {
            throw new UnsupportedQueryException("the branches of a set operation differ in their columns");
        }
        return source;
    }

    private List<QueryBlock> branches(Select select, @Nullable RowSource owner, @Nullable QueryBlock outer) {
        if (select instanceof PlainSelect plain) {
            return List.of(block(plain, owner, outer));
        }
        allow(select, AROUND_QUERY);
        if (select instanceof ParenthesedSelect inner) {
            return branches(inner.getSelect(), owner, outer);
        }
        if (!(select instanceof SetOperationList set)) {
            throw new UnsupportedQueryException("it reads rows that come from no table");
        }
        List<QueryBlock> branches = new ArrayList<>();
        set.getSelects().forEach(branch -> branches.addAll(branches(branch, owner, outer)));
        if (branches.stream().anyMatch(branch -> hasStar(branch) && branch.sources.size() > 1)) {
            throw new UnsupportedQueryException(
                    "a set operation lines up the columns of a join by position; name them");
        }
        readsUnnamedColumns |= branches.stream().anyMatch(ColumnEqualityGraph::hasStar);
        if (!set.getOperations().stream().allMatch(UnionOp.class::isInstance)) {
            onlyUnions = false;
            branches.forEach(branch -> branch.monotone = false);
        }
        return branches;
    }

    private QueryBlock block(PlainSelect select, @Nullable RowSource owner, @Nullable QueryBlock outer) {
        if (++blocks > MAX_BLOCKS) {
            throw new UnsupportedQueryException("it is recursive, or has more than " + MAX_BLOCKS + " subqueries");
        }
        allow(select, IN_BLOCK);
        if (select.getFromItem() == null) {
            throw new UnsupportedQueryException("one of its SELECTs has no FROM clause");
        }
        QueryBlock block = new QueryBlock(select, owner, outer);
        PredicateAnalyzer conditions = new PredicateAnalyzer(this, block);
        joined(select.getFromItem(), select.getJoins(), block, conditions);
        conditions.read();
        select.getSelectItems().forEach(item -> output(item, block));
        Set<String> unlimited = new HashSet<>(IN_BLOCK);
        unlimited.removeAll(LIMITS);
        new GroupingAnalyzer(names, block).read(select == counted, AstWalker.otherClause(select, unlimited) != null);
        readsUnnamedColumns |= hasStar(block) && (select.getDistinct() != null || !block.groupings.isEmpty());
        for (Object node : AstWalker.outsideSubqueries(conditions.expressions())) {
            boolean listed = select.getSelectItems().stream().anyMatch(item -> item.getExpression() == node);
            readsUnnamedColumns |= (node instanceof Column column && !names.isKnown(column, block))
                    || (node instanceof AllTableColumns && !listed);
            if (Expressions.isAggregate(node) && gathersOuterRows(node, block)) {
                throw new UnsupportedQueryException(
                        "an aggregate in a subquery ties the rows of the query around it together");
            }
        }
        return block;
    }

    /** An aggregate of outer columns alone belongs to the outer block, which it then turns into one group. */
    private boolean gathersOuterRows(Object aggregate, QueryBlock block) {
        List<QueryBlock> owners = AstWalker.outsideSubqueries(aggregate, Column.class).stream()
                .map(column -> names.resolve(column, block))
                .map(ref -> ref == null ? block : ref.source().block)
                .toList();
        return !owners.contains(block) && owners.stream().anyMatch(owner -> owner.select.getGroupBy() == null);
    }

    static boolean hasStar(QueryBlock block) {
        return block.select.getSelectItems().stream().anyMatch(item -> item.getExpression() instanceof AllColumns);
    }

    private List<RowSource> joined(
            FromItem first, @Nullable List<Join> joins, QueryBlock block, PredicateAnalyzer conditions) {
        List<RowSource> left = new ArrayList<>(sources(first, block, conditions));
        for (Join join : joins == null ? List.<Join>of() : joins) {
            allow(join, IN_JOIN);
            boolean bare =
                    join.getOnExpressions().isEmpty() && join.getUsingColumns().isEmpty();
            if (join.getOnExpressions().size() > 1
                    || (bare && (join.isLeft() || join.isRight() || join.isFull() || join.isOuter()))) {
                throw new UnsupportedQueryException("its joins nest without brackets");
            }
            List<RowSource> right = sources(join.getFromItem(), block, conditions);
            conditions.join(join, List.copyOf(left), right);
            left.addAll(right);
        }
        return left;
    }

    private List<RowSource> sources(FromItem item, QueryBlock block, PredicateAnalyzer conditions) {
        if (item instanceof ParenthesedFromItem group && group.getAlias() == null) {
            allow(group, IN_TABLE);
            return joined(group.getFromItem(), group.getJoins(), block, conditions);
        }
        RowSource source;
        String name = "";
        if (item instanceof net.sf.jsqlparser.schema.Table table) {
            allow(table, IN_TABLE);
            source = table(table, block);
            name = table.getName();
        } else if (item instanceof ParenthesedSelect select) {
            source = subquery(select, block, block.outer);
        } else {
            throw new UnsupportedQueryException("it reads rows that come from no table");
        }
        Alias alias = item.getAlias();
        if (alias != null && alias.getAliasColumns() != null) {
            rename(
                    source,
                    alias.getAliasColumns().stream()
                            .map(column -> names.key(column.name))
                            .toList());
        }
        name = alias == null ? name : alias.getName();
        source.alias = names.key(name);
        source.spelling = tree.spelling(name);
        String text = tree.identifier(name).text();
        boolean twin = block.sources.stream().anyMatch(other -> other.alias.equals(source.alias));
        for (QueryBlock scope = block.outer; scope != null; scope = scope.outer) {
            // Names that differ only in case may or may not hide each other.
            twin |= scope.sources.stream()
                    .anyMatch(other -> other.alias.equals(source.alias) && !other.aliasText.equals(text));
        }
        source.aliasText = text;
        if (twin) {
            throw new UnsupportedQueryException(
                    "two of its tables go by the name " + text + "; give each an alias of its own");
        }
        block.sources.add(source);
        return List.of(source);
    }

    private RowSource table(net.sf.jsqlparser.schema.Table table, QueryBlock block) {
        WithItem<?> cte = tree.cte(table);
        if (cte != null) {
            // Where it is referenced, other names are visible than where it is defined, so let it see none.
            RowSource source = subquery(cte.getSelect(), block, null);
            if (cte.getWithItemList() != null) {
                rename(
                        source,
                        cte.getWithItemList().stream()
                                .map(column -> names.key(column.toString()))
                                .toList());
            }
            return source;
        }
        Table stored = catalog.apply(tree.name(table));
        if (stored == null) {
            throw new UnsupportedQueryException(tree.name(table) + " is a view, or no table that txgate knows");
        }
        if (stored.columnNames().isEmpty() && tree.tables().size() > 1) {
            throw new UnsupportedQueryException("the columns of " + tree.name(table) + " are not known");
        }
        RowSource source = new RowSource(block);
        source.table = stored;
        source.columns = stored.columnNames();
        source.position = tree.first(table);
        tables.add(source);
        return source;
    }

    private void rename(RowSource source, List<String> columns) {
        if (source.table != null
                || columns.size() != source.columns.size()
                || source.branches.stream().anyMatch(ColumnEqualityGraph::hasStar)) {
            throw new UnsupportedQueryException("it renames a table's columns by position");
        }
        source.columns = columns;
    }

    private void output(SelectItem<?> item, QueryBlock block) {
        Expression expression = item.getExpression();
        if (expression instanceof AllColumns star) {
            allow(star, words("table"));
            for (RowSource source : block.sources) {
                if (!(star instanceof AllTableColumns of)
                        || names.key(of.getTable().getName()).equals(source.alias)) {
                    for (int i = 0; i < source.columns.size(); i++) {
                        block.outputs.add(new Output(source.columns.get(i), new ColumnRef(source, i)));
                    }
                }
            }
            return;
        }
        String name = item.getAlias() != null
                ? names.key(item.getAlias().getName())
                : expression instanceof Column column ? names.key(column.getColumnName()) : "";
        block.outputs.add(new Output(name, names.resolve(expression, block)));
    }

    private static void allow(Object node, Set<String> clauses) {
        String other = AstWalker.otherClause(node, clauses);
        if (other != null) {
            throw new UnsupportedQueryException(
                    LIMITS.contains(other)
                            ? "a limit ties its rows together"
                            : "it has a clause that txgate does not narrow (" + other + ")");
        }
    }
}
