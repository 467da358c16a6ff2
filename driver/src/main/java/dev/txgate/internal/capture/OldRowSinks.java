package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.oldrows.OldRowLog;
import dev.txgate.internal.oldrows.OldRowWrite;
import dev.txgate.internal.rowimage.RowLayout;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Leads what the key sources find into one write's part of the {@link OldRowLog}. */
record OldRowSinks(OldRowWrite write, CaptureContext context) {

    /** The keys come with the images, to {@link #takeImage}. */
    KeySink images() {
        return sink(write.startImages(), keys -> {});
    }

    KeySink locators(List<String> columns) {
        OldRowWrite.Completeness state = write.startLocators();
        return sink(state, values -> {
            if (values.stream().allMatch(this::isCarried)) {
                write.addLocators(columns, values);
            } else {
                state.fail();
            }
        });
    }

    KeySink newKeys() {
        OldRowWrite.Completeness state = write.startNewKeys();
        return sink(
                state,
                keys -> keys.forEach(
                        given -> Optional.ofNullable(asStored(given)).ifPresentOrElse(write::addNewKey, state::fail)));
    }

    private KeySink sink(OldRowWrite.Completeness state, Consumer<Set<List<Object>>> values) {
        return new KeySink(values, why -> state.fail(), why -> state.await(), write.task()::enforced, null);
    }

    private boolean isCarried(List<Object> key) {
        return key.stream().allMatch(context.textKeys()::carries);
    }

    private @Nullable List<Object> asStored(List<Object> given) {
        if (!isCarried(given) || given.contains(Column.Null.NULL)) {
            return null;
        }
        Table table = layout().table();
        List<Object> key = new ArrayList<>();
        for (Object part : given) {
            Object stored = RowLayout.transfer(context.dialect())
                    .asStored(part, table.column(table.primaryKey().get(key.size())));
            if (stored == null) {
                return null;
            }
            key.add(stored);
        }
        return key;
    }

    RowLayout layout() {
        return Objects.requireNonNull(write.task().layout());
    }

    /** Takes the image that starts at this column of a row, whose key is null if it could not be read. */
    void takeImage(@Nullable List<Object> key, ResultSet row, int first) throws SQLException {
        if (key == null || key.contains(Column.Null.NULL) || !isCarried(key)) {
            write.reject(OldRowLog.unusableKey(write.task().table()));
            return;
        }
        try {
            write.addImage(key, layout().read(context.dialect(), row, first));
        } catch (SQLDataException inexact) {
            write.reject(String.valueOf(inexact.getMessage()));
        }
    }
}
