package dev.txgate.internal.sql.statement;

import dev.txgate.internal.sql.lexer.Lexer;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.TokenList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads a {@code CREATE} statement that a database keeps as text, for what its catalog does not tell. */
public final class StoredDdl {
    private static final Set<String> EVENTS = Set.of("insert", "update", "delete");

    private final TokenList tokens;

    public StoredDdl(String sql, SqlSyntax syntax) {
        tokens = new TokenList(sql, new Lexer(sql, syntax).all());
    }

    /** Returns whether the two keywords stand next to each other. */
    public boolean says(String first, String second) {
        return IntStream.range(0, tokens.size())
                .anyMatch(i -> tokens.get(i).is(first) && tokens.get(i + 1).is(second));
    }

    /** Returns the collation that a table's definition gives a column, or "binary". */
    public String collation(String column) {
        int open = IntStream.range(0, tokens.size())
                .filter(i -> tokens.get(i).is("("))
                .findFirst()
                .orElse(tokens.size());
        for (TokenList definition : tokens.slice(open + 1, tokens.closing(open)).split(",")) {
            List<TokenList> parts = definition.split("collate");
            if (parts.size() > 1
                    && definition.get(0).identifier(tokens.sql()).key().equals(column)) {
                return parts.get(parts.size() - 1)
                        .get(0)
                        .identifier(tokens.sql())
                        .key();
            }
        }
        return "binary";
    }

    public Set<TableWrite.WriteKind> triggerEvents() {
        return Set.of(TableWrite.WriteKind.valueOf(tokens.get(eventAt()).text().toUpperCase(Locale.ROOT)));
    }

    /** Returns whether a trigger has this word before its event. */
    public boolean triggerIs(String timing) {
        return tokens.get(eventAt() - 1).is(timing);
    }

    /** Returns what follows a trigger's event. */
    public String triggerBody() {
        return tokens.from(eventAt() + 1).text();
    }

    private int eventAt() {
        return tokens.find(i -> tokens.get(i).isAny(EVENTS));
    }
}
