package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.dialect.RowTransfer;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.impact.OldRowTask;
import dev.txgate.internal.plan.RowImage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one execution of a statement has told the {@link OldRowLog} for one {@link OldRowTask}. */
final class OldRowWrite {
    final OldRowTask task;

    /** The tasks of the same execution, this one included. */
    final List<OldRowWrite> together;

    final Map<List<Object>, RowImage> images = new HashMap<>(2);
    final Map<List<String>, Set<List<Object>>> locators = new HashMap<>(2);
    final Set<List<Object>> newKeys = new HashSet<>(2);

    final Collected imaged = new Collected();
    final Collected located = new Collected();
    final Collected added = new Collected();

    private final KeptRows kept;
    private final Set<List<Object>> firstKeys = new HashSet<>(2);
    private final Set<List<Object>> firstImages = new HashSet<>(2);
    private Progress progress = Progress.UNKNOWN;
    private long count = -1;
    private boolean batch;

    /** Why rows are missing, where that is not the task's own reason. */
    private @Nullable String obstacle;

    private enum Progress {
        UNKNOWN,
        SUCCEEDED,
        UNDONE
    }

    /** Whether the sources have found all of the images, the locators or the new keys. */
    final class Collected {
        private boolean opened;
        private boolean failed;
        private int awaited;

        boolean isComplete() {
            return opened && !failed && awaited == 0;
        }

        private KeySink sink(Consumer<Set<List<Object>>> consumer) {
            opened = true;
            return new KeySink(
                    consumer,
                    why -> failed = true,
                    why -> {
                        awaited++;
                        return () -> awaited--;
                    },
                    task::enforced,
                    null);
        }
    }

    OldRowWrite(OldRowTask task, KeptRows kept, List<OldRowWrite> together) {
        this.task = task;
        this.kept = kept;
        this.together = together;
    }

    /** The keys come with the images, to {@link #keep}. */
    KeySink imageSink() {
        return imaged.sink(keys -> {});
    }

    /** Returns the needs to collect with {@link #locatorSink}. */
    List<KeyNeed> awaitLocators() {
        located.opened = task.locators() != null;
        return Objects.requireNonNullElse(task.locators(), List.of());
    }

    KeySink locatorSink(List<String> columns, CaptureContext context) {
        Set<List<Object>> all = locators.computeIfAbsent(columns, key -> new HashSet<>(2));
        return located.sink(values -> {
            if (all.size() + values.size() > OldRowLog.MAX_ROWS) {
                overflow(located);
            }
            located.failed |= !values.stream().flatMap(List::stream).allMatch(context.textKeys()::carries);
            all.addAll(located.failed ? Set.of() : values);
        });
    }

    KeySink newKeySink(CaptureContext context) {
        batch = context.bindings().size() > 1;
        Table table = Objects.requireNonNull(task.layout()).table();
        RowTransfer transfer = Objects.requireNonNull(context.dialect().keys().rowTransfer());
        return added.sink(keys -> {
            for (List<Object> given : keys) {
                List<Object> key = new ArrayList<>();
                for (Object part : given) {
                    Object stored = context.textKeys().carries(part) && part != Column.Null.NULL
                            ? transfer.asStored(
                                    part, table.column(table.primaryKey().get(key.size())))
                            : null;
                    if (stored == null) {
                        added.failed = true;
                        return;
                    }
                    key.add(stored);
                }
                if (!hasRoomFor(key)) {
                    overflow(added);
                    return;
                }
                newKeys.add(key);
            }
        });
    }

    private boolean hasRoomFor(List<Object> key) {
        return progress != Progress.UNDONE && (kept.has(key) || (kept.keep(key) && firstKeys.add(key)));
    }

    /** Takes a row that a locking read has found. */
    @SuppressWarnings("ReferenceEquality")
    void keep(List<Object> key, RowImage image) {
        RowImage first = hasRoomFor(key) ? kept.keep(key, image) : null;
        if (first == null) {
            overflow();
            return;
        }
        if (first == image) {
            firstImages.add(key);
        }
        images.put(key, first);
    }

    /** Notes that it has more rows than are kept. */
    void overflow() {
        List.of(imaged, located, added).forEach(this::overflow);
    }

    private void overflow(Collected collected) {
        collected.failed = true;
        obstacle = OldRowLog.tooMany(task.table());
    }

    /** Notes that a row cannot be kept as it is, on this connection or another. */
    void reject(String why) {
        imaged.failed = true;
        located.failed = true;
        obstacle = why;
    }

    String whyUnknown() {
        return obstacle != null ? obstacle : task.whyUnknown();
    }

    /** Takes the update count, or -1. */
    void succeeded(long updateCount) {
        progress = Progress.SUCCEEDED;
        count = updateCount;
    }

    /** Its rows stay locked, so its images stay true. */
    void undone() {
        progress = Progress.UNDONE;
    }

    boolean isUndone() {
        return progress == Progress.UNDONE;
    }

    void forget() {
        progress = Progress.UNDONE;
        kept.forget(this, firstKeys, firstImages);
    }

    /** Returns whether it is certain to have added no key. */
    boolean addedNone() {
        return !task.addsKeys()
                || (progress == Progress.SUCCEEDED && count == 0 && task.proof() != OldRowTask.Proof.NONE);
    }

    /** Returns whether each new key that was not read beforehand is certain to have had no row. */
    boolean addedAll() {
        if (progress != Progress.SUCCEEDED) {
            return false;
        }
        // A batch can count a row twice, and the count of a MERGE or an upsert includes the rows that it has met.
        return task.proof() == OldRowTask.Proof.SUCCESS
                || (task.proof() == OldRowTask.Proof.COUNT
                        && count == newKeys.size()
                        && !(batch && task.removes())
                        && together.stream()
                                .allMatch(other -> other.equals(this) || newKeys.containsAll(other.images.keySet())));
    }

    boolean isUpsert() {
        return progress == Progress.SUCCEEDED && task.proof() == OldRowTask.Proof.UPSERT;
    }
}
