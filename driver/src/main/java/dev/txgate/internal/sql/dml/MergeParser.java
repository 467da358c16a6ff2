package dev.txgate.internal.sql.dml;

import dev.txgate.internal.sql.dml.DmlStatement.Verb;
import dev.txgate.internal.sql.dml.RowWrite.Insert;
import dev.txgate.internal.sql.dml.RowWrite.Target;
import dev.txgate.internal.sql.dml.RowWrite.Where;
import dev.txgate.internal.sql.lexer.Keywords;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.TokenList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@code MERGE}. Where its source lists values, each of their rows gives one alternative of each write.
 *
 * @param with the CTEs before it; null if a query of txgate's cannot repeat them
 */
record MergeParser(ValueReader values, @Nullable TokenList with) {
    @Nullable
    DmlStatement read(TokenList given) {
        if (!given.get(0).is("into")) {
            return null;
        }
        TokenList tokens = given.from(1);
        List<RowWrite> writes = tokens.find("using") < tokens.size() ? standard(tokens) : byKey(tokens);
        return writes == null ? null : new DmlStatement(Verb.MERGE, writes, List.of(), null, null, 0);
    }

    /** Reads H2's {@code MERGE INTO t (…) KEY (…) VALUES …}, which assigns every column that it lists. */
    private @Nullable List<RowWrite> byKey(TokenList tokens) {
        int key = tokens.find("key");
        boolean keyed = tokens.get(key + 1).is("(");
        List<String> keyColumns =
                keyed ? ValueReader.columnNames(tokens.slice(key + 2, tokens.closing(key + 1))) : List.of();
        List<Token> withoutKey = new ArrayList<>(tokens.slice(0, key).list());
        withoutKey.addAll(tokens.from(keyed ? tokens.closing(key + 1) + 1 : key).list());
        DmlStatement parsed = new InsertParser(values, null).read(new TokenList(tokens.sql(), withoutKey), true, false);
        if (keyColumns == null
                || parsed == null
                || !(parsed.main().get(0) instanceof Insert insert)
                || insert.columns().isEmpty()) {
            return null;
        }
        Map<String, DmlValue> assignments = new HashMap<>();
        insert.columns().stream()
                .filter(column -> !keyColumns.contains(column))
                .forEach(column -> assignments.put(column, new DmlValue.Proposed(column)));
        return List.of(
                insert,
                new RowWrite.Update(
                        insert.target(),
                        List.of(assignments),
                        Set.of(),
                        new RowWrite.Conflict(insert, Set.copyOf(keyColumns), true)));
    }

    private @Nullable List<RowWrite> standard(TokenList tokens) {
        int using = tokens.find("using");
        Target target = FilterReader.target(tokens.slice(0, using));
        List<TokenList> clauses = new ArrayList<>();
        for (TokenList rest = tokens.from(using + 1); !rest.isEmpty(); ) {
            TokenList part = rest;
            int next = part.find(i -> i > 0
                    && part.get(i).is("when")
                    && (part.get(i + 1).is("matched")
                            || (part.get(i + 1).is("not") && part.get(i + 2).is("matched"))));
            clauses.add(part.slice(0, next));
            rest = part.from(next);
        }
        if (target == null || clauses.size() < 2) {
            return null;
        }
        List<TokenList> head = clauses.get(0).split("on");
        List<ValueReader> rows = head.size() == 2 ? sourceRows(head.get(0)) : List.of(values.amongOtherTables());
        List<Map<String, DmlValue>> pinned = head.size() == 2
                ? rows.stream()
                        .map(row -> new FilterReader(row).pinned(head.get(1), target))
                        .toList()
                : List.of(Map.of());
        List<RowWrite> writes = new ArrayList<>();
        for (TokenList clause : clauses.subList(1, clauses.size())) {
            int then = clause.find(i -> clause.get(i).is("then")
                    && (clause.get(i + 1).isAny(DmlParser.VERBS)
                            || clause.get(i + 1).is("do")));
            TokenList action = clause.from(then + 1);
            boolean paired = clause.get(1).is("matched");
            TokenList extra = clause.slice(3, then);
            Where matched = head.size() == 2
                    ? new Where(
                            pinned, extra.isEmpty(), selection(tokens.slice(0, using), head.get(0), head.get(1), extra))
                    : Where.UNKNOWN;
            RowWrite write = action(
                    action,
                    target,
                    paired || action.get(0).is("insert") ? rows : List.of(values.amongOtherTables()),
                    paired ? matched : Where.UNKNOWN);
            if (write != null) {
                writes.add(write);
            } else if (!action.get(0).is("do")) {
                return null;
            }
        }
        return writes;
    }

