package dev.txgate.sample;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;

/** Plain JDBC, with no validation of its own. */
record Shop(DataSource database) {
    static final int CUSTOMER = 1;
    static final int BLOCKED_CUSTOMER = 2;
    static final int OTHER_CUSTOMER = 3;

    /** Makes the shop's three tables, or empties them. */
    void open() throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "CREATE TABLE IF NOT EXISTS shop_customer (id INT PRIMARY KEY, email VARCHAR(100), blocked BOOLEAN)");
            statement.execute(
                    "CREATE TABLE IF NOT EXISTS shop_order (id INT PRIMARY KEY, customer_id INT, total DECIMAL(10, 2), UNIQUE (customer_id, id))");
            statement.execute(
                    "CREATE TABLE IF NOT EXISTS shop_line (order_id INT, n INT, amount DECIMAL(10, 2), PRIMARY KEY (order_id, n))");
            for (String table : List.of("shop_order", "shop_line", "shop_customer")) {
                statement.execute("DELETE FROM " + table);
            }
            statement.execute(
                    "INSERT INTO shop_customer VALUES (1, 'one@example.org', FALSE), (2, 'two@example.org', TRUE), (3, 'three@example.org', FALSE)");
        }
    }

    /** Stores an order, and returns any warning about it. */
    Optional<String> order(int id, int customer, String total, String... amounts) throws SQLException {
        try (Connection connection = database.getConnection();
                PreparedStatement order = connection.prepareStatement("INSERT INTO shop_order VALUES (?, ?, ?)");
                PreparedStatement line = connection.prepareStatement("INSERT INTO shop_line VALUES (?, ?, ?)")) {
            connection.setAutoCommit(false);
            order.setInt(1, id);
            order.setInt(2, customer);
            order.setBigDecimal(3, new BigDecimal(total));
            order.executeUpdate();
            for (int n = 0; n < amounts.length; n++) {
                line.setInt(1, id);
                line.setInt(2, n);
                line.setBigDecimal(3, new BigDecimal(amounts[n]));
                line.addBatch();
            }
            line.executeBatch();
            connection.commit();
            return Optional.ofNullable(connection.getWarnings()).map(SQLWarning::getMessage);
        }
    }

    void giveOrder(int id, int customer) throws SQLException {
        try (Connection connection = database.getConnection();
                PreparedStatement update =
                        connection.prepareStatement("UPDATE shop_order SET customer_id = ? WHERE id = ?")) {
            update.setInt(1, customer);
            update.setInt(2, id);
            update.executeUpdate();
        }
    }

    List<Integer> storedOrders() throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(
                        "SELECT id FROM shop_order UNION SELECT order_id FROM shop_line ORDER BY 1")) {
            List<Integer> ids = new ArrayList<>();
            while (rows.next()) {
                ids.add(rows.getInt(1));
            }
            return ids;
        }
    }
}
