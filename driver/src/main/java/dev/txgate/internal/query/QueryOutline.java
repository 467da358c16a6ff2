package dev.txgate.internal.query;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.query.FormulaReader.Correlation;
import dev.txgate.internal.query.Narrowing.DirectKey;
import dev.txgate.internal.query.Narrowing.FilterInjection;
import dev.txgate.internal.query.Narrowing.JoinedKey;
import dev.txgate.internal.query.Narrowing.TableReference;
import dev.txgate.internal.query.ParsedSelect.FilterSpot;
import dev.txgate.internal.query.QueryBlock.ColumnRef;
import dev.txgate.internal.query.QueryBlock.RowSource;
import dev.txgate.internal.query.QueryTemplate.FilteredTable;
import dev.txgate.internal.sql.lexer.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.ExistsExpression;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/**
 * What a check's query says about single rows, as far as that can show that a change has added no violation.
 *
 * @param uses each place where it reads a table, in the order of {@link Narrowing#references}
 * @param sums null unless it is a rule about sums and counts
 * @param cycle null unless it looks for cycles
 * @param ofNothing has a filter in each block that reads a table, so that the query can be tried without reading any
 * @param filterDecides whether each row that passes the filter of its one table is a violation
 */
public record QueryOutline(
        List<TableUse> uses,
        @Nullable SumRule sums,
        @Nullable Cycle cycle,
        Narrowing ofNothing,
        boolean filterDecides) {
    /**
     * One place where the query reads a table.
     *
     * @param filter a row for which this is not true has no bearing on the result
     * @param partner nor has one with this partner; may be null
     * @param cut null unless each violation stems from particular rows here, whatever other rows there are
     */
    public record TableUse(
            Table table,
            boolean addingBreaks,
            boolean removingBreaks,
            Formula filter,
            @Nullable Partner partner,
            @Nullable RowCut cut) {}

    /**
     * The row whose absence makes a row an orphan.
     *
     * @param use where the query reads the partner's table
     * @param columns the orphan's columns, each of which equals one of {@code partnerColumns}
     * @param filter what else must be true of the partner
     */
    public record Partner(int use, List<String> columns, List<String> partnerColumns, Formula filter) {}

    /**
     * The query with one table cut down to some of its rows, by their primary keys.
     *
     * @param rows the filter for that. In a subquery it leaves the tables around it whole, so there the narrowing has the
     *     check's own filters too
     * @param ranges the columns that another table's rows are compared with, and that must be the greater
     */
    public record RowCut(Narrowing narrowing, FilteredTable rows, List<String> ranges) {}

    /**
     * A condition on the sums and counts of each key, and perhaps on a parent row that has the key.
     *
     * @param parent where the query reads the parent's table, or -1
     * @param parentColumns those that the violation names
     * @param violation a formula about the parent's row
     * @param groups a key with no rows in one of these is no violation
     * @param sums those and the violation's, which are told apart by identity
     */
    public record SumRule(
            int parent,
            List<String> parentKey,
            Set<String> parentColumns,
            Formula violation,
            List<Formula.Sum> groups,
            List<Formula.Sum> sums) {}

    /** Each violation is a cycle of rows, in which one row's {@code to} equals the next one's {@code from}, which is unique. */
    public static final class Cycle {
        public final Table table;
        public final String from;
        public final String to;
        private final FilterSpot anchor;

        Cycle(Table table, String from, String to, FilterSpot anchor) {
            this.table = table;
            this.from = from;
            this.to = to;
            this.anchor = anchor;
        }
    }

    /** Returns null if the query is not understood. The narrowing must be this query's. */
    public static @Nullable QueryOutline of(
            CheckQuery query, Function<TableName, @Nullable Table> catalog, Narrowing narrowing) {
        try {
            if (narrowing.references().isEmpty()) {
                Cycle cycle = query.whyUnparsed() == null ? CycleReader.read(query.tree(), catalog) : null;
                return cycle == null
                        ? null
                        : new QueryOutline(
                                List.of(new TableUse(cycle.table, true, false, FormulaReader.TRUE, null, null)),
                                null,
                                cycle,
                                narrowing.with(List.of(anyFilter(cycle.anchor, cycle.table))),
                                false);
            }
            ColumnEqualityGraph graph = query.graph(catalog);
            if (graph.tables.stream()
                    .anyMatch(source -> table(source).columnNames().isEmpty())) {
                return null;
            }
            return new QueryOutline(
                    graph.tables.stream()
                            .map(source -> use(graph, source, narrowing))
                            .toList(),
                    SumRuleReader.read(graph),
                    null,
                    narrowing.with(graph.tables.stream()
                            .map(source -> anyFilter(graph.tree.filterSpot(source.block.select), table(source)))
                            .toList()),
                    narrowing.isRowByRow()
                            && graph.top.size() == 1
                            && graph.top.get(0) == graph.tables.get(0).block
                            && SumRuleReader.countsEachRow(graph.top.get(0)));
        } catch (UnsupportedQueryException e) {
            return null;
        }
    }

    private static FilterInjection anyFilter(FilterSpot spot, Table table) {
        return new FilterInjection(spot, new FilteredTable("", table, new DirectKey(List.of())));
    }

    private static Table table(RowSource source) {
        return Objects.requireNonNull(source.table);
    }

    private static TableUse use(ColumnEqualityGraph graph, RowSource source, Narrowing narrowing) {
        TableReference reference = narrowing.references().get(graph.tables.indexOf(source));
        // Another commit may be following a join to a new row, which must then take the join's lock whatever partner it
        // has.
        boolean joins = narrowing.references().stream().anyMatch(other -> other.link() instanceof JoinedKey);
        return new TableUse(
                table(source),
                reference.addingBreaks(),
                reference.removingBreaks(),
                filter(graph, source),
                source.effect() > 0 && !source.nullable && !joins ? partner(graph, source) : null,
                cut(graph, source, narrowing));
    }

    /** Leaves out a join's conditions, which no values of the row can decide. */
    private static Formula filter(ColumnEqualityGraph graph, RowSource source) {
        return new Formula.All(
                FormulaReader.aboutRow(graph, source, false)
                        .all(conditions(graph, source), source.block)
                        .operands()
                        .stream()
                        .filter(condition -> graph.tables.size() == 1 || !(condition instanceof Formula.Opaque))
                        .toList());
    }

    /** Returns the conditions that a row of the source must meet to be part of a row of its block. */
    private static List<Expression> conditions(ColumnEqualityGraph graph, RowSource source) {
        QueryBlock block = source.block;
        List<Expression> conditions =
                new ArrayList<>(Expressions.conjuncts(source.nullable ? null : block.select.getWhere()));
        for (Join join : block.hasRightJoin
                ? List.<Join>of()
                : Objects.requireNonNullElse(block.select.getJoins(), List.<Join>of())) {
            boolean applies = source.nullable
                    ? join.isLeft()
                            && join.getFromItem() instanceof net.sf.jsqlparser.schema.Table own
                            && graph.tree.first(own) == source.position
                    : !join.isLeft();
            if (applies) {
                join.getOnExpressions().forEach(on -> conditions.addAll(Expressions.conjuncts(on)));
            }
        }
        return conditions;
    }

    private static @Nullable Partner partner(ColumnEqualityGraph graph, RowSource orphan) {
        for (RowSource other : graph.tables) {
            boolean outerJoin = other.block == orphan.block && other.sign < 0;
            if (other.effect() < 0 && (outerJoin || mustNotExist(other.block, orphan.block))) {
                List<Expression> conditions = conditions(graph, other);
                Correlation link = Correlation.of(graph, conditions, other.block, orphan, other);
                if (!link.columns().isEmpty()) {
                    return new Partner(
                            graph.tables.indexOf(other),
                            link.firstColumns(),
                            link.secondColumns(),
                            FormulaReader.aboutRow(graph, other, false).all(link.rest(), other.block));
                }
            }
        }
        return null;
    }

    private static boolean mustNotExist(QueryBlock inner, QueryBlock outer) {
        return inner.outer == outer
                && inner.sources.size() == 1
                && inner.groupings.isEmpty()
                && Expressions.conjuncts(outer.select.getWhere()).stream()
                        .map(test ->
                                test instanceof NotExpression not ? Expressions.unbracketed(not.getExpression()) : test)
                        .anyMatch(test -> test instanceof ExistsExpression exists
                                && exists.getRightExpression() instanceof Select select
                                && ResultShapeAnalyzer.body(select) == inner.select)
                && Objects.requireNonNull(inner.owner).sign < 0;
    }

    private static @Nullable RowCut cut(ColumnEqualityGraph graph, RowSource source, Narrowing narrowing) {
        Table table = table(source);
        boolean inSubquery = false;
        for (RowSource step = source; step != null; step = step.block.owner) {
            RowSource owner = step.block.owner;
            if (step.sign != 1
                    || step.nullable
                    || !step.block.groupings.isEmpty()
                    || (owner == null ? graph.top : owner.branches).size() != 1) {
                return null;
            }
            inSubquery |= !step.block.sources.contains(step);
        }
        // The references to a CTE share its text.
        if (!table.canBeKey(table.primaryKey())
                || graph.tables.stream()
                                .filter(other -> other.position == source.position)
                                .count()
                        > 1) {
            return null;
        }
        FilteredTable rows = new FilteredTable(source.spelling, table, new DirectKey(table.primaryKey()));
        List<FilterInjection> filters = new ArrayList<>(inSubquery ? narrowing.injections : List.of());
        filters.add(new FilterInjection(graph.tree.filterSpot(source.block.select), rows));
        return new RowCut(narrowing.with(filters), rows, ranges(graph, source));
    }

    private static List<String> ranges(ColumnEqualityGraph graph, RowSource source) {
        List<String> ranges = new ArrayList<>();
        for (Expression condition : conditions(graph, source)) {
            if (condition instanceof ComparisonOperator test
                    && test.getStringExpression().matches("[<>]=?")) {
                ColumnRef left = graph.names.resolve(test.getLeftExpression(), source.block);
                ColumnRef right = graph.names.resolve(test.getRightExpression(), source.block);
                ColumnRef greater = test.getStringExpression().startsWith(">") ? left : right;
                if (left != null
                        && right != null
                        && greater != null
                        && left.source() != right.source()
                        && greater.source() == source
                        && !table(source).primaryKey().contains(greater.name())) {
                    ranges.add(greater.name());
                }
            }
        }
        return ranges;
    }
}
