package dev.txgate.joins;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionBuilder;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * A few megabytes of rows, which DuckDB takes by selecting from a table function with the columns c0, c1 and so on.
 * Its appender is several times as slow: it makes a native call for each text, and a statement for each 2,048 rows.
 */
final class DuckDbBatch implements DuckDBTableFunction<Boolean, Boolean, Boolean> {
    private static final String PREFIX = "txgate_batch_";
    private static final int MAX_BYTES = 4 << 20;
    private static final int BYTES_A_VALUE = 40;

    /** A column's type, with its scale if it is a decimal. */
    record BatchColumn(DuckDBColumnType type, int scale) {}

    private final List<BatchColumn> columns;
    private final List<@Nullable Object[]> rows = new ArrayList<>();
    private long bytes;
    private int taken;

    DuckDbBatch(List<BatchColumn> columns) {
        this.columns = columns;
    }

    /** Returns the name of the function. */
    String register(Connection connection, String table) throws SQLException {
        try (DuckDBTableFunctionBuilder function = DuckDBFunctions.tableFunction()) {
            function.withName(PREFIX + table).withFunction(this).register(connection);
        }
        // The driver lists every function that was ever registered, and that list would grow with each run.
        if (DuckDBDriver.registeredFunctions().stream()
                .allMatch(known -> known.name().startsWith(PREFIX))) {
            DuckDBDriver.clearFunctionsRegistry();
        }
        return PREFIX + table;
    }

    /** Adds a row, and returns whether the batch is now full. */
    synchronized boolean add(@Nullable Object[] row) {
        rows.add(row);
        for (Object value : row) {
            bytes += BYTES_A_VALUE + (value instanceof String text ? text.length() : 0);
        }
        return bytes >= MAX_BYTES;
    }

    /** Empties it, and returns how many rows it held. */
    synchronized int clear() {
        int count = rows.size();
        rows.clear();
        bytes = 0;
        taken = 0;
        return count;
    }

    @Override
    public Boolean bind(DuckDBTableFunctionBindInfo info) throws SQLException {
        for (int i = 0; i < columns.size(); i++) {
            BatchColumn column = columns.get(i);
            try (DuckDBLogicalType type = column.type() == DuckDBColumnType.DECIMAL
                    ? DuckDBLogicalType.decimal(Digits.MAX_IN_LONG, column.scale())
                    : DuckDBLogicalType.of(column.type())) {
                info.addResultColumn("c" + i, type);
            }
        }
        return true;
    }

    @Override
    public Boolean init(DuckDBTableFunctionInitInfo info) {
        info.setMaxThreads(1);
        return true;
    }

    @Override
    public synchronized long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter chunk) {
        int count = (int) Math.min(chunk.capacity(), rows.size() - taken);
        for (int i = 0; count > 0 && i < columns.size(); i++) {
            write(chunk.vector(i), i, rows.subList(taken, taken + count));
        }
        taken += count;
        return count;
    }

    private void write(DuckDBWritableVector vector, int column, List<@Nullable Object[]> some) {
        DuckDBColumnType type = columns.get(column).type();
        if (type == DuckDBColumnType.VARCHAR) {
            vector.setStrings(0, some.stream().map(row -> (String) row[column]).toArray(String[]::new));
            return;
        }
        for (int i = 0; i < some.size(); i++) {
            Object value = some.get(i)[column];
            if (value == null) {
                vector.setNull(i);
                continue;
            }
            switch (type) {
                case BOOLEAN -> vector.setBoolean(i, (boolean) value);
                case DOUBLE -> vector.setDouble(i, (double) value);
                case DECIMAL -> vector.setBigDecimal(i, (BigDecimal) value);
                case DATE -> vector.setDate(i, (LocalDate) value);
                default -> vector.setLong(i, (long) value);
            }
        }
    }
}
