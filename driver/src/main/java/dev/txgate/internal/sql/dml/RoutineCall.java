package dev.txgate.internal.sql.dml;

import dev.txgate.internal.sql.dml.DmlValue.Unresolved;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A name before a bracket, which may be a function or a procedure, with what is known of its arguments. */
public record RoutineCall(String name, List<DmlValue> arguments) {
    /** Returns the calls of these names in one of the application's statements; null if they cannot be told. */
    public static @Nullable List<RoutineCall> read(String sql, SqlSyntax syntax, Set<String> names) {
        TokenList tokens = ValueReader.tokens(sql, syntax);
        ValueReader values = tokens == null ? null : ValueReader.numbering(tokens, syntax);
        return tokens == null || values == null ? null : in(tokens, values, names);
    }

    static List<RoutineCall> in(TokenList tokens, ValueReader values, Set<String> names) {
        List<RoutineCall> calls = new ArrayList<>();
        // Beside a table, a bare name may be a column.
        ValueReader reader = tokens.any(token -> token.is("from") || token.isAny(DmlParser.VERBS))
                ? values.amongOtherTables()
                : values;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if (token.isName() && names.contains(token.text())) {
                TokenList list = tokens.slice(i + 2, tokens.get(i + 1).is("(") ? tokens.closing(i + 1) : 0);
                boolean byName =
                        list.find(at -> list.get(at).is("=") || list.get(at).is("variadic")) < list.size();
                calls.add(new RoutineCall(
                        token.text(),
                        reader.values(list).stream()
                                .map(value -> byName || value == Unresolved.DEFAULT ? Unresolved.EXPRESSION : value)
                                .toList()));
            }
        }
        return calls;
    }
}
