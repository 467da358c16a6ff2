package dev.txgate.internal.impact;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;
import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.Logs;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.Spy;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** Writes that reach a watched table without naming it. */
class IndirectWritesTest {

    /** Runs the statement with a bad and a good total, in both modes. */
    private static void guards(TestDatabase db, String yaml, String statement) throws SQLException {
        for (boolean autoCommit : new boolean[] {false, true}) {
            try (Connection connection = db.guarded(yaml)) {
                connection.setAutoCommit(autoCommit);
                violation(() -> commit(connection, statement.formatted(-5)));
                assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
                commit(connection, statement.formatted(5));
                assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(5);
            }
            db.execute("DELETE FROM orders", "DELETE FROM notes");
        }
    }

    private static void commit(Connection connection, String... statements) throws SQLException {
        run(connection, statements);
        if (!connection.getAutoCommit()) {
            connection.commit();
        }
    }

    @OnEngines
    void aCheckWatchesItsTablesWhateverTheirQuotingCaseOrSchema(TestDatabase db) throws SQLException {
        Shop.create(db);
        String table = switch (db.engine()) {
            case H2 -> "\"PUBLIC\".\"ORDERS\"";
            case SQLITE -> "main.[ORDERS]";
            case POSTGRESQL -> "PUBLIC.\"orders\"";
            default -> db.name() + ".`orders`";
        };
        guards(db, Shop.POSITIVE, "INSERT INTO " + table + " (total) VALUES (%d)");
        guards(db, Shop.POSITIVE.replace("orders", table), "INSERT INTO orders (total) VALUES (%d)");
    }

    @OnEngines
    void readsAndUnwatchedWritesSendNothingMore(TestDatabase db) throws SQLException {
        Shop.create(db);
        Shop.createRoutines(db);
        Spy spy = new Spy();
        Connection connection = db.guarded(Shop.ALL, spy);
        spy.take();
        String[] statements = {
            "SELECT COUNT(*), UPPER(MAX(note)), COALESCE(SUM(total), 0) FROM orders WHERE id IN (1)",
            "INSERT INTO notes (id, n) VALUES (1, ABS(-1))",
            "DELETE FROM notes"
        };
        commit(connection, statements);
        assertThat(spy.take()).containsExactly(statements[0], statements[1], statements[2], "commit()");
        connection.setAutoCommit(true);
        commit(connection, statements);
        assertThat(spy.take()).containsExactly(statements);
    }

