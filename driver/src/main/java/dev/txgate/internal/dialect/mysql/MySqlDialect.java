package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.dialect.Dialect;

/** MySQL and MariaDB. */
public final class MySqlDialect {
    private MySqlDialect() {}

    public static Dialect create(String productVersion) {
        MySqlVersion version = MySqlVersion.parse(productVersion);
        return new Dialect(
                new MySqlWriter(version),
                new MySqlFunctions(),
                new MySqlCatalogReader(version),
                new MySqlTransactions(version),
                new MySqlErrors(),
                new MySqlKeyCapture(),
                new MySqlCommitProtocol(version));
    }
}
