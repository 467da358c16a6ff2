package dev.txgate.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.txgate.api.CheckViolationException;
import java.sql.SQLException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** The schema and the checks that many tests share. */
public final class Shop {
    public static final String POSITIVE = """
            checks:
              - name: positive
                query: SELECT COUNT(*) FROM orders WHERE total <= 0
            """;

    public static final String NO_ORPHANS = """
              - name: no_orphans
                query: SELECT l.* FROM order_lines l LEFT JOIN orders o ON o.id = l.order_id WHERE o.id IS NULL
            """;

    public static final String ADDS_UP = """
              - name: adds_up
                query: >
                  SELECT COUNT(*) FROM orders o
                  WHERE o.total <> (SELECT COALESCE(SUM(l.amount), 0) FROM order_lines l WHERE l.order_id = o.id)
            """;

    public static final String ALL = POSITIVE + NO_ORPHANS + ADDS_UP;

    private Shop() {}

    public static void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE orders (id {id}, total INT NOT NULL, note VARCHAR(200))",
                "CREATE TABLE order_lines (id {id}, order_id BIGINT NOT NULL, amount INT NOT NULL)",
                "CREATE INDEX order_lines_order ON order_lines (order_id)",
                "CREATE TABLE notes (id INT PRIMARY KEY, n INT)");
    }

    /** Makes the function {@code put} and the procedure {@code put_one}, which insert an order with the given total. */
    public static void createRoutines(TestDatabase db) throws SQLException {
        String insert = "INSERT INTO orders (total) VALUES (t)";
        String method = " FOR '" + H2Routines.class.getName() + ".put'";
        db.execute(
                switch (db.engine()) {
                    case POSTGRESQL ->
                        new String[] {
                            "CREATE FUNCTION put(t int) RETURNS int LANGUAGE sql AS '" + insert + " RETURNING total'",
                            "CREATE PROCEDURE put_one(t int) LANGUAGE sql AS '" + insert + "'"
                        };
                    case MARIADB, MYSQL ->
                        new String[] {
                            "CREATE FUNCTION put(t INT) RETURNS INT READS SQL DATA BEGIN " + insert + "; RETURN t; END",
                            "CREATE PROCEDURE put_one(t INT) " + insert
                        };
                    case H2 -> new String[] {"CREATE ALIAS put" + method, "CREATE ALIAS put_one" + method};
                    case SQLITE -> new String[0];
                });
    }

    public static void createTrigger(TestDatabase db) throws SQLException {
        db.execute(trigger(db));
    }

    /** Returns the statements for a trigger that turns each new note into an order. */
    public static String[] trigger(TestDatabase db) {
        String head = "CREATE TRIGGER copy_note AFTER INSERT ON notes FOR EACH ROW ";
        String insert = "INSERT INTO orders (total) VALUES (NEW.n);";
        return switch (db.engine()) {
            case POSTGRESQL ->
                new String[] {
                    "CREATE FUNCTION copy_note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " + insert
                            + " RETURN NEW; END $$",
                    head + "EXECUTE FUNCTION copy_note()"
                };
            case H2 -> new String[] {head + "CALL '" + H2Routines.class.getName() + "'"};
            default -> new String[] {head + "BEGIN " + insert + " END"};
        };
    }

    public static CheckViolationException violation(ThrowingCallable action) {
        Throwable thrown = catchThrowable(action);
        assertThat(thrown).isInstanceOf(CheckViolationException.class);
        return (CheckViolationException) thrown;
    }

    public static SQLException refusal(String sqlState, ThrowingCallable action) {
        Throwable thrown = catchThrowable(action);
        assertThat(thrown).isInstanceOf(SQLException.class);
        assertThat(((SQLException) thrown).getSQLState())
                .as("the SQLState of %s", thrown)
                .isEqualTo(sqlState);
        return (SQLException) thrown;
    }

    /** Returns a query that counts for far longer than any test waits. */
    public static String endless(TestDatabase db) {
        return switch (db.engine()) {
            case POSTGRESQL -> "SELECT COUNT(*) FROM orders WHERE pg_sleep(30) IS NULL";
            case MARIADB, MYSQL -> "SELECT COUNT(*) FROM orders WHERE SLEEP(30) = 5";
            case H2 -> "SELECT COUNT(*) FROM orders, SYSTEM_RANGE(1, 100000000000) WHERE X + total < 0";
            case SQLITE ->
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n, orders WHERE i + total < 0";
        };
    }
}
