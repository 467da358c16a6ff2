package dev.txgate.differential;

import static dev.txgate.differential.CommitMode.AUTO_COMMIT;
import static dev.txgate.differential.CommitMode.MANUAL;
import static dev.txgate.differential.StatementWork.NEW_BOUND;
import static dev.txgate.differential.StatementWork.NEW_ORDER;
import static dev.txgate.differential.Work.sql;
import static dev.txgate.differential.Work.work;
import static dev.txgate.testing.Engine.H2;
import static dev.txgate.testing.Engine.MARIADB;
import static dev.txgate.testing.Engine.MYSQL;
import static dev.txgate.testing.Engine.POSTGRESQL;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.List;

/** Work that varies the JDBC calls around the SQL: transactions, settings, metadata and wrappers. */
final class JdbcWork {
    private static final String READ = "SELECT id, customer, total FROM orders ORDER BY id";
    private static final String BAD_ORDER = "INSERT INTO orders (customer, total) VALUES ('ann', -1)";
    private static final String MOVE_ALL = "UPDATE orders SET customer = 'cy' WHERE total < 100";

    static final List<Work> ALL = List.of(
            work("savepoints", JdbcWork::savepoints).in(MANUAL),
            sql("savepoints in SQL", NEW_ORDER, "SAVEPOINT a", BAD_ORDER, "ROLLBACK TO SAVEPOINT a")
                    .in(MANUAL),
            work("a rollback", client -> {
                        client.execute(BAD_ORDER);
                        client.perform("rollback", client.connection()::rollback);
                        client.execute(NEW_ORDER);
                    })
                    .in(MANUAL),
            work("a commit by setAutoCommit", client -> {
                        client.execute(NEW_ORDER);
                        client.perform(
                                "setAutoCommit", () -> client.connection().setAutoCommit(true));
                    })
                    .in(MANUAL),
            sql("a commit in SQL", NEW_ORDER, "COMMIT")
                    .on(H2, POSTGRESQL, MARIADB, MYSQL)
                    .in(MANUAL),
            sql("a transaction in SQL", "BEGIN", NEW_ORDER, MOVE_ALL, "COMMIT").in(AUTO_COMMIT),
            work("commit under auto-commit", client -> {
                        client.execute(NEW_ORDER);
                        client.perform("commit", client.connection()::commit);
                    })
                    .in(AUTO_COMMIT)
                    .failing(),
            work("a write on a read-only connection", client -> {
                        client.perform("setReadOnly", () -> client.connection().setReadOnly(true));
                        client.execute(READ, NEW_ORDER);
                    })
                    .failing(),
            work("a write at another isolation level", client -> {
                client.connection().setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
                client.execute(MOVE_ALL);
            }),
            work("fetch size and max rows", JdbcWork::limits),
            work("writes while a result is open", JdbcWork::writesWhileReading),
            work("an updatable result", JdbcWork::updatableResult).on(H2, POSTGRESQL, MARIADB, MYSQL),
            work("metadata", JdbcWork::metadata),
            work("large counts, and closeOnCompletion", JdbcWork::largeCounts),
            work("a write by executeQuery", client -> {
                        try (PreparedStatement statement = client.connection().prepareStatement(NEW_ORDER)) {
                            client.send("executeQuery", statement, statement::executeQuery);
                        }
                    })
                    .in(MANUAL)
                    .failing(),
            work("a closed statement", client -> {
                        Statement statement = client.connection().createStatement();
                        statement.close();
                        client.send("executeUpdate", statement, () -> statement.executeUpdate(MOVE_ALL));
                    })
                    .failing(),
            work("wrappers", JdbcWork::wrappers));

    private JdbcWork() {}

