package dev.txgate.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.OnEngines;
import dev.txgate.testing.Shop;
import dev.txgate.testing.TestDatabase;
import java.sql.Statement;

class GeneratedKeysTest {
    @OnEngines
    void aPlainStatementMayInsertARowWhoseKeyIsGenerated(TestDatabase db) throws Exception {
        Shop.create(db);
        try (Statement statement = db.open(db.guardedUrl(Shop.POSITIVE)).createStatement()) {
            statement.execute("INSERT INTO orders (total) VALUES (1)");
            statement.executeUpdate("INSERT INTO orders (total) VALUES (2)");
            Shop.violation(() -> statement.executeUpdate("INSERT INTO orders (total) VALUES (0)"));
        }
        assertThat(db.number("SELECT COUNT(*) FROM orders")).isEqualTo(2);
    }
}
