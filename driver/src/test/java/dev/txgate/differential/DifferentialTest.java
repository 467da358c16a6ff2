package dev.txgate.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.txgate.api.CheckResult;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;

/**
 * Good work behaves through txgate as on the bare driver, whatever the driver's options. Each piece of work runs on both
 * from the same rows, and the two transcripts must be equal. Add work to {@link StatementWork} or {@link JdbcWork}, and
 * options to {@link DriverOptions}. Leave out only what docs/guarantees.md lists as an exception.
 */
class DifferentialTest {
    @OnEngines
    @Timeout(300)
    void goodWorkBehavesAsOnTheBareDriver(TestDatabase db) throws SQLException {
        compare(db, new ShopDatabase(db, true), DriverOptions.of(db.engine()));
    }

    @OnEngines({Engine.MARIADB, Engine.MYSQL})
    void withoutRewritingEvenKeysThatWereNotAskedForAreAsOnTheBareDriver(TestDatabase db) throws SQLException {
        compare(db, new ShopDatabase(db, false), DriverOptions.of(db.engine()).subList(0, 2));
    }

    private static void compare(TestDatabase db, ShopDatabase shop, List<DriverOptions> optionsToTry)
            throws SQLException {
        boolean losesBulk = shop.showsThatKeysWereAskedFor() && db.engine() == Engine.MARIADB;
        FaultReport report = new FaultReport(everyOption(db));
        for (CommitMode mode : CommitMode.values()) {
            List<Work> works = Stream.concat(StatementWork.ALL.stream(), JdbcWork.ALL.stream())
                    .filter(work ->
                            work.engines().contains(db.engine()) && work.modes().contains(mode))
                    .filter(work -> !(losesBulk && work.equals(StatementWork.BULK_INSERT)))
                    .toList();
            for (DriverOptions options : optionsToTry) {
                List<Client> bare;
                try (Connection connection = options.connect(db.url())) {
                    bare = run(works, shop, connection, mode);
                }
                if (options.equals(DriverOptions.DEFAULTS)) {
                    requireSuccess(works, bare, mode);
                }
                for (DriverOptions given : options.fromEachSource()) {
                    List<Client> guarded = runGuarded(works, shop, given, mode, report);
                    for (int i = 0; i < works.size(); i++) {
                        String name = works.get(i).name();
                        guarded.get(i)
                                .transcript()
                                .differencesFrom(bare.get(i).transcript())
                                .forEach((label, sides) -> report.add(given, mode, name + ": " + label, sides));
                    }
                }
            }
        }
        report.assertEmpty();
    }

    @OnEngines
    void aBadWriteIsRefusedWithEveryOption(TestDatabase db) throws SQLException {
        ShopDatabase shop = new ShopDatabase(db, true);
        FaultReport report = new FaultReport(everyOption(db));
        for (DriverOptions options : everyOption(db)) {
            for (CommitMode mode : CommitMode.values()) {
                try (Connection connection = options.connect(shop.guardedUrl())) {
                    connection.setAutoCommit(mode == CommitMode.AUTO_COMMIT);
                    // Each breaks one check, and all but the first do so in the last row that they write.
                    for (String sql : List.of(
                            "INSERT INTO orders (customer, total) VALUES ('ann', -?)",
                            "INSERT INTO orders (customer, total) VALUES ('ann', ?), ('dee', 101)",
                            "UPDATE orders SET total = total + 101 WHERE total > ?",
                            "UPDATE order_lines SET order_id = order_id + 2 WHERE amount >= ?")) {
                        shop.restoreRows();
                        List<String> before = shop.storedRows();
                        SQLException refusal = catchThrowableOfType(SQLException.class, () -> commit(connection, sql));
                        boolean stored = !shop.storedRows().equals(before);
                        String state = refusal == null ? "no exception" : refusal.getSQLState();
                        if (stored || !"23514".equals(state)) {
                            report.add(options, mode, sql, state + (stored ? ", and stored" : ", and not stored"));
                        }
                    }
                }
            }
        }
        report.assertEmpty();
    }

    private static void commit(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setInt(1, 1);
            statement.executeUpdate();
        }
        if (!connection.getAutoCommit()) {
            connection.commit();
        }
    }

    private static List<Client> runGuarded(
            List<Work> works, ShopDatabase shop, DriverOptions options, CommitMode mode, FaultReport report)
            throws SQLException {
        try (Connection connection = options.connect(shop.guardedUrl())) {
            Verdicts verdicts = Verdicts.of(connection);
            List<Client> clients = run(works, shop, connection, mode);
            connection.unwrap(TxGateConnection.class).removeListener(verdicts);
            List<String> passed = verdicts.takeResults().stream()
                    .filter(result -> result.status() == CheckResult.Status.PASS)
                    .map(result -> result.check().name())
                    .distinct()
                    .toList();
            if (!passed.containsAll(ShopDatabase.ORDER_CHECKS)) {
                report.add(options, mode, "all work", "the only checks that ran and passed: " + passed);
            }
            return clients;
        }
    }

    /** Runs all the work on one connection, as a pool would, and resets the connection after each piece. */
    private static List<Client> run(List<Work> works, ShopDatabase shop, Connection connection, CommitMode mode)
            throws SQLException {
        int isolation = connection.getTransactionIsolation();
        List<Client> clients = new ArrayList<>();
        shop.restartIds();
        for (Work work : works) {
            assertThatCode(shop::restoreRows)
                    .as("restoring the rows before %s, %s", mode, work.name())
                    .doesNotThrowAnyException();
            connection.setAutoCommit(mode == CommitMode.AUTO_COMMIT);
            Client client = new Client(connection, !shop.showsThatKeysWereAskedFor());
            client.perform("the work", () -> work.steps().run(client));
            client.commit();
            client.observeConnection();
            client.observe("the stored rows", shop::storedRows);
            client.perform("resetting the connection", () -> reset(connection, shop.engine(), isolation));
            clients.add(client);
        }
        return clients;
    }

    private static void reset(Connection connection, Engine engine, int isolation) throws SQLException {
        connection.setAutoCommit(false); // so that a transaction that was wrongly left open ends too
        connection.rollback();
        if (engine == Engine.MYSQL) {
            TestDatabase.run(
                    connection, "ROLLBACK"); // with useLocalTransactionState, an error can make rollback() do nothing
        }
        if (connection.isReadOnly()) {
            connection.setReadOnly(false);
        }
        if (connection.getTransactionIsolation() != isolation) {
            connection.setTransactionIsolation(isolation);
        }
        connection.clearWarnings();
    }

    /** Mistyped work would fail alike on both sides, and prove nothing. */
    private static void requireSuccess(List<Work> works, List<Client> bare, CommitMode mode) {
        for (int i = 0; i < works.size(); i++) {
            if (!works.get(i).mayFail()) {
                assertThat(bare.get(i).failedSteps())
                        .as(
                                "the steps that fail on the bare driver: %s, %s",
                                mode, works.get(i).name())
                        .isEmpty();
            }
        }
    }

    private static List<DriverOptions> everyOption(TestDatabase db) {
        return DriverOptions.of(db.engine()).stream()
                .flatMap(options -> options.fromEachSource().stream())
                .toList();
    }
}
