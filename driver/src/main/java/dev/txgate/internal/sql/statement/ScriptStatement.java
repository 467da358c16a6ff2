package dev.txgate.internal.sql.statement;

import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;

/**
 * One statement of a file of SQL.
 *
 * @param line where it starts, counted from 1
 */
public record ScriptStatement(String sql, int line, Classification script) {
    /** Splits a text where the database would. A routine's or a trigger's body stays whole. */
    public static List<ScriptStatement> split(String text, SqlSyntax syntax) {
        List<ScriptStatement> parts = new ArrayList<>();
        TokenCursor cursor = new TokenCursor(text, syntax);
        int line = 1;
        int counted = 0;
        while (cursor.nextStatement()) {
            int first = cursor.peek().start();
            // From semicolon to semicolon, so that an executable comment keeps both of its ends.
            int start = cursor.previous().end();
            new StatementReader(cursor, new ClassificationBuilder()).read();
            cursor.skipStatement();
            line += (int) text.substring(counted, first)
                    .chars()
                    .filter(c -> c == '\n')
                    .count();
            counted = first;
            String sql = text.substring(start, cursor.position())
                    .replaceFirst("^\uFEFF", "")
                    .strip();
            parts.add(new ScriptStatement(sql, line, StatementClassifier.classify(sql, syntax)));
        }
        return parts;
    }
}
