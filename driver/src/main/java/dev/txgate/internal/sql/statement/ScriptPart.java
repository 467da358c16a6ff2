package dev.txgate.internal.sql.statement;

import dev.txgate.internal.sql.lexer.Cursor;
import dev.txgate.internal.sql.lexer.Syntax;
import java.util.ArrayList;
import java.util.List;

/**
 * One statement of a file of SQL.
 *
 * @param line where it starts, counted from 1
 */
public record ScriptPart(String sql, int line, Script script) {
    /** Splits a text where the database would. A routine's or a trigger's body stays whole. */
    public static List<ScriptPart> split(String text, Syntax syntax) {
        List<ScriptPart> parts = new ArrayList<>();
        Cursor cursor = new Cursor(text, syntax);
        int line = 1;
        int counted = 0;
        while (cursor.nextStatement()) {
            int first = cursor.peek().start();
            // From semicolon to semicolon, so that an executable comment keeps both of its ends.
            int start = cursor.previous().end();
            new StatementReader(cursor, new Statement()).read();
            cursor.skipStatement();
            line += (int) text.substring(counted, first)
                    .chars()
                    .filter(c -> c == '\n')
                    .count();
            counted = first;
            String sql = text.substring(start, cursor.position())
                    .replaceFirst("^\uFEFF", "")
                    .strip();
            parts.add(new ScriptPart(sql, line, Classifier.classify(sql, syntax)));
        }
        return parts;
    }
}
