package dev.txgate.internal.gate;

import static dev.txgate.testing.Shop.refusal;
import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.TxGate;
import dev.txgate.testing.Engine;
import dev.txgate.testing.Logs;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.List;
import org.junit.jupiter.api.Timeout;

class ReloadTest {
    private static final String NOTES = "checks:\n  - name: notes\n    query: SELECT * FROM notes WHERE n < 0\n";
    private static final String BAD_ORDER = "INSERT INTO orders (total) VALUES (-5)";
    private static final String BAD_NOTE = "INSERT INTO notes VALUES (1, -1)";

    private Path file;
    private TxGate gate;

    private Connection start(TestDatabase db, String yaml) throws Exception {
        Shop.create(db);
        file = db.file(yaml);
        gate = TxGate.builder().config(file.toString()).build();
        Connection connection = gate.wrap(db.bare());
        connection.setAutoCommit(false);
        return connection;
    }

    private void edit(String yaml) throws Exception {
        Files.writeString(file, yaml);
        gate.reload();
    }

    @OnEngines
    void aTransactionFinishesUnderTheChecksThatItStartedWith(TestDatabase db) throws Exception {
        Connection connection = start(db, NOTES);
        run(connection, BAD_NOTE);
        edit(Shop.POSITIVE);
        run(connection, BAD_ORDER);
        assertThat(violation(connection::commit).failures())
                .extracting(result -> result.check().name())
                .containsExactly("notes");

        run(connection, BAD_NOTE);
        edit(NOTES);
        run(connection, "UPDATE notes SET n = -2");
        connection.commit();
        assertThat(db.number("SELECT n FROM notes")).isEqualTo(-2);
    }

    @OnEngines
    void transactionsThatOpenWithASavepointOrBeginMeetAnEditToo(TestDatabase db) throws Exception {
        Connection connection = start(db, NOTES);
        edit(Shop.POSITIVE);
        run(connection, "SAVEPOINT s", BAD_ORDER);
        connection.commit();
        connection.setTransactionIsolation(connection.getTransactionIsolation());
        run(connection, "SAVEPOINT s", BAD_ORDER);
        violation(connection::commit);

        connection.setAutoCommit(true);
        edit(NOTES);
        run(connection, "BEGIN", "COMMIT", "BEGIN", BAD_NOTE);
        violation(() -> run(connection, "COMMIT"));
        assertThat(db.number("SELECT COUNT(*) FROM notes")).isZero();
    }

    @OnEngines
    void aStatementThatWasPreparedBeforeTheEditMeetsTheNewChecks(TestDatabase db) throws Exception {
        Connection connection = start(db, "mode: off\n");
        connection.setAutoCommit(true);
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO orders (total) VALUES (?)")) {
            insert.setInt(1, -1);
            insert.executeUpdate();
            edit(Shop.POSITIVE);
            violation(insert::executeUpdate);

            edit("mode: observe\n" + Shop.POSITIVE);
            insert.executeUpdate();
            edit(Shop.POSITIVE);
            insert.addBatch();
            assertThat(refusal("23514", insert::executeBatch).getMessage()).contains("positive");
        }
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isEqualTo(2);
    }

    @OnEngines(Engine.H2)
    void aBadFileKeepsTheOldChecksAndLogsWhy(TestDatabase db) throws Exception {
        Connection connection = start(db, Shop.POSITIVE);
        try (Logs logs = new Logs()) {
            for (String yaml : List.of("", "checks: [", "concurrency: {lockTable: locks}\n" + NOTES)) {
                String why = refusal("TG003", () -> edit(yaml)).getMessage();
                assertThat(logs.lines()).last().asString().contains("the old checks stay", why);
            }
        }
        run(connection, BAD_ORDER);
        violation(connection::commit);
    }

    @OnEngines
    void anEditThatDoesNotFitTheSchemaKeepsTheOldChecksAndHarmsNoTransaction(TestDatabase db) throws Exception {
        Connection connection = start(db, Shop.POSITIVE);
        try (Logs logs = new Logs()) {
            edit(Shop.POSITIVE.replace("total", "totl"));
            run(connection, "INSERT INTO orders (total) VALUES (5)");
            connection.commit();
            run(connection, BAD_ORDER);
            violation(connection::commit);

            assertThat(logs.lines())
                    .filteredOn(line -> line.contains("the old checks stay"))
                    .singleElement()
                    .asString()
                    .containsIgnoringCase("totl");
        }
        assertThat(db.number("SELECT SUM(total) FROM orders")).isEqualTo(5);
    }

    @OnEngines(Engine.H2)
    void aCheckThatIsBrokenAlreadyCanBeDisarmed(TestDatabase db) throws Exception {
        String broken = Shop.POSITIVE.replace("total", "totl");
        Connection connection = start(db, broken);
        edit("mode: observe\n" + broken);
        run(connection, BAD_ORDER);
        connection.commit();

        assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
    }

    @OnEngines(Engine.H2)
    @Timeout(60)
    void withAnIntervalAnEditIsTakenUpByItself(TestDatabase db) throws Exception {
        Connection connection = start(db, "reload: 50ms\n" + NOTES);
        Files.writeString(file, Shop.POSITIVE);
        while (!gate.checks().get(0).name().equals("positive")) {
            Thread.sleep(20);
        }

        run(connection, BAD_ORDER);
        violation(connection::commit);
    }

    @OnEngines(Engine.H2)
    void aConnectionThatAWebServersThreadOpensSharesTheGate(TestDatabase db) throws Exception {
        Shop.create(db);
        String url = db.guardedUrl(Shop.POSITIVE);
        Verdicts verdicts = Verdicts.of(db.open(url));
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader child = new URLClassLoader(new URL[0], own)) {
            Thread.currentThread().setContextClassLoader(child);
            run(db.open(url), "INSERT INTO orders (total) VALUES (5)");
        } finally {
            Thread.currentThread().setContextClassLoader(own);
        }

        assertThat(verdicts.take()).hasSize(1);
    }

    @OnEngines
    void tryingAnEditRunsNoneOfItsChecks(TestDatabase db) throws Exception {
        Connection connection = start(db, NOTES);
        db.execute("INSERT INTO orders (total) VALUES (5)");
        edit(Shop.POSITIVE + "  - name: slow\n    watch: []\n    returns: value\n    query: " + Shop.endless(db));
        run(connection, BAD_ORDER);

        violation(connection::commit);
    }
}
