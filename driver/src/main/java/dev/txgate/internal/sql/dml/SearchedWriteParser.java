package dev.txgate.internal.sql.dml;

import static dev.txgate.internal.sql.lexer.Keywords.words;

import dev.txgate.internal.sql.dml.DmlStatement.FilterEnd;
import dev.txgate.internal.sql.dml.DmlStatement.Verb;
import dev.txgate.internal.sql.dml.RowWrite.Selection;
import dev.txgate.internal.sql.dml.RowWrite.SqlPart;
import dev.txgate.internal.sql.dml.RowWrite.Stability;
import dev.txgate.internal.sql.dml.RowWrite.Target;
import dev.txgate.internal.sql.dml.RowWrite.Where;
import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import dev.txgate.internal.sql.lexer.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads an {@code UPDATE} or a {@code DELETE}, of one table or of a join.
 *
 * @param with the CTEs before it; null if a query of txgate's cannot repeat them
 * @param ignores whether it passes over the rows that it cannot write
 */
record SearchedWriteParser(ValueReader values, @Nullable TokenList with, boolean ignores) {
    private static final Set<String> AFTER_FILTER = words("order limit fetch");
    private static final Set<String> JOINS = words(", join straight_join");
    private static final Set<String> AFTER_TABLE =
            words("on using inner left right cross natural outer use force ignore");

    @Nullable
    DmlStatement update(TokenList tokens) {
        int set = tokens.find("set");
        TokenList head = tokens.slice(0, set);
        TokenList rest = tokens.from(set + 1);
        int end = endOfTables(rest);
        int from = Math.min(
                end, rest.find(i -> rest.get(i).is("from") && !rest.get(i - 1).is("distinct")));
        Search search = new Search(head, rest.slice(from + 1, end), rest.from(end));
        List<Target> targets = tables(head);
        Map<TokenList, DmlValue> assignments = search.reader().qualifiedAssignments(rest.slice(0, from));
        if (targets == null || assignments == null || search.hasNamesake(targets.get(0))) {
            return null;
        }
        if (targets.size() > 1
                && assignments.keySet().stream()
                        .anyMatch(column -> column.size() > 1
                                && targets.stream().noneMatch(target -> target.isQualifierOf(column)))) {
            return null;
        }
        List<RowWrite> writes = new ArrayList<>();
        for (Target target : targets) {
            boolean alone = targets.size() == 1;
            Map<String, DmlValue> own = ValueReader.byColumn(
                    assignments, column -> alone || column.size() == 1 || target.isQualifierOf(column));
            Set<String> shared = ValueReader.byColumn(assignments, column -> !alone && column.size() == 1)
                    .keySet();
            if (!own.isEmpty()) {
                writes.add(new RowWrite.Update(
                        target,
                        List.of(own),
                        shared,
                        where(search, target),
                        search.joins() ? Map.of() : values.increments(rest.slice(0, from), target)));
            }
        }
        boolean alone = !search.joins() && with != null && with.isEmpty();
        FilterEnd filterEnd = alone && search.limit().isEmpty()
                ? new FilterReader(values).filterEnd(search.condition(), rest.last())
                : null;
        return new DmlStatement(Verb.UPDATE, writes, List.of(), null, filterEnd, 0);
    }

    @Nullable
    DmlStatement delete(TokenList tokens) {
        int from = tokens.find("from");
        TokenList rest = tokens.from(from + 1);
        int end = endOfTables(rest);
        int using = from > 0
                ? end
                : Math.min(
                        end,
                        rest.find(
                                i -> rest.get(i).is("using") && !rest.get(i + 1).is("(")));
        TokenList first = rest.slice(0, using);
        TokenList others = rest.slice(using + 1, end);
        // Where a write can have several targets, USING lists them again among the other tables.
        boolean repeated = !others.isEmpty() && values.syntax().has(Grammar.MULTI_TABLE_WRITES);
        TokenList named = repeated ? first : tokens.slice(0, from);
        Search search = new Search(repeated ? others : first, repeated ? others.slice(0, 0) : others, rest.from(end));
        List<Target> tables = tables(search.head);
        if (tables == null
                || search.hasNamesake(tables.get(0))
                || from == tokens.size()
                || (named.isEmpty() && tables.size() > 1)) {
            return null;
        }
        List<RowWrite> writes = new ArrayList<>();
        for (Target table : tables) {
            if (named.isEmpty() || named.any(token -> token.text().equals(table.key()))) {
                writes.add(new RowWrite.Delete(table, where(search, table)));
            }
        }
        return new DmlStatement(Verb.DELETE, writes, List.of(), null, null, 0);
    }

