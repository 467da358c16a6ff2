package dev.txgate.internal.dialect.mysql;

import dev.txgate.api.GateException;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.Isolation;
import dev.txgate.internal.connection.Query;
import dev.txgate.internal.connection.Wire;
import dev.txgate.internal.connection.Wire.Reader;
import dev.txgate.internal.dialect.CommitProtocol;
import dev.txgate.internal.dialect.Probe;
import dev.txgate.internal.lock.Locking;
import dev.txgate.internal.lock.Race;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Locks and checks on MySQL and MariaDB. */
final class MySqlProtocol implements CommitProtocol {
    private static final Duration PLAIN_READ_GRACE = Duration.ofSeconds(1);

    @Override
    public List<Long> hashes(Wire wire, Column column, List<String> values, Deadline deadline) throws SQLException {
        // The domain is the collation, whose name starts with that of its character set.
        String collation = column.type().domain();
        String text = "CONVERT(? USING " + collation.substring(0, collation.indexOf('_')) + ") COLLATE " + collation;
        Query.Builder query = new Query.Builder();
        for (int i = 0; i < values.size(); i++) {
            query.add(i == 0 ? "SELECT " : ", ")
                    .add(
                            "CRC32(LEFT(WEIGHT_STRING(" + text + " AS CHAR(255)), 128))",
                            values.get(i).stripTrailing());
        }
        return wire.query(
                query.add(" LIMIT 1").build(),
                0,
                deadline,
                rows -> CommitProtocol.row(rows).stream()
                        .map(hash -> hash instanceof Number number ? number.longValue() : 0L)
                        .toList());
    }

    @Override
    public Locking locking(Wire wire, Race race) throws SQLException {
        boolean reading = !race.isOnly(Isolation.READ_COMMITTED);
        // Named locks stay on one server, and some clusters refuse them. A driver that balances the load moves on to
        // another session at each commit, and could not release them.
        boolean needsNamed = race.levels().contains(Isolation.READ_COMMITTED);
        boolean balanced = needsNamed && wire.driver().as("com.mysql.cj.jdbc.ha.LoadBalancedConnection") != null;
        String cluster = race.cluster() == null && balanced ? "a load-balanced group" : race.cluster();
        boolean named = needsNamed && cluster == null;
        if (race.levels().contains(Isolation.READ_UNCOMMITTED)) {
            return race.unsafe(
                    "a check sees rows that may yet be rolled back",
                    "READ COMMITTED or above",
                    new LockingReadProtocol(wire, race.cluster() == null, false));
        }
        boolean stale = race.callsFunctions() && reading && !race.isOnly(Isolation.SERIALIZABLE);
        Locking own = reading
                ? new LockingReadProtocol(wire, named, stale && !race.bestEffort())
                : named
                        ? new GetLockProtocol(wire, race.bestEffort())
                        : Locking.none("none, by concurrency.bestEffort");
        if (race.lockTable() != null) {
            return new InnoDbLockTable(wire, race.lockTable(), stale, own);
        }
        if (cluster != null && !race.bestEffort()) {
            throw new GateException(
                    "this server is a node of " + cluster
                            + ", where locks do not reach the other nodes, so two transactions could each pass a check and break it together. Set concurrency.lockTable; or, if all writers use one node, concurrency.bestEffort: true",
                    GateException.CANNOT_GUARD);
        }
        return own;
    }

    /** MariaDB keeps them until a statement reads a table. */
    @Override
    public void forgetWarnings(Wire wire) throws SQLException {
        wire.execute("SELECT 1 FROM information_schema.engines WHERE 1 = 0");
    }

    @Override
    public boolean combinesProbes() {
        return true;
    }

    /** An assignment to a variable reads and locks the latest rows, through subqueries, CTEs and views. */
    @Override
    public List<@Nullable Object> values(Wire wire, List<Probe> probes, Deadline deadline) throws SQLException {
        Query.Builder assignments = new Query.Builder();
        Query.Builder select = new Query.Builder();
        boolean assigns = false;
        for (int i = 0; i < probes.size(); i++) {
            select.add(i == 0 ? "SELECT " : ", ");
            if (probes.get(i).latest()) {
                assignments
                        .add(assigns ? ", @txgate_" : "SET @txgate_")
                        .add(i + " = (")
                        .add(probes.get(i).query())
                        .add(")");
                select.add("@txgate_" + i);
                assigns = true;
            } else {
                select.add("(").add(probes.get(i).query()).add(")");
            }
        }
        if (assigns) {
            boolean verifies = probes.stream().anyMatch(Probe::latestInFunctions);
            long before = verifies ? selectsSoFar(wire) : 0;
            try {
                wire.run(assignments.build(), deadline, PreparedStatement::execute);
            } catch (SQLTimeoutException e) {
                throw wasWaiting(wire, probes)
                        ? new SQLException(e.getMessage() + " in a wait for a lock", "40001", e)
                        : e;
            }
            if (verifies && selectsSoFar(wire) != before) {
                throw Locking.functionReadsSnapshot();
            }
        }
        return wire.query(select.add(" LIMIT 1").build(), 0, deadline, CommitProtocol::row);
    }

    /**
     * Inside an assignment a function's subqueries lock too, and its own SELECT statements do not. The server counts those,
     * also where the user may not see the function or the view that calls it.
     */
    private static long selectsSoFar(Wire wire) throws SQLException {
        return wire.first("SHOW SESSION STATUS LIKE 'Com_select'", row -> row.getLong(2));
    }

    /** Tells a wait for a lock from a slow check, by whether the check is quick when it takes no locks. */
    private boolean wasWaiting(Wire wire, List<Probe> probes) throws SQLException {
        try {
            List<Probe> plain = probes.stream()
                    .map(probe -> new Probe(probe.query(), false, false, false, null))
                    .toList();
            values(wire, plain, Deadline.after(PLAIN_READ_GRACE));
            return true;
        } catch (SQLTimeoutException e) {
            return false;
        }
    }

    @Override
    public <T> T readRows(
            Wire wire,
            Query query,
            int maxRows,
            RowVersions versions,
            Deadline deadline,
            Reader<ResultSet, Reader<ResultSet, T>> reader)
            throws SQLException {
        if (versions == RowVersions.SNAPSHOT) {
            return CommitProtocol.super.readRows(wire, query, maxRows, versions, deadline, reader);
        }
        boolean strict = versions == RowVersions.LATEST;
        record Snapshot<T>(int width, Reader<ResultSet, T> reader, List<T> rows) {}
        Snapshot<T> snapshot = wire.query(query, strict ? 1 : maxRows, deadline, rows -> {
            Reader<ResultSet, T> labelled = reader.read(rows);
            int width = rows.getMetaData().getColumnCount();
            return new Snapshot<>(width, labelled, strict ? List.of() : List.of(labelled.read(rows)));
        });
        LatestRows latest = new LatestRows(wire);
        try {
            latest.copy(query, snapshot.width(), maxRows, deadline);
        } catch (SQLException e) {
            if (strict || new MySqlErrors().concernsTransaction(wire, e)) {
                throw e;
            }
            return snapshot.rows().get(0); // the user may not make temporary tables
        }
        return latest.readAndDrop(snapshot.reader());
    }
}
