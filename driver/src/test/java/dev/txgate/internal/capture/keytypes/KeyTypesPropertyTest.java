package dev.txgate.internal.capture.keytypes;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.txgate.TxGate;
import dev.txgate.api.Check;
import dev.txgate.api.CheckResult;
import dev.txgate.api.CheckResult.Status;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import dev.txgate.testing.Verdicts;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Whatever a key's type and the connection's settings, txgate's verdict equals that of the author's own query, run on
 * the real connection in the same transaction. TXGATE_TEST_SEED chooses another run.
 */
class KeyTypesPropertyTest {
    private static final long SEED = Long.parseLong(System.getenv().getOrDefault("TXGATE_TEST_SEED", "1"));

    /** About how many transactions to share out among an engine's setups. */
    private static final int ROUNDS = 3000;

    private final Random random = new Random(SEED);

    /** The first wrong verdict for each setup and type. */
    private final Map<String, String> faults = new LinkedHashMap<>();

    @OnEngines
    void theVerdictEqualsThatOfTheWholeQuery(TestDatabase db) throws SQLException, IOException {
        Connection administrator = ConnectionSetup.administrator(db);
        List<KeyTables> all = new ArrayList<>();
        for (KeyTypeCase type : KeyTypeCase.of(db.engine())) {
            if (!type.declaration().endsWith("multirange") || db.serverVersion() >= 14) {
                all.add(new KeyTables(type, all.size(), administrator, db.engine(), random));
            }
        }
        for (ConnectionSetup setup : ConnectionSetup.of(db.engine())) {
            try (Connection real = setup.connect(db)) {
                List<KeyTables> affected = all.stream()
                        .filter(tables ->
                                setup.families().contains(tables.type().family()))
                        .toList();
                new Session(db, setup, real, affected).run();
            }
        }
        if (!faults.isEmpty()) {
            fail(faults.entrySet().stream()
                    .map(fault -> fault.getKey() + ": " + fault.getValue())
                    .collect(joining("\n", "seed " + SEED + "\n", "")));
        }
    }

    /** One guarded connection, with the checks that hold on the starting rows under its settings. */
    private final class Session {
        private final TestDatabase db;
        private final ConnectionSetup setup;
        private final Connection real;
        private final Map<KeyTables, List<Check>> checks = new LinkedHashMap<>();
        private final TxGateConnection guarded;
        private final Verdicts verdicts = new Verdicts();
        private final Map<String, Set<CheckResult.Extent>> caught = new HashMap<>();

        Session(TestDatabase db, ConnectionSetup setup, Connection real, List<KeyTables> affected) throws SQLException {
            this.db = db;
            this.setup = setup;
            this.real = real;
            TxGate.Builder builder = TxGate.builder().listener(verdicts);
            for (KeyTables tables : affected) {
                Set<String> broken = KeyTables.broken(real, tables.checks());
                List<Check> held = tables.checks().stream()
                        .filter(check -> !broken.contains(check.name()))
                        .toList();
                assertThat(held).as("the checks that hold: %s", label(tables)).hasSizeGreaterThan(1);
                held.forEach(builder::check);
                checks.put(tables, held);
            }
            guarded = builder.build().wrap(real);
            guarded.setAutoCommit(false);
        }

        void run() throws SQLException {
            for (KeyTables tables : checks.keySet()) {
                boolean mustNarrow = tables.type().ordinary() && setup.equals(ConnectionSetup.DEFAULTS);
                for (String template : templates(mustNarrow)) {
                    List<RandomWrite> writes = RandomWrite.transaction(template, tables, db.engine(), random);
                    try {
                        compare(tables, writes);
                    } catch (RuntimeException e) {
                        addFault(tables, writes, "throws " + e);
                        guarded.rollback();
                        tables.restore();
                    }
                }
                for (Check check : tables.checks()) {
                    Set<CheckResult.Extent> extents = caught.getOrDefault(check.name(), Set.of());
                    if (mustNarrow && extents.stream().noneMatch(CheckResult.Extent::narrowed)) {
                        faults.put(
                                label(tables) + ", " + check.name(), "no narrowed run caught a violation: " + extents);
                    }
                }
            }
        }

        /** Returns the templates in turn, in a random order, for this type's share of the rounds. */
        private List<String> templates(boolean mustNarrow) {
            List<String> all = new ArrayList<>(RandomWrite.TEMPLATES);
            Collections.shuffle(all, random);
            int share = ROUNDS / ConnectionSetup.of(db.engine()).size() / checks.size();
            int least = setup.equals(ConnectionSetup.DEFAULTS) ? all.size() * (mustNarrow ? 4 : 1) : 1;
            return IntStream.range(0, Math.max(share, least))
                    .mapToObj(i -> all.get(i % all.size()))
                    .toList();
        }

        private void compare(KeyTables tables, List<RandomWrite> writes) throws SQLException {
            SQLException failure = attempt(writes, guarded);
            if (failure != null) {
                guarded.rollback();
                if (attempt(writes, real) == null) {
                    addFault(tables, writes, "only the guarded write throws " + failure);
                }
                real.rollback();
                return;
            }
            Set<String> expected = KeyTables.broken(real, checks.get(tables));
            // A commit sends other SQL than check() does: it locks, and may join the checks into one statement.
            boolean commits = random.nextInt(3) > 0;
            verdicts.take();
            List<CheckResult> results = List.of();
            String sqlState = "00000";
            try {
                if (commits) {
                    guarded.commit();
                    tables.restore();
                } else {
                    results = guarded.check().results();
                }
            } catch (SQLException e) {
                sqlState = e.getSQLState();
                failure = e;
            }
            results = commits ? verdicts.takeResults() : results;
            guarded.rollback();

            Set<String> actual = new TreeSet<>();
            for (CheckResult result : results) {
                if (result.status() == Status.FAIL) {
                    actual.add(result.check().name());
                    caught.computeIfAbsent(result.check().name(), unused -> new HashSet<>())
                            .add(result.extent());
                } else if (result.status() != Status.PASS) {
                    actual.add(result.check().name() + " " + result.status() + " " + result.note());
                }
            }
            String expectedState = commits && !expected.isEmpty() ? "23514" : "00000";
            // With another plan, MySQL can give another answer for the starting rows, such as those with a date of
            // zeros.
            boolean wrong = !actual.equals(expected) || !expectedState.equals(sqlState);
            if (wrong && KeyTables.broken(real, checks.get(tables)).isEmpty()) {
                String ending = failure == null ? "returns" : "throws " + sqlState + " " + firstLine(failure);
                addFault(
                        tables,
                        writes,
                        "the queries find %s and txgate %s; %s %s"
                                .formatted(expected, actual, commits ? "commit()" : "check()", ending));
            }
        }

        private void addFault(KeyTables tables, List<RandomWrite> writes, String fault) {
            faults.putIfAbsent(label(tables), writes + ": " + fault);
        }

        private String label(KeyTables tables) {
            return setup + ", " + tables.type().declaration();
        }
    }

    /** Returns what the writes throw, or null. Many values do not fit their column, or are duplicates. */
    private static SQLException attempt(List<RandomWrite> writes, Connection connection) {
        try {
            for (RandomWrite write : writes) {
                write.run(connection);
            }
            return null;
        } catch (SQLException e) {
            return e;
        }
    }

    private static String firstLine(SQLException e) {
        return e.getMessage().lines().findFirst().orElse("");
    }
}
