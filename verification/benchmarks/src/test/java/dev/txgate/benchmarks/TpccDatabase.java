package dev.txgate.benchmarks;

import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * TPC-C's tables, population and consistency conditions. Addresses and most filler columns are left out, so that it
 * loads quickly and fits a server's default cache.
 */
final class TpccDatabase {
    static final int WAREHOUSES = 2;
    static final int DISTRICTS = 10;
    static final int CUSTOMERS = 3000;
    static final int ITEMS = 100_000;

    private static final String TABLES = """
            CREATE TABLE warehouse (w_id INT NOT NULL, w_name VARCHAR(10) NOT NULL, w_tax DECIMAL(4,4) NOT NULL,
              w_ytd DECIMAL(12,2) NOT NULL, PRIMARY KEY (w_id));
            CREATE TABLE district (d_w_id INT NOT NULL, d_id INT NOT NULL, d_name VARCHAR(10) NOT NULL,
              d_tax DECIMAL(4,4) NOT NULL, d_ytd DECIMAL(12,2) NOT NULL, d_next_o_id INT NOT NULL,
              PRIMARY KEY (d_w_id, d_id));
            CREATE TABLE customer (c_w_id INT NOT NULL, c_d_id INT NOT NULL, c_id INT NOT NULL,
              c_last VARCHAR(16) NOT NULL, c_credit CHAR(2) NOT NULL, c_discount DECIMAL(4,4) NOT NULL,
              c_balance DECIMAL(12,2) NOT NULL, c_ytd_payment DECIMAL(12,2) NOT NULL, PRIMARY KEY (c_w_id, c_d_id, c_id));
            CREATE TABLE history (h_c_w_id INT NOT NULL, h_c_d_id INT NOT NULL, h_c_id INT NOT NULL, h_w_id INT NOT NULL,
              h_d_id INT NOT NULL, h_date {time} NOT NULL, h_amount DECIMAL(6,2) NOT NULL, h_data VARCHAR(24) NOT NULL);
            CREATE TABLE oorder (o_w_id INT NOT NULL, o_d_id INT NOT NULL, o_id INT NOT NULL, o_c_id INT NOT NULL,
              o_entry_d {time} NOT NULL, o_carrier_id INT, o_ol_cnt INT NOT NULL, o_all_local INT NOT NULL,
              PRIMARY KEY (o_w_id, o_d_id, o_id));
            CREATE TABLE new_order (no_w_id INT NOT NULL, no_d_id INT NOT NULL, no_o_id INT NOT NULL,
              PRIMARY KEY (no_w_id, no_d_id, no_o_id));
            CREATE TABLE order_line (ol_w_id INT NOT NULL, ol_d_id INT NOT NULL, ol_o_id INT NOT NULL,
              ol_number INT NOT NULL, ol_i_id INT NOT NULL, ol_supply_w_id INT NOT NULL, ol_delivery_d {time},
              ol_quantity INT NOT NULL, ol_amount DECIMAL(6,2) NOT NULL, ol_dist_info CHAR(24) NOT NULL,
              PRIMARY KEY (ol_w_id, ol_d_id, ol_o_id, ol_number));
            CREATE TABLE item (i_id INT NOT NULL, i_name VARCHAR(24) NOT NULL, i_price DECIMAL(5,2) NOT NULL,
              PRIMARY KEY (i_id));
            CREATE TABLE stock (s_w_id INT NOT NULL, s_i_id INT NOT NULL, s_quantity INT NOT NULL, s_ytd INT NOT NULL,
              s_order_cnt INT NOT NULL, s_remote_cnt INT NOT NULL, s_dist_info CHAR(24) NOT NULL,
              PRIMARY KEY (s_w_id, s_i_id));
            CREATE TABLE counter (n INT PRIMARY KEY)""";

