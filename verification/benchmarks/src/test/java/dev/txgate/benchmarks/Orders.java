package dev.txgate.benchmarks;

import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.SplittableRandom;

/** The workloads: orders of three lines each, under three checks or under triggers that do the same. */
final class Orders {
    static final String CHECKS = """
            checks:
              - name: positive_total
                query: SELECT COUNT(*) FROM orders WHERE total <= 0
              - name: no_orphan_line
                query: SELECT COUNT(*) FROM order_line l LEFT JOIN orders o ON o.id = l.order_id WHERE o.id IS NULL
              - name: lines_add_up
                query: >
                  SELECT COUNT(*) FROM orders o
                  WHERE o.total <> (SELECT COALESCE(SUM(l.amount), 0) FROM order_line l WHERE l.order_id = o.id)
            """;

    /** One lock and one query for each written row, at commit. Without the lock they would not be safe in a race. */
    private static final String[] TRIGGERS = {
        """
        CREATE FUNCTION check_order() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
          PERFORM pg_advisory_xact_lock(COALESCE(NEW.id, OLD.id));
          IF TG_OP = 'DELETE' THEN
            IF EXISTS (SELECT FROM order_line WHERE order_id = OLD.id) THEN RAISE check_violation; END IF;
          ELSIF EXISTS (SELECT FROM orders o WHERE o.id = NEW.id AND (o.total <= 0
              OR o.total <> (SELECT COALESCE(SUM(amount), 0) FROM order_line WHERE order_id = o.id))) THEN
            RAISE check_violation;
          END IF;
          RETURN NULL;
        END $$""",
        """
        CREATE FUNCTION check_line() RETURNS trigger LANGUAGE plpgsql AS $$
        DECLARE k bigint := COALESCE(NEW.order_id, OLD.order_id);
        BEGIN
          LOOP
            PERFORM pg_advisory_xact_lock(k);
            IF COALESCE((SELECT total FROM orders WHERE id = k), 0)
                <> (SELECT COALESCE(SUM(amount), 0) FROM order_line WHERE order_id = k) THEN
              RAISE check_violation;
            END IF;
            EXIT WHEN TG_OP <> 'UPDATE' OR k = OLD.order_id;
            k := OLD.order_id;
          END LOOP;
          RETURN NULL;
        END $$""",
        "CREATE CONSTRAINT TRIGGER checked AFTER INSERT OR UPDATE OR DELETE ON orders INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION check_order()",
        "CREATE CONSTRAINT TRIGGER checked AFTER INSERT OR UPDATE OR DELETE ON order_line INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION check_line()"
    };

    private final Connection connection;
    private final int size;
    private final SplittableRandom random = new SplittableRandom(1);

    /** Works on a connection to a database that {@link #create} filled with this many orders. */
    Orders(Connection connection, int size) throws SQLException {
        this.connection = connection;
        this.size = size;
        connection.setAutoCommit(false);
    }

    /** Makes a database with the given power of ten of orders. Order n has the lines 3n, 3n + 1 and 3n + 2. */
    static TestDatabase create(Engine engine, int size) throws SQLException {
        TestDatabase db = new TestDatabase(engine);
        db.execute(
                "CREATE TABLE orders (id {id}, customer_id INT NOT NULL, total INT NOT NULL)",
                "CREATE TABLE order_line (id {id}, order_id BIGINT NOT NULL, amount INT NOT NULL)",
                "CREATE TABLE visit (id {id}, page INT NOT NULL)",
                "CREATE TABLE digit (d INT PRIMARY KEY)",
                "INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)");
        String numbers =
                "SELECT 1 + a.d * 1000 + b.d * 100 + c.d * 10 + e.d AS n FROM digit a, digit b, digit c, digit e";
        for (int start = 0; start < size; start += 10_000) {
            String some = " FROM (SELECT n + " + start + " AS n FROM (" + numbers + ") m) t";
            db.execute(
                    "INSERT INTO orders SELECT n, n % 1000, 30" + some + " ORDER BY 1",
                    "INSERT INTO order_line SELECT 3 * n + d, n, 10" + some + ", digit WHERE d < 3 ORDER BY 1");
        }
        db.execute("CREATE INDEX line_order ON order_line (order_id)");
        db.execute(
                switch (engine) {
                    case POSTGRESQL, H2 ->
                        new String[] {
                            "ALTER TABLE orders ALTER COLUMN id RESTART WITH " + (size + 1),
                            "ALTER TABLE order_line ALTER COLUMN id RESTART WITH " + (3 * size + 3),
                            engine == Engine.H2 ? "ANALYZE" : "VACUUM ANALYZE"
                        };
                    case SQLITE -> new String[] {"ANALYZE"};
                    default -> new String[] {"ANALYZE TABLE orders, order_line"};
                });
        return db;
    }

