package dev.txgate.internal.impact;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Writes that a reading of the statement and its routines could miss, and rows that it could lock for nothing. */
class HiddenWritesTest {
    private static final String BALANCED = "checks: [{name: c, query: SELECT g FROM t GROUP BY g HAVING SUM(v) <> 0}]";
    private static final String BUMP =
            "CREATE FUNCTION bump(n int) RETURNS boolean LANGUAGE sql SECURITY DEFINER AS 'UPDATE t SET v = v + 1 WHERE id = n RETURNING true'";

    private static void create(TestDatabase db, String... more) throws SQLException {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, g INT, v INT)",
                "CREATE INDEX t_g ON t (g)",
                "INSERT INTO t VALUES (1, 1, 5), (2, 1, -5), (5, 3, 0), (6, 4, 0)",
                "CREATE TABLE s (id INT PRIMARY KEY, k INT, x INT)",
                "INSERT INTO s VALUES (1, 5, 0)");
        db.execute(more);
    }

    private static String trigger(TestDatabase db, String event, String table, String body) {
        String head = "CREATE TRIGGER z " + event + " ON " + table + " FOR EACH ROW ";
        return db.engine() == POSTGRESQL
                ? "CREATE FUNCTION z() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN " + body
                        + "; RETURN NEW; END $$; " + head + "EXECUTE FUNCTION z()"
                : head + "BEGIN " + body + "; END";
    }

    private static void refusedAt(TestDatabase db, String url, String yaml, String... statements) throws SQLException {
        try (Connection connection = db.open(db.guardedUrl(url, yaml))) {
            connection.setAutoCommit(false);
            run(connection, statements);
            Shop.violation(connection::commit);
        }
    }

    private static void refused(TestDatabase db, String... statements) throws SQLException {
        refusedAt(db, db.url(), BALANCED, statements);
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void aVariableIsFilledAfterALockingClause(TestDatabase db) throws SQLException {
        String body = "BEGIN SELECT k FROM s WHERE id = p FOR UPDATE INTO p; UPDATE t SET v = v + 1 WHERE id = p; END";
        create(
                db,
                "CREATE PROCEDURE f(p INT) "
                        + (db.engine() == POSTGRESQL ? "LANGUAGE plpgsql AS '" + body + "'" : body));
        refused(db, "CALL f(1)");
    }

    @OnEngines(MARIADB)
    void aFunctionAssignsItsArgument(TestDatabase db) throws SQLException {
        create(
                db,
                "CREATE FUNCTION h(INOUT a INT) RETURNS INT BEGIN SET a = 1; RETURN 0; END",
                trigger(db, "BEFORE INSERT", "t", "SET @r = h(NEW.g)"));
        refused(db, "INSERT INTO t VALUES (9, 7, 1)");
    }

    @OnEngines(POSTGRESQL)
    void aPolicyHidesTheRowThatFiredATrigger(TestDatabase db) throws SQLException {
        create(
                db,
                trigger(db, "AFTER UPDATE", "s", "UPDATE t SET v = v + 1 WHERE id = NEW.k"),
                "CREATE FUNCTION f(a int) RETURNS void LANGUAGE sql SECURITY DEFINER AS 'UPDATE s SET x = 9 WHERE id = a'",
                "ALTER TABLE s ENABLE ROW LEVEL SECURITY");
        String url = db.restrictedUrl();
        refusedAt(db, url, BALANCED, "SELECT f(1)");
        db.execute("REVOKE UPDATE ON s FROM " + db.name() + "_0");
        refusedAt(db, url, BALANCED, "SELECT f(1)");
    }

    @OnEngines(POSTGRESQL)
    void aFunctionWritesWhereTheSearchPathNowLeads(TestDatabase db) throws SQLException {
        create(
                db,
                "CREATE SCHEMA b",
                "CREATE TABLE b.t AS SELECT * FROM t",
                "CREATE FUNCTION add(n int) RETURNS void LANGUAGE plpgsql AS 'BEGIN INSERT INTO t VALUES (n, n, n); END'");

        try (Connection connection = db.guarded(BALANCED);
                PreparedStatement add = connection.prepareStatement("SELECT add(?)")) {
            run(connection, "SELECT * FROM b.t", "DELETE FROM t WHERE id = 0");
            add.setInt(1, 0);
            add.execute();
            connection.commit();
            run(connection, "SET search_path = b, public");
            add.setInt(1, 9);
            add.execute();
            Shop.violation(connection::commit);
        }
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void aKeyIsStoredAsSomethingElse(TestDatabase db) throws SQLException {
        String negative = "checks: [{name: c, query: SELECT * FROM e WHERE v < 0}]";
        if (db.engine() == POSTGRESQL) {
            db.execute(
                    "CREATE TABLE e (at timestamptz PRIMARY KEY, v INT)",
                    "CREATE FUNCTION f() RETURNS void LANGUAGE sql SET timezone = 'Asia/Tokyo' AS $$ INSERT INTO e VALUES ('2020-01-01 00:00:00', -1) $$");
            refusedAt(db, db.url(), negative, "SELECT f()");
        } else {
            db.execute("CREATE TABLE e (at DATETIME, kind ENUM('a', 'b'), v INT, PRIMARY KEY (at, kind))");
            refusedAt(db, db.url(), negative, "INSERT IGNORE INTO e VALUES ('2020-01-01', 'zz', -1)");
            refusedAt(db, db.url(), negative, "INSERT IGNORE INTO e VALUES ('2020-02-30', 'a', -1)");
        }
    }

    @OnEngines(POSTGRESQL)
    void aRowThatChangesItsPartitionIsDeletedAndInserted(TestDatabase db) throws SQLException {
        create(
                db,
                "CREATE TABLE p (id INT, st INT) PARTITION BY LIST (st)",
                "CREATE TABLE p1 PARTITION OF p (PRIMARY KEY (id)) FOR VALUES IN (1)",
                "CREATE TABLE p2 PARTITION OF p FOR VALUES IN (2)",
                "INSERT INTO p VALUES (1, 1), (2, 1), (5, 1), (6, 1), (7, 1)",
                "ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES p1 ON DELETE CASCADE");
        refused(db, "UPDATE p SET st = 2 WHERE id = 1");
        db.execute(trigger(
                db,
                "AFTER INSERT OR UPDATE",
                "p",
                "IF OLD.id IS NULL THEN UPDATE t SET v = 1, g = OLD.st WHERE id = 6; END IF"));
        refused(db, "UPDATE p SET st = 2 WHERE id = 7");
    }

    @OnEngines(POSTGRESQL)
    void aFunctionRunsWhereNoStatementNamesIt(TestDatabase db) throws SQLException {
        create(
                db,
                BUMP,
                "CREATE FUNCTION z() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'",
                "CREATE TRIGGER z AFTER INSERT ON s FOR EACH ROW WHEN (bump(NEW.k)) EXECUTE FUNCTION z()",
                "CREATE FUNCTION h(a boolean DEFAULT bump(1)) RETURNS boolean LANGUAGE sql AS 'SELECT a'",
                "CREATE DOMAIN bumping AS boolean DEFAULT bump(1)",
                "CREATE TABLE model (id INT, y boolean DEFAULT bump(1))");
        refused(db, "INSERT INTO s VALUES (9, 1, 1)");
        refused(db, "SELECT h()");
        for (String columns :
                List.of("id INT, y boolean DEFAULT bump(1)", "id INT, y bumping", "LIKE model INCLUDING ALL")) {
            refused(db, "CREATE TEMP TABLE scratch (" + columns + ")", "INSERT INTO scratch (id) VALUES (1)");
        }
        refused(db, "CREATE TEMP TABLE child () INHERITS (t)", "INSERT INTO child VALUES (9, 9, 9)");
        db.execute("ALTER TABLE s ENABLE ROW LEVEL SECURITY", "CREATE POLICY p ON s USING (bump(1))");
        refusedAt(db, db.restrictedUrl(), BALANCED, "SELECT * FROM s");
    }

    @OnEngines(POSTGRESQL)
    void aChildComputesAColumnThatItsParentStores(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE t (id INT, g INT, v INT)",
                "CREATE TABLE child (id INT, g INT GENERATED ALWAYS AS (v) STORED, v INT)");
        assumeTrue(db.serverVersion() < 16, "later versions refuse such a child");
        db.execute("ALTER TABLE child INHERIT t", "INSERT INTO child (id, v) VALUES (1, 0)");
        refusedAt(
                db,
                db.url(),
                "checks: [{name: c, query: SELECT g FROM t GROUP BY g HAVING SUM(g) > 0}]",
                "UPDATE t SET v = 3 WHERE id = 1");
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void aWriteWaitsForNoRowThatItLeavesAlone(TestDatabase db) throws SQLException {
        create(db);
        List<String> writes = new ArrayList<>(List.of("UPDATE t SET v = v + 0 WHERE v = 5"));
        if (db.engine().isServer()) {
            db.execute(trigger(
                    db, "AFTER INSERT", "s", "IF NEW.x > 0 THEN UPDATE t SET g = NEW.x WHERE id = NEW.k; END IF"));
            writes.add("INSERT INTO s VALUES (9, 5, 0)");
        }
        if (!db.engine().isMySqlFamily()) {
            writes.add("UPDATE t SET g = 9 WHERE id = 5 AND EXISTS (SELECT 1 FROM s WHERE x = 99)");
            writes.add("DELETE FROM t WHERE id = 5 AND v = 99");
        }
        if (db.engine() == POSTGRESQL && db.serverVersion() >= 15) {
            writes.add(
                    "MERGE INTO t USING (VALUES (5, 9)) z (a, b) ON t.id = z.a WHEN MATCHED AND t.v = 99 THEN UPDATE SET g = z.b");
        }
        if (db.engine() == POSTGRESQL) {
            writes.add("WITH d AS (DELETE FROM t WHERE id = 5 AND v = 99 RETURNING *) SELECT COUNT(*) FROM d");
        }
        Connection holder = db.bare();
        holder.setAutoCommit(false);
        run(holder, "UPDATE t SET v = 1 WHERE id = 5");
        Connection guarded = db.guarded(BALANCED);
        guarded.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        for (String write : writes) {
            try (Statement statement = guarded.createStatement()) {
                statement.setQueryTimeout(3);
                assertThatCode(() -> statement.execute(write)).as(write).doesNotThrowAnyException();
            }
            guarded.commit();
        }
        holder.rollback();
    }
}
