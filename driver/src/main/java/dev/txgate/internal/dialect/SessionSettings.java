package dev.txgate.internal.dialect;

import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.connection.IsolationLevel;
import dev.txgate.internal.lock.ServerInfo;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import org.jspecify.annotations.Nullable;

/**
 * The state of a connection that changes what a statement means.
 *
 * @param role whose privileges it has, where that can differ from the user who connected; else empty
 * @param server null where the lock protocol needs nothing of it
 */
public record SessionSettings(
        SqlSyntax syntax,
        SearchPath searchPath,
        IsolationLevel isolation,
        TextKeys textKeys,
        String role,
        @Nullable ServerInfo server) {
    public SessionSettings(SqlSyntax syntax, SearchPath searchPath, IsolationLevel isolation) {
        this(syntax, searchPath, isolation, TextKeys.ALL, "", null);
    }

    public SessionSettings at(IsolationLevel level) {
        return new SessionSettings(syntax, searchPath, level, textKeys, role, server);
    }
}
