package dev.txgate.internal.capture;

import dev.txgate.internal.capture.StatementExecution.GeneratedKeysRequester;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.dialect.CounterValues;
import dev.txgate.internal.dialect.KeyCapture;
import dev.txgate.internal.impact.KeySource;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.plan.KeyPredicateBuilder;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.sql.dml.DmlValue;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Learns the ids that a counter gives to new rows: from the driver afterwards, or from where the counter stands before.
 */
final class GeneratedIds {
    private final CaptureContext context;
    private final KeySource.Counter source;
    private final Table table;
    private final List<String> column;
    private final List<KeySink> sinks = new ArrayList<>();
    private @Nullable CounterValues ids;

    private GeneratedIds(CaptureContext context, KeySource.Counter source, KeyNeed need) {
        this.context = context;
        this.source = source;
        table = need.table();
        column = need.columns();
    }

    /** Returns null if the ids will not be known. */
    static @Nullable GeneratedIds before(
            CaptureContext context, KeySource.Counter source, KeyNeed need, boolean ownReturning) throws SQLException {
        for (@Nullable Object[] bound : context.bindings()) {
            if (!source.given().stream()
                    .allMatch(value -> value == DmlValue.Unresolved.DEFAULT
                            || KeyExtractor.given(value, bound) == Column.Null.NULL)) {
                return null;
            }
        }
        GeneratedIds generated = new GeneratedIds(context, source, need);
        KeyCapture keys = context.dialect().keys();
        if (source.own()) {
            boolean asked = context.execution().keysAskedBy() != GeneratedKeysRequester.NOBODY && !ownReturning;
            return asked || keys.findsCounterValuesUnasked() ? generated : null;
        }
        try {
            Long next = keys.nextCounterValue(context.runner(), need.table(), generated.counter(), context.deadline());
            generated.ids = next == null ? null : new CounterValues.AtLeast(next);
        } catch (SQLException e) {
            if (context.dialect().errors().isTransactionError(context.runner(), e)) {
                throw e;
            }
        }
        return generated.ids == null ? null : generated;
    }

    private Column counter() {
        return table.column(column.get(0));
    }

    boolean serves(KeySource.Counter other, KeyNeed need) {
        return source.equals(other) && table.equals(need.table());
    }

    void add(KeySink sink) {
        sinks.add(sink);
    }

    /** Called when the statement has run, with its update count or -1. */
    void after(long count) throws SQLException {
        long rows = source.rows() == 0
                ? count
                : (long) source.rows() * context.bindings().size();
        if (source.own() && rows >= 0 && rows <= context.limit()) {
            // A driver that rewrites a batch into one statement cannot give a count for each row.
            boolean rowEach = source.rows() == 1 && !source.maySkip() && (rows == 1 || count == rows);
            try {
                ids = count == 0
                        ? new CounterValues.Exactly(List.of())
                        : context.dialect()
                                .keys()
                                .counterValues(
                                        context.runner(),
                                        context.execution().statement(),
                                        table,
                                        counter(),
                                        (int) rows,
                                        rowEach);
            } catch (SQLException e) {
                if (context.dialect().errors().isTransactionError(context.runner(), e)) {
                    throw e;
                }
            }
        }
        deliver();
    }

    /** Gives the sinks what is known. */
    void deliver() {
        for (KeySink sink : sinks) {
            KeyRequirement requirement = sink.requirement();
            if (ids instanceof CounterValues.Exactly exact) {
                sink.accept(exact.ids().stream().map(List::<Object>of).collect(Collectors.toSet()));
            } else if (!(ids instanceof CounterValues.AtLeast range)) {
                sink.fail("the generated keys of " + table.id() + " were not available");
            } else if (requirement != null && requirement.table().primaryKey().equals(column)) {
                context.changes().lookUpFrom(requirement, range.first());
            } else {
                readFrom(range.first(), sink);
            }
        }
        sinks.clear();
    }

    private void readFrom(long first, KeySink sink) {
        SharedRead read = new SharedRead(context, table);
        read.add(column, sink);
        BoundQuery query = KeyPredicateBuilder.selectFrom(context.dialect(), table, column, column.get(0), first);
        read.putOff(
                "the generated keys of " + table.id() + " could not be read",
                () -> new KeyReader(context.runner(), context.dialect(), context.deadline())
                        .read(List.of(query), context.limit(), "", row -> read.deliver(row, column)));
    }
}
