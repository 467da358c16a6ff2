package dev.txgate.internal.dialect.generic;

import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.KeyCapture;
import dev.txgate.internal.dialect.SqlFunctions;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/**
 * Any other database, known only through JDBC's metadata. It assumes the worst of all that this does not show: any
 * table may have triggers, any unknown function may write, and any definition may commit. Nothing is narrowed.
 */
public final class GenericDialect {
    private GenericDialect() {}

    public static Dialect create(DatabaseMetaData database) throws SQLException {
        return new Dialect(
                new GenericWriter(),
                new SqlFunctions(),
                new GenericCatalogReader(),
                new GenericTransactions(),
                new GenericErrors(),
                new KeyCapture() {},
                new GenericCommitProtocol(database.supportsSavepoints()));
    }
}
