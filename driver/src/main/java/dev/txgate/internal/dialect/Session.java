package dev.txgate.internal.dialect;

import dev.txgate.internal.sql.Identifier;
import dev.txgate.internal.sql.Syntax;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The state of a connection that changes what a statement means.
 *
 * @param role whose privileges it has, where that can differ from the user who connected; else empty
 * @param server null where the lock protocol needs nothing of it
 */
public record Session(
        Syntax syntax,
        Namespace namespace,
        Isolation isolation,
        TextKeys textKeys,
        String role,
        @Nullable ServerInfo server) {
    Session(Syntax syntax, Namespace namespace, Isolation isolation) {
        this(syntax, namespace, isolation, TextKeys.ALL, "", null);
    }

    public Session at(Isolation level) {
        return new Session(syntax, namespace, level, textKeys, role, server);
    }

    /**
     * How names resolve.
     *
     * @param path the schemas that an unqualified name is looked up in, in order
     */
    public record Namespace(List<String> path, Folding folding) {}

    /** How a written name becomes a stored one. */
    public enum Folding {
        LOWER,
        UPPER,
        EXACT,
        IGNORED;

        boolean matches(Identifier written, String stored) {
            String text = written.text();
            return switch (this) {
                case LOWER -> stored.equals(written.quoted() ? text : text.toLowerCase(Locale.ROOT));
                case UPPER -> stored.equals(written.quoted() ? text : text.toUpperCase(Locale.ROOT));
                case EXACT -> stored.equals(text);
                case IGNORED -> stored.equalsIgnoreCase(text);
            };
        }
    }
}
