package dev.txgate.internal.query;

import static dev.txgate.internal.sql.lexer.Vocabulary.words;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.Block.Output;
import dev.txgate.internal.query.Block.Ref;
import dev.txgate.internal.query.Block.Source;
import dev.txgate.internal.sql.lexer.Syntax.Grammar;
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
 * is {@link Unsupported}.
 */
final class Graph {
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

    final Tree tree;
    final Names names;
    final List<Block> top;
    final List<Source> tables = new ArrayList<>();
    boolean readsUnnamedColumns;
    boolean onlyUnions = true;

    private final Map<Ref, List<Ref>> edges = new HashMap<>();
    private final Map<String, String> aliasSpellings = new HashMap<>();
    private final Function<TableName, @Nullable Table> catalog;
    private final @Nullable Select counted;
    private int blocks;

    /** With {@code counted}, the top block's aggregate only counts the rows, and so ties none together. */
    Graph(Tree tree, Function<TableName, @Nullable Table> catalog, boolean counted) {
        this.tree = tree;
        this.catalog = catalog;
        this.counted = counted ? Shapes.body(tree.root) : null;
        names = new Names(tree);
        if (tree.syntax.has(Grammar.PIPES_MEAN_OR) && tree.tokens.any(token -> token.is("|"))) {
            throw new Unsupported("|| can mean OR here; write OR or CONCAT");
        }
        top = branches(tree.root, null, null);
    }

    List<Ref> edgesFrom(Ref ref) {
        return edges.getOrDefault(ref, List.of());
    }

    void addEdge(Ref from, Ref to) {
        if (from.domain() != null && Objects.equals(from.domain(), to.domain())) {
            edges.computeIfAbsent(from, ref -> new ArrayList<>()).add(to);
        }
    }

    /** Returns the source for a subquery of the block, in which the names of {@code outer} are visible. */
    Source subquery(Select select, Block block, @Nullable Block outer) {
        Source source = new Source(block);
        source.branches.addAll(branches(select, source, outer));
        source.columns =
                source.branches.get(0).outputs.stream().map(Output::name).toList();
        if (source.branches.stream().anyMatch(branch -> branch.outputs.size() != source.columns.size())) {
            throw new Unsupported("the branches of a set operation differ in their columns");
        }
        return source;
    }

    private List<Block> branches(Select select, @Nullable Source owner, @Nullable Block outer) {
        if (select instanceof PlainSelect plain) {
            return List.of(block(plain, owner, outer));
        }
        allow(select, AROUND_QUERY);
        if (select instanceof ParenthesedSelect inner) {
            return branches(inner.getSelect(), owner, outer);
        }
        if (!(select instanceof SetOperationList set)) {
            throw new Unsupported("it reads rows that come from no table");
        }
        List<Block> branches = new ArrayList<>();
        set.getSelects().forEach(branch -> branches.addAll(branches(branch, owner, outer)));
        if (branches.stream().anyMatch(branch -> hasStar(branch) && branch.sources.size() > 1)) {
            throw new Unsupported("a set operation lines up the columns of a join by position; name them");
        }
        readsUnnamedColumns |= branches.stream().anyMatch(Graph::hasStar);
        if (!set.getOperations().stream().allMatch(UnionOp.class::isInstance)) {
            onlyUnions = false;
            branches.forEach(branch -> branch.monotone = false);
        }
        return branches;
    }

    private Block block(PlainSelect select, @Nullable Source owner, @Nullable Block outer) {
        if (++blocks > MAX_BLOCKS) {
            throw new Unsupported("it is recursive, or has more than " + MAX_BLOCKS + " subqueries");
        }
        allow(select, IN_BLOCK);
        if (select.getFromItem() == null) {
            throw new Unsupported("one of its SELECTs has no FROM clause");
        }
        Block block = new Block(select, owner, outer);
        Conditions conditions = new Conditions(this, block);
        joined(select.getFromItem(), select.getJoins(), block, conditions);
        conditions.read();
        select.getSelectItems().forEach(item -> output(item, block));
        Set<String> unlimited = new HashSet<>(IN_BLOCK);
        unlimited.removeAll(LIMITS);
        new Groupings(names, block).read(select == counted, Nodes.otherClause(select, unlimited) != null);
        readsUnnamedColumns |= hasStar(block) && (select.getDistinct() != null || !block.groupings.isEmpty());
        for (Object node : Nodes.outsideSubqueries(conditions.expressions())) {
            boolean listed = select.getSelectItems().stream().anyMatch(item -> item.getExpression() == node);
            readsUnnamedColumns |= (node instanceof Column column && !names.isKnown(column, block))
                    || (node instanceof AllTableColumns && !listed);
            if (Expressions.isAggregate(node) && gathersOuterRows(node, block)) {
                throw new Unsupported("an aggregate in a subquery ties the rows of the query around it together");
            }
        }
        return block;
    }

