package dev.txgate.internal.impact;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.txgate.internal.sql.lexer.SqlSyntax;

/** The analyses of the texts that were run in one syntax. Thread-safe. */
public final class StatementCache {
    private static final int CACHE_BYTES = 16 << 20;
    private static final int MAX_CACHED_LENGTH = 32 << 10;

    private final SqlSyntax syntax;
    private final Cache<String, AnalyzedStatement> cache = Caffeine.newBuilder()
            .maximumWeight(CACHE_BYTES)
            .weigher((String text, AnalyzedStatement sql) -> sql.weight())
            .executor(Runnable::run)
            .build();

    public StatementCache(SqlSyntax syntax) {
        this.syntax = syntax;
    }

    public SqlSyntax syntax() {
        return syntax;
    }

    public AnalyzedStatement get(String text) {
        AnalyzedStatement sql = text.length() > MAX_CACHED_LENGTH ? null : cache.getIfPresent(text);
        if (sql == null) {
            sql = new AnalyzedStatement(text, this, true);
            if (text.length() <= MAX_CACHED_LENGTH) {
                cache.put(text, sql);
            }
        }
        return sql;
    }
}
