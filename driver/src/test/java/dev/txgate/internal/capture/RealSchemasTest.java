package dev.txgate.internal.capture;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Relay;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.PGConnection;

/** Partitions, cascades, unusual keys and unreadable code keep a check narrowed, and hide no violation. */
class RealSchemasTest {
    private static List<Boolean> narrowed(Connection connection, String... writes) throws SQLException {
        run(connection, writes);
        return narrowed(connection);
    }

    /** Rolls back, and returns for each failed check whether it was narrowed. */
    private static List<Boolean> narrowed(Connection connection) {
        return Shop.violation(connection::commit).failures().stream()
                .map(failure -> failure.extent().narrowed())
                .toList();
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void timestampsDecimalsAndEnumsAreKeys(TestDatabase db) throws SQLException {
        String kind = db.engine() == POSTGRESQL ? "kind" : "ENUM('low', 'high')";
        String time = db.engine().isMySqlFamily() ? "DATETIME(3)" : "TIMESTAMP(3) WITH TIME ZONE";
        if (db.engine() == POSTGRESQL) {
            db.execute("CREATE TYPE kind AS ENUM ('low', 'high')");
        }
        db.execute("CREATE TABLE reading (at " + time + ", rate DECIMAL(6, 2), kind " + kind
                + ", v INT, PRIMARY KEY (at, rate, kind))");
        Connection connection = db.guarded("""
                checks:
                  - {name: positive, query: SELECT * FROM reading WHERE v < 0}
                  - {name: capped, query: SELECT at FROM reading GROUP BY at HAVING SUM(v) > 9}
                """);
        for (int v : new int[] {-1, 10}) {
            try (PreparedStatement insert =
                    connection.prepareStatement("INSERT INTO reading VALUES (?, ?, 'high', ?)")) {
                insert.setTimestamp(1, Timestamp.valueOf("2026-03-29 02:30:00.123"));
                insert.setBigDecimal(2, new BigDecimal("100.50"));
                insert.setInt(3, v);
                insert.executeUpdate();
            }
            assertThat(narrowed(connection)).containsExactly(true);
        }
        db.execute("INSERT INTO reading VALUES ('2026-01-01 10:00:00.5', 1, 'low', 1)");
        assertThat(narrowed(connection, "UPDATE reading SET v = -1 WHERE v = 1"))
                .containsExactly(true);
    }

    @OnEngines(POSTGRESQL)
    void aWriteToAPartitionIsAWriteToItsParent(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE sale (at timestamptz DEFAULT now(), id serial, shop INT, v INT, PRIMARY KEY (at, id)) PARTITION BY RANGE (at)",
                "CREATE TABLE recent (v INT, shop INT, id INT NOT NULL, at timestamptz NOT NULL)",
                "ALTER TABLE sale ATTACH PARTITION recent FOR VALUES FROM ('2020-01-01') TO (MAXVALUE)",
                "CREATE TABLE earlier PARTITION OF sale DEFAULT",
                "INSERT INTO sale VALUES ('2019-01-01', 1, 1, 5), ('2021-01-01', 2, 2, 5)");
        Connection connection = db.guarded("""
                checks:
                  - {name: positive, query: SELECT * FROM sale WHERE v < 0}
                  - {name: capped, query: SELECT shop FROM sale GROUP BY shop HAVING SUM(v) > 9}
                """);
        for (String write : List.of(
                "INSERT INTO sale (shop, v) VALUES (3, -1)",
                "INSERT INTO recent VALUES (5, 1, 9, now())",
                "UPDATE earlier SET v = -1",
                "UPDATE sale SET at = '2022-01-01', shop = 2 WHERE id = 1")) {
            assertThat(narrowed(connection, write)).as(write).containsExactly(true);
        }
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL, SQLITE})
    void aCascadeGivesKeysThatItsForeignKeyDoesNotHold(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE cust (id INT PRIMARY KEY)",
                "CREATE TABLE ord (id INT PRIMARY KEY, cust INT, FOREIGN KEY (cust) REFERENCES cust (id) ON DELETE CASCADE)",
                "CREATE TABLE line (id INT PRIMARY KEY, ord INT, item INT, n INT, FOREIGN KEY (ord) REFERENCES ord (id) ON DELETE CASCADE)",
                "INSERT INTO cust VALUES (1), (2)",
                "INSERT INTO ord VALUES (1, 1), (2, 2)",
                "INSERT INTO line VALUES (1, 1, 7, 5), (2, 2, 7, -5)");
        Connection connection =
                db.guarded("checks: [{name: stock, query: SELECT item FROM line GROUP BY item HAVING SUM(n) < 0}]");

        assertThat(narrowed(connection, "DELETE FROM ord WHERE id = 1")).containsExactly(true);
        assertThat(narrowed(connection, "DELETE FROM cust WHERE id < 2")).containsExactly(true);
    }

    @OnEngines(POSTGRESQL)
    void rowCountersTellWhetherUnreadableCodeWrote(TestDatabase db) throws SQLException {
        Shop.create(db);
        db.execute(
                "CREATE FUNCTION anything() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN EXECUTE COALESCE(NEW.note, ''SELECT''); RETURN NEW; END'",
                "CREATE TRIGGER anything BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION anything()",
                "CREATE FUNCTION sql(q text) RETURNS void LANGUAGE plpgsql AS 'BEGIN EXECUTE q; END'",
                "INSERT INTO orders (id, total) VALUES (100, 1)");
        Connection connection = db.guarded(Shop.POSITIVE);
        String good = "INSERT INTO orders (total) VALUES (1)";

        assertThat(narrowed(connection, "INSERT INTO orders (total, note) VALUES (0, 'DELETE FROM notes')"))
                .containsExactly(true);
        assertThat(narrowed(connection, "INSERT INTO orders (total) VALUES (0) RETURNING id"))
                .containsExactly(true);
        assertThat(narrowed(connection, "INSERT INTO orders (total, note) VALUES (1, 'UPDATE orders SET total = 0')"))
                .containsExactly(false);
        assertThat(narrowed(connection, "SELECT sql('UPDATE orders SET total = 0')", good))
                .containsExactly(false);
        assertThat(narrowed(connection, good, "SELECT sql('TRUNCATE orders; INSERT INTO orders (total) VALUES (0)')"))
                .containsExactly(false);
        assertThat(narrowed(
                        connection,
                        "SET LOCAL track_counts = off",
                        "INSERT INTO orders (total) SELECT 1 WHERE false",
                        "SELECT sql('UPDATE orders SET total = 0')"))
                .containsExactly(false);
    }

    @OnEngines(POSTGRESQL)
    void aConnectionThatWasUsedForCopyNarrowsItsOtherWrites(TestDatabase db) throws Exception {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE);
        PGConnection real = connection.unwrap(PGConnection.class);
        String good = "INSERT INTO orders (total) VALUES (1)";
        real.getCopyAPI().copyIn("COPY orders (total) FROM STDIN", new StringReader("1"));
        connection.commit();

        assertThat(narrowed(connection, "UPDATE orders SET note = 'x'", "INSERT INTO orders (total) VALUES (0)"))
                .containsExactly(true);
        real.getCopyAPI().copyIn("COPY orders (total) FROM STDIN", new StringReader("0"));
        assertThat(narrowed(connection, good)).containsExactly(false);
        run(connection, good);
        real.getCopyAPI().copyIn("COPY orders (total) FROM STDIN", new StringReader("0"));
        assertThat(narrowed(connection)).containsExactly(false);
    }

    @OnEngines(POSTGRESQL)
    void anOrmsUpdateTakesNoMoreRoundTrips(TestDatabase db) throws Exception {
        Shop.create(db);
        db.execute(
                "INSERT INTO orders (id, total) VALUES (1, 5)",
                "INSERT INTO order_lines VALUES (1, 1, 5)",
                "CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note := now(); RETURN NEW; END'",
                "CREATE TRIGGER stamp BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION stamp()");
        try (Relay relay = new Relay(db)) {
            List<Integer> trips = new ArrayList<>();
            for (String url : List.of(relay.url(), db.guardedUrl(relay.url(), Shop.ALL))) {
                Connection connection = db.open(url);
                connection.setAutoCommit(false);
                for (int round = 0; round < 2; round++) {
                    relay.takeRoundTrips();
                    try (PreparedStatement line = connection.prepareStatement(
                            "UPDATE order_lines SET order_id = ?, amount = 5 WHERE id = 1")) {
                        for (int i = 0; i < 20; i++) {
                            line.setLong(1, 1);
                            line.addBatch();
                        }
                        line.executeBatch();
                    }
                    run(
                            connection,
                            "UPDATE orders SET total = 5, note = NULL WHERE id = 1",
                            "UPDATE order_lines SET amount = 5 WHERE id = 1");
                    connection.commit();
                }
                trips.add(relay.takeRoundTrips());
            }
            assertThat(trips.get(1)).isEqualTo(trips.get(0));
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void quotesInABodyHideNoWrite(TestDatabase db) throws SQLException {
        Shop.create(db);
        db.execute(
                "CREATE PROCEDURE quoting() BEGIN SET @a = 'the owners'' '; INSERT INTO orders (total) VALUES (0); SET @b = ' '' '; END");

        assertThat(narrowed(db.guarded(Shop.POSITIVE), "CALL quoting()")).hasSize(1);
    }

    @OnEngines(POSTGRESQL)
    void aNamesakeInAJoinDoesNotPinTheWrittenRows(TestDatabase db) throws SQLException {
        Shop.create(db);
        db.execute(
                "INSERT INTO orders (id, total) VALUES (1, 5)",
                "CREATE SCHEMA old",
                "CREATE TABLE old.orders AS SELECT 7 AS id");

        assertThat(narrowed(
                        db.guarded(Shop.POSITIVE),
                        "UPDATE orders SET total = 0 FROM old.orders WHERE old.orders.id = 7"))
                .hasSize(1);
    }

    @OnEngines({SQLITE, MARIADB, MYSQL})
    void aLaterRowOfAnUpsertCannotHideAnEarlierOne(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE item (id {id}, code INT UNIQUE, n INT)");
        String moves = db.engine() == SQLITE ? "CONFLICT (code) DO UPDATE SET" : "DUPLICATE KEY UPDATE";

        assertThat(narrowed(
                        db.guarded("checks: [{name: c, query: SELECT id FROM item WHERE n < 0}]"),
                        "INSERT INTO item (code, n) VALUES (1, -1), (1, 1) ON " + moves + " code = 9"))
                .hasSize(1);
    }
}
