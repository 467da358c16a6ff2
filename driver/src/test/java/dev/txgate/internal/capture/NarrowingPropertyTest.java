package dev.txgate.internal.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.TxGate;
import dev.txgate.api.Check;
import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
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
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * On data where a check held before the transaction, the narrowed verdict equals the whole one. The whole verdict comes
 * from the author's own query on the real connection, so nothing of txgate's is in it. TXGATE_TEST_SEED and
 * TXGATE_TEST_ROUNDS choose another or a longer run.
 */
class NarrowingPropertyTest {
    private static final long SEED = Long.parseLong(System.getenv().getOrDefault("TXGATE_TEST_SEED", "1"));
    private static final int ROUNDS = Integer.parseInt(System.getenv().getOrDefault("TXGATE_TEST_ROUNDS", "250"));

    @OnEngines
    void theNarrowedVerdictEqualsTheWholeOne(TestDatabase db) throws SQLException {
        RandomShop.create(db);
        Random random = new Random(SEED);
        RandomShop shop = new RandomShop(random, db.engine());
        Set<String> queries = new LinkedHashSet<>(RandomShop.NARROW);
        queries.addAll(RandomShop.TRAPS);
        while (queries.size() < RandomShop.NARROW.size() + RandomShop.TRAPS.size() + 28) {
            queries.add(shop.check());
        }
        queries.addAll(RandomShop.checksWithFunctions(db));
        TxGate.Builder builder = TxGate.builder();
        queries.forEach(query -> builder.check(Check.builder(query, query).build()));
        Connection real = db.bare();
        if (db.engine() == Engine.POSTGRESQL) {
            TestDatabase.run(real, "SET jit = off"); // it takes tables without statistics for large ones
        }

        TxGateConnection guarded = builder.build().wrap(real);
        guarded.setAutoCommit(false);

        int caughtNarrowed = 0;
        Set<String> brokenBefore = broken(real, queries);
        // Some seeds catch fewer violations than others, so go on until there are enough.
        for (int round = 0; round < ROUNDS || (caughtNarrowed <= ROUNDS / 2 && round < 4 * ROUNDS); round++) {
            shop.log.clear();
            shop.lineIds = lineIds(real);
            for (int writes = 1 + random.nextInt(3); writes > 0; writes--) {
                Savepoint before = guarded.setSavepoint();
                boolean undo = random.nextInt(8) == 0;
                try {
                    shop.write(guarded);
                } catch (SQLException conflict) {
                    undo = true;
                }
                if (undo) {
                    guarded.rollback(before);
                    shop.log.add("undone");
                }
            }
            Set<String> whole = broken(real, queries);
            Set<String> narrowed = new HashSet<>();
            for (CheckResult result : guarded.check().results()) {
                String query = result.check().query();
                assertThat(result.status()).as("%s: %s", query, result.note()).isIn(Status.PASS, Status.FAIL);
                assertThat(result.extent().reason()).as(query).doesNotContain("could not run");
                if (result.status() == Status.FAIL) {
                    narrowed.add(query);
                    assertThat(result.rows().size())
                            .as("the rows of %s: %s", query, result.note())
                            .isPositive();
                    caughtNarrowed += result.extent().narrowed() && !brokenBefore.contains(query) ? 1 : 0;
                }
            }
            Set<String> newlyBroken = new HashSet<>(whole);
            newlyBroken.removeAll(brokenBefore);
            assertThat(narrowed)
                    .as("seed %d, round %d: %s", SEED, round, shop.log)
                    .containsAll(newlyBroken)
                    .isSubsetOf(whole);

            // Keep the data mostly sound, so that most checks held before each round.
            if (whole.size() <= Math.max(brokenBefore.size(), 8)) {
                real.commit();
                brokenBefore = whole;
            }
            guarded.rollback();
        }
        assertThat(caughtNarrowed).as("violations that a narrowed run found").isGreaterThan(ROUNDS / 2);
    }

    private static Set<String> broken(Connection real, Set<String> queries) throws SQLException {
        Set<String> broken = new HashSet<>();
        try (Statement statement = real.createStatement()) {
            for (String query : queries) {
                try (ResultSet rows = statement.executeQuery(RandomShop.oracle(query))) {
                    if (rows.next() && (!query.startsWith("SELECT COUNT(*)") || rows.getLong(1) > 0)) {
                        broken.add(query);
                    }
                }
            }
        }
        return broken;
    }

    private static List<Long> lineIds(Connection real) throws SQLException {
        List<Long> ids = new ArrayList<>(List.of(1L));
        try (Statement statement = real.createStatement();
                ResultSet rows = statement.executeQuery("SELECT id FROM line ORDER BY id")) {
            while (rows.next()) {
                ids.add(rows.getLong(1));
            }
        }
        return ids;
    }
}
