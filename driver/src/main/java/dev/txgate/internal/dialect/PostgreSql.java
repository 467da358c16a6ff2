package dev.txgate.internal.dialect;

import dev.txgate.internal.dialect.Dialect.CommitFailure;
import dev.txgate.internal.dialect.Session.Folding;
import dev.txgate.internal.dialect.Session.Namespace;
import dev.txgate.internal.dialect.Wire.Reader;
import dev.txgate.internal.sql.Syntax;
import dev.txgate.internal.sql.Syntax.Behaviour;
import dev.txgate.internal.sql.Syntax.Grammar;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, where locks, checks and the commit travel in one message. */
final class PostgreSql extends Dialect {
    static final Syntax SYNTAX = Syntax.of(
                    Grammar.NESTED_COMMENTS,
                    Grammar.RETURN_ENDS_COMMENT,
                    Grammar.ESCAPE_STRINGS,
                    Grammar.TAGGED_DOLLAR_STRINGS,
                    Grammar.QUESTION_MARK_OPERATOR,
                    Grammar.FIELD_ASSIGNMENTS)
            .and(Behaviour.END_COMMITS);

    private volatile @Nullable ProcessLocks commits;

    @Override
    public Phrasebook phrasebook() {
        return new PostgreSqlPhrasebook();
    }

    @Override
    public Syntax syntax() {
        return SYNTAX;
    }

    @Override
    public boolean dependsOnSession(String sql) {
        return sql.indexOf('\\') >= 0;
    }

    @Override
    public boolean bindsStatementsToSchema() {
        return false;
    }

    @Override
    public Session session(Wire wire) throws SQLException {
        String sql = """
                SELECT current_setting('standard_conforming_strings'), current_setting('transaction_isolation'),
                  ARRAY(SELECT s::text FROM unnest(current_schemas(true)) s WHERE s !~ '^pg_temp'),
                  extract(epoch FROM pg_postmaster_start_time()) || current_database(),
                  current_setting('server_encoding') IN ('UTF8', 'LATIN1') AND current_setting('client_encoding') = 'UTF8',
                  current_user""";
        return wire.query(Query.of(sql), 0, null, row -> {
            row.next();
            commits = ProcessLocks.of(row.getString(4));
            return new Session(
                    SYNTAX.with(Grammar.BACKSLASH_ESCAPES, row.getString(1).equals("off")),
                    new Namespace(List.of((String[]) row.getArray(3).getArray()), Folding.LOWER),
                    Isolation.named(row.getString(2)),
                    row.getBoolean(5) ? TextKeys.ALL : TextKeys.ASCII,
                    row.getString(6));
        });
    }

    @Override
    void describe(Wire wire, CatalogBuilder catalog, Set<String> names) throws SQLException {
        new PostgreSqlCatalog(wire, catalog, this).read(names);
    }

    @Override
    public boolean hidesRows(Wire wire, TableId table) throws SQLException {
        Query query = Query.of("SELECT pg_catalog.row_security_active(CAST(? AS text))", quote(table));
        return wire.query(query, 0, null, row -> row.next() && row.getBoolean(1));
    }

    /** A value that was set for the role or in the URL stands. */
    @Override
    public void forbidHiddenRows(Wire wire) throws SQLException {
        wire.execute(
                "SELECT pg_catalog.set_config(name, 'off', true) FROM pg_catalog.pg_settings WHERE name = 'row_security' AND source = 'default'");
    }

    @Override
    public Map<TableId, Boolean> written(Wire wire) throws SQLException {
        // Every route to a table's rows takes one of these locks, and holds it to the end.
        String locks = """
                SELECT n.nspname, c.relname, l.mode = 'RowExclusiveLock' FROM pg_catalog.pg_locks l
                JOIN pg_catalog.pg_class c ON c.oid = l.relation
                JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                WHERE l.pid = pg_catalog.pg_backend_pid() AND c.relkind IN ('r', 'p', 'm', 'f', 'v')
                AND l.mode IN ('RowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')""";
        Map<TableId, Boolean> tables = new HashMap<>();
        wire.each(
                Query.of(locks),
                row -> tables.merge(
                        new TableId(row.getString(1), row.getString(2)), row.getBoolean(3), Boolean::logicalOr));
        return tables;
    }

