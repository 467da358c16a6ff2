package dev.txgate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.Server;
import dev.txgate.testing.TestDatabase;
import org.junit.jupiter.api.Test;

/** Tests that assume a version would all be skipped if its URL led to another server. */
class ServersTest {
    @Test
    void thePostgreSql18ServerHasThatVersion() throws Exception {
        try (TestDatabase db = new TestDatabase(Server.POSTGRESQL_18)) {
            assertThat(db.serverVersion()).isEqualTo(18);
        }
    }
}
