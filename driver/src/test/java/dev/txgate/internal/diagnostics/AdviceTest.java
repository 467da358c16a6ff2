package dev.txgate.internal.diagnostics;

import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.TxGateConnection;
import dev.txgate.api.WriteEffect;
import dev.txgate.testing.Engine;
import dev.txgate.testing.Logs;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import java.sql.SQLException;

/** What will be slow is told before it is. */
class AdviceTest {
    private static TxGateConnection guarded(TestDatabase db, String yaml) throws SQLException {
        return db.open(db.guardedUrl(yaml)).unwrap(TxGateConnection.class);
    }

    @OnEngines
    void aStatementIsExplainedAndNotRun(TestDatabase db) throws SQLException {
        Shop.create(db);
        TxGateConnection gate = guarded(db, Shop.ALL);

        assertThat(gate.explain("INSERT INTO order_lines (order_id, amount) VALUES (1, 2)"))
                .map(effect -> effect.check().name() + " " + effect.narrowed()
                        + effect.how().replaceFirst(".*,", ""))
                .containsExactly(
                        "no_orphans true with keys from the statement's values",
                        "adds_up true with keys from the statement's values");
        assertThat(gate.explain("UPDATE orders SET note = ?")).isEmpty();
        assertThat(gate.explain("INSERT INTO orders (total) VALUES (1); DELETE FROM notes"))
                .map(WriteEffect::toString)
                .contains("positive: whole, because a statement wrote "
                        + (db.engine() == Engine.H2 ? "ORDERS" : "orders") + " in a way that does not tell which rows");
        assertThat(db.number("SELECT COUNT(*) FROM order_lines")).isZero();
        assertThat(gate.advice()).isEmpty();
    }

    @OnEngines({POSTGRESQL, MARIADB, MYSQL})
    void triggersRoutinesIndexesAndIdleTrustAreNamedWithTheirFix(TestDatabase db) throws SQLException {
        Shop.create(db);
        String sweep = "UPDATE orders SET total = total + 1 WHERE note IS NULL";
        if (db.engine() == POSTGRESQL) {
            db.execute(
                    "CREATE FUNCTION sweeping() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN " + sweep
                            + "; RETURN NULL; END'",
                    "CREATE TRIGGER sweeps AFTER INSERT ON notes FOR EACH ROW EXECUTE FUNCTION sweeping()",
                    "CREATE FUNCTION dynamic() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN EXECUTE ''SELECT 1''; RETURN NULL; END'",
                    "CREATE TRIGGER hidden AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION dynamic()",
                    "CREATE PROCEDURE sweep_all() LANGUAGE sql AS '" + sweep + "'");
        } else {
            db.execute(
                    "CREATE TRIGGER sweeps AFTER INSERT ON notes FOR EACH ROW " + sweep,
                    "CREATE PROCEDURE hidden() EXECUTE prepared",
                    "CREATE PROCEDURE sweep_all() " + sweep);
        }
        String yaml = "trust: {triggers: [sweps]}\n" + Shop.POSITIVE
                + "  - {name: few, query: SELECT note FROM orders GROUP BY note HAVING COUNT(*) > 9}";

        try (Logs logs = new Logs()) {
            assertThat(guarded(db, yaml).advice())
                    .anyMatch(line -> line.matches("Check few reads all of orders .*CREATE INDEX.*"))
                    .anyMatch(line -> line.matches(
                            "A write to notes makes check positive run whole.* the trigger sweeps. Have .*"))
                    .anyMatch(line -> line.matches("A call of sweep_all makes check positive run whole.*"))
                    .anyMatch(line -> line.matches(".* hidden .*may write any table.*list it under trust.*"))
                    .anyMatch(line -> line.startsWith("trust.triggers lists sweps"));
            assertThat(logs.lines()).anyMatch(line -> line.startsWith("trust.triggers lists sweps"));
        }
    }
}
