package dev.txgate.internal.sql.dml;

import static dev.txgate.internal.sql.lexer.Keywords.words;

import dev.txgate.internal.sql.dml.DmlValue.Unresolved;
import dev.txgate.internal.sql.dml.RowWrite.SqlPart;
import dev.txgate.internal.sql.lexer.Lexer;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.Token.TokenKind;
import dev.txgate.internal.sql.lexer.TokenList;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the expressions whose value can be known without the database.
 *
 * @param parameters the index of each {@code ?}
 * @param names tells what a name stands for; null if it is a column or unknown
 */
record ValueReader(SqlSyntax syntax, Map<Token, Integer> parameters, Function<TokenList, @Nullable DmlValue> names) {
    private static final int MAX_LENGTH = 256 * 1024;
    private static final int MAX_DEPTH = 32;
    private static final Pattern DECIMAL = Pattern.compile("-?\\d{1,18}\\.\\d{1,18}");
    private static final Set<String> FIRST_NOT_NULL = words("coalesce ifnull");

    /** Returns a text's tokens; null if it is too long or too deep to be worth reading. */
    static @Nullable TokenList tokens(String sql, SqlSyntax syntax) {
        // Some databases stop reading at a NUL.
        if (sql.length() > MAX_LENGTH || sql.indexOf('\0') >= 0) {
            return null;
        }
        TokenList tokens = new TokenList(sql, new Lexer(sql, syntax).all());
        return tokens.depth() > MAX_DEPTH ? null : tokens;
    }

    /** Returns the reader for an application's statement; null where its parameters have numbers or names. */
    static @Nullable ValueReader numbering(TokenList all, SqlSyntax syntax) {
        Map<Token, Integer> parameters = new HashMap<>();
        for (int i = 0; i < all.size(); i++) {
            Token token = all.get(i);
            boolean named =
                    token.is(":") && !all.get(i - 1).is(":") && !all.get(i + 1).is(":");
            if (named
                    || token.text().startsWith("$")
                    || (token.is("?") && all.get(i + 1).kind() == TokenKind.NUMBER)) {
                return null;
            }
            if (token.is("?")) {
                parameters.put(token, parameters.size() + 1);
            }
        }
        return new ValueReader(syntax, parameters, name -> null);
    }

    /** Returns a reader for which these meanings of names come first. */
    ValueReader with(Function<TokenList, @Nullable DmlValue> inner) {
        return new ValueReader(syntax, parameters, name -> {
            DmlValue value = inner.apply(name);
            return value != null ? value : names.apply(name);
        });
    }

    /** Returns the reader for a place where a bare name may be a column of a table that is not known here. */
    ValueReader amongOtherTables() {
        return with(name -> names.apply(name) instanceof DmlValue.Variable ? Unresolved.EXPRESSION : null);
    }

    SqlPart part(TokenList tokens) {
        return new SqlPart(
                tokens.text(),
                tokens.list().stream()
                        .map(parameters::get)
                        .filter(Objects::nonNull)
                        .toList());
    }

    List<DmlValue> values(TokenList list) {
        return list.split(",").stream().map(this::value).toList();
    }

    DmlValue value(TokenList tokens) {
        Token first = tokens.get(0);
        int size = tokens.size();
        DmlValue named = tokens.isName() ? names.apply(tokens) : null;
        if (named != null || size == 1) {
            return named != null ? named : simple(first, tokens.sql());
        }
        if (size <= 4 && DECIMAL.matcher(tokens.text()).matches()) {
            return new DmlValue.Literal(new BigDecimal(tokens.text()));
        }
        if (size == 2 && first.is("-") && simple(tokens.last(), tokens.sql()) instanceof DmlValue.Literal literal) {
            return literal.value() instanceof Long number ? new DmlValue.Literal(-number) : Unresolved.EXPRESSION;
        }
        if (size == 2 && first.is("date") && tokens.last().kind() == TokenKind.STRING) {
            return cast(tokens.from(1), first);
        }
        if (tokens.get(size - 2).is(":")
                && tokens.get(size - 3).is(":")
                && (size == 4 || tokens.slice(0, size - 3).isName())) {
            return cast(tokens.slice(0, size - 3), tokens.last());
        }
        if (!tokens.from(1).isBracketed()) {
            return Unresolved.EXPRESSION;
        }
        TokenList inside = tokens.from(1).inside();
        if (first.is("cast") && inside.get(inside.size() - 2).is("as")) {
            return cast(inside.slice(0, inside.size() - 2), inside.last());
        }
        // Among the application's values, the others could give the result another type.
        boolean onlyNames = inside.split(",").stream().allMatch(TokenList::isName);
        return first.isAny(FIRST_NOT_NULL) && onlyNames ? new DmlValue.AnyOf(values(inside)) : Unresolved.EXPRESSION;
    }

