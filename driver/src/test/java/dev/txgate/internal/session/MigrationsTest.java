package dev.txgate.internal.session;

import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.txgate.TxGate;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;

/** Another session may change the schema while the application works. */
class MigrationsTest {
    private static final String POSITIVE =
            "checks:\n  - {name: positive, query: SELECT COUNT(*) FROM sale WHERE total <= 0}\n";
    private static final String PER_SHOP =
            POSITIVE + "  - {name: per_shop, query: SELECT shop FROM sale GROUP BY shop HAVING SUM(total) > 99}\n";
    private static final String INSERT = "INSERT INTO sale (total) VALUES (1)";
    private static final String BAD = "INSERT INTO sale (total) VALUES (-1)";

    private static void create(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE sale (id SERIAL PRIMARY KEY, total INT, shop INT)");
    }

    private static int prepared(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            return statement.executeUpdate();
        }
    }

    @OnEngines(POSTGRESQL)
    void anotherSessionMayMigrateUnderPreparedStatements(TestDatabase db) throws SQLException {
        create(db);
        Connection manual = db.guarded(PER_SHOP);
        PreparedStatement asking =
                db.open(db.guardedUrl(PER_SHOP)).prepareStatement(INSERT, Statement.RETURN_GENERATED_KEYS);
        for (String migration : List.of(
                "ALTER id TYPE bigint",
                "ADD COLUMN extra INT",
                "ALTER shop TYPE bigint",
                "ALTER total TYPE numeric",
                "ADD COLUMN last INT")) {
            for (int i = 0; i < 7; i++) {
                assertThat(asking.executeUpdate()).isOne();
                prepared(manual, INSERT);
                prepared(manual, "UPDATE sale SET shop = id + 1 WHERE id = 1");
                manual.commit();
            }
            violation(() -> run(manual, BAD, "COMMIT"));
            db.execute("ALTER TABLE sale " + migration);
        }
        assertThat(db.number("SELECT COUNT(*) FROM sale")).isEqualTo(70);
    }

    @OnEngines
    void anotherSessionMayRenameAKeyThatNoCheckNames(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE sale (id INT PRIMARY KEY, total INT)");
        Connection connection = db.open(db.guardedUrl(POSITIVE));
        db.execute("ALTER TABLE sale RENAME COLUMN id TO sale_id");

        run(connection, "INSERT INTO sale VALUES (1, ABS(1))");
        assertThat(violation(() -> run(connection, "INSERT INTO sale VALUES (2, -1)"))
                        .failures()
                        .get(0)
                        .extent()
                        .narrowed())
                .isTrue();
    }

    /** This is listed among the exceptions in docs/guarantees.md. */
    @OnEngines(POSTGRESQL)
    void anInsertFailsOnceIfTheKeyThatItReturnsHasJustBeenRenamed(TestDatabase db) throws SQLException {
        create(db);
        Connection connection = db.open(db.guardedUrl(POSITIVE));
        Connection unrewritten = db.open(db.guardedUrl("rewrite: false\n" + POSITIVE));
        db.execute("ALTER TABLE sale RENAME COLUMN id TO sale_id");

        refusal("42703", () -> prepared(connection, INSERT));
        assertThat(prepared(connection, INSERT) + prepared(unrewritten, INSERT)).isEqualTo(2);
    }

    /** This is listed among the exceptions in docs/guarantees.md. */
    @OnEngines(POSTGRESQL)
    void anUpdateFailsOnceIfItsKeyHasJustChangedToAnotherKindOfType(TestDatabase db) throws SQLException {
        db.execute("CREATE TABLE sale (id TEXT PRIMARY KEY, total INT, shop INT)");
        Connection connection = db.open(db.guardedUrl(PER_SHOP));
        db.execute("ALTER TABLE sale ALTER id TYPE uuid USING CAST(id AS uuid)");
        String update = "UPDATE sale SET shop = 1 WHERE id = '" + UUID.randomUUID() + "' RETURNING 1";

        refusal("42883", () -> run(connection, update));
        run(connection, update);
    }

    @OnEngines(POSTGRESQL)
    void aPoolBelowKeepsItsConnectionWhenTheRowsOfAWarningGainAColumn(TestDatabase db) throws Exception {
        create(db);
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(db.url());
            pool.setMaximumPoolSize(1);
            Connection connection = TxGate.builder()
                    .config(db.file(POSITIVE.replace("}", ", severity: warning}"))
                            .toString())
                    .build()
                    .wrap(pool)
                    .getConnection();
            for (int i = 0; i < 9; i++) {
                run(connection, BAD);
            }
            db.execute("ALTER TABLE sale ADD COLUMN extra INT");
            run(connection, BAD);
        }
        assertThat(db.number("SELECT COUNT(*) FROM sale")).isEqualTo(10);
    }
}
