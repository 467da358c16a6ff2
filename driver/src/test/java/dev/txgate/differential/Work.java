package dev.txgate.differential;

import dev.txgate.testing.Engine;
import java.sql.SQLException;
import java.util.Set;

/**
 * A piece of work that breaks no check. It starts from the rows of {@link ShopDatabase}, and is committed at its end.
 *
 * @param mayFail whether the bare driver may throw with default options; otherwise that is taken for a mistyped test
 */
record Work(String name, Steps steps, Set<Engine> engines, Set<CommitMode> modes, boolean mayFail) {

    /** What the application does. */
    @FunctionalInterface
    interface Steps {
        void run(Client client) throws SQLException;
    }

    static Work work(String name, Steps steps) {
        return new Work(name, steps, Set.of(Engine.values()), Set.of(CommitMode.values()), false);
    }

    /** Returns work that sends each text on a plain statement. */
    static Work sql(String name, String... texts) {
        return work(name, client -> client.execute(texts));
    }

    Work on(Engine... only) {
        return new Work(name, steps, Set.of(only), modes, mayFail);
    }

    Work in(CommitMode only) {
        return new Work(name, steps, engines, Set.of(only), mayFail);
    }

    Work failing() {
        return new Work(name, steps, engines, modes, true);
    }
}