    private static void savepoints(Client client) throws SQLException {
        Connection connection = client.connection();
        client.execute(NEW_ORDER);
        Savepoint named = connection.setSavepoint("before_bad");
        client.execute(BAD_ORDER);
        client.perform("rollback", () -> connection.rollback(named));
        Savepoint unnamed = connection.setSavepoint();
        client.execute(MOVE_ALL);
        client.perform("release", () -> connection.releaseSavepoint(unnamed));
    }

    private static void limits(Client client) throws SQLException {
        try (Statement statement = client.connection().createStatement()) {
            statement.setFetchSize(1);
            statement.setMaxRows(2);
            statement.setQueryTimeout(60);
            for (String sql : List.of(NEW_ORDER + ", ('bob', 6), ('cy', 7)", MOVE_ALL, READ)) {
                client.execute(sql, statement, () -> statement.execute(sql));
            }
            client.observe("getFetchSize", statement::getFetchSize);
            client.observe("getMaxRows", statement::getMaxRows);
            client.observe("getQueryTimeout", statement::getQueryTimeout);
            statement.setQueryTimeout(0); // H2 keeps it for the connection
        }
    }

    private static void writesWhileReading(Client client) throws SQLException {
        try (Statement statement = client.connection().createStatement()) {
            statement.setFetchSize(1);
            ResultSet rows = statement.executeQuery(READ);
            client.step("the first row", rows::next);
            client.execute("UPDATE order_lines SET order_id = 2 WHERE id = 1");
            client.step("the other rows", () -> rows);
        }
    }

    private static void updatableResult(Client client) throws SQLException {
        try (Statement statement =
                        client.connection().createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE);
                ResultSet rows = statement.executeQuery(READ)) {
            rows.next();
            rows.updateInt("total", 11);
            client.perform("updateRow", rows::updateRow);
            client.step("the other rows", () -> rows);
        }
    }

    private static void metadata(Client client) throws SQLException {
        try (PreparedStatement insert = client.connection().prepareStatement(NEW_BOUND);
                PreparedStatement query = client.connection().prepareStatement("SELECT * FROM orders WHERE id = ?")) {
            client.describe("a new insert", insert);
            insert.setString(1, "cy");
            insert.setInt(2, 5);
            client.send("the insert", insert, insert::executeUpdate);
            client.describe("an executed insert", insert);
            client.describe("a query", query);
            query.setLong(1, 1);
            client.step("its result", () -> Client.columns(query.executeQuery().getMetaData()));
        }
    }

    private static void largeCounts(Client client) throws SQLException {
        try (PreparedStatement statement = client.connection().prepareStatement(NEW_ORDER)) {
            statement.closeOnCompletion();
            client.step("executeLargeUpdate", statement::executeLargeUpdate);
            client.observe("getLargeUpdateCount", statement::getLargeUpdateCount);
            client.observe("isClosed", statement::isClosed);
            client.perform("addBatch", statement::addBatch);
            client.step("executeLargeBatch", statement::executeLargeBatch);
            client.observe("isClosed", statement::isClosed);
        }
    }

    private static void wrappers(Client client) throws SQLException {
        Connection connection = client.connection();
        try (PreparedStatement statement = connection.prepareStatement(READ);
                ResultSet rows = statement.executeQuery()) {
            unwrap(client, connection, Connection.class);
            unwrap(client, statement, PreparedStatement.class);
            unwrap(client, rows, ResultSet.class);
            client.observe("getConnection", () -> statement.getConnection().equals(connection));
            client.observe("getStatement", () -> statement.equals(rows.getStatement()));
            client.observe(
                    "the metadata's connection",
                    () -> connection.getMetaData().getConnection().equals(connection));
        }
    }

    private static void unwrap(Client client, Wrapper wrapper, Class<?> own) {
        for (Class<?> type : new Class<?>[] {own, String.class, null}) {
            client.observe(own.getSimpleName() + ".isWrapperFor " + type, () -> wrapper.isWrapperFor(type));
            client.observe(own.getSimpleName() + ".unwrap " + type, () -> wrapper.equals(wrapper.unwrap(type)));
        }
    }
}
