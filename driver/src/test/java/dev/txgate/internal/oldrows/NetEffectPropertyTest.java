package dev.txgate.internal.oldrows;

import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;
import static dev.txgate.testing.Engine.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.api.CheckResult;
import dev.txgate.api.TxGateConnection;
import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Holds {@code old_rows} and {@code new_rows} against the difference between the table before and after random work. */
class NetEffectPropertyTest {
    private static final long SEED = Long.getLong("fuzz.seed", 1);
    private static final int TRANSACTIONS = 60;

    private static final String LISTS = """
        maxFailedRows: 100
        checks:
          - {name: old, table: item, query: "SELECT id, box, code, n FROM old_rows"}
          - {name: new, table: item, query: "SELECT id, box, code, n FROM new_rows"}
        """;

    private final Random random = new Random(SEED);

    @OnEngines
    void theChangedRowsAreTheTransactionsNetEffect(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE box (id INT PRIMARY KEY)",
                "CREATE TABLE item (id INT PRIMARY KEY, box INT, code INT UNIQUE, n INT, FOREIGN KEY (box) REFERENCES box (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE INDEX item_box ON item (box)",
                "INSERT INTO box VALUES (1), (2), (3)",
                "INSERT INTO item VALUES (1, 1, 1, 0), (2, 1, 2, 1), (3, 2, 3, 0), (4, 3, 4, 1)");
        Connection connection = db.guarded(LISTS);
        Set<String> before = rows(db.bare());
        int changing = 0;
        for (int i = 0; i < TRANSACTIONS; i++) {
            List<String> script = work(connection, db.engine());
            Set<String> after = rows(connection);
            Map<String, List<String>> listed = new HashMap<>(Map.of("old", List.of(), "new", List.of()));
            for (CheckResult result :
                    connection.unwrap(TxGateConnection.class).check().results()) {
                assertThat(result.note()).as("seed %d, %s", SEED, script).isNull();
                listed.put(
                        result.check().name(),
                        result.rows().values().stream().map(Object::toString).toList());
            }
            assertThat(listed.get("old"))
                    .as("old rows, seed %d, %s", SEED, script)
                    .containsExactlyInAnyOrderElementsOf(without(before, after));
            assertThat(listed.get("new"))
                    .as("new rows, seed %d, %s", SEED, script)
                    .containsExactlyInAnyOrderElementsOf(without(after, before));
            changing += after.equals(before) ? 0 : 1;
            connection.rollback();
        }
        assertThat(changing).isGreaterThan(TRANSACTIONS / 3);
    }

    private static List<String> without(Set<String> rows, Set<String> others) {
        return rows.stream().filter(row -> !others.contains(row)).toList();
    }

    private static Set<String> rows(Connection connection) throws SQLException {
        Set<String> rows = new HashSet<>();
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT id, box, code, n FROM item")) {
            while (row.next()) {
                rows.add(List.of(row.getInt(1), row.getInt(2), row.getInt(3), row.getInt(4))
                        .toString());
            }
        }
        return rows;
    }

    private List<String> work(Connection connection, Engine engine) throws SQLException {
        List<String> script = new ArrayList<>();
        for (int steps = 1 + random.nextInt(5); steps > 0; steps--) {
            Savepoint savepoint = connection.setSavepoint();
            String sql = statement(engine);
            int executions = random.nextInt(4) == 0 && !sql.contains("n = n + 0") ? 2 : 1;
            boolean undo = random.nextInt(6) == 0;
            try (PreparedStatement statement = connection.prepareStatement(sql.replaceAll("\\?\\d", "?"))) {
                for (int i = 0; i < executions; i++) {
                    List<Integer> values = java.util.regex.Pattern.compile("\\?(\\d)")
                            .matcher(sql)
                            .results()
                            .map(bound -> 1 + random.nextInt(Integer.parseInt(bound.group(1))))
                            .toList();
                    for (int n = 0; n < values.size(); n++) {
                        statement.setInt(n + 1, values.get(n));
                    }
                    script.add((i == 0 ? sql : "and in its batch") + " " + values);
                    if (executions > 1) {
                        statement.addBatch();
                    }
                }
                Object unused = executions > 1 ? statement.executeBatch() : statement.executeUpdate();
            } catch (SQLException e) {
                assertThat(e.getMessage()).containsPattern("(?i)duplicate|unique|constraint|second time");
                script.add("failed");
                undo |= engine == POSTGRESQL;
            }
            if (undo) {
                connection.rollback(savepoint);
                script.add("undone");
            }
        }
        return script;
    }

    /** A parameter is written with the greatest value that it may get. */
    private String statement(Engine engine) {
        String row = "INTO item VALUES (?6, ?3, ?6, ?2 - 1)";
        List<String> statements = new ArrayList<>(List.of(
                "INSERT " + row,
                "UPDATE item SET n = 1 - n WHERE id = ?6",
                "UPDATE item SET n = 1 WHERE id = ?6 AND n = 0",
                "UPDATE item SET id = ?6 WHERE id = ?6",
                "UPDATE item SET n = 1 - n WHERE box = ?3",
                "UPDATE item SET box = ?3 WHERE code = ?6",
                "UPDATE item SET n = 0 WHERE n = n + 0 AND id > ?4",
                "DELETE FROM item WHERE id = ?6",
                "DELETE FROM item WHERE box = ?3",
                "DELETE FROM box WHERE id = ?3",
                "UPDATE box SET id = ?5 WHERE id = ?3",
                "INSERT INTO item SELECT id + 4, box, code + 4, n FROM item WHERE n = n + 0 AND id = ?2"));
        statements.addAll(
                switch (engine) {
                    case H2 -> List.of("MERGE INTO item (id, box, code, n) KEY (id) VALUES (?6, ?3, ?6, 1)");
                    case MARIADB, MYSQL ->
                        List.of(
                                "INSERT IGNORE " + row,
                                "REPLACE " + row,
                                "INSERT " + row + " ON DUPLICATE KEY UPDATE n = 1");
                    case POSTGRESQL, SQLITE ->
                        List.of(
                                "INSERT " + row + " ON CONFLICT DO NOTHING",
                                "INSERT " + row + " ON CONFLICT (id) DO UPDATE SET n = 1",
                                "INSERT " + row + " ON CONFLICT (code) DO UPDATE SET n = 1");
                });
        return statements.get(random.nextInt(statements.size()));
    }
}
