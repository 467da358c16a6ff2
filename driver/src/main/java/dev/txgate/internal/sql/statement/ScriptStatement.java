package dev.txgate.internal.sql.statement;

import dev.txgate.internal.sql.lexer.Lexer;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One statement of a file of SQL.
 *
 * @param line where it starts, counted from 1
 */
public record ScriptStatement(String sql, int line, Classification script) {
    private static final Pattern LONE_RETURN = Pattern.compile("\r(?!\n)");

    /** Splits a text where the database would. A routine's or a trigger's body stays whole. */
    public static List<ScriptStatement> split(String file, SqlSyntax syntax) {
        String text = withLineFeeds(file, syntax);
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

    /** An editor may end lines in a lone CR, past which some databases let a comment run on. One in a string is left alone. */
    private static String withLineFeeds(String file, SqlSyntax syntax) {
        if (!LONE_RETURN.matcher(file).find()) {
            return file;
        }
        StringBuilder text = new StringBuilder(LONE_RETURN.matcher(file).replaceAll("\n"));
        for (Token token : new Lexer(text.toString(), syntax).all()) {
            for (int i = token.start(); i < token.end(); i++) {
                text.setCharAt(i, file.charAt(i));
            }
        }
        return text.toString();
    }
}
