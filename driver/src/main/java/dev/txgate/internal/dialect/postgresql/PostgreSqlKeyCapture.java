package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.KeyCapture;
import dev.txgate.internal.dialect.SqlWriter;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** How written rows are found on PostgreSQL. */
final class PostgreSqlKeyCapture implements KeyCapture {
    private final SqlWriter writer = new PostgreSqlWriter();

    @Override
    public Map<TableId, Boolean> written(SqlRunner runner) throws SQLException {
        // Every route to a table's rows takes one of these locks, and holds it to the end.
        String locks = """
                SELECT n.nspname, c.relname, l.mode = 'RowExclusiveLock' FROM pg_catalog.pg_locks l
                JOIN pg_catalog.pg_class c ON c.oid = l.relation
                JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                WHERE l.pid = pg_catalog.pg_backend_pid() AND c.relkind IN ('r', 'p', 'm', 'f', 'v')
                AND l.mode IN ('RowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')""";
        Map<TableId, Boolean> tables = new HashMap<>();
        runner.each(
                BoundQuery.of(locks),
                row -> tables.merge(
                        new TableId(row.getString(1), row.getString(2)), row.getBoolean(3), Boolean::logicalOr));
        return tables;
    }

    @Override
    public @Nullable String askForKeys(SqlRunner runner, String sql, int end, List<Column> keys, boolean prepared) {
        // pgjdbc takes a comment after a semicolon for a second statement, and gives no keys for two.
        if (!PgJdbc.of(runner).sendsEachInsert(prepared) || !sql.substring(end).matches("[\\s;]*|[^;]*")) {
            return null;
        }
        StringJoiner returning = new StringJoiner(", ", " RETURNING ", " ");
        keys.forEach(key -> returning.add(writer.readKey(key) + " AS " + writer.quote(key.name())));
        return sql.substring(0, end) + returning + sql.substring(end);
    }

    /** It holds for a sequence that only rises, hands out one value at a time, and has the last word on the column. */
    @Override
    public @Nullable Long nextCounterValue(SqlRunner runner, Table table, Column counter, Deadline deadline)
            throws SQLException {
        String sql = """
                SELECT CASE WHEN pg_catalog.has_sequence_privilege(s.seqrelid, 'SELECT, USAGE')
                  THEN COALESCE(pg_catalog.pg_sequence_last_value(s.seqrelid) + 1, s.seqmin) END
                FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
                JOIN pg_catalog.pg_sequence s ON s.seqrelid = CAST(
                  pg_catalog.pg_get_serial_sequence(CAST(CAST(c.oid AS regclass) AS text), a.attname) AS regclass)
                LEFT JOIN pg_catalog.pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
                WHERE c.oid = CAST(CAST(? AS text) AS regclass) AND a.attname = CAST(? AS text)
                  AND s.seqincrement > 0 AND s.seqcache = 1 AND NOT s.seqcycle AND NOT c.relhasrules
                  AND (a.attidentity <> '' OR pg_catalog.pg_get_expr(d.adbin, c.oid)
                    = pg_catalog.format('nextval(%L::regclass)', CAST(s.seqrelid AS regclass)))
                  AND NOT EXISTS (SELECT FROM pg_catalog.pg_trigger t
                    WHERE (t.tgrelid = c.oid OR c.relhassubclass) AND t.tgtype & 7 = 7)""";
        return new PostgreSqlSavepoint(runner)
                .read(
                        BoundQuery.of(sql, writer.quote(table.id()), counter.name()),
                        0,
                        deadline,
                        row -> Optional.ofNullable(row.next() ? row.getObject(1, Long.class) : null))
                .orElse(null);
    }
}