    static void addTriggers(TestDatabase db) throws SQLException {
        db.execute(TRIGGERS);
    }

    /** One order with a generated id, and three batched lines. */
    void place() throws SQLException {
        long id;
        try (PreparedStatement order = connection.prepareStatement(
                "insert into orders (customer_id,total) values (?,?)", new String[] {"id"})) {
            order.setInt(1, random.nextInt(1000));
            order.setInt(2, 30);
            order.executeUpdate();
            try (ResultSet keys = order.getGeneratedKeys()) {
                keys.next();
                id = keys.getLong(1);
            }
        }
        try (PreparedStatement line =
                connection.prepareStatement("insert into order_line (amount,order_id) values (?,?)")) {
            for (int i = 0; i < 3; i++) {
                line.setInt(1, 10);
                line.setLong(2, id);
                line.addBatch();
            }
            line.executeBatch();
        }
        connection.commit();
    }

    /** One line and its order, each named by its id and with every column assigned, as an ORM does. */
    void change() throws SQLException {
        long id = 1L + random.nextInt(size);
        int amount = 1 + random.nextInt(100);
        update("update order_line set amount=?,order_id=? where id=?", amount, id, 3 * id);
        update("update orders set customer_id=?,total=? where id=?", id % 1000, 20 + amount, id);
        connection.commit();
    }

    void read() throws SQLException {
        try (PreparedStatement select =
                connection.prepareStatement("select id,amount from order_line where order_id=?")) {
            select.setLong(1, 1 + random.nextInt(size));
            try (ResultSet rows = select.executeQuery()) {
                while (rows.next()) {
                    if (rows.getLong(1) + rows.getInt(2) <= 0) {
                        throw new IllegalStateException("an impossible line");
                    }
                }
            }
        }
        connection.commit();
    }

    void writeUnwatched() throws SQLException {
        update("insert into visit (page) values (?)", random.nextInt(100));
        connection.commit();
    }

    /** Throws unless a bad order is refused, so that a side that checks nothing cannot pass for a fast one. */
    void requireRefusal() throws SQLException {
        update("update orders set total=? where id=?", 999, 1);
        Refusals.require("a bad order", connection::commit);
    }

    /** Switches to auto-commit, for {@link #addFreeLine}. */
    Orders autoCommit() throws SQLException {
        connection.setAutoCommit(true);
        return this;
    }

    /** One statement in auto-commit mode. Only other rows can tell that the line's order exists and still adds up. */
    void addFreeLine() throws SQLException {
        addLine(0);
    }

    /** As {@link #requireRefusal}, in auto-commit mode. */
    Orders requireLineRefusal() throws SQLException {
        Refusals.require("a line that its order's total lacks", () -> addLine(1));
        return this;
    }

    private void addLine(int amount) throws SQLException {
        update("insert into order_line (amount,order_id) values (?,?)", amount, 1 + random.nextInt(size));
    }

    private void update(String sql, long... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setLong(i + 1, values[i]);
            }
            statement.executeUpdate();
        }
    }
}
