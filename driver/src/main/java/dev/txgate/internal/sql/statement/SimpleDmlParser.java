package dev.txgate.internal.sql.statement;

import static dev.txgate.internal.sql.lexer.Keywords.words;

import dev.txgate.internal.sql.lexer.Keywords;
import dev.txgate.internal.sql.lexer.Lexer;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.Token.TokenKind;
import dev.txgate.internal.sql.lexer.TokenList;
import dev.txgate.internal.sql.statement.SimpleDml.Upsert;
import dev.txgate.internal.sql.statement.SimpleDml.WhereClause;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Recognises the few shapes of write whose rows can be told from the text. Any other token means "not this shape". */
final class SimpleDmlParser {
    private static final int MAX_LENGTH = 256 * 1024;
    private static final int MAX_DEPTH = 32;
    private static final Set<String> AFTER_FILTER = words("returning order limit fetch");
    private static final Set<String> UNSTABLE = words("""
            select table next current_date current_time current_timestamp localtime localtimestamp sysdate rownum
            current nextval
            """);

    /** Unless it is quoted, such a word may not mean the column of that name. */
    private static final Set<String> BARE_FUNCTIONS =
            words("user current_user session_user system_user current_role current_schema current_date");

    private final TokenList all;
    private final SqlSyntax syntax;
    private final Map<Token, Integer> parameters = new HashMap<>();

    private SimpleDmlParser(TokenList all, SqlSyntax syntax) {
        this.all = all;
        this.syntax = syntax;
    }

    static @Nullable SimpleDml read(String sql, SqlSyntax syntax) {
        // Some databases stop reading at a NUL.
        if (sql.length() > MAX_LENGTH || sql.indexOf('\0') >= 0) {
            return null;
        }
        TokenList tokens = new TokenList(sql, new Lexer(sql, syntax).all());
        SimpleDmlParser reader = new SimpleDmlParser(tokens, syntax);
        // FINAL TABLE and its like hold a second write.
        if (tokens.depth() > MAX_DEPTH || tokens.any(token -> token.is("table")) || !reader.numberParameters()) {
            return null;
        }
        TokenList rest = tokens.from(1);
        boolean ignores = false;
        if (rest.get(0).is("or") && !rest.get(1).is("replace")) {
            ignores = true;
            rest = rest.from(2);
        }
        for (; rest.get(0).isAny(DmlTargetReader.MODIFIERS); rest = rest.from(1)) {
            ignores |= rest.get(0).is("ignore");
        }
        return switch (tokens.get(0).text()) {
            case "insert" -> rest.get(0).is("into") ? reader.insert(rest.from(1), ignores) : null;
            case "update" -> reader.update(rest, ignores);
            case "delete" -> reader.delete(rest);
            default -> null;
        };
    }

    /** Returns false where parameters have numbers or names, or the text has variables or escapes. */
    private boolean numberParameters() {
        for (int i = 0; i < all.size(); i++) {
            Token token = all.get(i);
            boolean named =
                    token.is(":") && !all.get(i - 1).is(":") && !all.get(i + 1).is(":");
            boolean variable = (token.is("@") || token.is("#")) && !syntax.has(Grammar.QUESTION_MARK_OPERATOR);
            if (named
                    || variable
                    || token.is("{")
                    || token.is(";")
                    || token.text().startsWith("$")) {
                return false;
            }
            if (token.is("?")) {
                if (all.get(i + 1).kind() == TokenKind.NUMBER) {
                    return false;
                }
                parameters.put(token, parameters.size() + 1);
            }
        }
        return true;
    }

    private @Nullable SimpleDml insert(TokenList tokens, boolean ignores) {
        int at = tokens.nameLength();
        if (at == 0) {
            return null;
        }
        at += tokens.get(at).is("as") ? 2 : 0;
        String own = tokens.get(at - 1).text();
        List<String> columns = List.of();
        if (tokens.get(at).is("(")) {
            columns = names(tokens.slice(at + 1, tokens.closing(at)));
            at = tokens.closing(at) + 1;
        }
        if (columns == null || !(tokens.get(at).is("values") || tokens.get(at).is("value"))) {
            return null;
        }
        List<List<DmlValue>> rows = new ArrayList<>();
        do {
            if (!tokens.get(++at).is("(")) {
                return null;
            }
            int close = tokens.closing(at);
            rows.add(values(tokens.slice(at + 1, close)));
            at = close + 1;
        } while (tokens.get(at).is(","));
        if (tokens.get(at).is("as")) {
            at = tokens.get(at + 2).is("(") ? tokens.closing(at + 2) + 1 : at + 2;
        }
        TokenList tail = tokens.from(at);
        int returningAt = tail.find("returning");
        TokenList conflict = tail.slice(0, returningAt);
        Upsert upsert = null;
        if (!conflict.isEmpty()) {
            int update = conflict.find("update");
            if (!conflict.get(0).is("on") || conflict.from(1).split("conflict").size() > 2) {
                return null;
            }
            if (update < conflict.size()) {
                upsert = upsert(conflict, update);
                if (upsert == null) {
                    return null;
                }
            }
        }
        List<String> returning = returningAt == tail.size() ? null : returned(tail.from(returningAt + 1), own);
        return new SimpleDml.Insert(
                tokens.tableName(),
                columns,
                rows,
                ignores || !conflict.isEmpty(),
                upsert,
                returning,
                all.last().end());
    }

