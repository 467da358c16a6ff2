package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.connection.RealDriver;
import dev.txgate.internal.connection.SqlRunner;
import dev.txgate.internal.dialect.CounterValues;
import dev.txgate.internal.dialect.KeyCapture;
import dev.txgate.internal.dialect.RowTransfer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How written rows are found on MySQL and MariaDB. */
final class MySqlKeyCapture implements KeyCapture {
    /** With {@code useAffectedRows}, a row that an update leaves as it was is not counted. */
    @Override
    public boolean countsMatchedRows(SqlRunner runner) {
        RealDriver driver = runner.driver();
        Object mariaDbSettings =
                RealDriver.call(RealDriver.call(driver.as("org.mariadb.jdbc.Connection"), "getContext"), "getConf");
        Object mySqlSettings = RealDriver.call(driver.as("com.mysql.cj.jdbc.JdbcConnection"), "getPropertySet");
        return Objects.equals(
                false,
                mariaDbSettings != null
                        ? RealDriver.call(mariaDbSettings, "useAffectedRows")
                        : RealDriver.call(
                                RealDriver.call(mySqlSettings, "getBooleanProperty", "useAffectedRows"), "getValue"));
    }

    @Override
    public boolean reportsOnlyCounters() {
        return true;
    }

    @Override
    public @Nullable CounterValues counterValues(
            SqlRunner runner, Statement statement, Table table, Column counter, int rows, boolean rowEach)
            throws SQLException {

        List<Long> reported = new ArrayList<>();
        ResultSet keys = statement.getGeneratedKeys(); // closing it could close the application's statement
        while (keys.next()) {
            reported.add(keys.getLong(1));
        }
        // A value beyond a signed long comes out negative.
        if (reported.isEmpty() || Collections.min(reported) <= 0) {
            return null;
        }
        // For a statement of several rows the server reports only the first value, and drivers guess the rest.
        return rowEach && reported.size() == rows
                ? new CounterValues.Exactly(reported)
                : new CounterValues.AtLeast(Collections.min(reported));
    }

    @Override
    public boolean countsUpsertedRowsTwice() {
        return true;
    }

    @Override
    public boolean locksGaps() {
        return true;
    }

    @Override
    public RowTransfer rowTransfer() {
        return new MySqlRowTransfer();
    }
}