    /** A trigger can defer constraints again. What it leaves pending shows in the rows that a further round writes. */
    @Override
    public void fireDeferred(Wire wire, boolean untilQuiet) throws SQLException {
        String rowsWritten =
                "SELECT COALESCE(SUM(n_tup_ins + n_tup_upd + n_tup_del), 0) FROM pg_catalog.pg_stat_xact_user_tables";
        long before;
        long after = -1;
        do {
            try {
                wire.run(Query.of(PostgreSqlCommit.FIRE_DEFERRED), null, statement -> {
                    statement.setQueryTimeout(0);
                    try {
                        return statement.execute();
                    } finally {
                        wire.keepWarnings(statement);
                    }
                });
            } catch (SQLException e) {
                throw isAborted(e) ? e : new CommitFailure(e);
            }
            before = after;
            after = untilQuiet ? wire.first(rowsWritten, row -> row.getLong(1)) : before;
        } while (after != before);
    }

    @Override
    public boolean inTransaction(Wire wire) throws SQLException {
        PgJdbc.State state = PgJdbc.of(wire).state();
        return state == PgJdbc.State.UNKNOWN ? super.inTransaction(wire) : state != PgJdbc.State.IDLE;
    }

    /** By default pgjdbc applies {@code setReadOnly} only to the transactions that it opens. */
    @Override
    public boolean opensOwnTransactionBySql(Wire wire) throws SQLException {
        return wire.connection().isReadOnly();
    }

    @Override
    public void stream(Wire wire, Statement statement) throws SQLException {
        PgJdbc.of(wire).neverPrepare(statement);
        super.stream(wire, statement);
    }

    @Override
    public boolean reportsOpenTransactionLevel() {
        return true;
    }

    @Override
    public boolean refusesTransaction(SQLException e) {
        return hasState(e, "2D000") || hasState(e, "25001");
    }

    @Override
    public boolean isAborted(SQLException e) {
        return hasState(e, "25P02");
    }

    @Override
    public boolean isAborted(Wire wire) throws SQLException {
        PgJdbc.State state = PgJdbc.of(wire).state();
        if (state != PgJdbc.State.UNKNOWN || wire.firstFailure() == null) {
            return state == PgJdbc.State.FAILED;
        }
        try {
            wire.execute("SELECT 1");
            return false;
        } catch (SQLException e) {
            if (!isAborted(e)) {
                throw e;
            }
            wire.forbidCommit(); // the driver may have answered that error by going back to a savepoint
            return true;
        }
    }

    @Override
    public boolean isStaleStatement(SQLException e) {
        return PgJdbc.isStaleStatement(e);
    }

    @Override
    public boolean saysLost(SQLException e) {
        return super.saysLost(e) || hasState(e, "57P0");
    }

    /** Parsers of values, such as that of {@code tsquery}, report the same SQLStates as the parser of SQL. */
    @Override
    public boolean quotesNoValue(SQLException e) {
        return isAboutSql(e) && PgJdbc.cameBeforeAnyRow(e);
    }

    @Override
    public boolean errorsAbort() {
        return true;
    }

    @Override
    public boolean isRace(SQLException e) {
        return super.isRace(e) || hasState(e, "55P03");
    }

    /** A lock timeout or a deadlock undoes only the savepoint that a read runs in. */
    @Override
    public boolean survives(Wire wire, SQLException e) throws SQLException {
        return (hasState(e, "55P03") || hasState(e, "40P01")) && !isAborted(wire);
    }

    @Override
    public Seat seat(Wire wire) throws SQLException {
        return wire.first(
                "SELECT extract(epoch FROM pg_postmaster_start_time()) || current_database(), pg_backend_pid()",
                row -> new Seat(row.getString(1), row.getString(2)));
    }

    @Override
    public boolean isUndefined(SQLException e) {
        return hasState(e, "42P01") || hasState(e, "42703");
    }

    /** A statement that the server has prepared fails if the type of its result changes, as a key's can in a migration. */
    @Override
    public String readKey(Column column) {
        String name = quote(column.name());
        return column.type().key() == KeyType.BYTES
                ? "CAST(" + name + " AS pg_catalog.bytea)"
                : "CAST(" + name + " AS pg_catalog.text) COLLATE pg_catalog.\"C\"";
    }

    @Override
    public @Nullable String askForKeys(Wire wire, String sql, int end, List<Column> keys, boolean prepared) {
        // pgjdbc takes a comment after a semicolon for a second statement, and gives no keys for two.
        if (!PgJdbc.of(wire).sendsEachInsert(prepared) || !sql.substring(end).matches("[\\s;]*|[^;]*")) {
            return null;
        }
        StringJoiner returning = new StringJoiner(", ", " RETURNING ", " ");
        keys.forEach(key -> returning.add(readKey(key) + " AS " + quote(key.name())));
        return sql.substring(0, end) + returning + sql.substring(end);
    }

