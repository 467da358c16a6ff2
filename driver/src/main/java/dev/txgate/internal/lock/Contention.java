package dev.txgate.internal.lock;

import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Which checks' writers must queue, as one process has learned from its deadlocks on one database. Checks are known by
 * their lock ids. Thread-safe.
 *
 * <p>A queue costs round trips and concurrency, so each check gets the least that works. It starts with none. A deadlock
 * brings it to {@link QueueScope#KEY}. If deadlocks go on there, as when the optimizer scans a small table or transactions
 * take two keys in opposite orders, it goes to {@link QueueScope#CHECK}. It steps back when nobody has had to wait for a
 * while. That while is counted in transactions, so that the few which are lost in learning again stay a small share.
 *
 * <p>Checks that were in a deadlock together move as one group. If only one of them were queued for as a whole, a
 * transaction would come to its lock late, holding rows that the one ahead needs for the others.
 */
public final class Contention {
    /** After so many transactions in a row that found the queue empty, a check steps back. */
    private static final int CALM = 1000;

    /** Writers meet at a whole check's lock whether or not they still conflict, so keys are tried again after so many. */
    private static final int RETRY_KEYS = 5000;

    /** A setback is forgotten after so many queued transactions. */
    private static final int SETBACK = 200;

    /** Some of the first queued transactions lose to those that began before there was a queue. */
    private static final int SETBACKS_TO_WIDEN = 4;

    /** Where even the wait for a whole check keeps running out, the queue only adds delay, and pauses. */
    private static final int SETBACKS_TO_PAUSE = 12;

    private static final Duration PAUSE = Duration.ofSeconds(10);

    private final Map<Long, CheckGroup> contended = new ConcurrentHashMap<>();
    private final Set<Long> queried = ConcurrentHashMap.newKeySet();
    private final Map<String, WaitingLine> lines = new HashMap<>();

    private volatile long tightenings;

    /** What a check's writers queue for. */
    public enum QueueScope {
        NONE,
        /** The keys that they write, as far as those are known and the check reads no further. */
        KEY,
        /** The whole check, before they lock any row of its tables. */
        CHECK
    }

    /** How a transaction fared in the queue. */
    public enum QueueWait {
        FOUND_EMPTY,
        WAITED,
        GAVE_UP
    }

    private final class CheckGroup {
        final Set<Long> checks = new HashSet<>();

        QueueScope scope = QueueScope.KEY;
        long pausedUntil = System.nanoTime();
        int transactions;
        int calm;
        int setbacks;

        void moveTo(QueueScope next) {
            scope = next;
            transactions = 0;
            calm = 0;
            setbacks = 0;
        }

        void passed(QueueWait wait) {
            if (wait == QueueWait.GAVE_UP) {
                setBack();
                return;
            }
            setbacks = Math.max(0, setbacks - 1);
            calm = wait == QueueWait.FOUND_EMPTY ? calm + 1 : 0;
            if (scope == QueueScope.CHECK && (calm >= CALM || ++transactions >= RETRY_KEYS)) {
                moveTo(QueueScope.KEY);
            } else if (calm >= CALM) {
                checks.forEach(contended::remove);
            }
        }

        void setBack() {
            calm = 0;
            setbacks += SETBACK;
            if (scope == QueueScope.KEY && setbacks > SETBACK * (SETBACKS_TO_WIDEN - 1)) {
                moveTo(QueueScope.CHECK);
                tighten();
            } else if (setbacks > SETBACK * (SETBACKS_TO_PAUSE - 1)) {
                pausedUntil = System.nanoTime() + PAUSE.toNanos();
                setbacks = 0;
            }
        }
    }

    /** This process's transactions that hold one lock or wait for it. */
    private static final class WaitingLine {
        int length;
        long departures;
    }

    public boolean isEmpty() {
        return contended.isEmpty();
    }

    /** Returns how often a check has got a queue, or a wider one. */
    public long tightenings() {
        return tightenings;
    }

    private synchronized void tighten() {
        tightenings++;
    }

    public synchronized QueueScope scope(long check) {
        CheckGroup known = contended.get(check);
        return known == null || System.nanoTime() - known.pausedUntil < 0 ? QueueScope.NONE : known.scope;
    }

    /** Returns the checks of this one's group. */
    public synchronized Set<Long> group(long check) {
        CheckGroup known = contended.get(check);
        return known == null ? Set.of(check) : Set.copyOf(known.checks);
    }

    /** Notes whether a commit has needed the check's query. Without one it locks nothing, and causes no deadlock. */
    public void noteRun(long check, boolean query) {
        if (!query) {
            queried.remove(check);
        } else if (!queried.contains(check)) {
            queried.add(check);
        }
    }

    public boolean lastRanQuery(long check) {
        return queried.contains(check);
    }

    /**
     * Notes a transaction that was lost to a deadlock.
     *
     * @param suspects the checks that may have caused it
     * @param queuedAt the scopes under which it had queued
     */
    public synchronized void deadlocked(Set<Long> suspects, Map<Long, QueueScope> queuedAt) {
        if (suspects.isEmpty()) {
            return;
        }
        CheckGroup group = suspects.stream()
                .map(contended::get)
                .filter(Objects::nonNull)
                .max(Comparator.comparing(known -> known.scope))
                .orElseGet(CheckGroup::new);
        boolean hadQueued = group.checks.stream().anyMatch(check -> queuedAt.get(check) == QueueScope.KEY);
        for (long suspect : suspects) {
            if (group.checks.addAll(group(suspect))) {
                tighten();
            }
        }
        group.checks.forEach(check -> contended.put(check, group));
        group.calm = 0;
        if (hadQueued && group.scope == QueueScope.KEY) {
            group.setBack();
        }
    }

    /** Notes a transaction that has queued. One that did so under an earlier scope says nothing of the present one. */
    public synchronized void passed(Map<Long, QueueScope> queuedAt, QueueWait wait) {
        Set<CheckGroup> groups = new HashSet<>();
        queuedAt.forEach((check, scope) -> {
            CheckGroup known = contended.get(check);
            if (known != null && known.scope == scope) {
                groups.add(known);
            }
        });
        groups.forEach(group -> group.passed(wait));
    }

    /** Joins the line for a lock, and returns whether anybody is ahead. */
    public synchronized boolean join(String lock) {
        return lines.computeIfAbsent(lock, name -> new WaitingLine()).length++ > 0;
    }

    public synchronized void leave(Collection<String> locks) {
        for (String lock : locks) {
            lines.computeIfPresent(lock, (name, line) -> {
                line.departures++;
                return --line.length == 0 ? null : line;
            });
        }
    }

    /** Returns a number that grows while the lines for these locks move. */
    public synchronized long departures(Collection<String> locks) {
        long sum = 0;
        for (String lock : locks) {
            WaitingLine line = lines.get(lock);
            sum += line == null ? 0 : line.departures;
        }
        return sum;
    }
}
