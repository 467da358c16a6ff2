package dev.txgate.internal.capture;

import dev.txgate.internal.capture.StatementExecution.GeneratedKeysRequester;
import dev.txgate.internal.connection.SqlAction;
import dev.txgate.internal.dialect.ReturnedColumn;
import dev.txgate.internal.impact.KeySource;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.sql.dml.DmlStatement;
import dev.txgate.internal.sql.dml.RowWrite;
import dev.txgate.internal.sql.lexer.Identifier;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * Takes values from the rows that a write returns: as the generated keys that txgate or the application has asked for,
 * or by the application's own {@code RETURNING}. The application's rows are seen only as it reads them.
 */
final class ReturnedRows {
    private final CaptureContext context;
    private final DmlStatement statement;
    private final StatementExecution execution;
    private final GeneratedKeysRequester requester;
    private final List<ReturnedNeed> listeners = new ArrayList<>();
    private final List<LongConsumer> counters = new ArrayList<>();
    private final List<String> labels = new ArrayList<>();
    private final long transaction;
    private long rows;
    private boolean ended;

    /** {@code orElse} turns to the next sources, should the rows lack the columns. */
    private record ReturnedNeed(
            KeyNeed need, List<ReturnedColumn> columns, KeySink sink, Runnable settle, SqlAction orElse) {}

    ReturnedRows(CaptureContext context, DmlStatement statement) {
        this.context = context;
        this.statement = statement;
        execution = context.execution();
        requester = execution.keysAskedBy();
        transaction = context.changes().transaction();
        if (isGates()) {
            execution.showKeysTo(this::take);
        }
    }

    private boolean isGates() {
        return requester == GeneratedKeysRequester.GATE
                && !context.dialect().keys().reportsOnlyCounters();
    }

    /** Returns whether all the rows will be there to see, with no value cut short. */
    private boolean areComing() throws SQLException {
        int maxRows = isGates() ? 0 : execution.statement().getMaxRows();
        return (isGates()
                        || statement.returning() != null
                        || (requester == GeneratedKeysRequester.APPLICATION
                                && statement.verb() == DmlStatement.Verb.INSERT))
                && (maxRows == 0 || maxRows >= atMost())
                && execution.statement().getMaxFieldSize() == 0;
    }

    private long atMost() {
        return statement.listsItsRows()
                ? (long) ((RowWrite.Insert) statement.main().get(0)).rows().size()
                        * context.bindings().size()
                : Long.MAX_VALUE;
    }

    /** Returns false if the rows will not come. */
    boolean listen(KeySource.Returned source, KeyNeed need, KeySink sink, SqlAction orElse) throws SQLException {
        if (ended || !areComing() || (source.columns().get(0).old() && !isGates())) {
            return false;
        }
        Runnable settle =
                sink.await("the rows that a statement wrote to " + need.table().id() + " were not all returned");
        listeners.add(new ReturnedNeed(need, source.columns(), sink, settle, orElse));
        return true;
    }

    /** Has the rows of the application's own {@code RETURNING} counted, since the statement then gives no count. */
    void count(LongConsumer counter) throws SQLException {
        if (areComing()) {
            counters.add(counter);
        }
    }

    /** Called when the statement has run, with its update count or -1. */
    void after(long count) throws SQLException {
        if (isGates()) {
            if (rows >= count) {
                end();
            }
        } else if (!listeners.isEmpty() || !counters.isEmpty()) {
            execution.watchRows(
                    requester == GeneratedKeysRequester.APPLICATION && (statement.returning() == null || count >= 0),
                    this::take,
                    this::end);
        }
    }

    /** Called when every row has been seen, or the statement is known to have written none. */
    void end() {
        if (!ended && context.changes().transaction() == transaction) {
            ended = true;
            listeners.forEach(listener -> listener.settle().run());
            counters.forEach(counter -> counter.accept(rows));
        }
    }

    private void take(ResultSet row) throws SQLException {
        if (context.changes().transaction() != transaction) {
            return;
        }
        if (rows++ == 0) {
            readLabels(row.getMetaData());
        }
        for (ReturnedNeed listener : listeners) {
            List<Object> key = new ArrayList<>(listener.columns().size());
            for (ReturnedColumn column : listener.columns()) {
                key.add(KeyCodec.of(column.column()).read(row, labels.indexOf(column.label()) + 1));
            }
            if (key.contains(null)) {
                listener.sink().fail(KeyExtractor.NO_KEY);
            } else {
                listener.sink().accept(Set.of(key));
            }
        }
        if (rows == atMost() && !isGates()) {
            end();
        }
    }

    private void readLabels(ResultSetMetaData columns) throws SQLException {
        List<String> own = statement.returning();
        for (int i = 0; i < columns.getColumnCount(); i++) {
            labels.add(
                    own == null || own.equals(List.of("*"))
                            ? Identifier.key(columns.getColumnLabel(i + 1))
                            : i < own.size() ? own.get(i) : "");
        }
        for (int i = 0; i < listeners.size(); i++) {
            ReturnedNeed listener = listeners.get(i);
            if (!listener.columns().stream().allMatch(column -> labels.contains(column.label()))) {
                listeners.remove(i--);
                listener.orElse().run();
                listener.settle().run();
            }
        }
    }
}
