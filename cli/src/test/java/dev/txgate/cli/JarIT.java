package dev.txgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.txgate.testing.Engine;
import dev.txgate.testing.OnEngines;
import dev.txgate.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the packaged jar in a JVM of its own. */
class JarIT {
    private static Use jar(TestDatabase db, String heap, Map<String, String> environment, Object... arguments)
            throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heap,
                "-jar",
                "target/txgate.jar"));
        Stream.of(arguments).map(Object::toString).forEach(command::add);
        Path out = db.folder().resolve("stdout");
        Path err = db.folder().resolve("stderr");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
        builder.environment().putAll(environment);
        return new Use(builder.start().waitFor(), Files.readString(out), Files.readString(err));
    }

    @OnEngines(Engine.MYSQL)
    void anotherDriverComesFromItsPathAndThePasswordFromTheEnvironment(TestDatabase db) throws Exception {
        db.execute("CREATE TABLE orders (total INT)", "INSERT INTO orders VALUES (-1)");
        String url = db.restrictedUrl().replace("&password=secret", "");
        Path config = db.file("""
                audit: {datastore: ops}
                datastores: {ops: {url: "${OPS_URL}"}}
                checks: [{name: positive, query: SELECT COUNT(*) FROM orders WHERE total <= 0}]
                """);
        Path driver = Path.of(DriverManager.getDriver(url)
                .getClass()
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());

        Use use = jar(
                db,
                "64m",
                Map.of("TXGATE_PASSWORD", "secret", "OPS_URL", db.url()),
                "run",
                "--url",
                url,
                "--config",
                config,
                "--driver-path",
                driver);

        assertThat(use.exits(1).err()).isEmpty();
        assertThat(db.number("SELECT failed_rows FROM txgate_result")).isOne();
    }

    /** {@code -Dexport.rows=5000000 -Dexport.heap=256m} gives the full size. */
    @OnEngines({Engine.POSTGRESQL, Engine.MARIADB, Engine.SQLITE})
    void aTableLargerThanTheHeapIsExported(TestDatabase db) throws Exception {
        int rows = Integer.getInteger("export.rows", 150_000);
        String numbers = switch (db.engine()) {
            case POSTGRESQL -> "SELECT generate_series(1, " + rows + ") AS i";
            case MARIADB -> "SELECT seq AS i FROM seq_1_to_" + rows;
            default ->
                "WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < " + rows
                        + ") SELECT i FROM r";
        };
        db.execute("CREATE TABLE big AS SELECT i, '" + "x".repeat(Math.max(40, 40_000_000 / rows))
                + "' AS filler FROM (" + numbers + ") n");
        Path config = db.file("- {name: none, query: SELECT COUNT(*) FROM big WHERE i > 0}");

        jar(
                        db,
                        System.getProperty("export.heap", "32m"),
                        Map.of(),
                        "run",
                        "--url",
                        db.url(),
                        "--config",
                        config,
                        "--output",
                        db.folder(),
                        "--output-mode",
                        "both")
                .exits(1);

        try (Stream<String> annotated = Files.lines(db.folder().resolve("annotated/big.csv"));
                Stream<String> failed = Files.lines(db.folder().resolve("failed_rows/none.csv"))) {
            assertThat(annotated.filter(line -> line.contains("none")).count()).isEqualTo(rows);
            assertThat(failed.count()).isEqualTo(rows + 1L);
        }
    }
}
