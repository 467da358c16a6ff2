package dev.txgate.joins;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A private temporary folder. It may hold the sources' rows, so it is also deleted if the process is told to stop. */
final class Scratch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Scratch.class);

    final Path folder;
    private final Thread hook = new Thread(this::delete, "txgate-join-clean-up");

    Scratch(Path parent) throws SQLException {
        try {
            folder = Files.createTempDirectory(parent, "txgate-join").toAbsolutePath();
        } catch (IOException e) {
            throw new SQLException("no temporary folder can be made (" + e + "); set settings.folder", "42000");
        }
        unlessStopping(() -> Runtime.getRuntime().addShutdownHook(hook));
    }

    @Override
    public void close() {
        delete();
        unlessStopping(() -> Runtime.getRuntime().removeShutdownHook(hook));
    }

    private static void unlessStopping(Runnable changeOfHooks) {
        try {
            changeOfHooks.run();
        } catch (IllegalStateException e) {
            LOG.debug("The process is already stopping", e);
        }
    }

    private synchronized void delete() {
        if (Files.notExists(folder)) {
            return;
        }
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("The temporary folder {} could not be deleted: {}", folder, e.toString());
        }
    }
}
