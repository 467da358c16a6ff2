package dev.txgate.internal.dialect;

import dev.txgate.internal.dialect.Column.Fill;
import dev.txgate.internal.dialect.Session.Folding;
import dev.txgate.internal.dialect.Session.Namespace;
import dev.txgate.internal.dialect.Table.Quirk;
import dev.txgate.internal.sql.Identifier;
import dev.txgate.internal.sql.Syntax;
import dev.txgate.internal.sql.Syntax.Behaviour;
import dev.txgate.internal.sql.Syntax.Grammar;
import dev.txgate.internal.sql.Write.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** H2, which has no locks to lend, so that they are held in the JVM or in a lock table. */
final class H2 extends Dialect {
    static final Syntax SYNTAX = Syntax.of(
                    Grammar.NESTED_COMMENTS,
                    Grammar.SLASH_COMMENTS,
                    Grammar.RETURN_ENDS_COMMENT,
                    Grammar.UNICODE_SPACES,
                    Grammar.DOLLAR_STRINGS,
                    Grammar.BACKTICK_NAMES)
            .and(Behaviour.DEFINITIONS_COMMIT, Behaviour.MOST_SETTINGS_COMMIT, Behaviour.DYNAMIC_SQL);

    private static final int LOCK_TIMEOUT = 50200;

    /** A lock timeout, and a concurrent update. */
    private static final Set<Integer> RACES = Set.of(LOCK_TIMEOUT, 90131);

    private static final String NOT_SYSTEM = " NOT IN ('INFORMATION_SCHEMA', 'information_schema')";

