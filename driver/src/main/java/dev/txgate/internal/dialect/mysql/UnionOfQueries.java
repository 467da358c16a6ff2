package dev.txgate.internal.dialect.mysql;

import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.connection.SqlRunner;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Sends several queries of {@code information_schema} as one, since the drivers take one statement at a time. */
final class UnionOfQueries {
    private static final int COLUMNS = 13;

    private final BoundQuery.QueryBuilder query = new BoundQuery.QueryBuilder();
    private final List<SqlRunner.RowHandler> handlers = new ArrayList<>();

    /**
     * Adds a query, whose columns all come as text.
     *
     * @param columns its select list, with a comma and a space between the items and nowhere else
     * @param order a number by which its rows are sorted, before they are by their first columns
     */
    void add(String columns, String order, BoundQuery from, SqlRunner.RowHandler handler) {
        List<String> list = new ArrayList<>(List.of(columns.split(",\\s+", -1)));
        list.addAll(Collections.nCopies(COLUMNS - list.size(), "NULL"));
        query.add(handlers.isEmpty() ? "SELECT " : " UNION ALL SELECT ");
        for (int i = 0; i < COLUMNS; i++) {
            query.add("CONVERT(" + list.get(i) + " USING utf8mb4) COLLATE utf8mb4_bin AS c" + i + ", ");
        }
        query.add(handlers.size() + " AS part, " + order + " AS place FROM ").add(from);
        handlers.add(handler);
    }

    void send(SqlRunner runner) throws SQLException {
        runner.each(
                query.add(" ORDER BY part, place, LEFT(c0, 64), LEFT(c1, 64), LEFT(c2, 64)" + MySqlWriter.UNLIMITED)
                        .build(),
                row -> handlers.get(row.getInt(COLUMNS + 1)).accept(row));
    }

    /** MariaDB looks into one database only if the query names it with an equals sign. */
    static String among(int values) {
        return values == 1 ? " = ?" : " IN (" + "?, ".repeat(values - 1) + "?)";
    }
}
