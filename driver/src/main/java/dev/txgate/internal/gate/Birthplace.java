package dev.txgate.internal.gate;

import dev.txgate.internal.dialect.Session.Namespace;
import org.jspecify.annotations.Nullable;

/** Where names resolved when a statement was made. Some drivers go on writing there after the session has moved. */
public final class Birthplace {
    private @Nullable Namespace namespace;

    Birthplace(@Nullable Namespace namespace) {
        this.namespace = namespace;
    }

    /** Returns null while the statement is known to follow the session. */
    @Nullable
    Namespace namespace() {
        return namespace;
    }

    void keepTo(@Nullable Namespace left) {
        namespace = left;
    }
}
