package dev.txgate.stress;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** One JVM's connections. It writes a line for each transaction: its receipt, "committed" or an SQLState, and its kind. */
public final class Writers {
    static final int CONNECTIONS = 8;
    static final String URL_VARIABLE = "TXGATE_STRESS_URL";

    private Writers() {}

    /** Takes this JVM's number, the transactions for each connection, the file to write, the rules, and isolation levels. */
    public static void main(String[] args) throws Exception {
        int jvm = Integer.parseInt(args[0]);
        List<Callable<List<String>>> writers = new ArrayList<>();
        for (int i = 0; i < CONNECTIONS; i++) {
            int number = jvm * CONNECTIONS + i;
            int level = Integer.parseInt(args[4 + i % (args.length - 4)]);
            writers.add(() -> write(Workload.named(args[3]), number, Integer.parseInt(args[1]), level));
        }
        ExecutorService threads = Executors.newFixedThreadPool(CONNECTIONS);
        try {
            List<String> lines = new ArrayList<>();
            for (Future<List<String>> writer : threads.invokeAll(writers)) {
                lines.addAll(writer.get());
            }
            Files.write(Path.of(args[2]), lines);
        } finally {
            threads.shutdown();
        }
    }

    private static List<String> write(List<Workload> workloads, int writer, int transactions, int level)
            throws SQLException {
        Random random = new Random(writer);
        List<String> lines = new ArrayList<>();
        try (Connection connection = DriverManager.getConnection(System.getenv(URL_VARIABLE))) {
            connection.setTransactionIsolation(level);
            connection.setAutoCommit(false);
            for (int i = 0; i < transactions; i++) {
                long id = (long) writer * transactions + i;
                Workload.Transaction transaction =
                        workloads.get(random.nextInt(workloads.size())).next(connection, random, id);
                try {
                    transaction.statements().run();
                    // The receipt tells later whether the transaction was committed.
                    Workload.execute(connection, "INSERT INTO receipt VALUES (?)", id);
                    connection.commit();
                    lines.add(id + " committed " + transaction.kind());
                } catch (SQLException e) {
                    connection.rollback();
                    lines.add(id + " " + e.getSQLState() + " " + transaction.kind());
                }
            }
        }
        return lines;
    }
}
