package dev.txgate.internal.capture;

import dev.txgate.internal.connection.SqlAction;
import dev.txgate.internal.impact.ChangeLogPlan.ValueTask;
import dev.txgate.internal.impact.KeyCapturePlan;
import dev.txgate.internal.impact.KeyCapturePlan.KeyTask;
import dev.txgate.internal.impact.KeySource;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.impact.OldRowTask;
import dev.txgate.internal.oldrows.OldRowWrite;
import dev.txgate.internal.plan.KeyRequirement;
import dev.txgate.internal.sql.dml.DmlValue;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Learns the keys of the rows that one execution of a statement writes, so that the commit can check those keys alone.
 *
 * <p>The {@link KeyCapturePlan} lists, for the columns that each check needs, the {@link KeySource}s that could give
 * them. This class takes the first that works with the values that are bound, and ties it to a {@link KeySink}. A
 * source may have a need of its own, such as the primary keys by which to read rows, and so sinks form chains. If no
 * source works, or one fails later, the check runs over whole tables. A missing key could let a bad row through, and a
 * needless one only costs time, so every doubt is settled that way.
 *
 * <p>For example, a check is narrowed by {@code lines.order_id}. {@code INSERT INTO lines VALUES (?, ?, ?)} binds the
 * key. On MySQL, {@code UPDATE lines SET amount = ? WHERE id = ?} names the row, whose key is read at commit, and
 * {@code DELETE FROM lines WHERE id = ?} leaves nothing to read then, so its key is read first. PostgreSQL returns the
 * key from both.
 *
 * <p>Call {@link #before}, send the statement, and then call {@link #after} or {@link #withoutOutcome}.
 */
public final class KeyCollector {
    private final KeyCapturePlan capture;
    private final CaptureContext context;
    private final boolean hearsOutcome;

    private final IdentityHashMap<KeySource, Set<List<Object>>> extracted = new IdentityHashMap<>(4);

    // Each list is in the order in which the reads depend on each other.
    private final IdentityHashMap<KeySource, PreImageReader> preImages = new IdentityHashMap<>(2);
    private final List<PreImageReader> readsBefore = new ArrayList<>();
    private final IdentityHashMap<KeySource, SharedRead> postImages = new IdentityHashMap<>(2);
    private final List<SharedRead> readsAfter = new ArrayList<>();
    private final List<GeneratedIds> generated = new ArrayList<>();
    private @Nullable ReturnedRows returned;
    private @Nullable SourceQueryReader selected;
    private @Nullable LoggedWrite logged;
    private List<OldRowWrite> oldRows = List.of();
    private boolean sent;
    private long count = -1;

    /**
     * Without {@code hearsOutcome}, the statement is one of several in a batch, and nothing will be known of its
     * result.
     */
    public KeyCollector(KeyCapturePlan capture, CaptureContext context, boolean hearsOutcome) {
        this.capture = capture;
        this.context = context;
        this.hearsOutcome = hearsOutcome;
    }

    public void before() throws SQLException {
        TouchedKeys changes = context.changes();
        for (KeyTask task : capture.tasks()) {
            KeySink sink = KeySink.of(task.requirement(), changes);
            if (!changes.isWhole(task.requirement().check()) && !collect(task.need(), 0, sink)) {
                sink.fail(unknown(task.need()));
            }
        }
        collectValues();
        collectOldRows();
        try {
            for (PreImageReader reader : readsBefore) {
                reader.readFirst();
            }
            if (selected != null) {
                selected.readFirst();
            }
        } catch (SQLException e) {
            withoutOutcome(true);
            throw e;
        }
        sent = true;
    }

    private void collectValues() throws SQLException {
        LoggedWrite write = context.changes().log().bind(capture.log(), context.bindings());
        logged = write;
        for (ValueTask task :
                write == null ? List.<ValueTask>of() : capture.log().tasks()) {
            CollectedValues values = Objects.requireNonNull(write).collect(task, context.limit(), context.textKeys());
            if (values.areBound()) {
                continue;
            }
            KeySink sink = KeySink.of(values);
            // The values of a batch's rows cannot be told apart, so only a probe has a use for them.
            if ((write.isBatch() && !task.forProbe()) || !collect(task.need(), 0, sink)) {
                sink.fail(unknown(task.need()));
            }
        }
    }

    private void collectOldRows() throws SQLException {
        oldRows = context.changes().log().oldRows().latest();
        for (OldRowWrite write : oldRows) {
            OldRowSinks sinks = new OldRowSinks(write, context);
            OldRowTask task = write.task();
            if (task.images() != null) {
                readImages(task.images(), sinks);
            }
            for (KeyNeed locator : task.locators()) {
                collectOrFail(locator, sinks.locators(locator.columns()));
            }
            if (task.newKeys() != null) {
                collectOrFail(task.newKeys(), sinks.newKeys());
            }
        }
    }

    private void readImages(KeyNeed need, OldRowSinks sinks) throws SQLException {
        KeySink sink = sinks.images();
        for (KeySource source : need.sources()) {
            // In a batch of statements, only a read that finds all its rows is evidence enough.
            if (source instanceof KeySource.ReadBefore read
                    && (hearsOutcome || read.selection() == null)
                    && readBefore(read, need, sink)) {
                Objects.requireNonNull(preImages.get(read)).keepImages(sinks);
                return;
            }
        }
        sink.fail(unknown(need));
    }

    private void collectOrFail(KeyNeed need, KeySink sink) throws SQLException {
        if (!collect(need, 0, sink)) {
            sink.fail(unknown(need));
        }
    }

    private static String unknown(KeyNeed need) {
        return "the values of a statement did not tell which rows of "
                + need.table().id() + " it wrote";
    }

    /** Returns false if none of the need's sources, from this one on, can serve. */
    private boolean collect(KeyNeed need, int first, KeySink sink) throws SQLException {
        for (int i = first; i < need.sources().size(); i++) {
            int next = i + 1;
            SqlAction orElse = () -> {
                if (!collect(need, next, sink)) {
                    sink.fail(unknown(need));
                }
            };
            if (open(need.sources().get(i), need, sink, orElse)) {
                return true;
            }
        }
        return false;
    }

    private boolean open(KeySource source, KeyNeed need, KeySink sink, SqlAction orElse) throws SQLException {
        if (source instanceof KeySource.Given given) {
            Set<List<Object>> keys =
                    extracted.computeIfAbsent(given, unused -> extractor(need).keys(given.tuples(), Map.of()));
            if (keys != null) {
                sink.accept(keys);
            }
            return keys != null;
        }
        if (source instanceof KeySource.Inherited inherited) {
            return collect(inherited.parent(), 0, sink.fedBy(rows -> inherit(inherited, need, rows, sink), null));
        }
        if (source instanceof KeySource.Union union) {
            for (KeySource part : union.parts()) {
                if (!open(part, need, sink, orElse)) {
                    return false;
                }
            }
            return true;
        }
        if (source instanceof KeySource.Unbatched unbatched) {
            return context.bindings().size() == 1 && hearsOutcome && open(unbatched.source(), need, sink, orElse);
        }
        if (source instanceof KeySource.ReadAtCommit read) {
            KeyRequirement requirement = Objects.requireNonNull(sink.requirement());
            return collect(
                    read.primaryKey(), 0, sink.fedBy(ids -> context.changes().lookUp(requirement, ids), requirement));
        }
        if (source instanceof KeySource.ReadBefore read) {
            // The statements before it in a batch can change which rows it picks, but not unnoticed by their primary
            // keys.
            boolean byPrimaryKey = sink.requirement() != null
                    && read.selection() == null
                    && read.locators().stream()
                            .allMatch(locator ->
                                    locator.columns().equals(read.table().primaryKey()));
            return !sent && (hearsOutcome || byPrimaryKey) && readBefore(read, need, sink);
        }
        return hearsOutcome && openAfterwards(source, need, sink, orElse);
    }

    /** Opens a source that is of use only if nothing else is sent with the statement. */
    private boolean openAfterwards(KeySource source, KeyNeed need, KeySink sink, SqlAction orElse) throws SQLException {
        if (source instanceof KeySource.ReadAfter read) {
            return readAfter(read, need, sink);
        }
        if (source instanceof KeySource.Returned rows) {
            return returned().listen(rows, need, sink, orElse);
        }
        if (sent || (!context.mayReadFirst() && source instanceof KeySource.Selected)) {
            return false;
        }
        if (source instanceof KeySource.Selected query) {
            selected = selected != null ? selected : new SourceQueryReader(context, query);
            selected.add(query, need, sink);
            return true;
        }
        KeySource.Counter counter = (KeySource.Counter) source;
        GeneratedIds ids = generated.stream()
                .filter(known -> known.serves(counter, need))
                .findFirst()
                .orElse(null);
        if (ids == null) {
            ids = GeneratedIds.before(context, counter, need, hasOwnReturning());
            Optional.ofNullable(ids).ifPresent(generated::add);
        }
        if (ids != null) {
            ids.add(sink);
        }
        return ids != null;
    }

    private KeyExtractor extractor(KeyNeed need) {
        return new KeyExtractor(need, context.bindings(), context.limit());
    }

    private ReturnedRows returned() {
        if (returned == null) {
            returned = new ReturnedRows(context, Objects.requireNonNull(capture.statement()));
        }
        return returned;
    }

    private boolean hasOwnReturning() {
        return capture.statement() != null && capture.statement().returning() != null;
    }

    private void inherit(KeySource.Inherited source, KeyNeed need, Set<List<Object>> rows, KeySink sink) {
        boolean binds = source.tuple().stream()
                .flatMap(value -> value.parts().stream())
                .anyMatch(DmlValue.Parameter.class::isInstance);
        KeyExtractor extractor = binds
                ? extractor(need)
                : new KeyExtractor(need, Collections.singletonList(new Object[0]), context.limit());
        for (List<Object> row : rows) {
            Map<String, Object> parent = new HashMap<>();
            for (int i = 0; i < row.size(); i++) {
                parent.put(source.parent().columns().get(i), row.get(i));
            }
            Set<List<Object>> keys = extractor.keys(List.of(source.tuple()), parent);
            if (keys == null) {
                sink.fail(unknown(need));
                return;
            }
            sink.accept(keys);
        }
        if (rows.size() > context.limit()) {
            sink.fail(context.changes().tooMany());
        }
    }

    private boolean readBefore(KeySource.ReadBefore source, KeyNeed need, KeySink sink) throws SQLException {
        if (!PreImageReader.isPossible(source, context, sink.enforced().getAsBoolean())) {
            return false;
        }
        PreImageReader reader = preImages.get(source);
        if (reader == null) {
            reader = new PreImageReader(source, context);
            for (KeyNeed locator : source.locators()) {
                if (!collect(locator, 0, reader.read.locatedBy(locator))) {
                    return false;
                }
            }
            preImages.put(source, reader);
            readsBefore.add(reader);
        }
        reader.read.add(need.columns(), sink);
        return true;
    }

    private boolean readAfter(KeySource.ReadAfter source, KeyNeed need, KeySink sink) throws SQLException {
        SharedRead read = postImages.get(source);
        if (read == null) {
            read = new SharedRead(context, need.table());
            if (!collect(source.locator(), 0, read.locatedBy(source.locator()))) {
                return false;
            }
            postImages.put(source, read);
            readsAfter.add(read);
        }
        read.add(need.columns(), sink);
        return true;
    }

    /** Tells how many rows the statement wrote once the application has read them, if they are its result. */
    public void whenCounted(LongConsumer counter) throws SQLException {
        if (hasOwnReturning()) {
            returned().count(counter);
        }
    }

    /** Called with the statement's update count, or -1 if the driver gave none. */
    public void after(long updateCount) throws SQLException {
        count = updateCount;
        try {
            if (count < 0 && !readsBefore.stream().allMatch(PreImageReader::isCertain)) {
                whenCounted(rows -> count = rows);
            }
            LoggedWrite write = logged;
            if (write != null || !oldRows.isEmpty()) {
                LongConsumer succeeded = rows -> {
                    Optional.ofNullable(write).ifPresent(own -> own.succeeded(rows));
                    oldRows.forEach(
                            own -> own.succeeded(rows, context.bindings().size() > 1));
                };
                succeeded.accept(count);
                if (count < 0) {
                    whenCounted(succeeded);
                }
            }
            for (GeneratedIds ids : generated) {
                ids.after(count);
            }
            if (returned != null) {
                returned.after(count);
            }
        } catch (SQLException e) {
            if (context.dialect().errors().isTransactionError(context.runner(), e)) {
                withoutOutcome(false);
                throw e;
            }
        }
        if (selected != null) {
            selected.confirm(count);
        }

        readsBefore.forEach(reader -> reader.confirm(() -> count));
        readsAfter.forEach(SharedRead::readLater);
    }

    /**
     * Called in place of {@link #after} where it will not be known which of the rows were written.
     *
     * @param undone whether it is certain that none was
     */
    public void withoutOutcome(boolean undone) {
        if (undone) {
            Optional.ofNullable(returned).ifPresent(ReturnedRows::end);
            Optional.ofNullable(logged).ifPresent(LoggedWrite::undone);
            oldRows.forEach(OldRowWrite::undone);
            return;
        }
        if (selected != null) {
            selected.confirm(-1);
        }
        generated.forEach(GeneratedIds::deliver);
        readsBefore.forEach(PreImageReader::withoutOutcome);
        readsAfter.forEach(SharedRead::readLater);
    }

    /** Called where a constraint has failed the statement. That undoes a write, and may leave the earlier work of a procedure. */
    public void brokeConstraint() {
        if (capture.statement() != null) {
            oldRows.forEach(OldRowWrite::undone);
        }
    }
}
