package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.SqlCall;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.TextKeys;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.plan.KeyPredicateBuilder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The needs that one read of a table's rows serves, and the values by which it finds those rows. */
final class SharedRead {
    private final CaptureContext context;
    private final Table table;
    private final List<Map.Entry<List<String>, KeySink>> needs = new ArrayList<>();
    private final Map<List<String>, Set<List<Object>>> locators = new LinkedHashMap<>();
    private @Nullable String failure;
    private int awaited;

    SharedRead(CaptureContext context, Table table) {
        this.context = context;
        this.table = table;
    }

    void add(List<String> columns, KeySink sink) {
        needs.add(Map.entry(columns, sink));
        if (failure != null) {
            sink.fail(failure);
        }
    }

    /** Returns the sink for the values by which to find the rows. */
    KeySink locatedBy(KeyNeed locator) {
        Set<List<Object>> values = locators.computeIfAbsent(locator.columns(), columns -> new LinkedHashSet<>());
        return new KeySink(
                more -> {
                    if (values.size() + more.size() > context.limit()) {
                        fail(context.changes().tooMany());
                    } else if (more.stream().flatMap(List::stream).allMatch(context.textKeys()::carries)) {
                        values.addAll(more);
                    } else {
                        fail(TextKeys.NOT_CARRIED);
                    }
                },
                this::fail,
                why -> {
                    awaited++;
                    return () -> awaited--;
                },
                this::isEnforced,
                null);
    }

    Map<List<String>, Set<List<Object>>> locators() {
        return locators;
    }

    /** Returns whether there is still a point in reading. */
    boolean isReady() {
        return failure == null && awaited == 0 && !needs.isEmpty();
    }

    boolean isEnforced() {
        return needs.stream().anyMatch(need -> need.getValue().enforced().getAsBoolean());
    }

    /** Returns these columns, and those that are needed. */
    List<String> columnsWith(List<String> first) {
        return Stream.concat(first.stream(), needs.stream().flatMap(need -> need.getKey().stream()))
                .distinct()
                .toList();
    }

    void deliver(ResultSet row, List<String> available) throws SQLException {
        for (Map.Entry<List<String>, KeySink> need : needs) {
            List<Object> key = KeyExtractor.read(row, table, available, need.getKey());
            if (key == null) {
                need.getValue().fail(KeyExtractor.NO_KEY);
            } else {
                need.getValue().accept(Set.of(key));
            }
        }
    }

    void fail(String why) {
        if (failure == null) {
            failure = why;
            needs.forEach(need -> need.getValue().fail(why));
        }
    }

    /** Makes the needs count as unmet, unless the read that is put off until the next write returns true. */
    void putOff(String why, SqlCall<Boolean> read) {
        List<Runnable> waiting =
                needs.stream().map(need -> need.getValue().await(why)).toList();
        context.changes().putOff(() -> {
            if (isReady() && read.run()) {
                waiting.forEach(Runnable::run);
            }
        });
    }

    /**
     * Reads the rows once the statement has run. The write has locked them, and a snapshot may show them as they were.
     */
    void readLater() {
        putOff("the rows that a statement wrote to " + table.id() + " could not be read after it", () -> {
            List<String> columns = columnsWith(List.of());
            List<BoundQuery> queries = new ArrayList<>();
            locators.forEach((locator, values) ->
                    queries.addAll(KeyPredicateBuilder.select(context.dialect(), table, columns, locator, values)));
            // The database may have stored a time or a label as something else, and the row is then not found.
            long[] missing = {
                locators.values().stream()
                        .flatMap(Set::stream)
                        .filter(key -> key.stream().anyMatch(SqlRunner.AsGiven.class::isInstance))
                        .count()
            };
            return new KeyReader(context.runner(), context.dialect(), context.deadline())
                            .read(
                                    queries,
                                    context.limit(),
                                    isEnforced() ? context.dialect().writer().lockingReadClause() : "",
                                    row -> {
                                        missing[0]--;
                                        deliver(row, columns);
                                    })
                    && missing[0] <= 0;
        });
    }
}
