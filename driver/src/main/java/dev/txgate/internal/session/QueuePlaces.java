package dev.txgate.internal.session;

import dev.txgate.internal.capture.AnnouncedKeys;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.impact.AnalyzedStatement;
import dev.txgate.internal.impact.KeyCapturePlan;
import dev.txgate.internal.impact.StatementImpact;
import dev.txgate.internal.lock.CheckLock;
import dev.txgate.internal.lock.Contention;
import dev.txgate.internal.lock.Contention.QueueScope;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.RunStrategy;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Works out at which locks of the {@link WriteQueue} one statement must wait. */
public final class QueuePlaces {
    /** A transaction with more keys than this queues for the whole check. */
    private static final int MAX_KEYS = 200;

    /** These are not the locks of READ COMMITTED, whose commits must not wait for a whole transaction's length. */
    private static final String PREFIX = "txgate:queue:";

    /** The names, in the order in which the locks are taken. */
    final Set<String> locks = new TreeSet<>();

    /** The contended checks that the statement bears on. */
    final Map<Long, QueueScope> scopes = new HashMap<>();

    private final AnalyzedStatement sql;
    private final StatementImpact impact;
    private final @Nullable List<@Nullable Object[]> bindings;
    private final Contention contention;

    QueuePlaces(
            AnalyzedStatement sql,
            StatementImpact impact,
            @Nullable List<@Nullable Object[]> bindings,
            Contention contention) {
        this.sql = sql;
        this.impact = impact;
        this.bindings = bindings;
        this.contention = contention;
    }

    /** Returns whether it is a query that locks rows, and is willing to wait for them. */
    public static boolean isLockingRead(AnalyzedStatement sql) {
        Set<String> words = sql.classification().pending().words();
        return !sql.classification().pending().hasWrites()
                && (words.contains("update") || words.contains("share"))
                && (words.contains("for") || words.contains("lock"))
                && !words.contains("nowait")
                && !words.contains("locked");
    }

    /** Finds the locks, for a transaction that holds so many already. */
    void find(List<CompiledCheck> checks, int held) {
        List<Long> keyUnknown = new ArrayList<>();
        for (CompiledCheck check : checks) {
            long id = check.lockId();
            QueueScope scope = check.needsLock() ? contention.scope(id) : QueueScope.NONE;
            if (scope == QueueScope.NONE || !bearsOn(check, scope)) {
                continue;
            }
            scopes.put(id, scope);
            if (scope == QueueScope.CHECK) {
                contention.group(id).forEach(this::addWhole);
            } else if (readsBeyondKeys(check) || held >= MAX_KEYS) {
                addWhole(id);
            } else if (!addKeys(check)) {
                keyUnknown.add(id);
            }
        }
        // A transaction that has a place by one key, such as an order's, mostly goes on to rows that belong to it, such
        // as the order's lines. To wait again, with rows locked, would more often cause a deadlock than avoid one.
        if (held == 0 && locks.isEmpty()) {
            keyUnknown.forEach(this::addWhole);
        }
    }

    /** Whoever waits while it holds a row that the check reads keeps the one ahead of it from committing. */
    private boolean bearsOn(CompiledCheck check, QueueScope scope) {
        KeyCapturePlan capture = impact.capture();
        if (runsWhole(check)
                || (capture != null
                        && capture.tasks().stream()
                                .anyMatch(task -> task.requirement().check() == check))) {
            return true;
        }
        Set<String> words = sql.classification().pending().words();
        return (scope == QueueScope.CHECK || isLockingRead(sql))
                && check.dependencies().reads().stream()
                        .anyMatch(table -> words.contains(table.name().toLowerCase(Locale.ROOT)));
    }

    private boolean runsWhole(CompiledCheck check) {
        return impact.unknownWriteReason() != null || impact.wholeRuns().containsKey(check);
    }

    private boolean readsBeyondKeys(CompiledCheck check) {
        return runsWhole(check)
                || !(check.strategy() instanceof RunStrategy.ByKey)
                || !check.missingIndexes().isEmpty();
    }

    private boolean addKeys(CompiledCheck check) {
        if (bindings == null) {
            return false;
        }
        AnnouncedKeys announced = new AnnouncedKeys(bindings, MAX_KEYS);
        KeyCapturePlan capture = impact.capture();
        Set<List<Object>> keys = capture != null ? announced.ofWrite(capture, check) : announced.ofQuery(sql, check);
        if (keys == null) {
            return false;
        }
        // Checks share the lock of a key. With one each, statements on different tables would take them crosswise.
        String schema = check.dependencies().watched().stream()
                .map(TableId::schema)
                .min(String::compareTo)
                .orElse("");
        for (List<Object> key : keys) {
            // Most collations ignore case. Asking the server would cost a round trip, and a miss costs only a retry.
            long hash = CheckLock.hash(
                    key.stream().map(QueuePlaces::text).toList().toString().toLowerCase(Locale.ROOT));
            locks.add(PREFIX + "key:" + Long.toHexString(CheckLock.mix(CheckLock.hash(schema), hash)));
        }
        return true;
    }

    private static String text(Object part) {
        return part instanceof ByteBuffer bytes
                ? StandardCharsets.ISO_8859_1.decode(bytes.duplicate()).toString()
                : part.toString().stripTrailing();
    }

    private void addWhole(long check) {
        locks.add(PREFIX + "check:" + Long.toHexString(check));
    }
}