    /** It holds for a sequence that only rises, hands out one value at a time, and has the last word on the column. */
    @Override
    public @Nullable Long nextCounterValue(Wire wire, Table table, Column counter, Deadline deadline)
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
        return read(
                        wire,
                        Query.of(sql, quote(table.id()), counter.name()),
                        0,
                        deadline,
                        row -> Optional.ofNullable(row.next() ? row.getObject(1, Long.class) : null))
                .orElse(null);
    }

    @Override
    public Set<Table.Quirk> lackingPrivileges(Wire wire, Table table) throws SQLException {
        Set<Table.Quirk> lacking = EnumSet.noneOf(Table.Quirk.class);
        String sql = "SELECT " + PostgreSqlCatalog.PRIVILEGES + """
                 FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
                JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                WHERE n.nspname = CAST(? AS text) AND c.relname = CAST(? AS text) AND a.attnum > 0 AND NOT a.attisdropped""";
        wire.each(
                Query.of(sql, table.id().schema(), table.id().name()),
                row -> lacking.addAll(PostgreSqlCatalog.lacking(row, 1)));
        return lacking;
    }

    @Override
    public boolean hasRowSecurity() {
        return true;
    }

    @Override
    public String lockingClause() {
        return " FOR NO KEY UPDATE";
    }

    @Override
    public List<Long> hashes(Wire wire, Column column, List<String> values, Deadline deadline) throws SQLException {
        Query.Builder query =
                new Query.Builder().add("SELECT pg_catalog.hash_array_extended(ARRAY[k], 0) FROM (VALUES ");
        for (int i = 0; i < values.size(); i++) {
            query.add(i == 0 ? "(" : ", (")
                    .add(i + ", " + column.type().placeholder(), values.get(i))
                    .add(")");
        }
        return read(wire, query.add(") v (n, k) ORDER BY n").build(), 0, deadline, rows -> {
            List<Long> hashes = new ArrayList<>();
            while (rows.next()) {
                hashes.add(rows.getLong(1));
            }
            return hashes;
        });
    }

    @Override
    public Locking locking(Wire wire, Race race) throws SQLException {
        if (race.lockTable() != null) {
            // Above READ COMMITTED, the database itself refuses to update a row that changed since the snapshot.
            return new LockTable(wire, race.lockTable(), false);
        }
        AdvisoryLocks advisory = new AdvisoryLocks(wire, Objects.requireNonNull(commits), race);
        boolean fresh =
                Set.of(Isolation.READ_UNCOMMITTED, Isolation.READ_COMMITTED).containsAll(race.levels());
        return fresh || race.isOnly(Isolation.SERIALIZABLE)
                ? advisory
                : race.unsafe(
                        "a check sees only the transaction's snapshot", "READ COMMITTED or SERIALIZABLE", advisory);
    }

    @Override
    public boolean commitsWithChecks(Wire wire) {
        return PgJdbc.of(wire).sendsStatementsTogether();
    }

    @Override
    public boolean combinesProbes() {
        return true;
    }

    @Override
    public List<@Nullable Object> values(Wire wire, List<Probe> probes, Deadline deadline) throws SQLException {
        Query.Builder query = new Query.Builder();
        for (int i = 0; i < probes.size(); i++) {
            query.add(i == 0 ? "SELECT (" : ", (").add(probes.get(i).query()).add(")");
        }
        return new PostgreSqlSavepoint(
                        wire,
                        this,
                        probes.stream().anyMatch(Probe::allRows),
                        probes.stream().allMatch(probe -> probe.passes() != null))
                .read(query.build(), 0, deadline, Dialect::row);
    }

    @Override
    public <T> T read(Wire wire, Query query, int maxRows, Deadline deadline, Reader<ResultSet, T> reader)
            throws SQLException {
        // Only the queries that list rows have a limit.
        return new PostgreSqlSavepoint(wire, this, false, maxRows == 0).read(query, maxRows, deadline, reader);
    }

    @Override
    public @Nullable List<@Nullable Object> commitIfPassing(
            Wire wire, Locking locking, List<Lock> locks, List<Probe> probes, boolean deferred, Deadline deadline)
            throws SQLException {
        return new PostgreSqlCommit(wire, this, deadline).run(locking, locks, probes, deferred);
    }
}