    /** An aggregate of outer columns alone belongs to the outer block, which it then turns into one group. */
    private boolean gathersOuterRows(Object aggregate, Block block) {
        List<Block> owners = Nodes.outsideSubqueries(aggregate, Column.class).stream()
                .map(column -> names.resolve(column, block))
                .map(ref -> ref == null ? block : ref.source().block)
                .toList();
        return !owners.contains(block) && owners.stream().anyMatch(owner -> owner.select.getGroupBy() == null);
    }

    static boolean hasStar(Block block) {
        return block.select.getSelectItems().stream().anyMatch(item -> item.getExpression() instanceof AllColumns);
    }

    private List<Source> joined(FromItem first, @Nullable List<Join> joins, Block block, Conditions conditions) {
        List<Source> left = new ArrayList<>(sources(first, block, conditions));
        for (Join join : joins == null ? List.<Join>of() : joins) {
            allow(join, IN_JOIN);
            boolean bare =
                    join.getOnExpressions().isEmpty() && join.getUsingColumns().isEmpty();
            if (join.getOnExpressions().size() > 1
                    || (bare && (join.isLeft() || join.isRight() || join.isFull() || join.isOuter()))) {
                throw new Unsupported("its joins nest without brackets");
            }
            List<Source> right = sources(join.getFromItem(), block, conditions);
            conditions.join(join, List.copyOf(left), right);
            left.addAll(right);
        }
        return left;
    }

    private List<Source> sources(FromItem item, Block block, Conditions conditions) {
        if (item instanceof ParenthesedFromItem group && group.getAlias() == null) {
            allow(group, IN_TABLE);
            return joined(group.getFromItem(), group.getJoins(), block, conditions);
        }
        Source source;
        String name = "";
        if (item instanceof net.sf.jsqlparser.schema.Table table) {
            allow(table, IN_TABLE);
            source = table(table, block);
            name = table.getName();
        } else if (item instanceof ParenthesedSelect select) {
            source = subquery(select, block, block.outer);
        } else {
            throw new Unsupported("it reads rows that come from no table");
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
        if (twin || !aliasSpellings.computeIfAbsent(source.alias, key -> text).equals(text)) {
            throw new Unsupported("two of its tables go by the name " + text + "; give each an alias of its own");
        }
        block.sources.add(source);
        return List.of(source);
    }

    private Source table(net.sf.jsqlparser.schema.Table table, Block block) {
        WithItem<?> cte = tree.cte(table);
        if (cte != null) {
            // Where it is referenced, other names are visible than where it is defined, so let it see none.
            Source source = subquery(cte.getSelect(), block, null);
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
            throw new Unsupported(tree.name(table) + " is a view, or no table that txgate knows");
        }
        if (stored.columnNames().isEmpty() && tree.tables().size() > 1) {
            throw new Unsupported("the columns of " + tree.name(table) + " are not known");
        }
        Source source = new Source(block);
        source.table = stored;
        source.columns = stored.columnNames();
        source.position = tree.first(table);
        tables.add(source);
        return source;
    }

    private void rename(Source source, List<String> columns) {
        if (source.table != null
                || columns.size() != source.columns.size()
                || source.branches.stream().anyMatch(Graph::hasStar)) {
            throw new Unsupported("it renames a table's columns by position");
        }
        source.columns = columns;
    }

    private void output(SelectItem<?> item, Block block) {
        Expression expression = item.getExpression();
        if (expression instanceof AllColumns star) {
            allow(star, words("table"));
            for (Source source : block.sources) {
                if (!(star instanceof AllTableColumns of)
                        || names.key(of.getTable().getName()).equals(source.alias)) {
                    for (int i = 0; i < source.columns.size(); i++) {
                        block.outputs.add(new Output(source.columns.get(i), new Ref(source, i)));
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
        String other = Nodes.otherClause(node, clauses);
        if (other != null) {
            throw new Unsupported(
                    LIMITS.contains(other)
                            ? "a limit ties its rows together"
                            : "it has a clause that txgate does not narrow (" + other + ")");
        }
    }
}
