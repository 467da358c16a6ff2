package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.dialect.SqlWriter;
import org.jspecify.annotations.Nullable;

/** The spelling of txgate's SQL on PostgreSQL. */
final class PostgreSqlWriter implements SqlWriter {
    /**
     * A statement that the server has prepared fails if the type of its result changes, as a key's can in a migration.
     */
    @Override
    public String readKey(String name, Column column) {
        return column.type().key() == KeyType.BYTES
                ? "CAST(" + name + " AS pg_catalog.bytea)"
                : "CAST(" + name + " AS pg_catalog.text) COLLATE pg_catalog.\"C\"";
    }

    @Override
    public String lockingClause(boolean deletes, @Nullable String qualifier) {
        return (deletes ? " FOR UPDATE" : " FOR NO KEY UPDATE") + (qualifier == null ? "" : " OF " + qualifier);
    }

    /** Given a list for each column too, it would rather read every combination of their values. */
    @Override
    public boolean findsIndexForDisjunction() {
        return true;
    }

    @Override
    public boolean indexesExpressions() {
        return true;
    }
}
