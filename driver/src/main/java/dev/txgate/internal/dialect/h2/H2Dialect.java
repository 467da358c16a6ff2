package dev.txgate.internal.dialect.h2;

import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.SqlWriter;

/** H2. It has no advisory locks, so txgate locks keys in the JVM or in a lock table. */
public final class H2Dialect {
    private H2Dialect() {}

    public static Dialect create(String url) {
        return new Dialect(
                new SqlWriter() {},
                new H2Functions(),
                new H2CatalogReader(url),
                new H2Transactions(url),
                new H2Errors(),
                new H2KeyCapture(),
                new H2CommitProtocol());
    }
}