    private @Nullable Upsert upsert(TokenList conflict, int update) {
        List<String> target = conflict.get(2).is("(") ? names(conflict.slice(3, conflict.closing(2))) : List.of();
        TokenList set = conflict.from(conflict.get(update + 1).is("set") ? update + 2 : update + 1);
        Map<String, DmlValue> assignments = assignments(set.slice(0, set.find("where")));
        return target == null || assignments == null ? null : new Upsert(Set.copyOf(target), assignments.keySet());
    }

    /** On PostgreSQL 18, {@code old.id} is no column of the new row, and {@code WITH} can give that row any name. */
    private static List<String> returned(TokenList list, String table) {
        List<String> columns = new ArrayList<>();
        for (TokenList item : list.get(0).is("with") ? List.<TokenList>of() : list.split(",")) {
            boolean own = item.size() == 1
                    || (item.size() == 3
                            && item.get(1).is(".")
                            && List.of(table, "new").contains(item.get(0).text()));
            if (item.last().is("*")) {
                columns.add(own ? "*" : "");
                break;
            }
            columns.add(own && item.isName() ? item.last().text() : "");
        }
        return columns;
    }

    private @Nullable SimpleDml update(TokenList tokens, boolean ignores) {
        int set = tokens.find("set");
        TokenList table = tokens.slice(0, set);
        TokenList rest = tokens.from(set + 1);
        int end = rest.find(i -> !rest.get(i - 1).is(".")
                && (rest.get(i).is("where")
                        || rest.get(i).is("from")
                        || rest.get(i).isAny(AFTER_FILTER)));
        Map<String, DmlValue> assignments = assignments(rest.slice(0, end));
        WhereClause filter = filter(table, rest.from(end), !ignores);
        return filter == null || assignments == null
                ? null
                : new SimpleDml.Update(table.tableName(), assignments, filter);
    }

    private @Nullable SimpleDml delete(TokenList tokens) {
        int from = tokens.find("from");
        TokenList rest = tokens.from(from + 1);
        int end = rest.find(i -> rest.get(i).is("where") || rest.get(i).isAny(AFTER_FILTER));
        TokenList table = rest.slice(0, end);
        boolean ownAlias = from == 1 && tokens.get(0).text().equals(table.last().text());
        WhereClause filter = from == 0 || ownAlias ? filter(table, rest.from(end), true) : null;
        return filter == null ? null : new SimpleDml.Delete(table.tableName(), filter);
    }

    private @Nullable Map<String, DmlValue> assignments(TokenList list) {
        Map<String, DmlValue> assignments = new HashMap<>();
        for (TokenList assignment : list.split(",")) {
            int equals = assignment.find("=");
            TokenList column = assignment.slice(0, equals);
            if (!column.isName() || (column.size() > 1 && syntax.has(Grammar.FIELD_ASSIGNMENTS))) {
                return null;
            }
            assignments.merge(
                    column.last().text(), value(assignment.from(equals + 1)), (a, b) -> DmlValue.Unresolved.EXPRESSION);
        }
        return assignments.isEmpty() ? null : assignments;
    }

    private @Nullable WhereClause filter(TokenList table, TokenList tail, boolean writesAllMatches) {
        int name = table.nameLength();
        TokenList alias = table.from(table.get(name).is("as") ? name + 1 : name);
        if (name == 0 || table.get(0).is("only") || alias.size() > 1 || (alias.size() == 1 && !alias.isName())) {
            return null;
        }
        if (!tail.get(0).is("where")) {
            return tail.isEmpty() || tail.get(0).isAny(AFTER_FILTER)
                    ? new WhereClause(Map.of(), null, List.of())
                    : null;
        }
        // Such a word before a column's name could be that of a clause or of a column.
        int end = tail.find(
                i -> tail.get(i).isAny(AFTER_FILTER) && !tail.get(i - 1).is("."));
        TokenList condition = tail.slice(1, end);
        Map<String, List<DmlValue>> equalityPredicates = new HashMap<>();
        if (tail.from(end).find("or") == tail.size() - end) {
            addEquality(condition, equalityPredicates);
        }
        boolean stable =
                writesAllMatches && (end == tail.size() || tail.get(end).is("returning"));
        List<Integer> bound = new ArrayList<>();
        for (int i = 0; i < condition.size(); i++) {
            Token token = condition.get(i);
            boolean call =
                    token.isName() && condition.get(i + 1).is("(") && !token.isAny(Keywords.SYNTAX_BEFORE_BRACKET);
            stable &= !call
                    && !token.isAny(UNSTABLE)
                    && !(token.is("in") && !condition.get(i + 1).is("("));
            if (token.is("?")) {
                bound.add(parameters.get(token));
            }
        }
        return new WhereClause(equalityPredicates, stable ? table.text() + " WHERE " + condition.text() : null, bound);
    }

