package dev.txgate.stress;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;

import dev.txgate.testing.Engine;
import dev.txgate.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.h2.tools.Server;

/**
 * Two JVMs with eight connections each write against four rules, while a bare connection keeps looking for offenders.
 * At the end the stored receipts must be exactly those whose commit was acknowledged.
 */
public final class Stress {
    private static final int JVMS = 2;
    private static final long MAX_MINUTES = 30;

    /** {@code outcomes} counts the transactions by how they ended. */
    record Report(Map<String, Integer> outcomes, int looks, int looksWithOffenders, int lost, int unacknowledged) {
        boolean isSound() {
            return looksWithOffenders == 0 && lost == 0 && unacknowledged == 0;
        }
    }

    private Stress() {}

    /** Takes the number of transactions for each engine, and perhaps which engines. */
    public static void main(String[] args) throws Exception {
        boolean sound = true;
        List<Engine> chosen = Stream.of(args).skip(1).map(Engine::valueOf).toList();
        for (Engine engine : chosen.isEmpty() ? List.of(Engine.values()) : chosen) {
            try (TestDatabase db = new TestDatabase(engine)) {
                Report report = run(db, Integer.parseInt(args[0]), "enforce");
                System.out.println(engine + ": " + report);
                sound &= report.isSound();
            }
        }
        System.exit(sound ? 0 : 1);
    }

    static Report run(TestDatabase db, int transactions, String mode) throws Exception {
        Rules.create(db);
        if (db.engine() == Engine.POSTGRESQL) {
            db.execute("ALTER DATABASE " + db.name()
                    + " SET deadlock_timeout = 20"); // the writers' own rows deadlock often
        }
        System.setProperty("h2.bindAddress", "127.0.0.1");
        Server h2 = db.engine() == Engine.H2
                ? Server.createTcpServer("-tcpPort", "0").start()
                : null;
        List<Process> processes = new ArrayList<>();
        try {
            String real = h2 == null ? db.url() : db.url().replace("h2:", "h2:tcp://127.0.0.1:" + h2.getPort() + "/");
            String url = db.guardedUrl(
                    real,
                    "mode: " + mode + "\ntimeout: 10s\n" + (h2 == null ? "" : "concurrency: {lockTable: txgate_lock}\n")
                            + Rules.yaml());
            db.open(url).close();
            for (int jvm = 0; jvm < JVMS; jvm++) {
                processes.add(start(db, url, jvm, transactions / JVMS / Writers.CONNECTIONS));
            }
            return watch(db, processes);
        } finally {
            processes.forEach(Process::destroyForcibly);
            if (h2 != null) {
                h2.stop();
            }
        }
    }

    private static Process start(TestDatabase db, String url, int jvm, int each) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Writers.class.getName(),
                Integer.toString(jvm),
                Integer.toString(each),
                db.folder().resolve("outcomes" + jvm).toString()));
        List<Integer> levels = switch (db.engine()) {
            case MARIADB, MYSQL -> List.of(TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ);
            case SQLITE -> List.of(TRANSACTION_SERIALIZABLE);
            default -> List.of(TRANSACTION_READ_COMMITTED);
        };
        levels.forEach(level -> command.add(level.toString()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(db.folder().resolve("output" + jvm).toFile());
        builder.environment().put(Writers.URL_VARIABLE, url);
        return builder.start();
    }

    private static Report watch(TestDatabase db, List<Process> processes) throws Exception {
        Connection bare = db.bare();
        if (db.engine() == Engine.H2) {
            bare.setTransactionIsolation(TRANSACTION_SERIALIZABLE); // one snapshot of all tables
        }
        long end = System.nanoTime() + TimeUnit.MINUTES.toNanos(MAX_MINUTES);
        int looks = 0;
        int withOffenders = 0;
        Map<String, Integer> outcomes = new TreeMap<>();
        Set<Long> acknowledged = new HashSet<>();
        for (int jvm = 0; jvm < JVMS; jvm++) {
            for (boolean done = false; !done; looks++) {
                done = processes.get(jvm).waitFor(25, TimeUnit.MILLISECONDS) || System.nanoTime() - end > 0;
                withOffenders += Rules.offenders(bare) > 0 ? 1 : 0;
            }
            if (processes.get(jvm).isAlive() || processes.get(jvm).exitValue() != 0) {
                throw new IllegalStateException("A writer failed or hung: "
                        + Files.readString(db.folder().resolve("output" + jvm)));
            }
            for (String line : Files.readAllLines(db.folder().resolve("outcomes" + jvm))) {
                String[] parts = line.split(" ", 2);
                outcomes.merge(parts[1], 1, Integer::sum);
                if (parts[1].equals("committed")) {
                    acknowledged.add(Long.valueOf(parts[0]));
                }
            }
        }
        Set<Long> stored = receipts(bare);
        int lost =
                (int) acknowledged.stream().filter(id -> !stored.contains(id)).count();
        return new Report(outcomes, looks, withOffenders, lost, stored.size() - acknowledged.size() + lost);
    }

    private static Set<Long> receipts(Connection connection) throws SQLException {
        Set<Long> ids = new HashSet<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT id FROM receipt")) {
            while (rows.next()) {
                ids.add(rows.getLong(1));
            }
        }
        return ids;
    }
}
