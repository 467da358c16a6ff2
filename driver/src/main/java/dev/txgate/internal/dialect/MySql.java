package dev.txgate.internal.dialect;

/** MySQL and MariaDB. */
final class MySql {
    private MySql() {}

    static Dialect create(String productVersion) {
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
