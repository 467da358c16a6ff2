package dev.txgate.internal.sql.dml;

import dev.txgate.internal.sql.lexer.SqlSyntax;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The source of a function, a procedure or a trigger.
 *
 * @param text its body; null if that is hidden, or in a language that txgate does not read
 * @param schemas where its unqualified names resolve: null as the session's do, and empty if anywhere
 */
public record Routine(
        @Nullable String text,
        SqlSyntax syntax,
        List<Input> parameters,
        @Nullable List<String> schemas) {
    /**
     * A parameter, in the order of a call's arguments.
     *
     * @param name in lower case; empty if it has none
     * @param returned whether the routine can assign the caller's variable through it
     */
    public record Input(String name, String type, boolean returned) {}

    public static Routine unreadable(SqlSyntax syntax) {
        return new Routine(null, syntax, List.of(), null);
    }
}
