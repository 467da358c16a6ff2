package dev.txgate.benchmarks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Times several sides in short rounds that take turns, so that a change in the machine's speed hits all alike. */
final class Comparison {
    private final List<String> names = new ArrayList<>();
    private final List<Work> sides = new ArrayList<>();

    private int rounds = 101;
    private int warmUpRounds = 50;
    private Work untimed = () -> {};

    interface Work {
        void run() throws Exception;
    }

    /** Adds a side. The others are given as multiples of the first. */
    Comparison side(String name, Work work) {
        names.add(name);
        sides.add(work);
        return this;
    }

    /** Sets how many rounds are measured, and how many come before them to warm up. */
    Comparison rounds(int measured, int warmUp) {
        rounds = measured;
        warmUpRounds = warmUp;
        return this;
    }

    /** Adds work that is done after each side's turn, and is not timed. */
    Comparison afterEachRound(Work work) {
        untimed = work;
        return this;
    }

    /** Prints each side's median time a call, and the median and the quartiles of its ratio in a round. */
    void print(String title, int callsARound) throws Exception {
        double[][] micros = new double[sides.size()][rounds];
        for (int round = -warmUpRounds; round < rounds; round++) {
            for (int turn = 0; turn < sides.size(); turn++) {
                int side = Math.floorMod(round + turn, sides.size());
                long start = System.nanoTime();
                for (int call = 0; call < callsARound; call++) {
                    sides.get(side).run();
                }
                micros[side][Math.max(round, 0)] = (System.nanoTime() - start) / 1e3 / callsARound;
                untimed.run();
            }
        }
        System.out.println(title);
        for (int side = 0; side < sides.size(); side++) {
            double[] own = micros[side];
            double[] ratios = IntStream.range(0, rounds)
                    .mapToDouble(round -> own[round] / micros[0][round])
                    .sorted()
                    .toArray();
            System.out.printf(
                    "  %-26s %9.1f us  x %.2f (%.2f to %.2f)%n",
                    names.get(side),
                    Arrays.stream(own).sorted().toArray()[rounds / 2],
                    ratios[rounds / 2],
                    ratios[rounds / 4],
                    ratios[3 * rounds / 4]);
        }
    }
}
