package dev.txgate.testing;

import java.sql.Connection;
import java.sql.SQLException;
import org.h2.api.Trigger;

/** H2's triggers and functions are Java classes. These insert an order. */
public final class H2Routines implements Trigger {
    public static int put(Connection connection, int total) throws SQLException {
        // H2 calls a function with this URL only to learn its columns.
        if (!connection.getMetaData().getURL().contains("columnlist")) {
            TestDatabase.run(connection, "INSERT INTO orders (total) VALUES (" + total + ")");
        }
        return total;
    }

    @Override
    public void fire(Connection connection, Object[] before, Object[] after) throws SQLException {
        put(connection, (Integer) after[1]);
    }
}