    /** Remainders stand in for random values. 1777 shares no factor with 3000, so each customer has one order. */
    private static final String ROWS = """
            INSERT INTO warehouse SELECT n, CONCAT('w', n), 0.1, 300000 FROM counter WHERE n <= {warehouses};
            INSERT INTO district SELECT w_id, n, CONCAT('d', n), n * 0.01, 30000, 3001 FROM warehouse, counter WHERE n <= 10;
            INSERT INTO customer
              SELECT d_w_id, d_id, n, CONCAT('customer ', n % 1000), CASE WHEN n % 10 = 0 THEN 'BC' ELSE 'GC' END,
                n % 50 * 0.01, -10, 10
              FROM district, counter ORDER BY 1, 2, 3;
            INSERT INTO history SELECT c_w_id, c_d_id, c_id, c_w_id, c_d_id, LOCALTIMESTAMP, 10, 'first payment' FROM customer;
            INSERT INTO oorder
              SELECT c_w_id, c_d_id, c_id, 1 + c_id * 1777 % 3000, LOCALTIMESTAMP,
                CASE WHEN c_id <= 2100 THEN 1 + c_id % 10 END, 5 + (c_id * 7 + c_d_id) % 11, 1
              FROM customer ORDER BY 1, 2, 3;
            INSERT INTO new_order SELECT o_w_id, o_d_id, o_id FROM oorder WHERE o_carrier_id IS NULL ORDER BY 1, 2, 3;
            INSERT INTO order_line
              SELECT o_w_id, o_d_id, o_id, n, 1 + (o_id * 7919 + o_d_id * 613 + n * 10007) % 100000, o_w_id,
                CASE WHEN o_carrier_id IS NOT NULL THEN o_entry_d END, 5,
                CASE WHEN o_carrier_id IS NULL THEN (1 + (o_id * 7919 + n * 104729) % 999999) * 0.01 ELSE 0 END,
                'district information'
              FROM oorder, counter WHERE n <= 15 AND n <= o_ol_cnt ORDER BY 1, 2, 3, 4;
            INSERT INTO item
              SELECT (a.n - 1) * 1000 + b.n, CONCAT('item ', b.n), 1 + (a.n * 613 + b.n * 7919) % 9901 * 0.01
              FROM counter a, counter b WHERE a.n <= 100 AND b.n <= 1000 ORDER BY 1;
            INSERT INTO stock
              SELECT w_id, i_id, 10 + i_id * 37 % 91, 0, 0, 0, 'district information' FROM warehouse, item ORDER BY 1, 2;
            DROP TABLE counter;
            CREATE INDEX history_customer ON history (h_c_w_id, h_c_d_id, h_c_id);
            CREATE INDEX history_district ON history (h_w_id, h_d_id);
            CREATE INDEX oorder_customer ON oorder (o_w_id, o_d_id, o_c_id)""";

    private TpccDatabase() {}

    static void load(TestDatabase db) throws SQLException {
        boolean mysql = db.engine() != Engine.POSTGRESQL;
        db.execute(TABLES.replace("{time}", mysql ? "DATETIME" : "TIMESTAMP").split(";", -1));
        db.execute(IntStream.rangeClosed(1, CUSTOMERS)
                .mapToObj(n -> "(" + n + ")")
                .collect(Collectors.joining(",", "INSERT INTO counter VALUES ", "")));
        db.execute(ROWS.replace("{warehouses}", Integer.toString(WAREHOUSES)).split(";", -1));
        db.execute(
                mysql
                        ? "ANALYZE TABLE warehouse, district, customer, history, oorder, new_order, order_line, item, stock"
                        : "VACUUM ANALYZE");
    }

    /** Returns the conditions, as txgate's configuration. */
    static String checks() throws IOException {
        try (InputStream file = TpccDatabase.class.getResourceAsStream("/tpcc.yaml")) {
            return new String(file.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** Runs each condition whole on a bare connection, and throws if one is broken. No code of txgate's takes part. */
    static void requireConsistency(TestDatabase db) throws IOException, SQLException {
        List<String> checks = List.of(checks().split("- name: ", -1));
        try (Connection bare = db.bare();
                Statement statement = bare.createStatement()) {
            for (String check : checks.subList(1, checks.size())) {
                String[] nameAndQuery = check.split("\\s+query: >\\s+", 2);
                boolean counts = nameAndQuery[1].startsWith("SELECT COUNT(*)");
                try (ResultSet rows = statement.executeQuery(nameAndQuery[1])) {
                    if (rows.next() && (!counts || rows.getLong(1) > 0)) {
                        throw new IllegalStateException("TPC-C's condition " + nameAndQuery[0] + " is broken on " + db);
                    }
                }
            }
        }
    }
}
