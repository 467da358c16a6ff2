package dev.txgate.internal.session;

import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;
import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.number;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.TxGate;
import dev.txgate.api.Mode;
import dev.txgate.api.RunOptions;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Relay;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.postgresql.jdbc.PgArray;

/** Good work that succeeds on the bare driver succeeds through txgate, on setups that the differential suite lacks. */
class NoHarmTest {
    private static final String POSITIVE =
            "checks:\n  - {name: positive, query: SELECT COUNT(*) FROM sale WHERE total <= 0}\n";
    private static final String PER_SHOP =
            POSITIVE + "  - {name: per_shop, query: SELECT shop FROM sale GROUP BY shop HAVING SUM(total) > 99}\n";
    private static final String INSERT = "INSERT INTO sale (total) VALUES (1)";
    private static final String BAD = "INSERT INTO sale (total) VALUES (-1)";

    private static void create(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE sale (id " + (db.engine() == POSTGRESQL ? "SERIAL PRIMARY KEY" : "{id}")
                + ", total INT, shop INT, note VARCHAR(5))");
    }

    private static int prepared(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            return statement.executeUpdate();
        }
    }

    @OnEngines
    void anInsertMayEndInAComment(TestDatabase db) throws SQLException {
        create(db);
        db.execute("INSERT INTO sale (total) VALUES (-9)");
        Connection connection = db.open(db.guardedUrl(POSITIVE));
        for (String end : List.of("; -- seed", " -- seed", " /* ; */", ";\n")) {
            assertThat(prepared(connection, INSERT + end)).as(end).isOne();
            violation(() -> prepared(connection, BAD + end));
        }
        assertThat(db.number("SELECT COUNT(*) FROM sale")).isEqualTo(5);
    }

    @OnEngines(POSTGRESQL)
    void aTableMayHaveARuleOnInserts(TestDatabase db) throws SQLException {
        create(db);
        db.execute("CREATE RULE skip AS ON INSERT TO sale WHERE NEW.total = 0 DO INSTEAD NOTHING");
        for (String trust : List.of("", "trust: {triggers: skip}\n")) {
            Connection connection = db.open(db.guardedUrl(trust + POSITIVE));
            assertThat(prepared(connection, INSERT)).isOne();
            violation(() -> prepared(connection, BAD));
        }
    }

    @OnEngines(POSTGRESQL)
    void aUserOrARoleNeedNotBeAbleToReadTheKey(TestDatabase db) throws SQLException {
        create(db);
        String url = db.restrictedUrl();
        String user = db.name() + "_0";
        db.execute(
                "REVOKE SELECT, UPDATE ON sale FROM " + user,
                "GRANT SELECT (total, shop) ON sale TO " + user,
                "GRANT USAGE ON sale_id_seq TO " + user);
        Connection withRole = db.open(db.guardedUrl(PER_SHOP));
        run(withRole, INSERT, "SET ROLE " + user);

        for (Connection connection : List.of(db.open(db.guardedUrl(url, PER_SHOP)), withRole)) {
            assertThat(prepared(connection, INSERT)).isOne();
            violation(() -> prepared(connection, BAD));
            assertThat(prepared(connection, "DELETE FROM sale WHERE total = 1")).isPositive();
        }
    }

    @OnEngines(POSTGRESQL)
    void aBatchIsStillRewrittenAndStillNarrowed(TestDatabase db) throws Exception {
        create(db);
        db.execute(BAD);
        try (Relay relay = new Relay(db)) {
            Connection connection = db.open(db.guardedUrl(relay.url() + "&reWriteBatchedInserts=true", POSITIVE));
            List<String> sent = new CopyOnWriteArrayList<>();
            relay.onStatement(sql -> {
                sent.add(sql);
                return sql;
            });
            PreparedStatement insert = connection.prepareStatement("INSERT INTO sale (total) VALUES (?)");
            addBatch(insert, 1, 2);
            insert.executeBatch();
            assertThat(sent).anyMatch(sql -> sql.endsWith("($1),($2)"));

            addBatch(insert, 1, -2);
            assertThat(violation(insert::executeBatch).failures().get(0).failedRows())
                    .isOne();
        }
    }

    private static void addBatch(PreparedStatement statement, int... values) throws SQLException {
        for (int value : values) {
            statement.setInt(1, value);
            statement.addBatch();
        }
    }

    @OnEngines(POSTGRESQL)
    void aReadOnlyConnectionWritesUnderAutoCommitWhereTheDriverLetsIt(TestDatabase db) throws SQLException {
        create(db);
        Connection lenient = db.open(db.guardedUrl(POSITIVE));
        Connection strict = db.open(db.guardedUrl(db.url("readOnlyMode=always"), POSITIVE));
        lenient.setReadOnly(true);
        strict.setReadOnly(true);

        violation(() -> run(lenient, BAD));
        run(lenient, INSERT);
        refusal("25006", () -> run(strict, INSERT));
        assertThat(db.number("SELECT SUM(total) FROM sale")).isOne();
    }

    @OnEngines({MARIADB, MYSQL})
    void aWritesRowCountAndWarningsOutliveItUntilTheCommit(TestDatabase db) throws SQLException {
        create(db);
        Connection connection = db.guarded("catalogRefresh: 0s\n" + POSITIVE);
        run(connection, INSERT + ", (2)");
        assertThat(number(connection, "SELECT ROW_COUNT()")).isEqualTo(2);
        run(connection, "INSERT IGNORE INTO sale (total, note) VALUES (1, 'too long')");
        assertThat(connection.createStatement().executeQuery("SHOW WARNINGS").next())
                .isTrue();

        // This is listed among the exceptions in docs/guarantees.md.
        connection.setAutoCommit(true);
        run(connection, INSERT + ", (2)");
        assertThat(number(connection, "SELECT ROW_COUNT()")).isNotEqualTo(2);
    }

    @OnEngines({POSTGRESQL, MYSQL})
    void theLevelCanBeSetAfterAnInsertWasPrepared(TestDatabase db) throws SQLException {
        create(db);
        Connection connection = db.guarded("catalogRefresh: 0s\n" + POSITIVE);
        PreparedStatement insert = connection.prepareStatement(INSERT);
        run(connection, "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE");

        assertThat(insert.executeUpdate()).isOne();
    }

    @OnEngines({SQLITE, MARIADB})
    void aWriteMayDependOnTheRowCountOfTheOneBefore(TestDatabase db) throws SQLException {
        create(db);
        Connection connection = db.guarded(PER_SHOP);
        String update = "UPDATE sale SET shop = 1, total = %d WHERE id = 1 AND "
                + (db.engine() == SQLITE ? "changes()" : "ROW_COUNT()") + " > 0";
        run(connection, INSERT);

        assertThat(prepared(connection, update.formatted(5))).isOne();
        violation(() -> run(connection, update.formatted(500), "COMMIT"));
    }

    @OnEngines({MARIADB, MYSQL})
    void aCommitThatOpensTheNextTransactionLeavesThatToTheApplication(TestDatabase db) throws SQLException {
        create(db);
        Connection connection = db.open(db.guardedUrl(POSITIVE));
        run(connection, "SET completion_type = 1", "BEGIN", INSERT, "COMMIT", INSERT, "ROLLBACK", BAD);
        violation(() -> run(connection, "COMMIT"));
        run(connection, INSERT, "ROLLBACK");

        assertThat(db.number("SELECT COUNT(*) FROM sale")).isOne();
    }

    @OnEngines(MYSQL)
    void aStatementMayWriteWhileItsLastResultIsStillStreaming(TestDatabase db) throws SQLException {
        create(db);
        db.execute(INSERT, INSERT);
        Statement statement = db.guarded(PER_SHOP).createStatement();
        statement.setFetchSize(Integer.MIN_VALUE);
        statement.executeQuery("SELECT * FROM sale").next();

        assertThat(statement.executeUpdate("UPDATE sale SET shop = 1 WHERE id = 1"))
                .isOne();
    }

    @OnEngines({SQLITE, POSTGRESQL, MYSQL})
    void moreKeysThanAStatementCanCarryStillCommit(TestDatabase db) throws SQLException {
        create(db);
        db.execute(
                "CREATE INDEX sale_shop ON sale (shop)",
                "CREATE TABLE n (i INT)",
                "INSERT INTO n VALUES "
                        + IntStream.range(0, 182).mapToObj(i -> "(" + i + ")").collect(Collectors.joining(", ")),
                "INSERT INTO sale (id, total, shop) SELECT a.i * 182 + b.i + 1, 1, a.i FROM n a, n b");
        String url = db.url(db.engine() == MYSQL ? "useServerPrepStmts=true" : "tcpKeepAlive=true");
        Connection connection = db.open(db.guardedUrl(
                db.engine() == SQLITE ? db.url() : url, "maxKeys: 50000\n" + PER_SHOP.replace("99", "999")));
        PreparedStatement update =
                connection.prepareStatement("UPDATE sale SET shop = shop + 1, total = 2 WHERE id = ?");
        addBatch(update, IntStream.rangeClosed(1, 33_000).toArray());

        update.executeBatch();
        assertThat(db.number("SELECT COUNT(*) FROM sale WHERE total = 2")).isEqualTo(33_000);
    }

    @OnEngines(MYSQL)
    void txgatesOwnTablesHaveAPrimaryKeyWhereTheServerDemandsOne(TestDatabase db) throws SQLException {
        create(db);
        String yaml = "audit: {table: txgate_result, record: all}\n" + PER_SHOP;
        TxGateConnection connection = db.open(db.guardedUrl(db.url("sessionVariables=sql_require_primary_key=1"), yaml))
                .unwrap(TxGateConnection.class);
        assertThat(connection.run(RunOptions.ALL).auditFailure()).isNull();
        assertThat(db.number("SELECT COUNT(*) FROM txgate_result")).isEqualTo(2);

        connection.setAutoCommit(false);
        number(connection, "SELECT COUNT(*) FROM sale");
        db.execute("INSERT INTO sale (total, shop) VALUES (60, 7)");
        run(connection, "INSERT INTO sale (total, shop) VALUES (60, 7)");
        assertThat(violation(connection::commit).failures().get(0).rows().values())
                .containsExactly(List.of(7));
    }

    @OnEngines(POSTGRESQL)
    void anArrayCanBeUnwrappedAndANullTypeIsTheDriversMatter(TestDatabase db) throws SQLException {
        Connection connection = db.open(db.guardedUrl(POSITIVE));
        Wrapper array = (Wrapper) connection.createArrayOf("int4", new Integer[] {1});

        assertThat(array.unwrap(PgArray.class).getBaseTypeName()).isEqualTo("int4");
        assertThat(array.isWrapperFor(String.class)).isFalse();
        assertThat(connection.createStatement().executeQuery("SELECT 1").isWrapperFor(Statement.class))
                .isFalse();
        Connection h2 = TxGate.builder().mode(Mode.OFF).build().wrap(db.open("jdbc:h2:mem:"));
        for (Wrapper wrapper : List.of(
                h2, h2.getMetaData(), h2.createStatement(), h2.createStatement().executeQuery("SELECT 1"))) {
            assertThat(wrapper.isWrapperFor(null)).isFalse();
        }
    }
}