    private static int endOfTables(TokenList tokens) {
        return tokens.find(i -> !tokens.get(i - 1).is(".")
                && (tokens.get(i).is("where") || tokens.get(i).isAny(AFTER_FILTER)));
    }

    /** Returns the stored tables of a join; null if one cannot be read. A derived table cannot be written. */
    private static @Nullable List<Target> tables(TokenList join) {
        List<Target> tables = new ArrayList<>();
        for (TokenList rest = join; !rest.isEmpty(); ) {
            TokenList part = rest;
            int next = part.find(i -> part.get(i).isAny(JOINS));
            TokenList table =
                    part.slice(0, Math.min(next, part.find(i -> part.get(i).isAny(AFTER_TABLE))));
            Target target = FilterReader.target(table);
            if (target != null) {
                tables.add(target);
            } else if (!(table.get(0).is("(") && table.get(1).is("select"))
                    && !table.get(0).is("json_table")) {
                return null;
            }
            rest = part.from(next + 1);
        }
        return tables.isEmpty() || tables.stream().map(Target::key).distinct().count() < tables.size() ? null : tables;
    }

    private Where where(Search search, Target target) {
        // Such a word before a column's name could be that of a clause or of a column.
        boolean clear = search.limit().find("or") == search.limit().size()
                && !search.head.any(token -> token.is("using") || token.is("natural"));
        Map<String, DmlValue> pinned =
                clear ? new FilterReader(search.reader()).pinned(search.condition(), target) : Map.of();
        boolean exact = !search.joins()
                && search.limit().isEmpty()
                && new FilterReader(values).saysOnly(search.condition(), pinned.keySet());
        return new Where(List.of(pinned), exact, selection(search));
    }

    private @Nullable Selection selection(Search search) {
        if (with == null) {
            return null;
        }
        Stability stability = ignores || !search.limit().isEmpty()
                ? Stability.VARYING
                : search.joins() || !with.isEmpty() ? Stability.REPEATABLE : Stability.GROWING;
        for (TokenList part : List.of(with, search.head, search.others, search.tail)) {
            Stability own = FilterReader.stability(part);
            if (own == null) {
                return null;
            }
            stability = FilterReader.worse(stability, own);
        }
        List<SqlPart> parts = Stream.of(search.head, search.others, search.tail)
                .map(values::part)
                .toList();
        String text = search.head.text() + (search.others.isEmpty() ? "" : ", " + search.others.text()) + " "
                + search.tail.text();
        return new Selection(
                values.part(with),
                new SqlPart(
                        text,
                        parts.stream()
                                .flatMap(part -> part.parameters().stream())
                                .toList()),
                search.joins(),
                search.limit()
                                .find(i -> !search.limit().get(i - 1).is(".")
                                        && (search.limit().get(i).is("limit")
                                                || search.limit().get(i).is("fetch")))
                        < search.limit().size(),
                search.joins()
                                || !search.limit().isEmpty()
                                || search.condition().isEmpty()
                        ? -1
                        : search.head.text().length() + 1,
                stability);
    }

    /** How a write picks its rows. */
    private final class Search {
        private final TokenList head;
        private final TokenList others;
        private final TokenList tail;

        /** Takes the tables that may be written, those of a FROM or USING clause, and all from the WHERE on. */
        Search(TokenList head, TokenList others, TokenList tail) {
            this.head = head;
            this.others = others;
            this.tail = tail;
        }

        boolean joins() {
            return !others.isEmpty() || head.find(i -> head.get(i).isAny(JOINS)) < head.size();
        }

        /** Returns whether a table of another schema may have the target's name, so that its qualifier is ambiguous. */
        boolean hasNamesake(Target target) {
            return others.find(i -> others.get(i).text().equals(target.key())
                            && !others.get(i + 1).is(".")
                            && !(others.get(i + 1).isName()
                                    && !others.get(i + 1).isAny(JOINS)
                                    && !others.get(i + 1).isAny(AFTER_TABLE)))
                    < others.size();
        }

        ValueReader reader() {
            return joins() ? values.amongOtherTables() : values;
        }

        TokenList condition() {
            return tail.slice(1, tail.size() - limit().size());
        }

        /** Returns its {@code ORDER BY} and {@code LIMIT}. */
        TokenList limit() {
            return tail.from(tail.find(
                    i -> tail.get(i).isAny(AFTER_FILTER) && !tail.get(i - 1).is(".")));
        }
    }
}
