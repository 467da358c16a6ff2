package dev.txgate.testing;

import static dev.txgate.testing.TestDatabase.run;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Projects and tasks on PostgreSQL, of which a policy shows the application only its own tenant's. Project 1 is tenant
 * 1's, and project 2, named "secret", is tenant 2's. The application may write rows that it cannot see.
 *
 * @param url the real driver's URL for the application's user
 * @param checker a role that sees all rows, and that the user may become
 */
public record Tenants(TestDatabase db, String url, String user, String checker) {
    public static final String SAME_TENANT =
            "SELECT t.id, p.name FROM task t JOIN project p ON p.id = t.project WHERE t.tenant <> p.tenant";
    public static final String ORPHANS =
            "SELECT t.* FROM task t WHERE NOT EXISTS (SELECT 1 FROM project p WHERE p.id = t.project)";

    public static Tenants create(TestDatabase db) throws SQLException {
        db.execute(
                "CREATE TABLE project (id INT PRIMARY KEY, tenant INT, name TEXT, team INT)",
                "CREATE TABLE task (id INT PRIMARY KEY, tenant INT, project INT, hours INT)",
                "INSERT INTO project VALUES (1, 1, 'open', 7), (2, 2, 'secret', 8)");
        for (String table : new String[] {"project", "task"}) {
            db.execute(
                    "ALTER TABLE " + table + " ENABLE ROW LEVEL SECURITY",
                    "CREATE POLICY own ON " + table
                            + " USING (tenant = CAST(current_setting('app.tenant') AS int)) WITH CHECK (true)");
        }
        String url = db.restrictedUrl();
        String user = db.name() + "_0";
        String checker = db.createRole("_checker", "BYPASSRLS ROLE " + user);
        db.execute("GRANT SELECT ON project, task TO " + checker);
        return new Tenants(db, url, user, checker);
    }

    /** Returns one entry of {@code checks}, with some more keys. */
    public static String check(String name, String query, String... keys) {
        return "- name: " + name + "\n  query: |-\n    " + query + "\n  " + String.join("\n  ", keys) + "\n";
    }

    /** Returns a configuration with one check, which runs as the checker. */
    public String asChecker(String query, String... keys) {
        return "checks:\n" + check("c", query, keys) + "  role: " + checker + "\n";
    }

    /** Returns a guarded connection of tenant 1, in manual mode. */
    public Connection connect(String yaml) throws SQLException {
        return connect(url, yaml);
    }

    public Connection connect(String realUrl, String yaml) throws SQLException {
        Connection connection = db.open(db.guardedUrl(realUrl, yaml));
        run(connection, "SET app.tenant = 1");
        connection.setAutoCommit(false);
        return connection;
    }

    /** Returns the application's URL through a relay. */
    public String url(Relay relay) throws SQLException {
        return relay.url().replaceFirst("user=[^&]*", "user=" + user).replaceFirst("password=[^&]*", "password=secret");
    }

    public static void commit(Connection connection, String... statements) throws SQLException {
        run(connection, statements);
        connection.commit();
    }

    public static String text(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                var rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getString(1);
        }
    }
}
