package dev.txgate.internal.commit;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.Deadline;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.evaluate.CheckRun;
import dev.txgate.internal.lock.CheckLock;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.plan.RunScope;
import dev.txgate.internal.plan.RunStrategy;
import dev.txgate.internal.query.KeyExpression;
import dev.txgate.internal.query.Narrowing.JoinedKey;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Names the locks for some runs. Keys that the database calls equal get the same lock. */
record LockKeyHasher(SqlRunner runner, Dialect dialect, Deadline deadline) {
    /** No server has room for more locks of one transaction. */
    private static final int MAX_KEYS = 20_000;

    /** So many strings are sent to the database at once for their hashes. */
    private static final int AT_ONCE = 1000;

    /** Returns the locks, sorted by check. */
    List<CheckLock> of(List<CheckRun> runs, boolean byKey) throws SQLException {
        Map<Long, CheckLock> locks = new TreeMap<>();
        for (CheckRun run : runs) {
            if (run.check().needsLock()) {
                long id = run.check().lockId();
                // One check can run twice, where the session has changed its schema.
                Set<Long> keys = byKey && !locks.containsKey(id) ? keys(run) : null;
                locks.put(
                        id,
                        new CheckLock(
                                id, keys, run.check().dependencies().tables().keySet()));
            }
        }
        return List.copyOf(locks.values());
    }

    private @Nullable Set<Long> keys(CheckRun run) throws SQLException {
        if (!(run.scope() instanceof RunScope.ByKeys scope)
                || !(run.check().strategy() instanceof RunStrategy.ByKey key)
                || scope.keys().size() > MAX_KEYS) {
            return null;
        }
        Set<Long> hashes = new HashSet<>();
        add(run.check().lockId(), key.columns(), key.isComputed() ? computed(key, scope.keys()) : scope.keys(), hashes);
        for (Map.Entry<KeyRequirement, Set<List<Object>>> join :
                scope.joinValues().entrySet()) {
            JoinedKey joined = join.getKey().joined();
            if (joined == null || join.getValue().size() > MAX_KEYS) {
                return null;
            }
            Table via = joined.via();
            List<Column> columns = joined.viaColumns().stream().map(via::column).toList();
            String names = joined.viaColumns().stream()
                    .filter(name -> namesLock(via.column(name), columns))
                    .collect(Collectors.joining(","));
            long seed =
                    CheckLock.mix(run.check().lockId(), CheckLock.hash(via.id().key() + "." + names));
            add(seed, columns, join.getValue(), hashes);
        }
        return hashes;
    }

    /** Has the database compute the keys from the written values. */
    private Set<List<Object>> computed(RunStrategy.ByKey key, Set<List<Object>> written) throws SQLException {
        List<List<Object>> keys =
                written.stream().<List<Object>>map(ArrayList::new).toList();
        for (int i = 0; i < key.columns().size(); i++) {
            int part = i;
            KeyExpression expression = key.expressions().get(part);
            List<List<Object>> open = keys.stream()
                    .filter(values -> !expression.isNone() && values.get(part) != Column.Null.NULL)
                    .toList();
            Column column = key.columns().get(part);
            String item = dialect.writer().readKey(expression.of(column.type().operand()), column);
            for (int from = 0; from < open.size(); from += AT_ONCE) {
                List<List<Object>> some = open.subList(from, Math.min(open.size(), from + AT_ONCE));
                BoundQuery query = new BoundQuery(
                        "SELECT " + String.join(", ", Collections.nCopies(some.size(), item)),
                        some.stream().map(values -> values.get(part)).toList());
                dialect.protocol().read(runner, dialect.writer().limit(query, 1, ""), 0, deadline, row -> {
                    boolean found = row.next();
                    for (int n = 0; n < some.size(); n++) {
                        some.get(n).set(part, Objects.toString(row.getString(n + 1), ""));
                    }
                    return found;
                });
            }
        }
        return Set.copyOf(keys);
    }

    private void add(long seed, List<Column> columns, Set<List<Object>> keys, Set<Long> into) throws SQLException {
        long[] hashes = new long[keys.size()];
        Arrays.fill(hashes, seed);

        for (int part = 0; part < columns.size(); part++) {
            Column column = columns.get(part);
            if (!namesLock(column, columns)) {
                continue;
            }
            List<String> collated = new ArrayList<>();
            for (List<Object> key : keys) {
                if (column.type().collated() && key.get(part) instanceof String text) {
                    collated.add(text);
                }
            }
            List<Long> fromDatabase = new ArrayList<>();
            for (int from = 0; from < collated.size(); from += AT_ONCE) {
                fromDatabase.addAll(dialect.protocol()
                        .hashes(
                                runner,
                                column,
                                collated.subList(from, Math.min(collated.size(), from + AT_ONCE)),
                                deadline));
            }
            int index = 0;
            int used = 0;
            for (List<Object> key : keys) {
                Object value = key.get(part);
                long hash =
                        column.type().collated() && value instanceof String ? fromDatabase.get(used++) : hash(value);
                hashes[index] = CheckLock.mix(hashes[index], hash);
                index++;
            }
        }
        for (long hash : hashes) {
            into.add(hash);
        }
    }

    private static boolean namesLock(Column column, List<Column> all) {
        return column.type().key().namesLocks()
                || all.stream().noneMatch(other -> other.type().key().namesLocks());
    }

    private static long hash(Object value) {
        if (value instanceof Long number) {
            return number;
        }
        CharSequence text = value instanceof ByteBuffer bytes
                ? StandardCharsets.ISO_8859_1.decode(bytes.duplicate())
                : value.toString();
        return CheckLock.hash(text.toString().stripTrailing()); // a padded column ignores trailing spaces
    }
}