    @OnEngines
    void cascadesAreFollowed(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE region (id INT PRIMARY KEY)",
                "CREATE TABLE ward (id INT PRIMARY KEY, region_id INT, FOREIGN KEY (region_id) REFERENCES region (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE TABLE doctor (id INT PRIMARY KEY, ward_id INT, FOREIGN KEY (ward_id) REFERENCES ward (id) ON DELETE SET NULL)",
                "INSERT INTO region VALUES (1), (2)",
                "INSERT INTO ward VALUES (1, 1), (2, 2)",
                "INSERT INTO doctor VALUES (1, 1)");
        Connection connection = db.guarded("""
                - {name: placed, query: SELECT * FROM doctor WHERE ward_id IS NULL}
                - {name: numbered, query: SELECT * FROM ward WHERE region_id > 10}
                """);
        violation(() -> commit(connection, "DELETE FROM region WHERE id = 1"));
        violation(() -> commit(connection, "UPDATE region SET id = 11 WHERE id = 1"));
        commit(connection, "DELETE FROM region WHERE id = 2");
        assertThat(db.number("SELECT SUM(region_id) FROM ward")).isOne();
    }

    @OnEngines
    void aTriggersWritesAreChecked(TestDatabase db) throws SQLException {
        Shop.create(db);
        Shop.createTrigger(db);
        guards(db, Shop.POSITIVE, "INSERT INTO notes VALUES (1, %d)");
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void aTriggerMayChangeTheKeyOfTheNewRow(TestDatabase db) throws SQLException {
        Shop.create(db);
        if (db.engine() == POSTGRESQL) {
            db.execute(
                    "CREATE FUNCTION shift() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.id := 99; RETURN NEW; END $$");
        }
        db.execute("CREATE TRIGGER shift BEFORE INSERT ON orders FOR EACH ROW "
                + (db.engine() == POSTGRESQL ? "EXECUTE FUNCTION shift()" : "SET NEW.id = 99"));
        guards(db, Shop.POSITIVE, "INSERT INTO orders (id, total) VALUES (1, %d)");
    }

    @OnEngines(POSTGRESQL)
    void deferredTriggersRulesDefaultsAndHeldCursorsAreCovered(TestDatabase db) throws SQLException {
        Shop.create(db);
        Shop.createRoutines(db);
        db.execute(
                "CREATE FUNCTION late() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM put(NEW.n); RETURN NEW; END $$",
                "CREATE CONSTRAINT TRIGGER late AFTER INSERT ON notes INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION late()",
                "CREATE TABLE ruled (n INT)",
                "CREATE RULE copy AS ON INSERT TO ruled DO ALSO INSERT INTO orders (total) VALUES (NEW.n)",
                "CREATE TABLE checked (n INT CHECK (put(n) IS NOT NULL))",
                "CREATE FUNCTION put_row(ruled) RETURNS int LANGUAGE sql AS 'SELECT put($1.n)'");
        guards(db, Shop.POSITIVE, "INSERT INTO notes VALUES (1, %d)");
        guards(db, Shop.POSITIVE, "INSERT INTO ruled VALUES (%d)");
        guards(db, Shop.POSITIVE, "INSERT INTO checked VALUES (%d)");
        guards(db, Shop.POSITIVE, "SELECT r.put_row FROM unnest(ARRAY[ROW(%d)::ruled]) r");
        refusal("TG002", () -> run(db.guarded(Shop.POSITIVE), "DECLARE c CURSOR WITH HOLD FOR SELECT put(-1)"));
        refusal(
                "TG002",
                () -> run(db.open(db.guardedUrl(Shop.POSITIVE)), "DO $$ BEGIN PERFORM put(-1); COMMIT; END $$"));
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isZero();
    }

    @OnEngines
    void viewsAreFollowedOnBothSides(TestDatabase db) throws SQLException {
        Shop.create(db);
        db.execute(
                "CREATE VIEW inner_view AS SELECT total AS amount FROM orders",
                "CREATE VIEW outer_view AS SELECT amount FROM inner_view");
        guards(
                db,
                "- {name: c, query: SELECT * FROM outer_view WHERE amount < 0}",
                "INSERT INTO orders (total) VALUES (%d)");
        if (db.engine() == SQLITE) {
            db.execute(
                    "CREATE TRIGGER through INSTEAD OF INSERT ON outer_view BEGIN INSERT INTO orders (total) VALUES (new.amount); END");
        }
        if (db.engine() == H2) {
            db.execute("CREATE SYNONYM sales FOR orders");
        }
        guards(
                db,
                Shop.POSITIVE,
                db.engine() == H2 ? "INSERT INTO sales (total) VALUES (%d)" : "INSERT INTO outer_view VALUES (%d)");
    }

    @OnEngines(POSTGRESQL)
    void partitionsAndChildrenCountAsTheirParent(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE notes (n INT)",
                "CREATE TABLE orders (id INT PRIMARY KEY, total INT) PARTITION BY RANGE (id)",
                "CREATE TABLE early PARTITION OF orders DEFAULT");
        guards(db, Shop.POSITIVE, "INSERT INTO early VALUES (1, %d)");
        guards(db, Shop.POSITIVE, "INSERT INTO orders VALUES (1, %d)");
        guards(db, Shop.POSITIVE.replace("orders", "early"), "INSERT INTO orders VALUES (1, %d)");
        db.execute(
                "DROP TABLE orders",
                "CREATE TABLE orders (id INT PRIMARY KEY, total INT)",
                "CREATE TABLE special () INHERITS (orders)");
        guards(db, Shop.POSITIVE, "INSERT INTO special VALUES (1, %d)");
    }

    @OnEngines(POSTGRESQL)
    void truncatingAPartOfATableDoesNotEmptyIt(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE split (tx INT, n INT) PARTITION BY LIST (n)",
                "CREATE TABLE credits PARTITION OF split FOR VALUES IN (5)",
                "CREATE TABLE debits PARTITION OF split DEFAULT",
                "INSERT INTO split VALUES (1, 5), (1, -5)",
                "CREATE TABLE parent (tx INT, n INT)",
                "CREATE TABLE child () INHERITS (parent)",
                "INSERT INTO parent VALUES (1, 5)",
                "INSERT INTO child VALUES (1, -5)");
        Connection connection = db.guarded("""
                checks:
                  - {name: a, query: SELECT tx FROM split GROUP BY tx HAVING SUM(n) <> 0}
                  - {name: b, query: SELECT tx FROM parent GROUP BY tx HAVING SUM(n) <> 0}
                """);

        for (String part : new String[] {"credits", "ONLY parent", "child"}) {
            TestDatabase.run(connection, "TRUNCATE " + part);
            assertThat(Shop.violation(connection::commit).failures()).as(part).hasSize(1);
        }
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void functionsAndProceduresAreTakenToWrite(TestDatabase db) throws SQLException {
        Shop.create(db);
        Shop.createRoutines(db);
        guards(db, Shop.POSITIVE, "SELECT put(%d)");
        guards(db, Shop.POSITIVE, "CALL put_one(%d)");
        guards(db, Shop.POSITIVE, "INSERT INTO notes VALUES (1, put(%d))");
        db.execute("CREATE VIEW writing AS SELECT put(n) AS n FROM notes", "INSERT INTO notes VALUES (1, -1)");
        violation(() -> commit(db.guarded(Shop.POSITIVE), "SELECT * FROM writing"));
    }

    @OnEngines({H2, POSTGRESQL, MARIADB, MYSQL})
    void trustedFunctionsAndTriggersCostNothing(TestDatabase db) throws SQLException {
        Shop.create(db);
        Shop.createRoutines(db);
        Shop.createTrigger(db);
        Spy spy = new Spy();
        Connection connection = db.guarded("trust: {functions: [put], triggers: [copy_note]}\n" + Shop.POSITIVE, spy);
        spy.take();
        commit(connection, "SELECT put(1)", "INSERT INTO notes VALUES (1, 1)");
        assertThat(spy.take()).hasSize(3);
    }

    @OnEngines(POSTGRESQL)
    void aCopyManagerThatIsKeptAcrossCommitsIsCovered(TestDatabase db) throws Exception {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE);
        CopyManager loader = connection.unwrap(PGConnection.class).getCopyAPI();
        for (int round = 0; round < 2; round++) {
            loader.copyIn("COPY orders (total) FROM STDIN", new StringReader("5\n"));
            connection.commit();
            loader.copyIn("COPY orders (total) FROM STDIN", new StringReader("-5\n"));
            violation(connection::commit);
        }
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(10);
    }

    @OnEngines({MARIADB, MYSQL})
    void aHiddenTriggerIsAssumedToWriteAndTheRemedyIsLoggedOnce(TestDatabase db) throws SQLException {
        Shop.create(db);
        Shop.createTrigger(db);
        try (Logs logs = new Logs()) {
            Connection connection = db.open(db.guardedUrl(db.restrictedUrl(), Shop.POSITIVE));
            violation(() -> run(connection, "INSERT INTO notes VALUES (1, -1)"));
            run(connection, "INSERT INTO notes VALUES (1, 1)");
            assertThat(logs.lines())
                    .filteredOn(line -> line.contains("trust.triggers"))
                    .hasSize(1);
        }
        assertThat(db.number("SELECT SUM(total) FROM orders")).isOne();
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void aUserWithOnlyDataGrantsIsGuardedThroughViews(TestDatabase db) throws SQLException {
        Shop.create(db);
        db.execute("CREATE VIEW sales AS SELECT id, total FROM orders");
        String url = db.restrictedUrl();
        violation(() -> run(db.open(db.guardedUrl(url, Shop.POSITIVE)), "INSERT INTO sales VALUES (1, -1)"));
        violation(() -> run(
                db.open(db.guardedUrl(url, Shop.POSITIVE.replace("orders", "sales"))),
                "INSERT INTO orders (id, total) VALUES (1, -1)"));
    }

    @OnEngines
    void theCatalogIsReadAgainAfterADefinitionAndOnATimer(TestDatabase db) throws SQLException {
        Shop.create(db);
        String url = db.guardedUrl(Shop.POSITIVE);
        Connection writer = db.open(url);
        Connection timed = db.open(db.guardedUrl("catalogRefresh: 0s\n" + Shop.POSITIVE));
        run(writer, "INSERT INTO notes VALUES (1, -1)");
        run(timed, "INSERT INTO notes VALUES (2, -1)");
        run(db.open(url), Shop.trigger(db));
        violation(() -> run(writer, "INSERT INTO notes VALUES (3, -1)"));
        violation(() -> run(timed, "INSERT INTO notes VALUES (3, -1)"));
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void aViewThatAnotherProcessHasJustMadeIsLookedUp(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.open(db.guardedUrl(Shop.POSITIVE));
        db.execute("CREATE VIEW sales AS SELECT id, total FROM orders");
        Shop.createRoutines(db);
        violation(() -> run(connection, "INSERT INTO sales VALUES (1, -1)"));
        violation(() -> run(connection, "SELECT put(-1)"));
    }

    @OnEngines({POSTGRESQL, SQLITE})
    void aTemporaryTableOfTheSameNameHidesNothing(TestDatabase db) throws SQLException {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE);
        run(connection, "INSERT INTO orders (total) VALUES (-1)", "CREATE TEMPORARY TABLE orders (id INT, total INT)");
        violation(connection::commit);
    }

    @OnEngines({POSTGRESQL, H2})
    void checksFollowTheSessionsSchemaAndAChangeOfItHidesNothing(TestDatabase db) throws SQLException {
        Shop.create(db);
        db.execute("CREATE SCHEMA tenant", "CREATE TABLE tenant.orders (id INT PRIMARY KEY, total INT)");
        Connection connection = db.guarded(Shop.POSITIVE);
        Verdicts verdicts = Verdicts.of(connection);
        commit(connection, "INSERT INTO tenant.orders VALUES (1, 1)");
        assertThat(verdicts.take()).isEmpty();
        String toTenant = db.engine() == H2 ? "SET SCHEMA tenant" : "SET search_path = tenant";
        violation(() -> commit(connection, "INSERT INTO orders (total) VALUES (-1)", toTenant));
        violation(() -> commit(connection, toTenant, "INSERT INTO orders VALUES (2, -1)"));
        violation(() -> commit(connection, toTenant, "INSERT INTO public.orders (total) VALUES (-1)"));
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void textIsReadAsTheSessionReadsIt(TestDatabase db) throws SQLException {
        Shop.create(db);
        boolean postgres = db.engine() == POSTGRESQL;
        Connection connection =
                db.open(db.guardedUrl(postgres ? db.url() : db.url("allowMultiQueries=true"), Shop.POSITIVE));
        run(connection, postgres ? "SET standard_conforming_strings = off" : "SET sql_mode = 'NO_BACKSLASH_ESCAPES'");
        violation(() -> run(
                connection,
                "SELECT '\\'" + (postgres ? "'" : "") + "; INSERT INTO orders (total) VALUES (-1); SELECT ''"));
    }

    @OnEngines(POSTGRESQL)
    void rowsThatSecurityHidesRefuseTheCommitUnlessTrusted(TestDatabase db) throws SQLException {
        Shop.create(db);
        db.execute(
                "ALTER TABLE orders ENABLE ROW LEVEL SECURITY",
                "CREATE POLICY own ON orders USING (total > 0) WITH CHECK (true)");
        String url = db.restrictedUrl();
        Throwable refusal = refusal(
                "TG001",
                () -> run(db.open(db.guardedUrl(url, Shop.POSITIVE)), "INSERT INTO orders (id, total) VALUES (1, -1)"));
        assertThat(refusal).hasMessageContaining("trust.rowSecurity");
        run(
                db.open(db.guardedUrl(url, "trust: {rowSecurity: [orders]}\n" + Shop.POSITIVE)),
                "INSERT INTO orders (id, total) VALUES (1, 1)");
        assertThat(db.number("SELECT SUM(total) FROM orders")).isOne();
    }

    @OnEngines(MYSQL)
    void aLimitInTheUrlHidesNoneOfTheCatalog(TestDatabase db) throws SQLException {
        Shop.create(db);
        Shop.createTrigger(db);
        Connection connection = db.open(db.guardedUrl(db.url("maxRows=1"), Shop.POSITIVE));
        violation(() -> run(connection, "INSERT INTO notes VALUES (1, -5)"));
    }

    @OnEngines({H2, MARIADB, MYSQL})
    void aStatementThatKeepsToTheSchemaWhichTheSessionHasLeftIsCheckedThere(TestDatabase db) throws SQLException {
        Shop.create(db);
        String tenant = "T" + db.name().substring("txgate".length()).toUpperCase(Locale.ROOT);
        db.execute("CREATE SCHEMA " + tenant, "CREATE TABLE " + tenant + ".orders (id INT PRIMARY KEY, total INT)");
        String url = db.engine() == H2 ? db.url() : db.url("useServerPrepStmts=true");
        try (Connection connection = db.open(db.guardedUrl(url, Shop.POSITIVE))) {
            PreparedStatement prepared = connection.prepareStatement("INSERT INTO orders (id, total) VALUES (1, ?)");
            prepared.getParameterMetaData();
            Statement plain = connection.createStatement();
            if (db.engine() == H2) {
                connection.setSchema(tenant);
            } else {
                connection.setCatalog(tenant);
            }
            violation(() -> plain.execute("INSERT INTO orders (id, total) VALUES (2, -5)"));
            prepared.setInt(1, -5);
            violation(prepared::execute);
            prepared.setInt(1, 5);
            prepared.execute();
            assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(5);
        } finally {
            db.execute("DROP TABLE " + tenant + ".orders", "DROP SCHEMA " + tenant);
        }
    }

    @OnEngines(H2)
    void aWriteInsideAnotherToTheSameTableIsSeen(TestDatabase db) throws SQLException {
        Shop.create(db);
        db.execute("INSERT INTO orders (total) VALUES (5)");
        violation(() -> run(
                db.open(db.guardedUrl(Shop.POSITIVE)),
                "UPDATE orders SET note = 'n' WHERE id IN (SELECT id FROM FINAL TABLE (UPDATE orders SET total = 0))"));
    }

    @OnEngines(MARIADB)
    void deletingAPortionOfAPeriodAddsRows(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE stay (room INT, s DATE, e DATE, PERIOD FOR p (s, e))",
                "INSERT INTO stay VALUES (1, '2020-01-01', '2021-01-01')");
        Connection connection =
                db.open(db.guardedUrl("- {name: c, query: SELECT room FROM stay GROUP BY room HAVING COUNT(*) > 1}"));
        violation(() -> run(connection, "DELETE FROM stay FOR PORTION OF p FROM '2020-03-01' TO '2020-04-01'"));
    }

    @OnEngines(SQLITE)
    void aDropsCascadeAndAReplaceThatATriggerInheritsDeleteRows(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE orders (id INT PRIMARY KEY)",
                "CREATE TABLE product (id INT PRIMARY KEY)",
                "CREATE TABLE line (id INT PRIMARY KEY, order_id INT, product INT REFERENCES product ON DELETE CASCADE)",
                "CREATE TABLE notes (n INT)",
                "CREATE TRIGGER t AFTER INSERT ON notes BEGIN INSERT INTO line VALUES (1, 2, 1); END",
                "INSERT INTO orders VALUES (1)",
                "INSERT INTO product VALUES (1)",
                "INSERT INTO line VALUES (1, 1, 1)");
        Connection connection = db.open(
                db.guardedUrl(
                        "- {name: c, query: SELECT * FROM orders o WHERE NOT EXISTS (SELECT 1 FROM line WHERE order_id = o.id)}"));
        violation(() -> run(connection, "DROP TABLE product"));
        violation(() -> run(connection, "INSERT OR REPLACE INTO notes VALUES (1)"));
    }

    @OnEngines(POSTGRESQL)
    void aMaterializedViewAConstraintAndADomainRunTheirFunctions(TestDatabase db) throws SQLException {
        Shop.create(db);
        Shop.createRoutines(db);
        db.execute(
                "INSERT INTO notes VALUES (1, 1)",
                // Since version 17, a materialized view is filled without the session's search path.
                "ALTER FUNCTION put SET search_path = public",
                "CREATE DOMAIN amount AS int DEFAULT put(-5)",
                "CREATE TABLE typed (id INT, n amount)");
        Connection connection = db.open(db.guardedUrl(Shop.POSITIVE));
        violation(() -> run(connection, "CREATE MATERIALIZED VIEW m AS SELECT put(-5)"));
        violation(() -> run(connection, "ALTER TABLE notes ADD CHECK (put(-5) < 0)"));
        violation(() -> run(connection, "INSERT INTO typed (id) VALUES (1)"));
    }
}
