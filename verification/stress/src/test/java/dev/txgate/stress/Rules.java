package dev.txgate.stress;

import static dev.txgate.stress.Workload.execute;

import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Four rules that no single row can tell, and transactions that collide on a few keys. */
final class Rules implements Workload {
    private static final int KEYS = 8;

    private static final Map<String, String> QUERIES = Map.of(
            "on_call", "SELECT ward FROM doctor GROUP BY ward HAVING SUM(on_call) = 0",
            "double_booking",
                    "SELECT a.id FROM booking a JOIN booking b ON a.room = b.room AND a.id < b.id AND a.starts < b.ends AND b.starts < a.ends",
            "budget",
                    "SELECT d.id FROM department d JOIN project p ON p.department_id = d.id JOIN expense e ON e.project_id = p.id GROUP BY d.id, d.budget HAVING SUM(e.amount) > d.budget",
            "orphans", "SELECT c.id FROM child c WHERE NOT EXISTS (SELECT 1 FROM parent p WHERE p.id = c.parent_id)");

    @Override
    public Map<String, String> queries() {
        return QUERIES;
    }

    @Override
    public List<String> tables() {
        return List.of("doctor", "booking", "department", "project", "expense", "parent", "child");
    }

    @Override
    public void create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE doctor (id INT PRIMARY KEY, ward INT NOT NULL, on_call INT NOT NULL)",
                "CREATE TABLE booking (id BIGINT PRIMARY KEY, room VARCHAR(10) NOT NULL, starts INT, ends INT)",
                "CREATE TABLE department (id INT PRIMARY KEY, budget INT)",
                "CREATE TABLE project (id INT PRIMARY KEY, department_id INT NOT NULL)",
                "CREATE TABLE expense (id BIGINT PRIMARY KEY, project_id INT NOT NULL, amount INT)",
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id BIGINT PRIMARY KEY, parent_id INT NOT NULL)");
        for (String key : new String[] {
            "doctor (ward)", "booking (room)", "project (department_id)", "expense (project_id)", "child (parent_id)"
        }) {
            db.execute("CREATE INDEX by_" + key.replaceAll("\\W", "") + " ON " + key);
        }
        for (int key = 0; key < KEYS; key++) {
            db.execute(
                    "INSERT INTO doctor VALUES (%1$d, %1$d, 1), (%2$d, %1$d, 1)".formatted(key, key + KEYS),
                    "INSERT INTO project VALUES (%1$d, %1$d), (%2$d, %1$d)".formatted(key, key + KEYS),
                    "INSERT INTO department VALUES (" + key + ", 100)",
                    "INSERT INTO parent VALUES (" + key + ")");
        }
    }

    @Override
    public Transaction next(Connection connection, Random random, long id) {
        return new Transaction("other rules", () -> write(connection, random, id));
    }

    private static void write(Connection connection, Random random, long id) throws SQLException {
        int key = random.nextInt(KEYS);
        int wide = random.nextInt(2 * KEYS);
        int hour = random.nextInt(4);
        switch (random.nextInt(13)) {
            case 0, 1 -> execute(connection, "UPDATE doctor SET on_call = 0 WHERE id = ?", wide);
            case 2 -> execute(connection, "UPDATE doctor SET on_call = 1, ward = ? WHERE id = ?", wide % KEYS, wide);
            case 3, 4 ->
                execute(connection, "INSERT INTO booking VALUES (?, ?, ?, ?)", id, "room " + key, hour, hour + 2);
            case 5 -> execute(connection, "DELETE FROM booking WHERE room = ?", "room " + key);
            case 6, 7 -> execute(connection, "INSERT INTO expense VALUES (?, ?, ?)", id, wide, 40 + random.nextInt(30));
            case 8 -> execute(connection, "UPDATE project SET department_id = ? WHERE id = ?", key, wide);
            case 9 -> execute(connection, "DELETE FROM expense WHERE project_id IN (?, ?)", key, key + KEYS);
            case 10 -> execute(connection, "INSERT INTO child VALUES (?, ?)", id, key);
            case 11 -> {
                execute(connection, "DELETE FROM child WHERE parent_id = ?", key);
                execute(connection, "DELETE FROM parent WHERE id = ?", key);
            }
            default -> execute(connection, "INSERT INTO parent VALUES (?)", key);
        }
    }
}
