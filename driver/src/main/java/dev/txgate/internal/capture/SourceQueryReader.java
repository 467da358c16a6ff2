package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.KeyType;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.dialect.SqlWriter;
import dev.txgate.internal.impact.KeySource;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.sql.dml.RowWrite.SourceQuery;
import dev.txgate.internal.sql.dml.RowWrite.SqlPart;
import java.nio.ByteBuffer;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Runs the query of an {@code INSERT … SELECT} beforehand, and takes its rows as if they had been bound. It locks them,
 * so the insert gets them all; if it then counts no more, it got no other.
 */
final class SourceQueryReader {
    private final CaptureContext context;
    private final SourceQuery query;
    private final boolean counted;
    private final List<SelectedNeed> listeners = new ArrayList<>();
    private long found = -1;

    private record SelectedNeed(KeyNeed need, List<Integer> positions, KeySink sink) {}

    SourceQueryReader(CaptureContext context, KeySource.Selected source) {
        this.context = context;
        query = source.query();
        counted = source.counted();
    }

    void add(KeySource.Selected source, KeyNeed need, KeySink sink) {
        listeners.add(new SelectedNeed(need, source.positions(), sink));
    }

    void readFirst() throws SQLException {
        List<SqlPart> parts = new ArrayList<>(List.of(query.head()));
        for (int i = 0; i < query.items().size(); i++) {
            int position = i;
            boolean wanted = !query.separable()
                    || listeners.stream()
                            .anyMatch(listener -> listener.positions().contains(position));
            parts.add(new SqlPart(i == 0 ? "" : ",", List.of()));
            parts.add(wanted ? query.items().get(i) : new SqlPart("NULL", List.of()));
        }
        parts.add(query.tail());
        BoundQuery bound = context.bound(new SqlPart(
                parts.stream().map(SqlPart::text).collect(Collectors.joining(" ")),
                parts.stream().flatMap(part -> part.parameters().stream()).toList()));
        if (bound != null) {
            boolean locks = listeners.stream()
                    .anyMatch(listener -> listener.sink().enforced().getAsBoolean());
            SqlWriter writer = context.dialect().writer();
            context.dialect()
                    .keys()
                    .beforeReadingToWrite(
                            context.runner(), listeners.get(0).need().table().id());
            Long rows = context.readFirst(
                    writer.limit(bound, context.limit() + 1, locks ? writer.lockingReadClause() : ""),
                    locks,
                    false,
                    this::collect);
            found = rows == null || rows > context.limit() ? -1 : rows;
        }
    }

    private long collect(ResultSet rows) throws SQLException {
        long count = 0;
        for (; rows.next(); count++) {
            for (SelectedNeed listener : listeners) {
                List<Object> key = new ArrayList<>();
                for (int i = 0; i < listener.positions().size(); i++) {
                    Object value = rows.getObject(listener.positions().get(i) + 1);
                    Object given = value instanceof Date
                            ? rows.getString(listener.positions().get(i) + 1)
                            : value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
                    // A driver can be told to turn a date of zeros into NULL.
                    Column column = listener.need()
                            .table()
                            .column(listener.need().columns().get(i));
                    key.add(
                            given == null && column.type().key() == KeyType.ZONED_DATE
                                    ? null
                                    : KeyCodec.of(column).stored(given == null ? Column.Null.NULL : given));
                }
                if (key.contains(null)) {
                    listener.sink().fail(KeyExtractor.NO_KEY);
                } else {
                    listener.sink().accept(Set.of(key));
                }
            }
        }
        return count;
    }

    /** Called with the insert's update count, or -1. */
    void confirm(long count) {
        if (found < 0 || (counted && count != found)) {
            listeners.forEach(listener -> listener.sink()
                    .fail("the rows that a query gave to "
                            + listener.need().table().id() + " could not be read for certain before it"));
        }
    }
}
