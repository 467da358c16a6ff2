package dev.txgate.internal.dialect.mysql;

import static dev.txgate.internal.sql.lexer.Keywords.words;

import dev.txgate.internal.catalog.Catalog.View;
import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.sql.lexer.Lexer;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.Token.TokenKind;
import dev.txgate.internal.sql.lexer.TokenList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Finds the views whose definitions mean the same in a query of any session. A view runs as its definer, in its own
 * database, and with the collation and the SQL mode of no session.
 */
record MySqlViewQueries(CatalogBuilder catalog, boolean mariaDb) {
    private static final Set<String> ABOUT_DEFINER = words("current_user current_role database schema");

    /** These mean something else in MariaDB's Oracle mode. */
    private static final Set<String> MODAL = words("concat decode lpad ltrim replace rpad rtrim substr trim");

    private static final Set<String> COMPARISONS = words("= < > like not");

    /** Leaves out the views that read any of the given tables. */
    void read(Set<TableId> unreadable) {
        for (Map.Entry<TableId, View> entry : catalog.viewsOfChecks().entrySet()) {
            TableId id = entry.getKey();
            String sql = entry.getValue().definition();
            TokenList tokens = new TokenList(sql, new Lexer(sql, catalog.syntax()).all());
            boolean portable = Collections.disjoint(entry.getValue().reads(), unreadable)
                    && !tokens.any(token -> token.isAny(ABOUT_DEFINER) || (mariaDb && token.isAny(MODAL)))
                    && IntStream.range(0, tokens.size())
                            .filter(i -> tokens.get(i).kind() == TokenKind.STRING)
                            .allMatch(i -> isPlain(tokens.get(i).source(sql)) && meetsColumn(tokens, i));
            if (portable) {
                boolean calls = MySqlCatalogQueries.STORED_CALL.matcher(sql).find();
                catalog.viewQuery(id, sql, calls ? List.of(id.schema()) : null);
            }
        }
    }

    /** An encoding can turn a character into a question mark, and a mode of MariaDB an empty string into NULL. */
    private boolean isPlain(String literal) {
        return literal.matches("'[ -~&&[^?]]*'") && !(mariaDb && literal.equals("''"));
    }

    /** A string that is compared with a column takes the column's collation. Any other would take the session's. */
    private static boolean meetsColumn(TokenList tokens, int string) {
        int at = string - 1;
        while (tokens.get(at).is(",") && tokens.get(at - 1).kind() == TokenKind.STRING) {
            at -= 2;
        }
        int operand = tokens.get(at).is("(") && tokens.get(at - 1).is("in") ? at - 2 : string - 1;
        while (tokens.get(operand).isAny(COMPARISONS)) {
            operand--;
        }
        Token column = tokens.get(operand);
        return column.kind() == TokenKind.QUOTED_NAME && tokens.get(operand - 1).is(".");
    }
}
