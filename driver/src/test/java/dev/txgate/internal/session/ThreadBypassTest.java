package dev.txgate.internal.session;

import static dev.txgate.testing.Shop.violation;
import static dev.txgate.testing.TestDatabase.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.txgate.TxGate;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;

class ThreadBypassTest {
    private static final String BAD = "INSERT INTO orders (total) VALUES (-5)";

    @OnEngines
    void onlyWhatTheWorkCommitsOnItsOwnThreadEscapes(TestDatabase db) throws Exception {
        Shop.create(db);
        String url = db.guardedUrl(Shop.POSITIVE);
        Connection other = db.open(url);
        Connection pending = db.guarded(Shop.POSITIVE);
        TxGate.bypass("repair", () -> {
            run(db.open(url), BAD);
            CompletableFuture.runAsync(() -> violation(() -> run(other, BAD))).join();
            run(pending, BAD);
        });

        violation(pending::commit);
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isOne();
    }

    @OnEngines
    void writesFromBeforeItAreStillJudged(TestDatabase db) throws Exception {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE);
        run(connection, BAD);

        violation(() -> TxGate.bypass("laundering", connection::commit));
    }

    @OnEngines(Engine.H2)
    void itEndsWhenTheWorkThrowsAndSoDoesAConnectionsOwnInsideIt(TestDatabase db) throws Exception {
        Shop.create(db);
        TxGateConnection connection = db.open(db.guardedUrl(Shop.POSITIVE)).unwrap(TxGateConnection.class);
        assertThatThrownBy(() -> TxGate.bypass("outer", () -> connection.bypass("inner", () -> run(connection, "NO"))))
                .isInstanceOf(SQLException.class);

        violation(() -> run(connection, BAD));
    }

    @OnEngines(Engine.H2)
    void aTestCanAssertThatTheChecksHoldWithoutCommitting(TestDatabase db) throws Exception {
        Shop.create(db);
        Connection connection = db.guarded(Shop.POSITIVE);
        run(connection, "INSERT INTO orders (total) VALUES (5)");
        TxGate.assertChecksHold(connection);
        run(connection, BAD);

        assertThatThrownBy(() -> TxGate.assertChecksHold(connection))
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("positive (1)", "-5");
        assertThatThrownBy(() -> TxGate.assertChecksHold(db.bare())).hasMessageContaining("guarded");
    }
}
