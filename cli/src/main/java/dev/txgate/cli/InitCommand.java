package dev.txgate.cli;

import dev.txgate.internal.report.PendingFile;
import dev.txgate.internal.report.Words;
import dev.txgate.report.Starter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Writes a first configuration. */
@Command(name = "init", description = "Write a starter file, at --config, of checks that hold on today's data.")
final class InitCommand extends DatabaseCommand {
    @Option(
            names = "--table",
            paramLabel = "NAME",
            description = "Only this table. Repeatable. Default: all in the current schema.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--force", description = "Replace the file if it exists.")
    private boolean force;

    private Path file() {
        return Path.of(Objects.requireNonNullElse(config, "txgate.yaml"));
    }

    @Override
    boolean isGuarded() {
        return false;
    }

    @Override
    void checkOptions() throws BadUsage {
        if (!force && Files.exists(file())) {
            throw new BadUsage(file() + " exists; name another file with --config, or replace it with --force");
        }
    }

    @Override
    int run(Connection connection) throws SQLException, IOException, BadUsage {
        try (PendingFile pending = new PendingFile(file())) {
            int count;
            try (ProgressLine progress = new ProgressLine(err())) {
                count = Starter.write(connection, tables, progress, pending.writer());
            } catch (IllegalArgumentException e) {
                throw new BadUsage(String.valueOf(e.getMessage()));
            }
            if (count == 0) {
                throw new BadUsage("found no check that holds; connect to a schema that has tables with rows");
            }
            pending.complete();
            out().println("Wrote " + Words.count(count, "check") + " to " + file()
                    + ". Keep those that are rules, and delete the coincidences.");
            return Main.PASSED;
        }
    }
}
