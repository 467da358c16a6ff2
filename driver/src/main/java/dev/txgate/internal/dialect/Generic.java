package dev.txgate.internal.dialect;

import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/**
 * Any other database, known only through JDBC's metadata. It assumes the worst of all that this does not show: any
 * table may have triggers, any unknown function may write, and any definition may commit. Nothing is narrowed.
 */
final class Generic {
    private Generic() {}

    static Dialect create(DatabaseMetaData database) throws SQLException {
        return new Dialect(
                new GenericWriter(),
                new Phrasebook(),
                new GenericCatalogReader(),
                new GenericTransactions(),
                new GenericErrors(),
                new KeyCapture() {},
                new GenericProtocol(database.supportsSavepoints()));
    }
}
