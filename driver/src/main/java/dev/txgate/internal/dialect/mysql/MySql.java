package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.dialect.Dialect;

/** MySQL and MariaDB. */
public final class MySql {
    private MySql() {}

    public static Dialect create(String productVersion) {
        MySqlVersion version = MySqlVersion.parse(productVersion);
        return new Dialect(
                new MySqlWriter(version),
                new MySqlPhrasebook(),
                new MySqlCatalogReader(version),
                new MySqlTransactions(version),
                new MySqlErrors(),
                new MySqlKeyCapture(),
                new MySqlProtocol());
    }
}
