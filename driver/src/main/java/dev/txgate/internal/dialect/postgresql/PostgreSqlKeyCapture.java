package dev.txgate.internal.dialect.postgresql;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.KeyColumnType;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.KeyCapture;
import dev.txgate.internal.dialect.ReturnedColumn;
import dev.txgate.internal.dialect.RowTransfer;
import dev.txgate.internal.dialect.SqlWriter;
import dev.txgate.internal.dialect.TableActivity;
import dev.txgate.internal.lock.CheckLock;
import dev.txgate.internal.sql.dml.DmlStatement;
import dev.txgate.internal.sql.dml.RowWrite;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How written rows are found on PostgreSQL. */
final class PostgreSqlKeyCapture implements KeyCapture {
    /** A returned value is cast to a name, which holds 63 bytes. */
    private static final int MAX_DIGITS = 50;

    /** Every route to a table's rows takes one of these locks, and holds it to the end. */
    private static final String WRITE_LOCKS = """
        SELECT relation, pg_catalog.bool_or(mode = 'RowExclusiveLock') AS writes,
            pg_catalog.bool_or(mode <> 'RowExclusiveLock') AS defines
        FROM pg_catalog.pg_locks WHERE %s AND pid = pg_catalog.pg_backend_pid()
            AND mode IN ('RowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock') GROUP BY relation""";

    private final SqlWriter writer = new PostgreSqlWriter();
    private final int version;

    /** Most applications prepare a statement again for each use. */
    private final Cache<DmlStatement, Rewritten> rewritten =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    private record Rewritten(
            List<ReturnedColumn> columns, @Nullable String text) {}

    PostgreSqlKeyCapture(int version) {
        this.version = version;
    }

    @Override
    public Map<TableId, Boolean> written(SqlRunner runner) throws SQLException {
        Map<TableId, Boolean> tables = new HashMap<>();
        String sql = """
            SELECT n.nspname, c.relname, l.writes FROM (%s) l JOIN pg_catalog.pg_class c ON c.oid = l.relation
            JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind IN ('r', 'p', 'm', 'f', 'v')""";
        runner.each(
                BoundQuery.of(sql.formatted(WRITE_LOCKS.formatted(true))),
                row -> tables.put(new TableId(row.getString(1), row.getString(2)), row.getBoolean(3)));
        return tables;
    }

    @Override
    public boolean countsRows() {
        return true;
    }

    /** The counters do not start at zero. They stand still for a foreign table, and {@code TRUNCATE} sets them back. */
    @Override
    public TableActivity activity(SqlRunner runner, Set<TableId> tables, boolean written, Deadline deadline)
            throws SQLException {
        String sql = """
            WITH l AS (%s)
            SELECT n.nspname, c.relname, l.writes, CAST(pg_catalog.date_part('epoch', pg_catalog.now()) AS text),
                CASE WHEN c.relkind <> 'f' AND l.defines IS NOT TRUE AND pg_catalog.current_setting('track_counts') = 'on'
                THEN pg_catalog.pg_stat_get_xact_tuples_updated(c.oid) + pg_catalog.pg_stat_get_xact_tuples_deleted(c.oid) END,
                pg_catalog.pg_stat_get_xact_tuples_inserted(c.oid)
            FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace LEFT JOIN l ON l.relation = c.oid
            WHERE c.relkind IN ('r', 'p', 'm', 'f', 'v') AND c.oid = ANY (ARRAY(SELECT relation FROM l UNION
                SELECT oid FROM pg_catalog.pg_class WHERE relname = ANY (%s) AND relnamespace = ANY (ARRAY(
                    SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = ANY (%s)))))""";
        String names = "CAST(pg_catalog.string_to_array(CAST(? AS text), pg_catalog.chr(1)) AS pg_catalog.name[])";
        BoundQuery query = BoundQuery.of(
                sql.formatted(WRITE_LOCKS.formatted(written), names, names),
                tables.stream().map(TableId::name).distinct().collect(Collectors.joining("\1")),
                tables.stream().map(TableId::schema).distinct().collect(Collectors.joining("\1")));
        return new PostgreSqlSavepoint(runner).read(query, 0, deadline, rows -> {
            Map<TableId, Boolean> locked = new HashMap<>();
            Map<TableId, Long> counters = new HashMap<>();
            Map<TableId, Long> changed = new HashMap<>();
            String transaction = "";
            while (rows.next()) {
                TableId id = new TableId(rows.getString(1), rows.getString(2));
                Optional.ofNullable(rows.getObject(3, Boolean.class)).ifPresent(writes -> locked.put(id, writes));
                if (rows.getObject(5) != null) {
                    changed.put(id, rows.getLong(5));
                    counters.put(id, rows.getLong(5) + rows.getLong(6));
                }
                transaction = rows.getString(4);
            }
            return new TableActivity(transaction, locked, counters, changed);
        });
    }

