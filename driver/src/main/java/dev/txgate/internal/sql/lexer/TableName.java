package dev.txgate.internal.sql.lexer;

import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's name as it was written. A database's name before the schema is dropped. */
public record TableName(@Nullable Identifier schema, Identifier name) {
    private static final SqlSyntax ANY_QUOTES = SqlSyntax.of(Grammar.BACKTICK_NAMES, Grammar.BRACKET_NAMES);

    static TableName of(List<Identifier> parts) {
        int last = parts.size() - 1;
        return new TableName(last > 0 ? parts.get(last - 1) : null, parts.get(last));
    }

    /** Reads a name from a configuration, where text that is no SQL name is taken as the name itself. */
    public static TableName parse(String text) {
        TokenCursor cursor = new TokenCursor(text, ANY_QUOTES);
        TableName name = cursor.tableName();
        return name != null && cursor.atEnd() ? name : new TableName(null, new Identifier(text, true));
    }

    /** Returns the name as SQL, quoted where it was. */
    public String sql(SqlSyntax syntax) {
        String quote = syntax.has(Grammar.DOUBLE_QUOTED_STRINGS) ? "`" : "\"";
        return Stream.of(schema, name)
                .filter(Objects::nonNull)
                .map(part -> part.quoted() ? quote + part.text().replace(quote, quote + quote) + quote : part.text())
                .collect(Collectors.joining("."));
    }

    public String key() {
        return name.key();
    }

    @Override
    public String toString() {
        return schema == null ? name.toString() : schema + "." + name;
    }
}
