package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.dialect.SqlWriter;
import org.jspecify.annotations.Nullable;

/** The spelling of txgate's SQL on MySQL and MariaDB. */
record MySqlWriter(MySqlVersion version) implements SqlWriter {
    /** Overrides a session's {@code sql_select_limit}. */
    static final String UNLIMITED = " LIMIT " + Long.MAX_VALUE;

    @Override
    public String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    @Override
    public String timestampType() {
        return "DATETIME(6)";
    }

    @Override
    public String tableOptions() {
        return " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";
    }

    /** Clusters and {@code sql_require_primary_key} demand one. */
    @Override
    public String hiddenPrimaryKey() {
        return version.isBefore(80023, 100303)
                ? ""
                : ", txgate_row BIGINT NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY";
    }

    /** A driver can be told to turn a date of zeros into NULL. */
    @Override
    public String readKey(String spelled, Column column) {
        return column.type().key() == KeyType.ZONED_DATE || column.type().key() == KeyType.TIMESTAMP
                ? "CAST(" + spelled + " AS CHAR)"
                : spelled;
    }

    @Override
    public String lockingClause(boolean deletes, @Nullable String qualifier) {
        return " FOR UPDATE" + (qualifier == null || version.mariaDb() ? "" : " OF " + qualifier);
    }

    @Override
    public boolean findsExtremesForOneKeyOnly() {
        return true;
    }

    @Override
    public boolean indexesExpressions() {
        return version.indexesExpressions();
    }

    @Override
    public String unlimited() {
        return UNLIMITED;
    }

    @Override
    public String lockingReadClause() {
        return " LOCK IN SHARE MODE";
    }
}
