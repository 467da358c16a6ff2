package dev.txgate.benchmarks;

import dev.txgate.benchmarks.TpccTerminal.Kind;
import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/**
 * TPC-C under its own consistency conditions, against the bare driver. Both sides take turns on one database, at its
 * default isolation level. A round is the mix once, shuffled, and each terminal takes the next transaction from it as
 * soon as it is free.
 */
final class Tpcc {
    private static final int ROUNDS = 41;
    private static final String USAGE =
            "Write tpcc, or tpcc:ENGINE:TERMINALS:ROUNDS with postgresql, mysql or mariadb, such as tpcc:mysql:4:5";

    private Tpcc() {}

    /** Runs {@code tpcc} in full, or one case of it such as {@code tpcc:mysql:4:5}. */
    static void run(String part) throws Exception {
        if (part.equals("tpcc")) {
            // The first case is run twice: while the JIT compiler is still at work on txgate, and once it has finished.
            run(Engine.POSTGRESQL, List.of(1, 1, 4), ROUNDS);
            run(Engine.MYSQL, List.of(1, 4), ROUNDS);
        } else if (part.matches("tpcc:(?i:postgresql|mysql|mariadb)(:[1-9]\\d*){2}")) {
            String[] words = part.toUpperCase(Locale.ROOT).split(":", -1);
            run(Engine.valueOf(words[1]), List.of(Integer.parseInt(words[2])), Integer.parseInt(words[3]));
        } else {
            throw new IllegalArgumentException(USAGE);
        }
    }

    private static void run(Engine engine, List<Integer> terminalCounts, int rounds) throws Exception {
        try (TestDatabase db = new TestDatabase(engine)) {
            TpccDatabase.load(db);
            String guardedUrl = db.guardedUrl(TpccDatabase.checks());
            new TpccTerminal(db.open(guardedUrl), 1).requireRefusals();
            for (int terminals : terminalCounts) {
                compare(db, guardedUrl, terminals, rounds);
                TpccDatabase.requireConsistency(db);
                System.out.println("  All conditions hold.");
            }
        }
    }

    private static void compare(TestDatabase db, String guardedUrl, int terminals, int rounds) throws Exception {
        int warmUp = rounds / 2;
        ExecutorService threads = Executors.newFixedThreadPool(terminals);
        try {
            Side bare = new Side("bare driver", terminals(db, db.url(), terminals), threads, warmUp);
            Side gate = new Side("txgate", terminals(db, guardedUrl, terminals), threads, warmUp);
            new Comparison()
                    .rounds(rounds, warmUp)
                    .side(bare.name, bare::round)
                    .side(gate.name, gate::round)
                    .print(
                            "%s, TPC-C, %d terminal%s, %d transactions"
                                    .formatted(db.engine(), terminals, terminals == 1 ? "" : "s", mix(0).size()),
                            1);
            bare.print();
            gate.print();
        } finally {
            threads.shutdown();
        }
    }

    /** Four terminals are two for each warehouse, so they contend. */
    private static List<TpccTerminal> terminals(TestDatabase db, String url, int count) throws SQLException {
        List<TpccTerminal> terminals = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            terminals.add(new TpccTerminal(db.open(url), 1 + i % TpccDatabase.WAREHOUSES));
        }
        return terminals;
    }

    /** Returns a round's kinds, which are the same for both sides. */
    private static List<Kind> mix(int round) {
        List<Kind> kinds = new ArrayList<>();
        Stream.of(Kind.values()).forEach(kind -> kinds.addAll(Collections.nCopies(kind.share, kind)));
        Collections.shuffle(kinds, new Random(round));
        return kinds;
    }

    /** One committed transaction. Its time includes the attempts that were aborted. */
    private record Sample(Kind kind, long nanos, int aborts) {}

    private static final class Side {
        private final String name;
        private final List<TpccTerminal> terminals;
        private final ExecutorService threads;
        private final List<Sample> samples = new ArrayList<>();
        // Each side has inputs of its own, or the second would find its rows in the cache.
        private final Random seeds;

        private int round;

        Side(String name, List<TpccTerminal> terminals, ExecutorService threads, int warmUp) {
            this.name = name;
            this.terminals = terminals;
            this.threads = threads;
            this.seeds = new Random(name.hashCode() + (long) terminals.size());
            this.round = -warmUp;
        }

        void round() throws Exception {
            Queue<Kind> kinds = new ConcurrentLinkedQueue<>(mix(round));
            List<Callable<List<Sample>>> work = new ArrayList<>();
            terminals.forEach(terminal -> work.add(() -> drain(kinds, terminal)));
            for (Future<List<Sample>> done : threads.invokeAll(work)) {
                List<Sample> some = done.get();
                if (round >= 0) {
                    samples.addAll(some);
                }
            }
            round++;
        }

        private List<Sample> drain(Queue<Kind> kinds, TpccTerminal terminal) throws SQLException {
            List<Sample> done = new ArrayList<>();
            for (Kind kind = kinds.poll(); kind != null; kind = kinds.poll()) {
                long start = System.nanoTime();
                int aborts = terminal.run(kind, seeds.nextLong());
                done.add(new Sample(kind, System.nanoTime() - start, aborts));
            }
            return done;
        }

        void print() {
            System.out.printf("  %-12s", name);
            for (Kind kind : Kind.values()) {
                long[] nanos = samples.stream()
                        .filter(sample -> sample.kind() == kind)
                        .mapToLong(Sample::nanos)
                        .sorted()
                        .toArray();
                System.out.printf(" %s %.0f us,", kind.title, nanos[nanos.length / 2] / 1e3);
            }
            long aborted =
                    samples.stream().filter(sample -> sample.aborts() > 0).count();
            System.out.printf(
                    " aborted %.2f%% (%d of %d, with %d retries)%n",
                    100.0 * aborted / samples.size(),
                    aborted,
                    samples.size(),
                    samples.stream().mapToInt(Sample::aborts).sum());
        }
    }
}
