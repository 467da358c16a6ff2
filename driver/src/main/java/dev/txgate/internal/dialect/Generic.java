package dev.txgate.internal.dialect;

import dev.txgate.api.GateException;
import dev.txgate.internal.dialect.Session.Folding;
import dev.txgate.internal.dialect.Session.Namespace;
import dev.txgate.internal.dialect.Wire.Reader;
import dev.txgate.internal.sql.Footprint;
import dev.txgate.internal.sql.Syntax;
import dev.txgate.internal.sql.Syntax.Behaviour;
import dev.txgate.internal.sql.Syntax.Grammar;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/**
 * Any other database, known only through JDBC's metadata. It assumes the worst of all that this does not show: any
 * table may have triggers, any unknown function may write, and any definition may commit. Nothing is narrowed.
 */
final class Generic extends Dialect {
    static final Syntax SYNTAX = Syntax.of(
                    Grammar.UNKNOWN, Grammar.NESTED_COMMENTS, Grammar.BACKTICK_NAMES, Grammar.BRACKET_NAMES)
            .and(
                    Behaviour.DEFINITIONS_COMMIT,
                    Behaviour.MOST_SETTINGS_COMMIT,
                    Behaviour.BEGIN_COMMITS,
                    Behaviour.END_COMMITS,
                    Behaviour.COMPOUND_STATEMENTS);

    private final boolean savepoints;

    Generic(DatabaseMetaData database) throws SQLException {
        savepoints = database.supportsSavepoints();
    }

    @Override
    public Syntax syntax() {
        return SYNTAX;
    }

    /** With an empty path no name is certain, so checks are sent as written, and a write counts for all namesakes. */
    @Override
    public Session session(Wire wire) throws SQLException {
        return new Session(
                SYNTAX,
                new Namespace(List.of(), Folding.IGNORED),
                Isolation.of(wire.connection().getTransactionIsolation()));
    }

    @Override
    public boolean insertsSeveralRows() {
        return false;
    }

    @Override
    public int snapshotLevel() {
        return Connection.TRANSACTION_SERIALIZABLE;
    }

    @Override
    void describe(Wire wire, CatalogBuilder catalog, Set<String> names) throws SQLException {
        DatabaseMetaData database = wire.connection().getMetaData();
        String current = wire.connection().getCatalog();
        catalog.routines.add(Footprint.ANY_NAME);
        catalog.listsEveryTable = false;
        try (ResultSet row = database.getTables(current, null, "%", null)) {
            while (row.next()) {
                TableId id = id(row, "TABLE_");
                String type = Objects.toString(row.getString("TABLE_TYPE"), "").toUpperCase(Locale.ROOT);
                catalog.entry(id, Set.of());
                catalog.trigger(id, null, CatalogBuilder.ALL_EVENTS, "", null);
                if (!type.contains("TABLE") && !type.contains("SYSTEM") && !type.contains("INDEX")) {
                    catalog.view(id, null);
                }
            }
        }
        Set<TableId> done = new HashSet<>();
        for (Set<TableId> open = catalog.wanted(names);
                !open.isEmpty();
                open = catalog.wanted(names), open.removeAll(done)) {
            for (TableId table : open) {
                done.add(table);
                try (ResultSet row = database.getImportedKeys(
                        current, table.schema().isEmpty() ? null : table.schema(), table.name())) {
                    while (row.next()) {
                        catalog.foreignKey(
                                "",
                                table,
                                "",
                                id(row, "PKTABLE_"),
                                "",
                                rule(row.getInt("DELETE_RULE")),
                                rule(row.getInt("UPDATE_RULE")));
                    }
                }
            }
        }
    }

    private static TableId id(ResultSet row, String prefix) throws SQLException {
        return new TableId(Objects.toString(row.getString(prefix + "SCHEM"), ""), row.getString(prefix + "NAME"));
    }

    private static String rule(int code) {
        boolean none = code == DatabaseMetaData.importedKeyNoAction || code == DatabaseMetaData.importedKeyRestrict;
        return none ? "NO ACTION" : code == DatabaseMetaData.importedKeyCascade ? "CASCADE" : "SET";
    }

    @Override
    public boolean inTransaction(Wire wire) {
        return false;
    }

    @Override
    public boolean followsSqlTransactions() {
        return false;
    }

    @Override
    public boolean commitsWhenLevelIsSet() {
        return true;
    }

    @Override
    public boolean isUndefined(SQLException e) {
        return hasState(e, "42") || hasState(e, "S0002");
    }

    @Override
    public <T> T read(Wire wire, Query query, int maxRows, Deadline deadline, Reader<ResultSet, T> reader)
            throws SQLException {
        Connection connection = wire.connection();
        Savepoint before = savepoints ? connection.setSavepoint() : null;
        try {
            return super.read(wire, query, maxRows, deadline, reader);
        } catch (SQLException e) {
            if (before != null && !isLost(wire, e) && !isRace(e)) {
                try {
                    connection.rollback(before);
                } catch (SQLException ended) {
                    throw new SQLException("the database ended the transaction when a check failed to run", "40001", e);
                }
            }
            throw e;
        }
    }

    @Override
    public Locking locking(Wire wire, Race race) throws SQLException {
        return race.lockTable() != null
                ? withLockTable(wire, race, race.lockTable())
                : race.unsafe(
                        "txgate does not know this database's locks",
                        "READ COMMITTED with a lock table",
                        Locking.none("none, by concurrency.bestEffort"));
    }

    static Locking withLockTable(Wire wire, Race race, String table) throws GateException {
        Locking locking = new LockTable(wire, table, !race.isOnly(Isolation.READ_COMMITTED));
        // At REPEATABLE READ some databases take each table's snapshot only when it is first read.
        return race.levels().contains(Isolation.READ_UNCOMMITTED)
                        || race.levels().contains(Isolation.REPEATABLE_READ)
                ? race.unsafe(
                        "a lock table cannot tell here what a check has missed",
                        "READ COMMITTED or SERIALIZABLE",
                        locking)
                : locking;
    }
}
