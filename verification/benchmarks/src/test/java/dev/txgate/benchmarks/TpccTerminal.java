package dev.txgate.benchmarks;

import static dev.txgate.benchmarks.TpccDatabase.CUSTOMERS;
import static dev.txgate.benchmarks.TpccDatabase.DISTRICTS;
import static dev.txgate.benchmarks.TpccDatabase.ITEMS;
import static dev.txgate.benchmarks.TpccDatabase.WAREHOUSES;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * One connection that runs TPC-C's three writing transactions for its home warehouse.
 *
 * <p>Unlike in the specification, a Payment always names its customer by id, no New-Order rolls back on purpose, and a
 * customer's counters and notes are not kept. Rows are locked in one order (warehouse, district, then customers by
 * district or stock by item), so the workload does not deadlock by itself.
 */
final class TpccTerminal {
    private static final int MAX_ATTEMPTS = 1000;

    /** A kind of transaction, and how many of it a round has. */
    enum Kind {
        NEW_ORDER("New-Order", 45),
        PAYMENT("Payment", 43),
        DELIVERY("Delivery", 4);

        final String title;
        final int share;

        Kind(String title, int share) {
            this.title = title;
            this.share = share;
        }
    }

    private final Connection connection;
    private final int warehouse;

    TpccTerminal(Connection connection, int warehouse) throws SQLException {
        this.connection = connection;
        this.warehouse = warehouse;
        connection.setAutoCommit(false);
    }

