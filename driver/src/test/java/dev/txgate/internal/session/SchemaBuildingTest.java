package dev.txgate.internal.session;

import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.Logs;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;

class SchemaBuildingTest {
    private static final String ORDERS = "CREATE TABLE orders (id INT PRIMARY KEY, total INT)";
    private static final String LINES = "CREATE TABLE order_lines (id INT PRIMARY KEY, order_id INT, amount INT)";
    private static final String BAD = "INSERT INTO orders (id, total) VALUES (1, -5)";

    @OnEngines
    void aCheckSleepsUntilRowsAreWrittenAndWakesWhenItsTablesExist(TestDatabase db) throws SQLException {
        try (Logs logs = new Logs()) {
            Connection connection = db.open(db.guardedUrl("checks:\n" + Shop.ADDS_UP));
            run(
                    connection,
                    "CREATE TABLE history (n INT)",
                    "INSERT INTO history VALUES (1)",
                    ORDERS,
                    "ALTER TABLE orders ADD COLUMN note INT");
            Throwable refusal = refusal("TG001", () -> run(connection, "INSERT INTO orders (id, total) VALUES (1, 0)"));
            assertThat(refusal).hasMessageContaining("run migrations inside TxGateConnection.bypass");
            assertThat(logs.lines()).filteredOn(line -> line.contains("sleeps")).hasSize(1);

            db.execute(LINES);
            run(connection, "INSERT INTO orders (id, total) VALUES (1, 0)");
            violation(() -> run(connection, "UPDATE orders SET total = 1"));
            run(connection, "DROP TABLE order_lines", "DROP TABLE orders");
        }
    }

    @OnEngines
    void aBypassIsLoggedAndEndsWithItsScope(TestDatabase db) throws SQLException {
        TxGateConnection connection = db.open(db.guardedUrl(Shop.ALL)).unwrap(TxGateConnection.class);
        try (Logs logs = new Logs()) {
            connection.bypass("migration 1", () -> run(connection, ORDERS, BAD, LINES));
            assertThat(logs.lines()).anyMatch(line -> line.contains("bypassed") && line.contains("migration 1"));
        }
        assertThatThrownBy(() -> connection.bypass("repair", () -> {
                    throw new IllegalStateException("the work failed");
                }))
                .hasMessage("the work failed");
        violation(() -> run(connection, "INSERT INTO orders VALUES (2, -5)"));
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
    }

    @OnEngines
    void aBypassCoversNeitherEarlierWritesNorLaterCommitsNorOtherThreads(TestDatabase db) throws SQLException {
        Shop.create(db);
        TxGateConnection connection = db.guarded(Shop.POSITIVE).unwrap(TxGateConnection.class);
        run(connection, BAD);
        refusal("TG002", () -> connection.bypass("too late", connection::commit));
        connection.rollback();

        connection.bypass("left open", () -> run(connection, BAD));
        violation(connection::commit);

        connection.bypass(
                "lent on",
                () -> CompletableFuture.runAsync(() -> violation(() -> run(connection, BAD, "COMMIT")))
                        .join());
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();

        connection.bypass("committed", () -> run(connection, BAD, "COMMIT"));
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
    }
}
