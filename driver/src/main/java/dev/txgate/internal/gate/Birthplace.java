package dev.txgate.internal.gate;

import dev.txgate.internal.dialect.Session.Namespace;
import org.jspecify.annotations.Nullable;

/** Where names resolved when a statement was made. Some drivers go on writing there after the session has moved. */
public final class Birthplace {
    /** Null while the statement is known to follow the session. */
    @Nullable
    Namespace namespace;

    Birthplace(@Nullable Namespace namespace) {
        this.namespace = namespace;
    }
}