    private DmlValue cast(TokenList tokens, Token type) {
        return new DmlValue.Cast(value(tokens), type.text());
    }

    private DmlValue simple(Token token, String sql) {
        String source = token.source(sql);
        Integer parameter = parameters.get(token);
        if (parameter != null) {
            return new DmlValue.Parameter(parameter);
        }
        if (token.kind() == TokenKind.NUMBER && source.length() <= 18) {
            return new DmlValue.Literal(Long.valueOf(source));
        }
        if (token.kind() == TokenKind.STRING && source.startsWith("'") && source.indexOf('\\') < 0) {
            return new DmlValue.Literal(token.identifier(sql).text());
        }
        return token.is("null")
                ? new DmlValue.Literal(null)
                : token.is("default") ? Unresolved.DEFAULT : Unresolved.EXPRESSION;
    }

    /** Reads a {@code SET} list, by the names as they are qualified there; null if it has another shape. */
    @Nullable
    Map<TokenList, DmlValue> qualifiedAssignments(TokenList list) {
        Map<TokenList, DmlValue> assignments = new LinkedHashMap<>();
        for (TokenList assignment : list.split(",")) {
            int equals = assignment.find("=");
            TokenList left = assignment.slice(0, equals);
            List<TokenList> columns = left.isBracketed() ? left.inside().split(",") : List.of(left);
            for (TokenList column : columns) {
                if (!column.isName() || (column.size() > 1 && syntax.has(Grammar.FIELD_ASSIGNMENTS))) {
                    return null;
                }
                assignments.put(
                        column, left.isBracketed() ? Unresolved.EXPRESSION : value(assignment.from(equals + 1)));
            }
        }
        return assignments.isEmpty() ? null : assignments;
    }

    /** Returns the assignments of such a list that add a number to their own column, and are its only ones. */
    Map<String, RowWrite.Increment> increments(TokenList list, RowWrite.Target target) {
        Map<String, RowWrite.Increment> increments = new HashMap<>();
        Set<String> assigned = new HashSet<>();
        for (TokenList assignment : list.split(",")) {
            TokenList left = assignment.slice(0, assignment.find("="));
            if (!left.isName() || !assigned.add(left.last().text())) {
                return Map.of();
            }
            TokenList right = assignment.from(left.size() + 1);
            TokenList column = right.slice(0, right.nameLength());
            Token sign = right.get(column.size());
            if (!column.isEmpty()
                    && column.last().text().equals(left.last().text())
                    && (column.size() == 1 || target.isQualifierOf(column))
                    && (sign.is("+") || sign.is("-"))) {
                increments.put(
                        column.last().text(),
                        new RowWrite.Increment(value(right.from(column.size() + 1)), sign.is("-")));
            }
        }
        return increments;
    }

    /** Reads the {@code SET} list of a write to one table. */
    @Nullable
    Map<String, DmlValue> assignments(TokenList list) {
        Map<TokenList, DmlValue> qualified = qualifiedAssignments(list);
        return qualified == null ? null : byColumn(qualified, column -> true);
    }

    static Map<String, DmlValue> byColumn(Map<TokenList, DmlValue> assignments, Predicate<TokenList> wanted) {
        Map<String, DmlValue> own = new HashMap<>();
        assignments.forEach((column, value) -> {
            if (wanted.test(column)) {
                own.merge(column.last().text(), value, (one, other) -> Unresolved.EXPRESSION);
            }
        });
        return own;
    }

    /** Reads a list of distinct plain names; null if it is none. */
    static @Nullable List<String> columnNames(TokenList list) {
        List<String> columns = new ArrayList<>();
        for (TokenList name : list.split(",")) {
            if (name.size() != 1
                    || !name.isName()
                    || columns.contains(name.get(0).text())) {
                return null;
            }
            columns.add(name.get(0).text());
        }
        return columns;
    }
}
