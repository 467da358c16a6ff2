package dev.txgate.stress;

import dev.txgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Some rules, their tables, and transactions that try to break them. The tables stay small however long it runs. */
interface Workload {
    /** Returns each rule's query, by the rule's name. A query returns the violating rows. */
    Map<String, String> queries();

    List<String> tables();

    void create(TestDatabase db) throws SQLException;

    /** Picks a transaction. No other has the same {@code id}. */
    Transaction next(Connection connection, Random random, long id);

    /** The statements of a transaction, without its commit. Outcomes are counted by {@code kind}. */
    record Transaction(String kind, Statements statements) {}

    interface Statements {
        void run() throws SQLException;
    }

    /** Returns the workloads for {@code ledger} or {@code all}. */
    static List<Workload> named(String name) {
        return switch (name) {
            case "ledger" -> List.of(new Ledger());
            case "all" -> List.of(new Rules(), new Ledger());
            default -> throw new IllegalArgumentException("No rules " + name + "; there are ledger and all");
        };
    }

    static void execute(Connection connection, String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            statement.executeUpdate();
        }
    }
}
