package dev.txgate.internal.query;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import net.sf.jsqlparser.statement.select.PlainSelect;
import org.jspecify.annotations.Nullable;

/** One {@code SELECT} of a query, reduced to what narrowing needs. A CTE has a block for each reference to it. */
final class QueryBlock {
    final PlainSelect select;

    /** The source that this block is a branch of; null at the top. */
    final @Nullable RowSource owner;

    /** The block whose names are visible here. */
    final @Nullable QueryBlock outer;

    final List<RowSource> sources = new ArrayList<>();
    final List<Output> outputs = new ArrayList<>();

    /** The columns of its GROUP BY and of each window's PARTITION BY; an empty set ties all rows together. */
    final List<Set<ColumnRef>> groupings = new ArrayList<>();

    /** What ties all of its rows together, in words; null if nothing does. */
    @Nullable
    String tiedBy;

    /** Whether more input rows can only add output rows. */
    boolean monotone = true;

    /** Whether it gives a row even for no input. */
    boolean scalar;

    boolean hasRightJoin;

    QueryBlock(PlainSelect select, @Nullable RowSource owner, @Nullable QueryBlock outer) {
        this.select = select;
        this.owner = owner;
        this.outer = outer;
    }

    /** Returns whether a filter on the column may be applied before the block's joins and grouping. */
    boolean admits(@Nullable ColumnRef ref) {
        return ref != null
                && ref.source().block == this
                && !ref.source().nullable
                && groupings.stream().allMatch(columns -> columns.contains(ref));
    }

    /** A column of the result; {@code ref} is null unless it shows a source's column as it is. */
    record Output(String name, @Nullable ColumnRef ref) {}

    /** A column of a source, by position, or an expression of it where the graph has those. */
    record ColumnRef(RowSource source, int index, KeyExpression expression) {
        ColumnRef(RowSource source, int index) {
            this(source, index, KeyExpression.NONE);
        }

        /** Returns, for a subquery's column, the column behind it in one branch; null if it shows none. */
        @Nullable
        ColumnRef in(QueryBlock branch) {
            ColumnRef inner = branch.outputs.get(index).ref();
            if (inner == null || expression.isNone()) {
                return inner;
            }
            return inner.expression.isNone() ? new ColumnRef(inner.source, inner.index, expression) : null;
        }

        /** Returns the stored column that it shows unchanged; null if there is not just one. */
        @Nullable
        Column stored() {
            if (!expression.isNone() || source.table != null) {
                return expression.isNone() ? source.stored().column(name()) : null;
            }
            ColumnRef inner = source.branches.size() == 1 ? in(source.branches.get(0)) : null;
            return inner == null ? null : inner.stored();
        }

        String name() {
            return source.columns.get(index);
        }

        /** Returns, for a subquery's column, the column behind it in each branch. */
        List<@Nullable ColumnRef> behind() {
            List<@Nullable ColumnRef> refs = new ArrayList<>();
            source.branches.forEach(branch -> refs.add(in(branch)));
            return refs;
        }

        @Nullable
        String domain() {
            if (source.table != null) {
                String plain = source.table.domain(name());
                return expression.isNone()
                        ? plain
                        : expression.of(
                                plain + " " + source.table.column(name()).type().operand());
            }
            String domain = null;
            for (ColumnRef inner : behind()) {
                String other = inner == null ? null : inner.domain();
                if (other == null || (domain != null && !domain.equals(other))) {
                    return null;
                }
                domain = other;
            }
            return domain;
        }

        boolean isNullable() {
            return source.nullable
                    || (source.table != null && source.table.isNullable(name()))
                    || source.branches.stream().anyMatch(branch -> !branch.admits(in(branch)))
                    || behind().stream().anyMatch(inner -> inner == null || inner.isNullable());
        }
    }

    /** A table or a subquery that a block reads, in its FROM clause or in an expression. */
    static final class RowSource {
        final QueryBlock block;
        final List<QueryBlock> branches = new ArrayList<>();
        List<String> columns = List.of();
        String alias = "";
        String spelling = "";

        /** The alias in the author's case, without quotes. */
        String aliasText = "";

        @Nullable
        Table table;

        /** The index of a stored table's first token, which the references to one CTE share. */
        int position;

        /** Whether an outer join can fill it with NULLs. */
        boolean nullable;

        /** 1 if more rows here can only add rows to the block, -1 if they can only remove some, else 0. */
        int sign = 1;

        RowSource(QueryBlock block) {
            this.block = block;
        }

        /** Returns the table of a source that is one. */
        Table stored() {
            return Objects.requireNonNull(table);
        }

        /** Returns {@link #sign} as the whole query sees it. */
        int effect() {
            return (block.monotone ? sign : 0) * (block.owner == null ? 1 : block.owner.effect());
        }
    }
}