    private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"]|\"\")+)\"");

    private final String url;
    private volatile @Nullable ProcessLocks locks;
    private volatile boolean servesOthers;

    H2(String url) {
        this.url = url;
    }

    @Override
    public Phrasebook phrasebook() {
        return new H2Phrasebook();
    }

    @Override
    public Syntax syntax() {
        return SYNTAX;
    }

    private static Map<String, String> settings(Wire wire) throws SQLException {
        Map<String, String> settings = new HashMap<>();
        wire.each(
                "SELECT SETTING_NAME, SETTING_VALUE FROM INFORMATION_SCHEMA.SETTINGS",
                row -> settings.put(row.getString(1), row.getString(2)));
        return settings;
    }

    @Override
    public Session session(Wire wire) throws SQLException {
        DatabaseMetaData database = wire.connection().getMetaData();
        Folding folding = database.storesUpperCaseIdentifiers()
                ? Folding.UPPER
                : database.storesLowerCaseIdentifiers() ? Folding.LOWER : Folding.EXACT;
        String mode = settings(wire).getOrDefault("MODE", "");
        return wire.first("SELECT CURRENT_SCHEMA, DATABASE_PATH(), CURRENT_CATALOG, CURRENT_PATH", row -> {
            String path = row.getString(2);
            List<String> schemas = new ArrayList<>(List.of(row.getString(1)));
            QUOTED.matcher(Objects.toString(row.getString(4), ""))
                    .results()
                    .forEach(name -> schemas.add(name.group(1).replace("\"\"", "\"")));
            locks = ProcessLocks.of("h2:" + (path == null ? "mem:" + row.getString(3) : path));
            // In the mixed mode, the file beside the database tells other processes where to connect.
            servesOthers = url.matches("(?i)jdbc:h2:(tcp|ssl):.*")
                    || (path != null && Files.exists(Path.of(path + ".lock.db")));
            return new Session(
                    SYNTAX.with(Grammar.BRACKET_NAMES, mode.equals("MSSQLServer")),
                    new Namespace(List.copyOf(schemas), folding),
                    Isolation.of(wire.connection().getTransactionIsolation()));
        });
    }

    /**
     * H2 gives the last result of a view or a derived table again until one of its tables counts as changed, and a table
     * that only a subquery in it reads does so at a commit or a rollback. A rollback of nothing is enough.
     */
    @Override
    public void forgetResults(Wire wire) throws SQLException {
        if (!wire.connection().getAutoCommit()) {
            wire.execute("SAVEPOINT txgate_fresh; ROLLBACK TO SAVEPOINT txgate_fresh");
        }
    }

    @Override
    public boolean sharesCatalog() {
        return !url.equals("jdbc:h2:mem:");
    }

    private static TableId id(ResultSet row, int column) throws SQLException {
        return new TableId(row.getString(column), row.getString(column + 1));
    }

    /** At REPEATABLE READ, each table has a snapshot of its own, from when it is first read. */
    @Override
    public int snapshotLevel() {
        return Connection.TRANSACTION_SERIALIZABLE;
    }

    @Override
    void describe(Wire wire, CatalogBuilder catalog, Set<String> names) throws SQLException {
        wire.each(
                "SELECT TABLE_SCHEMA, TABLE_NAME, STORAGE_TYPE FROM INFORMATION_SCHEMA.TABLES ORDER BY 1, 2",
                row -> catalog.entry(
                        id(row, 1),
                        "TABLE LINK".equals(row.getString(3)) ? Set.of(Catalog.Flag.NO_ROLLBACK) : Set.of()));
        wire.each(
                "SELECT SYNONYM_SCHEMA, SYNONYM_NAME, SYNONYM_FOR_SCHEMA, SYNONYM_FOR FROM INFORMATION_SCHEMA.SYNONYMS ORDER BY 1, 2",
                row -> {
                    catalog.entry(id(row, 1), Set.of());
                    catalog.view(id(row, 1), Set.of(id(row, 3)), Set.of(), "");
                });
        wire.each(
                "SELECT TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION FROM INFORMATION_SCHEMA.VIEWS WHERE TABLE_SCHEMA"
                        + NOT_SYSTEM,
                row -> catalog.view(id(row, 1), row.getString(3)));
        wire.each(
                "SELECT ROUTINE_NAME FROM INFORMATION_SCHEMA.ROUTINES",
                row -> catalog.routines.add(Identifier.key(row.getString(1))));
        wire.each(
                "SELECT EVENT_OBJECT_SCHEMA, EVENT_OBJECT_TABLE, TRIGGER_NAME, EVENT_MANIPULATION FROM INFORMATION_SCHEMA.TRIGGERS ORDER BY 1, 2, 3, 4",
                row -> {
                    if (row.getString(4).equals("SELECT")) {
                        catalog.rowFunctions.add(id(row, 1).key()); // naming the table runs code
                    } else {
                        catalog.trigger(id(row, 1), row.getString(3), Set.of(Kind.valueOf(row.getString(4))), "", null);
                    }
                });
        String keys = """
                SELECT r.CONSTRAINT_NAME, c.TABLE_SCHEMA, c.TABLE_NAME, c.COLUMN_NAME,
                    p.TABLE_SCHEMA, p.TABLE_NAME, p.COLUMN_NAME, r.DELETE_RULE, r.UPDATE_RULE
                FROM INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS r
                JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE c USING (CONSTRAINT_SCHEMA, CONSTRAINT_NAME)
                JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE p ON p.CONSTRAINT_SCHEMA = r.UNIQUE_CONSTRAINT_SCHEMA
                    AND p.CONSTRAINT_NAME = r.UNIQUE_CONSTRAINT_NAME AND p.ORDINAL_POSITION = c.POSITION_IN_UNIQUE_CONSTRAINT
                WHERE r.DELETE_RULE NOT IN ('RESTRICT', 'NO ACTION') OR r.UPDATE_RULE NOT IN ('RESTRICT', 'NO ACTION')
                ORDER BY 2, 3, 1, c.ORDINAL_POSITION""";
        wire.each(
                keys,
                row -> catalog.foreignKey(
                        row.getString(1),
                        id(row, 2),
                        row.getString(4),
                        id(row, 5),
                        row.getString(7),
                        row.getString(8),
                        row.getString(9)));
        describeColumns(wire, catalog, catalog.wanted(names));
    }

    private void describeColumns(Wire wire, CatalogBuilder catalog, Set<TableId> wanted) throws SQLException {
        Map<String, String> settings = settings(wire);
        boolean collated = !settings.getOrDefault("COLLATION", "OFF").equals("OFF");
        // In some modes an empty string is stored as NULL.
        int shortest = settings.getOrDefault("MODE", "").equals("Oracle") ? 1 : 0;
        String columns = """
                SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, IS_NULLABLE, DATA_TYPE, CHARACTER_MAXIMUM_LENGTH, IS_IDENTITY,
                    COLUMN_DEFAULT, COALESCE(GENERATION_EXPRESSION, COLUMN_ON_UPDATE), IS_VISIBLE, DOMAIN_NAME
                FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA""";
        wire.each(columns + NOT_SYSTEM + " ORDER BY 1, 2, ORDINAL_POSITION", row -> {
            TableId table = id(row, 1);
            String expressions = Identifier.key(row.getString(8) + " " + row.getString(9));
            catalog.routines.stream()
                    .filter(routine -> expressions.contains('"' + routine + '"'))
                    .forEach(routine -> catalog.trigger(table, routine, CatalogBuilder.ALL_EVENTS, routine, null));
            if (wanted.contains(table)) {
                // A domain can bring a default or an ON UPDATE of its own.
                Fill fill = row.getString(9) != null || row.getString(11) != null
                        ? Fill.COMPUTED
                        : row.getString(7).equals("YES")
                                ? Fill.COUNTER
                                : row.getString(8) != null ? Fill.DEFAULT : Fill.NOTHING;
                catalog.column(
                        table,
                        new Column(
                                row.getString(3),
                                row.getString(5),
                                type(row.getString(5), shortest, row.getLong(6), collated),
                                row.getString(4).equals("YES"),
                                fill));
                if (!row.getBoolean(10)) {
                    catalog.quirk(table, Quirk.HIDDEN_COLUMNS);
                }
            }
        });
        Set<TableId> primary = new HashSet<>();
        wire.each(
                "SELECT INDEX_SCHEMA, INDEX_NAME FROM INFORMATION_SCHEMA.INDEXES WHERE INDEX_TYPE_NAME = 'PRIMARY KEY'",
                row -> primary.add(id(row, 1)));
        wire.each(
                "SELECT TABLE_SCHEMA, TABLE_NAME, INDEX_SCHEMA, INDEX_NAME, COLUMN_NAME, IS_UNIQUE FROM INFORMATION_SCHEMA.INDEX_COLUMNS ORDER BY 3, 4, ORDINAL_POSITION",
                row -> catalog.index(
                        id(row, 1),
                        row.getString(4),
                        row.getString(5),
                        row.getBoolean(6),
                        primary.contains(id(row, 3))));
    }

    private static ColumnType type(String name, int shortest, long length, boolean collated) {
        return switch (name) {
            case "TINYINT" -> ColumnType.signed(8);
            case "SMALLINT" -> ColumnType.signed(16);
            case "INTEGER" -> ColumnType.signed(32);
            case "BIGINT" -> ColumnType.signed(64);
            case "UUID" -> ColumnType.of(KeyType.UUID, "CAST(? AS UUID)");
            case "DATE" -> ColumnType.of(KeyType.ZONED_DATE, "CAST(? AS DATE)");
            case "CHARACTER VARYING", "CHARACTER" ->
                new ColumnType(KeyType.TEXT, name, "?", shortest, length, collated);
            case "VARCHAR_IGNORECASE" ->
                new ColumnType(KeyType.TEXT, name, "CAST(? AS VARCHAR_IGNORECASE)", shortest, length, true);
            default -> ColumnType.NONE;
        };
    }

    @Override
    public @Nullable Map<TableId, Boolean> written(Wire wire) throws SQLException {
        if (wire.first("SELECT LOCK_MODE()", row -> row.getInt(1) == 0)) {
            return null;
        }
        Map<TableId, Boolean> tables = new HashMap<>();
        wire.each(
                "SELECT TABLE_SCHEMA, TABLE_NAME FROM INFORMATION_SCHEMA.LOCKS WHERE SESSION_ID = SESSION_ID()",
                row -> tables.put(id(row, 1), true));
        return tables;
    }

    /** SQL's BEGIN turns the driver's auto-commit mode off until the transaction ends. */
    @Override
    public boolean inTransaction(Wire wire) {
        return false;
    }

    @Override
    public boolean commitsWhenLevelIsSet() {
        return true;
    }

    @Override
    public boolean isRace(SQLException e) {
        return super.isRace(e) || RACES.contains(e.getErrorCode());
    }

    @Override
    public boolean survives(Wire wire, SQLException e) {
        return e.getErrorCode() == LOCK_TIMEOUT;
    }

    @Override
    public Seat seat(Wire wire) throws SQLException {
        return wire.first(
                "SELECT DATABASE_PATH(), CURRENT_CATALOG, SESSION_ID()",
                row -> new Seat(
                        wire.connection().getMetaData().getURL() + " " + row.getString(1) + " " + row.getString(2),
                        row.getString(3)));
    }

    @Override
    public Locking locking(Wire wire, Race race) throws SQLException {
        Locking local = Objects.requireNonNull(locks).exclusive(race);
        if (race.levels().contains(Isolation.READ_UNCOMMITTED)) {
            return race.unsafe("a check sees rows that may yet be rolled back", "READ COMMITTED or above", local);
        }
        if (race.lockTable() != null) {
            return Generic.withLockTable(wire, race, race.lockTable());
        }
        return servesOthers
                ? race.unsafe("H2 has no lock that other processes would see", "an embedded database", local)
                : local;
    }
}