    /** Commits one transaction, and returns how often it was aborted first. The seed gives each attempt its input. */
    int run(Kind kind, long seed) throws SQLException {
        for (int aborts = 0; ; aborts++) {
            try {
                SplittableRandom random = new SplittableRandom(seed);
                switch (kind) {
                    case NEW_ORDER -> newOrder(random);
                    case PAYMENT -> payment(random);
                    case DELIVERY -> delivery(random);
                }
                connection.commit();
                return aborts;
            } catch (SQLException e) {
                connection.rollback();
                if (e.getSQLState() == null || !e.getSQLState().startsWith("40") || aborts == MAX_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    private void newOrder(SplittableRandom random) throws SQLException {
        int district = 1 + random.nextInt(DISTRICTS);
        int customer = skewed(random, 1023, CUSTOMERS);
        SortedMap<Integer, Integer> supplierOfItem = new TreeMap<>();
        for (int count = random.nextInt(5, 16); supplierOfItem.size() < count; ) {
            supplierOfItem.put(skewed(random, 8191, ITEMS), random.nextInt(100) == 0 ? remote() : warehouse);
        }
        read("SELECT w_tax FROM warehouse WHERE w_id = ?", warehouse);
        read(
                "SELECT c_discount, c_last, c_credit FROM customer WHERE c_w_id = ? AND c_d_id = ? AND c_id = ?",
                warehouse,
                district,
                customer);
        Object order = read(
                        "SELECT d_next_o_id, d_tax FROM district WHERE d_w_id = ? AND d_id = ? FOR UPDATE",
                        warehouse,
                        district)
                .get(0);
        write("UPDATE district SET d_next_o_id = d_next_o_id + 1 WHERE d_w_id = ? AND d_id = ?", warehouse, district);
        write(
                "INSERT INTO oorder (o_w_id, o_d_id, o_id, o_c_id, o_entry_d, o_ol_cnt, o_all_local) VALUES (?, ?, ?, ?, ?, ?, ?)",
                warehouse,
                district,
                order,
                customer,
                now(),
                supplierOfItem.size(),
                supplierOfItem.containsValue(remote()) ? 0 : 1);
        write("INSERT INTO new_order (no_w_id, no_d_id, no_o_id) VALUES (?, ?, ?)", warehouse, district, order);
        try (PreparedStatement lines = connection.prepareStatement("""
                        INSERT INTO order_line (ol_w_id, ol_d_id, ol_o_id, ol_number, ol_i_id, ol_supply_w_id, ol_quantity,
                          ol_amount, ol_dist_info) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""");
                PreparedStatement stocks = connection.prepareStatement("""
                        UPDATE stock SET s_quantity = ?, s_ytd = s_ytd + ?, s_order_cnt = s_order_cnt + 1,
                          s_remote_cnt = s_remote_cnt + ? WHERE s_w_id = ? AND s_i_id = ?""")) {
            int number = 0;
            for (int item : supplierOfItem.keySet()) {
                int supplier = supplierOfItem.get(item);
                int quantity = 1 + random.nextInt(10);
                BigDecimal price = (BigDecimal) read("SELECT i_price, i_name FROM item WHERE i_id = ?", item)
                        .get(0);
                List<Object> stock = read(
                        "SELECT s_quantity, s_dist_info FROM stock WHERE s_w_id = ? AND s_i_id = ? FOR UPDATE",
                        supplier,
                        item);
                int left = (Integer) stock.get(0) - quantity;
                BigDecimal amount = price.multiply(BigDecimal.valueOf(quantity));
                number++;
                bind(lines, warehouse, district, order, number, item, supplier, quantity, amount, stock.get(1));
                lines.addBatch();
                bind(stocks, left < 10 ? left + 91 : left, quantity, supplier == warehouse ? 0 : 1, supplier, item);
                stocks.addBatch();
            }
            lines.executeBatch();
            stocks.executeBatch();
        }
    }

    private void payment(SplittableRandom random) throws SQLException {
        int district = 1 + random.nextInt(DISTRICTS);
        boolean local = random.nextInt(100) < 85;
        int homeWarehouse = local ? warehouse : remote();
        int homeDistrict = local ? district : 1 + random.nextInt(DISTRICTS);
        int customer = skewed(random, 1023, CUSTOMERS);
        BigDecimal amount = BigDecimal.valueOf(random.nextInt(100, 500_001), 2);
        write("UPDATE warehouse SET w_ytd = w_ytd + ? WHERE w_id = ?", amount, warehouse);
        Object warehouseName =
                read("SELECT w_name FROM warehouse WHERE w_id = ?", warehouse).get(0);
        write("UPDATE district SET d_ytd = d_ytd + ? WHERE d_w_id = ? AND d_id = ?", amount, warehouse, district);
        Object districtName = read("SELECT d_name FROM district WHERE d_w_id = ? AND d_id = ?", warehouse, district)
                .get(0);
        List<Object> before = read(
                "SELECT c_balance, c_ytd_payment, c_last, c_credit FROM customer WHERE c_w_id = ? AND c_d_id = ? AND c_id = ? FOR UPDATE",
                homeWarehouse,
                homeDistrict,
                customer);
        write(
                "UPDATE customer SET c_balance = ?, c_ytd_payment = ? WHERE c_w_id = ? AND c_d_id = ? AND c_id = ?",
                ((BigDecimal) before.get(0)).subtract(amount),
                ((BigDecimal) before.get(1)).add(amount),
                homeWarehouse,
                homeDistrict,
                customer);
        write(
                "INSERT INTO history (h_c_w_id, h_c_d_id, h_c_id, h_w_id, h_d_id, h_date, h_amount, h_data) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                homeWarehouse,
                homeDistrict,
                customer,
                warehouse,
                district,
                now(),
                amount,
                warehouseName + "    " + districtName);
    }

    /** New-Orders outnumber delivered orders in the mix, so a district always has one to deliver. */
    private void delivery(SplittableRandom random) throws SQLException {
        int carrier = 1 + random.nextInt(10);
        for (int district = 1; district <= DISTRICTS; district++) {
            Object order = read(
                            "SELECT no_o_id FROM new_order WHERE no_w_id = ? AND no_d_id = ? ORDER BY no_o_id LIMIT 1 FOR UPDATE",
                            warehouse,
                            district)
                    .get(0);
            write(
                    "DELETE FROM new_order WHERE no_w_id = ? AND no_d_id = ? AND no_o_id = ?",
                    warehouse,
                    district,
                    order);
            // An order's customer and amounts never change, so these reads need no lock.
            Object customer = read(
                            "SELECT o_c_id FROM oorder WHERE o_w_id = ? AND o_d_id = ? AND o_id = ?",
                            warehouse,
                            district,
                            order)
                    .get(0);
            write(
                    "UPDATE oorder SET o_carrier_id = ? WHERE o_w_id = ? AND o_d_id = ? AND o_id = ?",
                    carrier,
                    warehouse,
                    district,
                    order);
            write(
                    "UPDATE order_line SET ol_delivery_d = ? WHERE ol_w_id = ? AND ol_d_id = ? AND ol_o_id = ?",
                    now(),
                    warehouse,
                    district,
                    order);
            Object total = read(
                            "SELECT SUM(ol_amount) FROM order_line WHERE ol_w_id = ? AND ol_d_id = ? AND ol_o_id = ?",
                            warehouse,
                            district,
                            order)
                    .get(0);
            write(
                    "UPDATE customer SET c_balance = c_balance + ? WHERE c_w_id = ? AND c_d_id = ? AND c_id = ?",
                    total,
                    warehouse,
                    district,
                    customer);
        }
    }

    /** Throws unless each of some bad transactions is refused, so that a gate that checks nothing cannot seem fast. */
    void requireRefusals() throws SQLException {
        for (String bad : List.of(
                "UPDATE warehouse SET w_ytd = w_ytd + 0.01 WHERE w_id = ?",
                "UPDATE customer SET c_balance = c_balance + 0.01 WHERE c_w_id = ? AND c_d_id = 1 AND c_id = 1",
                "UPDATE oorder SET o_carrier_id = NULL WHERE o_w_id = ? AND o_d_id = 1 AND o_id = 1",
                "DELETE FROM order_line WHERE ol_w_id = ? AND ol_d_id = 1 AND ol_o_id = 1 AND ol_number = 1")) {
            write(bad, warehouse);
            Refusals.require(bad, connection::commit);
        }
    }

    private int remote() {
        return 1 + warehouse % WAREHOUSES;
    }

    /** The specification's NURand, from 1 to {@code max}. */
    private static int skewed(SplittableRandom random, int mask, int max) {
        return 1 + (random.nextInt(mask + 1) | (1 + random.nextInt(max))) % max;
    }

    private static Timestamp now() {
        return new Timestamp(System.currentTimeMillis());
    }

    /** Returns the one row that a query finds. */
    private List<Object> read(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            try (ResultSet rows = statement.executeQuery()) {
                if (!rows.next()) {
                    throw new IllegalStateException("No row for " + sql);
                }
                List<Object> row = new ArrayList<>();
                int columns = rows.getMetaData().getColumnCount();
                for (int column = 1; column <= columns; column++) {
                    row.add(rows.getObject(column));
                }
                return row;
            }
        }
    }

    private void write(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, values);
            if (statement.executeUpdate() == 0) {
                throw new IllegalStateException("No row for " + sql);
            }
        }
    }

    private static void bind(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            if (values[i] instanceof Integer number) {
                statement.setInt(i + 1, number);
            } else if (values[i] instanceof BigDecimal amount) {
                statement.setBigDecimal(i + 1, amount);
            } else if (values[i] instanceof Timestamp time) {
                statement.setTimestamp(i + 1, time);
            } else {
                statement.setString(i + 1, (String) values[i]);
            }
        }
    }
}
