package dev.txgate.internal.query;

import dev.txgate.internal.query.QueryBlock.ColumnRef;
import dev.txgate.internal.query.QueryBlock.RowSource;
import dev.txgate.internal.sql.lexer.TokenList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.ExtractExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.TrimFunction;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.SelectItem;
import org.jspecify.annotations.Nullable;

/** Resolves a query's column names. Where databases could differ on what a name means, it resolves to nothing. */
final class ColumnResolver {
    private final ParsedSelect tree;

    private final Set<String> functions;

    private final boolean resolvesExpressions;
    private final Set<ColumnRef> computed = new LinkedHashSet<>();

    /**
     * Makes a resolver for one query.
     *
     * @param functions the user's own that the query may call, and that are no aggregates
     * @param resolvesExpressions whether a {@link KeyExpression} counts as a column
     */
    ColumnResolver(ParsedSelect tree, Set<String> functions, boolean resolvesExpressions) {
        this.resolvesExpressions = resolvesExpressions;
        this.tree = tree;
        this.functions = functions;
    }

    boolean isUsersFunction(Function call) {
        List<String> name = call.getMultipartName();
        return name != null && !name.isEmpty() && functions.contains(key(name.get(name.size() - 1)));
    }

    String key(String parsed) {
        return tree.identifier(parsed).key();
    }

    /** Returns the source's column that the expression is, or null. */
    @Nullable
    ColumnRef resolve(Expression expression, QueryBlock block) {
        // PostgreSQL writes a varchar column so in a view's definition. The cast changes neither value nor collation.
        if (Expressions.unbracketed(expression) instanceof CastExpression cast
                && String.valueOf(cast.getColDataType()).equalsIgnoreCase("text")) {
            ColumnRef inner = resolve(cast.getLeftExpression(), block);
            return inner != null && String.valueOf(inner.domain()).matches("text( COLLATE .*)?") ? inner : null;
        }
        if (Expressions.unbracketed(expression) instanceof Column column) {
            return resolve(column, block, null);
        }
        return resolvesExpressions ? resolveComputed(Expressions.unbracketed(expression), block) : null;
    }

    /** Returns the expressions that have been resolved so far. */
    Set<ColumnRef> computed() {
        return computed;
    }

    private @Nullable ColumnRef resolveComputed(Expression expression, QueryBlock block) {
        boolean call = expression instanceof Function
                || expression instanceof CastExpression
                || expression instanceof TrimFunction
                || expression instanceof ExtractExpression;
        List<Column> columns = call ? AstWalker.outsideSubqueries(expression, Column.class) : List.of();
        if (columns.size() != 1 || !tree.isPlacedExactly(expression) || !tree.isPlacedExactly(columns.get(0))) {
            return null;
        }
        int start = tree.first(columns.get(0));
        TokenList before = tree.tokens.slice(tree.first(expression), start);
        TokenList after = tree.tokens.slice(tree.last(columns.get(0)) + 1, tree.last(expression) + 1);
        // In `LOWER(email) AS email … GROUP BY LOWER(email)`, the result is the same whichever the name means.
        boolean idempotent = before.text().matches("(?i)(lower|upper|trim)\\s*\\(") && after.size() == 1;
        ColumnRef plain = resolve(columns.get(0), block, idempotent ? expression : null);
        var stored = plain == null ? null : plain.stored();
        KeyExpression found = stored == null ? null : KeyExpression.read(before, after, stored);
        if (plain == null || found == null || !Collections.disjoint(found.words(), functions)) {
            return null;
        }
        ColumnRef ref = new ColumnRef(plain.source(), plain.index(), found);
        computed.add(ref);
        return ref;
    }

    /** An alias of the given expression does not hide the column. */
    private @Nullable ColumnRef resolve(Column column, QueryBlock block, @Nullable Expression harmless) {
        if (column.getArrayConstructor() != null || column.getOldOracleJoinSyntax() != 0) {
            return null;
        }
        String name = key(column.getColumnName());
        String qualifier = column.getTable() == null || column.getTable().getName() == null
                ? null
                : key(column.getTable().getName());
        for (QueryBlock scope = block; scope != null; scope = scope.outer) {
            List<RowSource> candidates = scope.sources.stream()
                    .filter(source ->
                            qualifier == null ? source.columns.contains(name) : source.alias.equals(qualifier))
                    .toList();
            Expression aliased = qualifier == null ? aliased(scope, name) : null;
            if (aliased != null
                    && !(harmless != null
                            && scope == block
                            && aliased.toString().equalsIgnoreCase(harmless.toString()))) {
                return null;
            }
            if (!candidates.isEmpty()) {
                // Only USING lets two sources share an unqualified name, which then means the left one.
                boolean clear = candidates.size() == 1 || (qualifier == null && !scope.hasRightJoin);
                return clear ? column(candidates.get(0), name) : null;
            }
        }
        return null;
    }

    /** Resolves an entry of GROUP BY, which may also be a position or an alias. */
    @Nullable
    ColumnRef resolveGrouping(Expression expression, QueryBlock block) {
        if (expression instanceof LongValue position) {
            long index = position.getValue() - 1;
            return index >= 0 && index < block.outputs.size()
                    ? block.outputs.get((int) index).ref()
                    : null;
        }
        if (expression instanceof Column column && column.getTable() == null) {
            String name = key(column.getColumnName());
            Expression aliased = aliased(block, name);
            if (aliased != null && block.sources.stream().noneMatch(source -> source.columns.contains(name))) {
                return resolve(aliased, block);
            }
        }
        return resolve(expression, block);
    }

    /** Returns whether the name is that of some column or alias, rather than of a whole row or a hidden column. */
    boolean isKnown(Column column, QueryBlock block) {
        String name = key(column.getColumnName());
        String qualifier = column.getTable() == null || column.getTable().getName() == null
                ? null
                : key(column.getTable().getName());
        boolean alias = false;
        boolean row = false;
        for (QueryBlock scope = block; scope != null; scope = scope.outer) {
            for (RowSource source : scope.sources) {
                if (qualifier == null ? source.columns.contains(name) : source.alias.equals(qualifier)) {
                    return source.columns.contains(name);
                }
                row |= source.alias.equals(name);
            }
            alias |= qualifier == null && aliased(scope, name) != null;
        }
        return alias && !row;
    }

    static @Nullable ColumnRef column(RowSource source, String name) {
        int index = source.columns.indexOf(name);
        return index >= 0 && index == source.columns.lastIndexOf(name) ? new ColumnRef(source, index) : null;
    }

    /** Returns what the block's select list calls by this name, unless that is a column of the same name. */
    private @Nullable Expression aliased(QueryBlock block, String name) {
        for (SelectItem<?> item : block.select.getSelectItems()) {
            boolean same = item.getExpression() instanceof Column column
                    && key(column.getColumnName()).equals(name);
            if (item.getAlias() != null && key(item.getAlias().getName()).equals(name) && !same) {
                return item.getExpression();
            }
        }
        return null;
    }
}
