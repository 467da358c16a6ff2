package dev.txgate.internal.capture;

import dev.txgate.internal.catalog.SearchPath;
import org.jspecify.annotations.Nullable;

/** Where names resolved when a statement was made. Some drivers go on writing there after the session has moved. */
public final class SearchPathAtPrepare {
    private @Nullable SearchPath searchPath;

    public SearchPathAtPrepare(@Nullable SearchPath searchPath) {
        this.searchPath = searchPath;
    }

    /** Returns null while the statement is known to follow the session. */
    public @Nullable SearchPath searchPath() {
        return searchPath;
    }

    public void keepTo(@Nullable SearchPath left) {
        searchPath = left;
    }
}
