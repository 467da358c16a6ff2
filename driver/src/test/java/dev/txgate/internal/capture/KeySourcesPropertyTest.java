package dev.txgate.internal.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.CheckResult;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * No source of keys misses one. Each check here fails for every key, so the rows that it lists are the keys that it was
 * run for. They must include each key whose sum the transaction has changed. TXGATE_TEST_SEED and TXGATE_TEST_ROUNDS
 * choose another or a longer run.
 */
class KeySourcesPropertyTest {
    private static final long SEED = Long.parseLong(System.getenv().getOrDefault("TXGATE_TEST_SEED", "1"));
    private static final int ROUNDS = Integer.parseInt(System.getenv().getOrDefault("TXGATE_TEST_ROUNDS", "600"));
    private static final int SCHEMAS = 20;

    /** For each check, its value for the key {@code k.k}. */
    private static final Map<String, String> SUMS = Map.of(
            "by_order", "(SELECT COALESCE(SUM(amount), 0) FROM line WHERE line.ord_id = k.k)",
            "by_item", "(SELECT COALESCE(SUM(amount), 0) FROM line WHERE line.item = k.k)",
            "totals", "(SELECT COALESCE(SUM(total), 0) FROM ord WHERE ord.id = k.k)",
            "by_customer", "(SELECT COALESCE(SUM(total), 0) FROM ord WHERE ord.cust = k.k)");

    private int narrowed;
    private int changed;

    @OnEngines
    void everyChangedKeyIsChecked(TestDatabase db) throws SQLException {
        Random random = new Random(SEED);
        RandomLedger ledger = new RandomLedger(db, random);
        ledger.create();
        StringBuilder checks = new StringBuilder("checks:\n");
        new TreeMap<>(SUMS)
                .forEach((name, sum) -> checks.append(
                        "  - {name: %s, query: 'SELECT k.k FROM k WHERE %s <> -999'}\n".formatted(name, sum)));
        for (int schema = 0; schema < SCHEMAS; schema++) {
            List<String> triggers = ledger.replaceTriggers(schema % 4);
            String settings =
                    List.of("", "", "rewrite: false\n", "maxKeys: 2\n", "").get(schema % 5);
            Connection real = db.bare();
            try (TxGateConnection guarded = db.guarded(settings + checks, real).unwrap(TxGateConnection.class)) {
                for (int round = 0; round < ROUNDS / SCHEMAS; round++) {
                    List<String> log = new ArrayList<>(List.of("seed " + SEED, settings.strip(), triggers.toString()));
                    transaction(ledger, guarded, real, log);
                }
            }
        }
        assertThat(narrowed).as("the narrowed runs among %d", changed).isGreaterThan(changed / 2);
    }

    private void transaction(RandomLedger ledger, TxGateConnection guarded, Connection real, List<String> log)
            throws SQLException {
        Map<String, List<Long>> before = sums(real);
        for (int writes = 1 + ledger.random().nextInt(3); writes > 0; writes--) {
            Savepoint savepoint = guarded.setSavepoint();
            boolean undo = ledger.random().nextInt(8) == 0;
            try {
                ledger.write(guarded, log);
            } catch (SQLException e) {
                // Elsewhere the transaction goes on, with what a batch has written so far.
                undo |= ledger.db().engine() == Engine.POSTGRESQL;
                log.add("failed: " + e.getSQLState());
            }
            if (undo) {
                guarded.rollback(savepoint);
                log.add("undone");
            }
        }
        Map<String, List<Long>> after = sums(real);
        Map<String, CheckResult> results = guarded.check().results().stream()
                .collect(Collectors.toMap(result -> result.check().name(), result -> result));
        for (String name : SUMS.keySet()) {
            List<Integer> keys = IntStream.rangeClosed(1, RandomLedger.KEYS)
                    .filter(key -> !before.get(name)
                            .get(key - 1)
                            .equals(after.get(name).get(key - 1)))
                    .boxed()
                    .toList();
            CheckResult result = results.get(name);
            if (!keys.isEmpty()) {
                assertThat(result).as("%s after %s", name, log).isNotNull();
                assertThat(result.rows().values().stream()
                                .map(row -> ((Number) row.get(0)).intValue())
                                .toList())
                        .as("%s, %s, %s after %s", name, result.extent(), result.note(), log)
                        .containsAll(keys);
                changed++;
                narrowed += result.extent().narrowed() ? 1 : 0;
            }
        }
        guarded.rollback();
    }

    private static Map<String, List<Long>> sums(Connection real) throws SQLException {
        Map<String, List<Long>> sums = new HashMap<>();
        try (Statement statement = real.createStatement()) {
            for (Map.Entry<String, String> sum : SUMS.entrySet()) {
                try (ResultSet rows = statement.executeQuery("SELECT " + sum.getValue() + " FROM k ORDER BY k.k")) {
                    while (rows.next()) {
                        sums.computeIfAbsent(sum.getKey(), name -> new ArrayList<>())
                                .add(rows.getLong(1));
                    }
                }
            }
        }
        return sums;
    }
}