    @Override
    public boolean returnsRows(DmlStatement.Verb verb) {
        return verb != DmlStatement.Verb.MERGE || version >= 17;
    }

    @Override
    public boolean returnsOldValue(Column column) {
        return column.type().key() != KeyType.BYTES;
    }

    /** pgjdbc waits for each statement of a batch whose result has no fixed size. */
    @Override
    public boolean returnsInBatches(Column column) {
        KeyColumnType type = column.type();
        return type.key() == KeyType.DECIMAL
                ? Math.abs(type.min()) + Math.abs(type.max()) <= MAX_DIGITS
                : type.key() != KeyType.TEXT && type.key() != KeyType.BYTES;
    }

    @Override
    public boolean streamsKeys() {
        return true;
    }

    /**
     * Adds a {@code RETURNING} clause. An old value reaches it through a local setting, which one more condition fills:
     * the server evaluates that on the very version of the row that it then updates, also after waiting for another
     * writer.
     */
    @Override
    public @Nullable String askForKeys(
            SqlRunner runner, String sql, DmlStatement statement, List<ReturnedColumn> columns, boolean prepared) {
        if (!PgJdbc.of(runner).sendsEachInsert(prepared && statement.listsItsRows())) {
            return null;
        }
        Rewritten known = rewritten.getIfPresent(statement);
        if (known == null || !known.columns.equals(columns)) {
            known = new Rewritten(columns, withReturning(sql, statement, columns));
            rewritten.put(statement, known);
        }
        return known.text;
    }

    private @Nullable String withReturning(String sql, DmlStatement statement, List<ReturnedColumn> columns) {
        int end = statement.end();
        // pgjdbc takes a comment after a semicolon for a second statement, and gives no keys for two.
        if (!sql.substring(end).matches("[\\s;]*|[^;]*")) {
            return null;
        }
        RowWrite.Target target = statement.main().get(0).target();
        StringJoiner remembering = new StringJoiner(" AND ");
        StringJoiner returning = new StringJoiner(", ", " RETURNING ", " ");
        for (ReturnedColumn column : columns) {
            String value = writer.readKey(target.qualifier() + "." + writer.quote(column.name()), column.column());
            if (column.old()) {
                String setting =
                        "'txgate.old_" + Long.toHexString(CheckLock.hash(target.name() + "." + column.name())) + "'";
                String remembered = "pg_catalog.current_setting(" + setting + ", true)";
                remembering.add("pg_catalog.set_config(" + setting + ", COALESCE('=' || " + value
                        + ", 'null'), true) IS NOT NULL");
                // A row that an upsert inserts has no old value.
                value = statement.verb() == DmlStatement.Verb.UPDATE
                        ? "pg_catalog.substr(NULLIF(" + remembered + ", 'null'), 2)"
                        : "CASE pg_catalog.left(" + remembered + ", 1) WHEN '=' THEN pg_catalog.substr(" + remembered
                                + ", 2) WHEN 'n' THEN NULL ELSE " + value + " END";
            }
            returning.add((returnsInBatches(column.column()) ? "CAST(" + value + " AS pg_catalog.name)" : value)
                    + " AS " + writer.quote(column.label()));
        }
        DmlStatement.FilterEnd filter = statement.filterEnd();
        String text = filter == null || remembering.length() == 0
                ? sql.substring(0, end)
                : sql.substring(0, filter.position())
                        + filter.keyword()
                        + remembering
                        + sql.substring(filter.position(), end);
        return text + returning + sql.substring(end);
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

    @Override
    public String rowVersion() {
        return "ctid";
    }

    @Override
    public RowTransfer rowTransfer() {
        return new PostgreSqlRowTransfer();
    }
}
