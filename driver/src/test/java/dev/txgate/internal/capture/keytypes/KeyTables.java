package dev.txgate.internal.capture.keytypes;

import dev.txgate.api.Check;
import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

/**
 * A parent and a child table whose column {@code k} has one type, with three checks: {@code k} as a primary key, as a
 * group key and as a join key.
 *
 * <p>The literal at index {@code i} starts with the parent {@code i}, unless an equal key has one, and the children
 * {@code i} and {@code 100 + i}. Each group's sum is 8 of the 10 allowed, in amounts of both signs, so a check that sees
 * only part of a group gives a wrong answer one way or the other.
 */
final class KeyTables {
    private final KeyTypeCase type;
    private final int number;
    private final Connection administrator;
    private final List<Check> checks;
    private final List<String> parents = new ArrayList<>();
    private final List<String> children = new ArrayList<>();

    KeyTables(KeyTypeCase type, int number, Connection administrator, Engine engine, Random random)
            throws SQLException {
        this.type = type;
        this.number = number;
        this.administrator = administrator;
        String orphans = random.nextBoolean()
                ? "SELECT c.* FROM {child} c LEFT JOIN {parent} p ON p.k = c.k WHERE p.id IS NULL AND c.k IS NOT NULL"
                : "SELECT * FROM {child} c WHERE k IS NOT NULL AND NOT EXISTS (SELECT 1 FROM {parent} p WHERE p.k = c.k)";
        checks = List.of(
                check("primary", "SELECT * FROM {parent} WHERE amount > 10"),
                check("group", "SELECT k FROM {child} GROUP BY k HAVING SUM(amount) > 10"),
                check("join", orphans));
        create(engine, random.nextBoolean());
        fill();
    }

    KeyTypeCase type() {
        return type;
    }

    List<Check> checks() {
        return checks;
    }

    /** Puts the tables' names in place of {@code {parent}} and {@code {child}}. */
    String named(String sql) {
        return sql.replace("{parent}", "parent_" + number).replace("{child}", "child_" + number);
    }

    /** The oracle: returns the names of the checks whose own queries find a row on a bare connection. */
    static Set<String> broken(Connection bare, List<Check> checks) throws SQLException {
        Set<String> broken = new TreeSet<>();
        try (Statement statement = bare.createStatement()) {
            for (Check check : checks) {
                try (ResultSet rows = statement.executeQuery(check.query())) {
                    if (rows.next()) {
                        broken.add(check.name());
                    }
                }
            }
        }
        return broken;
    }

    /** Brings back the starting rows. */
    void restore() throws SQLException {
        run("DELETE FROM {child}");
        run("DELETE FROM {parent}");
        run("INSERT INTO {parent} VALUES " + String.join(", ", parents));
        run("INSERT INTO {child} VALUES " + String.join(", ", children));
        administrator.commit();
    }

    private Check check(String role, String query) {
        return Check.builder(role + "_key_" + number, named(query)).build();
    }

    private void create(Engine engine, boolean indexChildren) throws SQLException {
        String declaration = type.declaration();
        boolean indexable = switch (engine) {
            case H2 -> !declaration.endsWith("lob");
            case MARIADB, MYSQL -> !declaration.matches("json|point");
            case POSTGRESQL, SQLITE -> true;
        };
        String key = engine.isMySqlFamily() && declaration.matches(".*(text|blob)") ? "(k(20))" : "(k)";
        String columns = " (id INT NOT NULL, k " + declaration + ", amount INT, PRIMARY KEY ";
        run("CREATE TABLE {parent}" + columns + (indexable ? key : "(id)") + ")");
        run("CREATE TABLE {child}" + columns + "(id))");
        if (indexable && indexChildren) {
            run("CREATE INDEX {child}_k ON {child} " + key);
        }
        administrator.commit();
    }

    /** Only the database knows which literals are equal, so it is asked after each. */
    private void fill() throws SQLException {
        children.add("(200, NULL, 12), (201, NULL, -4)");
        for (int i = 1; i < type.literals().size(); i++) {
            String row = "(" + i + ", " + type.literals().get(i) + ", ";
            run("INSERT INTO {child} VALUES " + row + "8)");
            boolean isNew = broken(administrator, checks.subList(1, 2)).isEmpty();
            if (isNew) {
                parents.add(row + "1)");
            } else {
                run("DELETE FROM {child} WHERE id = " + i);
            }
            children.add(row + (isNew ? "12)" : "4)"));
            children.add("(" + (100 + i) + ", " + type.literals().get(i) + ", -4)");
        }
        restore();
    }

    private void run(String sql) throws SQLException {
        try {
            TestDatabase.run(administrator, named(sql));
        } catch (SQLException e) {
            throw new SQLException(type.declaration() + ": " + sql, e);
        }
    }
}
