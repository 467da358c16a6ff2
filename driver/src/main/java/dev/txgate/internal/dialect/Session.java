package dev.txgate.internal.dialect;

import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.connection.Isolation;
import dev.txgate.internal.lock.ServerInfo;
import dev.txgate.internal.sql.lexer.Syntax;
import org.jspecify.annotations.Nullable;

/**
 * The state of a connection that changes what a statement means.
 *
 * @param role whose privileges it has, where that can differ from the user who connected; else empty
 * @param server null where the lock protocol needs nothing of it
 */
public record Session(
        Syntax syntax,
        SearchPath namespace,
        Isolation isolation,
        TextKeys textKeys,
        String role,
        @Nullable ServerInfo server) {
    public Session(Syntax syntax, SearchPath namespace, Isolation isolation) {
        this(syntax, namespace, isolation, TextKeys.ALL, "", null);
    }

    public Session at(Isolation level) {
        return new Session(syntax, namespace, level, textKeys, role, server);
    }
}
