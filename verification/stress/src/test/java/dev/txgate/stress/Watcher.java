package dev.txgate.stress;

import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A bare connection that looks for violating rows in the committed data while the writers run. */
final class Watcher {
    private static final int LOOKS_BETWEEN_VACUUMS = 50;

    private final Engine engine;
    private final Connection bare;
    private final List<Workload> workloads;
    private final Map<String, Integer> broken = new TreeMap<>();

    private int looks;

    Watcher(TestDatabase db, List<Workload> workloads) throws SQLException {
        this.engine = db.engine();
        this.bare = db.bare();
        this.workloads = workloads;
        if (engine == Engine.H2) {
            bare.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE); // one snapshot of all tables
        }
    }

    void look() throws SQLException {
        looks++;
        for (Workload workload : workloads) {
            for (Map.Entry<String, String> rule : workload.queries().entrySet()) {
                if (TestDatabase.number(bare, "SELECT COUNT(*) FROM (" + rule.getValue() + ") t") > 0) {
                    broken.merge(rule.getKey(), 1, Integer::sum);
                }
            }
            // Autovacuum comes once a minute, by when dead rows outnumber the live ones by a thousand to one.
            if (engine == Engine.POSTGRESQL && looks % LOOKS_BETWEEN_VACUUMS == 0) {
                TestDatabase.run(bare, "VACUUM (TRUNCATE false) " + String.join(", ", workload.tables()));
            }
        }
    }

    int looks() {
        return looks;
    }

    /** Returns how many looks found each rule broken. A rule that always held is absent. */
    Map<String, Integer> broken() {
        return broken;
    }
}
