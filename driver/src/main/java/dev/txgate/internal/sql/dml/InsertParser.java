package dev.txgate.internal.sql.dml;

import static dev.txgate.internal.sql.lexer.Keywords.words;

import dev.txgate.internal.sql.dml.DmlStatement.FilterEnd;
import dev.txgate.internal.sql.dml.DmlStatement.Verb;
import dev.txgate.internal.sql.dml.RowWrite.Conflict;
import dev.txgate.internal.sql.dml.RowWrite.Insert;
import dev.txgate.internal.sql.dml.RowWrite.SourceQuery;
import dev.txgate.internal.sql.dml.RowWrite.Stability;
import dev.txgate.internal.sql.dml.RowWrite.Target;
import dev.txgate.internal.sql.lexer.Keywords;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads an {@code INSERT} or a {@code REPLACE}, with what it does to the rows in its way.
 *
 * @param with the CTEs before it; null if a query of txgate's cannot repeat them
 */
record InsertParser(ValueReader values, @Nullable TokenList with) {
    private static final Set<String> QUERY = words("select with table values (");
    private static final Set<String> COMBINING = words("distinct distinctrow group having order");
    private static final Set<String> NOT_GROWING = words("left right full natural group having distinct distinctrow");

    @Nullable
    DmlStatement read(TokenList given, boolean ignores, boolean replaces) {
        TokenList tokens = given.get(0).is("into") ? given.from(1) : given;
        int at = tokens.nameLength() + (tokens.get(tokens.nameLength()).is("as") ? 2 : 0);
        Target target = FilterReader.target(tokens.slice(0, at));
        List<String> columns = List.of();
        if (tokens.get(at).is("(") && !tokens.get(at + 1).isAny(QUERY)) {
            columns = ValueReader.columnNames(tokens.slice(at + 1, tokens.closing(at)));
            at = tokens.closing(at) + 1;
        }
        if (target == null || columns == null) {
            return null;
        }
        TokenList rest = tokens.from(
                tokens.get(at).is("overriding") && tokens.get(at + 1).is("system") ? at + 3 : at);
        int on = rest.find(i -> rest.get(i).is("on")
                && (rest.get(i + 1).is("conflict") || rest.get(i + 1).is("duplicate")));
        TokenList conflict = rest.from(on);
        TokenList source = rest.slice(0, on);
        String alias = source.get(source.size() - 2).is("as") && !source.get(0).is("select")
                ? source.last().text()
                : null;
        Insert insert = insert(
                target,
                columns,
                alias == null ? source : source.slice(0, source.size() - 2),
                ignores || !conflict.isEmpty());
        if (insert == null || conflict.split("conflict").size() > 2) {
            return null;
        }
        List<RowWrite> writes = new ArrayList<>(List.of(insert));
        if (replaces) {
            writes.add(new RowWrite.Delete(target, new Conflict(insert, Set.of(), insert.listed())));
        }
        int update = conflict.find("update");
        FilterEnd filterEnd = null;
        if (update < conflict.size()) {
            TokenList set = conflict.from(conflict.get(update + 1).is("set") ? update + 2 : update + 1);
            Map<String, DmlValue> assignments = upsertAssignments(set.slice(0, set.find("where")), target, alias);
            List<String> key =
                    conflict.get(2).is("(") ? ValueReader.columnNames(conflict.slice(3, conflict.closing(2))) : null;
            if (assignments == null) {
                return null;
            }
            writes.add(new RowWrite.Update(
                    target,
                    List.of(assignments),
                    Set.of(),
                    new Conflict(insert, key == null ? Set.of() : Set.copyOf(key), insert.listed() && !ignores)));
            filterEnd = new FilterReader(values).filterEnd(set.from(set.find("where") + 1), set.last());
        }
        return new DmlStatement(Verb.INSERT, writes, List.of(), null, filterEnd, 0);
    }

    private @Nullable Map<String, DmlValue> upsertAssignments(TokenList set, Target target, @Nullable String alias) {
        String proposed = alias != null ? alias : "excluded";
        Map<String, DmlValue> assignments = values.amongOtherTables()
                .with(name -> name.size() == 3 && name.get(0).text().equals(proposed) && !proposed.equals(target.key())
                        ? new DmlValue.Proposed(name.last().text())
                        : null)
                .assignments(set);
        for (TokenList assignment : assignments == null ? List.<TokenList>of() : set.split(",")) {
            // column = VALUES(column)
            if (assignments != null
                    && assignment.size() == 6
                    && assignment.get(2).is("values")
                    && assignments.size() == set.split(",").size()) {
                assignments.put(
                        assignment.get(0).text(),
                        new DmlValue.Proposed(assignment.get(4).text()));
            }
        }
        return assignments;
    }

    private @Nullable Insert insert(Target target, List<String> columns, TokenList source, boolean skips) {
        Token first = source.get(0);
        if (first.is("set") && columns.isEmpty()) {
            Map<String, DmlValue> row = values.assignments(source.from(1));
            return row == null
                    ? null
                    : new Insert(
                            target, List.copyOf(row.keySet()), List.of(List.copyOf(row.values())), null, true, skips);
        }
        List<TokenList> rows = source.from(1).split(",");
        if ((first.is("values") || first.is("value")) && rows.stream().allMatch(TokenList::isBracketed)) {
            return new Insert(
                    target,
                    columns,
                    rows.stream().map(row -> values.values(row.inside())).toList(),
                    null,
                    true,
                    skips);
        }
        if (!first.is("select") || source.find(i -> source.get(i).isAny(Keywords.SET_OPERATORS)) < source.size()) {
            boolean defaults = first.is("default") && source.size() == 2;
            return defaults || first.isAny(QUERY)
                    ? new Insert(target, columns, List.of(List.of()), null, defaults, skips)
                    : null;
        }
        int from = source.find(i -> source.get(i).is("from") || source.get(i).is("where"));
        int start = source.get(1).is("distinct") && !source.get(2).is("on") ? 2 : 1;
        TokenList items = source.slice(start, from);
        boolean starred = items.split(",").stream().anyMatch(item -> item.last().is("*"));
        List<DmlValue> row = starred ? List.of() : values.amongOtherTables().values(items);
        return new Insert(target, columns, List.of(row), query(source, start, from, starred), false, skips);
    }

    private @Nullable SourceQuery query(TokenList select, int start, int from, boolean starred) {
        TokenList tail = select.from(from);
        List<TokenList> items = select.slice(start, from).split(",");
        boolean separable = !starred
                && select.find(i -> select.get(i).isAny(COMBINING)) == select.size()
                && !select.slice(0, from).any(token -> token.isAny(Keywords.AGGREGATES));
        Stability stability = FilterReader.stability(separable ? tail : select.from(1));
        if (with == null
                || !with.isEmpty()
                || stability == null
                || tail.find(i -> tail.get(i).is("for")
                                || tail.get(i).is("lock")
                                || tail.get(i).is("limit"))
                        < tail.size()) {
            return null;
        }
        return new SourceQuery(
                values.part(select.slice(0, start)),
                items.stream().map(values::part).toList(),
                values.part(tail),
                starred
                        ? List.of()
                        : items.stream()
                                .map(item -> FilterReader.stability(item) == Stability.GROWING)
                                .toList(),
                separable,
                select.any(token -> token.isAny(NOT_GROWING))
                        ? FilterReader.worse(stability, Stability.REPEATABLE)
                        : stability);
    }
}
