package dev.txgate.differential;

import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** The tables, checks and starting rows of all work, and a bare connection that restores and reads them. */
final class ShopDatabase {
    static final List<String> ORDER_CHECKS = List.of("positive", "within_credit", "no_orphans");

    private static final String CHECKS = """
            checks:
              - name: positive
                query: SELECT COUNT(*) FROM orders WHERE total <= 0
              - name: within_credit
                query: SELECT customer FROM orders GROUP BY customer HAVING SUM(total) > 1000
              - name: no_orphans
                query: SELECT l.* FROM order_lines l LEFT JOIN orders o ON o.id = l.order_id WHERE o.id IS NULL
              - name: paid
                query: SELECT COUNT(*) FROM payments WHERE amount <= 0
            """;

    private static final String STORED_ROWS = """
            SELECT 'order', id, customer, total FROM orders
            UNION ALL SELECT 'line', id, CAST(order_id AS CHAR(9)), amount FROM order_lines
            UNION ALL SELECT 'payment', id, CAST(receipt AS CHAR(9)), amount FROM payments
            ORDER BY 1, 2
            """;

    private final TestDatabase db;
    private final boolean rewrite;
    private final Connection observer;
    private final String guardedUrl;
    private int lastId;

    ShopDatabase(TestDatabase db, boolean rewrite) throws SQLException {
        this.db = db;
        this.rewrite = rewrite;
        db.execute(
                "CREATE TABLE orders (id {id}, customer VARCHAR(10) NOT NULL, total INT NOT NULL)",
                "CREATE TABLE order_lines (id INT PRIMARY KEY, order_id BIGINT NOT NULL, amount INT NOT NULL)",
                "CREATE TABLE payments (id INT PRIMARY KEY, receipt INT, amount INT)");
        if (db.engine() == Engine.POSTGRESQL) {
            db.execute("""
                    ALTER TABLE payments ADD UNIQUE (receipt) DEFERRABLE INITIALLY DEFERRED;
                    CREATE FUNCTION warn() RETURNS trigger LANGUAGE plpgsql
                      AS $$ BEGIN RAISE WARNING 'a large payment'; RETURN NULL; END $$;
                    CREATE CONSTRAINT TRIGGER warn AFTER INSERT ON payments DEFERRABLE INITIALLY DEFERRED
                      FOR EACH ROW WHEN (NEW.amount > 100) EXECUTE FUNCTION warn()
                    """);
        }
        observer = db.open(db.engine().isMySqlFamily() ? db.url("allowMultiQueries=true") : db.url());
        if (db.engine() == Engine.POSTGRESQL) {
            TestDatabase.run(observer, "SET lock_timeout = '10s'"); // a leaked lock must fail the test, not hang it
        }
        guardedUrl = db.guardedUrl("rewrite: " + rewrite + "\n" + CHECKS);
    }

    Engine engine() {
        return db.engine();
    }

    /** Returns whether txgate asks the driver for keys that the application did not, which the guarantees list. */
    boolean showsThatKeysWereAskedFor() {
        return rewrite && db.engine().isMySqlFamily();
    }

    String guardedUrl() {
        return guardedUrl;
    }

    /** Starts the generated ids again, so that two runs through the same list of work get the same ones. */
    void restartIds() throws SQLException {
        lastId = 0;
        if (db.engine().isMySqlFamily()) {
            db.execute("TRUNCATE orders");
        }
    }

    /**
     * Restores the starting rows. Each call moves the generated ids on to the next thousand, so that work which uses
     * too many cannot disturb the next. On MySQL, moving them back would take a slow {@code ALTER TABLE}.
     */
    void restoreRows() throws SQLException {
        lastId += 1000;
        String nextId = switch (db.engine()) {
            case POSTGRESQL -> "SELECT setval('orders_id_seq', " + lastId + ");";
            case H2 -> "ALTER TABLE orders ALTER id RESTART WITH " + (lastId + 1) + ";";
            case MARIADB, MYSQL, SQLITE -> "";
        };
        String script = nextId + """
                BEGIN; DELETE FROM payments; DELETE FROM order_lines; DELETE FROM orders;
                INSERT INTO orders VALUES (1, 'ann', 10), (2, 'ann', 20), (3, 'bob', 30), (%d, 'dee', 900);
                INSERT INTO order_lines VALUES (1, 1, 5), (2, 1, 5), (3, 2, 20);
                COMMIT""".formatted(lastId);
        TestDatabase.run(observer, db.engine().isServer() ? new String[] {script} : script.split(";"));
    }

    List<String> storedRows() throws SQLException {
        List<String> stored = new ArrayList<>();
        try (Statement statement = observer.createStatement();
                ResultSet rows = statement.executeQuery(STORED_ROWS)) {
            while (rows.next()) {
                stored.add("%s %d %s %d"
                        .formatted(
                                rows.getString(1),
                                rows.getLong(2),
                                rows.getString(3).strip(),
                                rows.getInt(4)));
            }
        }
        return stored;
    }
}
