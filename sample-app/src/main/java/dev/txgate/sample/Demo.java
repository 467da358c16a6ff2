package dev.txgate.sample;

import com.zaxxer.hikari.HikariDataSource;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;

/** Places five orders, of which the checks in {@code txgate.yaml} refuse three, and then tries to change one. */
public final class Demo {
    private final Shop shop;
    private final PrintStream out;

    private Demo(Shop shop, PrintStream out) {
        this.shop = shop;
        this.out = out;
    }

    /** Takes a JDBC URL, with or without txgate's prefix. */
    public static void main(String[] args) {
        try {
            run(
                    args.length > 0 ? args[0] : "jdbc:h2:mem:shop",
                    new PrintStream(System.out, true, StandardCharsets.UTF_8));
        } catch (SQLException e) {
            System.err.println("The sample could not run: " + e.getMessage());
            System.exit(1);
        }
    }

    static void run(String url, PrintStream out) throws SQLException {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(url.replaceFirst("^jdbc:(txgate:)?", "jdbc:txgate:"));
            pool.setMaximumPoolSize(2);
            new Demo(new Shop(pool), out).show();
        }
    }

    private void show() throws SQLException {
        shop.open();
        place("a good order", 1, Shop.CUSTOMER, "30.50", "10.50", "20.00");
        place("a negative total", 2, Shop.CUSTOMER, "-19.50", "-19.50");
        place("a blocked customer", 3, Shop.BLOCKED_CUSTOMER, "5.00", "5.00");
        place("lines that do not add up", 4, Shop.CUSTOMER, "30.00", "10.00", "15.00");
        place("a very large order", 5, Shop.CUSTOMER, "2500.00", "2500.00");
        out.println("Order 1: given to another customer");
        try {
            shop.giveOrder(1, Shop.OTHER_CUSTOMER);
        } catch (SQLIntegrityConstraintViolationException refusal) {
            out.println(String.valueOf(refusal.getMessage()).indent(4));
        }
        out.println("Stored orders: " + shop.storedOrders());
    }

    private void place(String title, int id, int customer, String total, String... amounts) throws SQLException {
        out.println("Order " + id + ": " + title);
        try {
            String warning = shop.order(id, customer, total, amounts)
                    .map(text -> " " + text)
                    .orElse("");
            out.println(("Committed." + warning).indent(4));
        } catch (SQLIntegrityConstraintViolationException refusal) {
            out.println(String.valueOf(refusal.getMessage()).indent(4));
        }
    }
}
