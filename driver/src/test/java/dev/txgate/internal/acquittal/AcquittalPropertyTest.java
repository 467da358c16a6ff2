package dev.txgate.internal.acquittal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.TxGate;
import dev.txgate.api.Check;
import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.Threshold;
import dev.txgate.api.TxGateConnection;
import dev.txgate.internal.plan.Acquittal.ShortCut;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * A check that passes has no violation that it did not have before, and one that fails has some. The truth is the author's
 * own query on the real connection. TXGATE_TEST_SEED and TXGATE_TEST_ROUNDS choose another or a longer run.
 */
class AcquittalPropertyTest {
    private static final long SEED = Long.parseLong(System.getenv().getOrDefault("TXGATE_TEST_SEED", "1"));
    private static final int ROUNDS = Integer.parseInt(System.getenv().getOrDefault("TXGATE_TEST_ROUNDS", "250"));
    private static final int ROUNDS_FOR_RULES = 125;
    private static final int ROUNDS_FOR_DATA = 25;

    private final Random random = new Random(SEED);
    private final Map<ShortCut, Integer> fired = new EnumMap<>(ShortCut.class);
    private final Map<Check, List<String>> before = new HashMap<>();
    private List<Check> checks;
    private int refusals;

    @OnEngines
    void aShortCutNeverHidesANewViolation(TestDatabase db) throws SQLException {
        RandomBank.create(db);
        RandomBank bank = new RandomBank(random, db.engine());
        Connection real = db.bare();
        if (db.engine() == Engine.POSTGRESQL) {
            TestDatabase.run(real, "SET jit = off"); // it takes tables without statistics for large ones
        }
        // SQLite may keep any number as a float, so only its counts are followed.
        Set<ShortCut> expected = EnumSet.allOf(ShortCut.class);
        if (db.engine() == Engine.SQLITE) {
            expected.remove(ShortCut.EQUAL_CHANGES);
        }
        TxGateConnection guarded = null;
        for (int round = 0; round < ROUNDS || (!fired.keySet().containsAll(expected) && round < 4 * ROUNDS); round++) {
            if (round % ROUNDS_FOR_RULES == 0) {
                guarded = guard(real, bank);
            }
            if (round % ROUNDS_FOR_DATA == 0) {
                bank.refill(real);
                real.commit();
                for (Check check : checks) {
                    before.put(check, violations(real, check));
                }
            }
            bank.log.clear();
            for (int scripts = random.nextInt(4) == 0 ? 2 : 1; scripts > 0; scripts--) {
                bank.write(guarded);
            }
            judge(real, guarded.check().results(), "seed " + SEED + ", round " + round + ": " + bank.log);
            guarded.rollback();
        }
        assertThat(fired.keySet()).as("the short cuts that fired, of %s", fired).containsAll(expected);
        assertThat(refusals).as("new violations that were found").isGreaterThan(ROUNDS);
    }

    private TxGateConnection guard(Connection real, RandomBank bank) throws SQLException {
        Set<String> queries = new LinkedHashSet<>(RandomBank.RULES);
        while (queries.size() < 50) {
            queries.add(bank.rule());
        }
        checks = new ArrayList<>();
        for (String query : queries) {
            checks.add(Check.builder("c" + checks.size(), query)
                    .returns(Check.Returns.ROWS)
                    .build());
            if (random.nextInt(4) == 0 || query.endsWith("amount < 0")) {
                checks.add(Check.builder("c" + checks.size(), query)
                        .returns(Check.Returns.ROWS)
                        .threshold(Threshold.of(Threshold.Operator.MUST_BE_LESS_THAN, 2))
                        .build());
            }
        }
        TxGate.Builder builder = TxGate.builder();
        checks.forEach(builder::check);
        TxGateConnection guarded = builder.build().wrap(real);
        guarded.setAutoCommit(false);
        return guarded;
    }

    private void judge(Connection real, List<CheckResult> results, String where) throws SQLException {
        Map<String, CheckResult> byName = new HashMap<>();
        results.forEach(result -> byName.put(result.check().name(), result));
        for (Check check : checks) {
            CheckResult result = byName.get(check.name());
            List<String> now = violations(real, check);
            boolean hasBudget = !check.threshold().equals(Threshold.ZERO);
            boolean worse = hasBudget
                    ? now.size() > Math.max(1, before.get(check).size())
                    : !before.get(check).containsAll(now);
            String what = "%s %s, from %s to %s, %s; %s"
                    .formatted(
                            check.query(),
                            check.threshold(),
                            before.get(check),
                            now,
                            result == null ? "not run" : result.extent() + " " + result.note(),
                            where);
            if (result == null || result.status() == Status.PASS) {
                assertThat(worse).as(what).isFalse();
            } else {
                assertThat(result.status()).as(what).isEqualTo(Status.FAIL);
                assertThat(now).as(what).hasSizeGreaterThan(hasBudget ? 1 : 0);
                refusals += worse ? 1 : 0;
            }
            for (ShortCut shortCut : ShortCut.values()) {
                if (result != null && result.extent().reason().equals(shortCut.inWords())) {
                    assertThat(result.status()).as(what).isEqualTo(Status.PASS);
                    fired.merge(shortCut, 1, Integer::sum);
                }
            }
        }
    }

    private static List<String> violations(Connection real, Check check) throws SQLException {
        List<String> found = new ArrayList<>();
        try (Statement statement = real.createStatement();
                ResultSet rows = statement.executeQuery(check.query())) {
            while (rows.next()) {
                found.add(String.valueOf(rows.getString(1)));
            }
        }
        return found;
    }
}