    /**
     * Returns the query for the matched rows that meet a clause's own condition, and that an earlier clause may yet
     * take.
     */
    private RowWrite.@Nullable Selection selection(
            TokenList target, TokenList source, TokenList condition, TokenList extra) {
        if (with == null
                || Stream.of(with, source, condition, extra).anyMatch(part -> FilterReader.stability(part) == null)) {
            return null;
        }
        List<Integer> parameters = Stream.of(source, condition, extra)
                .flatMap(part -> values.part(part).parameters().stream())
                .toList();
        return new RowWrite.Selection(
                values.part(with),
                new RowWrite.SqlPart(
                        target.text() + ", " + source.text() + " WHERE (" + condition.text()
                                + (extra.isEmpty() ? ")" : ") AND (" + extra.text() + ")"),
                        parameters),
                true,
                false,
                -1,
                RowWrite.Stability.VARYING);
    }

    private static @Nullable RowWrite action(TokenList action, Target target, List<ValueReader> rows, Where where) {
        if (action.get(0).is("delete") && action.size() == 1) {
            return new RowWrite.Delete(target, where);
        }
        if (action.get(0).is("update")
                && action.find(i -> action.get(i).is("where") || action.get(i).is("delete")) == action.size()) {
            List<Map<String, DmlValue>> assignments = rows.stream()
                    .map(row -> row.assignments(action.from(2)))
                    .filter(Objects::nonNull)
                    .toList();
            return assignments.isEmpty() ? null : new RowWrite.Update(target, assignments, Set.of(), where);
        }
        int at = action.get(1).is("(") ? action.closing(1) + 1 : 1;
        List<String> columns = ValueReader.columnNames(action.slice(2, at - 1));
        TokenList list = action.from(at + 1);
        return action.get(0).is("insert") && columns != null && action.get(at).is("values") && list.isBracketed()
                ? new Insert(
                        target,
                        columns,
                        rows.stream().map(row -> row.values(list.inside())).toList(),
                        null,
                        false,
                        true)
                : null;
    }

    /**
     * Returns, for each row of {@code (VALUES …) s (a, b)} or {@code (SELECT ? AS a) s}, a reader that knows its
     * values.
     */
    private List<ValueReader> sourceRows(TokenList source) {
        ValueReader outer = values.amongOtherTables();
        int close = source.closing(0);
        TokenList query = source.slice(1, close);
        TokenList alias = source.from(source.get(close + 1).is("as") ? close + 2 : close + 1);
        List<String> names = alias.from(1).isBracketed()
                ? ValueReader.columnNames(alias.from(1).inside())
                : null;
        List<TokenList> items = query.from(1).split(",");
        List<List<DmlValue>> rows = List.of();
        if (query.get(0).is("values") && items.stream().allMatch(TokenList::isBracketed)) {
            rows = items.stream().map(row -> outer.values(row.inside())).toList();
        } else if (query.get(0).is("select")
                && items.stream()
                        .allMatch(item ->
                                item.size() > 1 && item.from(item.size() - 1).isName() && !item.isName())
                && query.find(i -> query.get(i).is("from") || query.get(i).isAny(Keywords.SET_OPERATORS))
                        == query.size()) {
            names = names != null
                    ? names
                    : items.stream().map(item -> item.last().text()).toList();
            rows = List.of(items.stream()
                    .map(item -> outer.value(item.slice(
                            0, item.size() - (item.get(item.size() - 2).is("as") ? 2 : 1))))
                    .toList());
        }
        List<String> columns = names;
        if (!source.get(0).is("(") || columns == null || rows.isEmpty()) {
            return List.of(outer);
        }
        return rows.stream()
                .map(row -> outer.with(name -> {
                    int index = columns.indexOf(name.last().text());
                    return name.size() == 3
                                    && name.get(0).text().equals(alias.get(0).text())
                                    && index >= 0
                                    && index < row.size()
                            ? row.get(index)
                            : null;
                }))
                .toList();
    }
}