    private void addEquality(TokenList condition, Map<String, List<DmlValue>> equalityPredicates) {
        for (TokenList conjunct : conjuncts(condition)) {
            int name = conjunct.nameLength();
            TokenList right = conjunct.from(name + 1);
            if (conjunct.isBracketed()) {
                if (!conjunct.any(token -> token.is("select"))) {
                    addEquality(conjunct.inside(), equalityPredicates);
                }
            } else if (name > 0 && conjunct.get(name).is("=")) {
                addEquality(conjunct.get(name - 1), List.of(value(right)), equalityPredicates);
            } else if (name > 0 && conjunct.get(name).is("in") && right.isBracketed()) {
                if (!right.any(token -> token.is("select"))) {
                    addEquality(conjunct.get(name - 1), values(right.inside()), equalityPredicates);
                }
            }
        }
    }

    private static void addEquality(
            Token column, List<DmlValue> values, Map<String, List<DmlValue>> equalityPredicates) {
        if (!column.isAny(BARE_FUNCTIONS) && values.stream().noneMatch(value -> value instanceof DmlValue.Unresolved)) {
            equalityPredicates.putIfAbsent(column.text(), values);
        }
    }

    /** Returns the conditions that must all hold; none if the top level is not a plain conjunction. */
    private List<TokenList> conjuncts(TokenList condition) {
        Set<String> breakers = new HashSet<>(words("or xor case"));
        if (syntax.has(Grammar.PIPES_MEAN_OR)) {
            breakers.add("|");
        }
        if (condition.find(i -> condition.get(i).isAny(breakers)) < condition.size()) {
            return List.of();
        }
        List<TokenList> conjuncts = new ArrayList<>();
        int openRanges = 0;
        for (TokenList part : condition.split("and")) {
            if (openRanges > 0) {
                openRanges--;
            } else {
                conjuncts.add(part);
            }
            openRanges += Math.max(0, part.split("between").size() - 1);
        }
        return conjuncts;
    }

    private List<DmlValue> values(TokenList list) {
        return list.split(",").stream().map(this::value).toList();
    }

    private DmlValue value(TokenList tokens) {
        Token first = tokens.get(0);
        int size = tokens.size();
        if (size == 1) {
            return simple(first);
        }
        if (size == 2 && first.is("-") && simple(tokens.last()) instanceof DmlValue.Literal literal) {
            return literal.value() instanceof Long number
                    ? new DmlValue.Literal(-number)
                    : DmlValue.Unresolved.EXPRESSION;
        }
        if (size == 2 && first.is("date") && tokens.last().kind() == TokenKind.STRING) {
            return cast(tokens.last(), first);
        }
        if (size == 4 && tokens.get(1).is(":") && tokens.get(2).is(":")) {
            return cast(first, tokens.last());
        }
        if (size == 6
                && first.is("cast")
                && tokens.get(3).is("as")
                && tokens.from(1).isBracketed()) {
            return cast(tokens.get(2), tokens.get(4));
        }
        return DmlValue.Unresolved.EXPRESSION;
    }

    private DmlValue cast(Token token, Token type) {
        DmlValue value = simple(token);
        return value instanceof DmlValue.Unresolved
                ? DmlValue.Unresolved.EXPRESSION
                : new DmlValue.Cast(value, type.text());
    }

    private DmlValue simple(Token token) {
        String source = token.source(all.sql());
        Integer parameter = parameters.get(token);
        if (parameter != null) {
            return new DmlValue.Parameter(parameter);
        }
        if (token.kind() == TokenKind.NUMBER && source.length() <= 18) {
            return new DmlValue.Literal(Long.valueOf(source));
        }
        if (token.kind() == TokenKind.STRING && source.startsWith("'") && source.indexOf('\\') < 0) {
            return new DmlValue.Literal(token.identifier(all.sql()).text());
        }
        return token.is("null")
                ? new DmlValue.Literal(null)
                : token.is("default") ? DmlValue.Unresolved.DEFAULT : DmlValue.Unresolved.EXPRESSION;
    }

    private static @Nullable List<String> names(TokenList list) {
        List<String> names = new ArrayList<>();
        for (TokenList name : list.split(",")) {
            if (name.size() != 1 || !name.isName() || names.contains(name.get(0).text())) {
                return null;
            }
            names.add(name.get(0).text());
        }
        return names;
    }
}
